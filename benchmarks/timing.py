"""Checks that contenders agree, then times them in turn."""

import time
import timeit
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol, SupportsInt

import numpy as np
from numpy.typing import NDArray

from .targets import FROM_MEMORY, OURS

Array = NDArray[Any]

WARM_UP = 0.02  # seconds: shorter calls are run once, untimed, before each batch
_second_thread = ThreadPoolExecutor(1)


class BenchmarkError(Exception):
    """The benchmark cannot give a figure that means anything."""


class Timer(Protocol):
    """What `race` needs of a timeit.Timer."""

    def timeit(self, number: int) -> float:
        """Seconds for so many calls."""


@dataclass
class Case:
    """Statements that do the same job, by contender, and the names that they use.

    They all write into the bytes `out`, or give their result as a value if `out` is None. `traffic` is
    the bytes read plus the bytes written. `converts` is false if values are only moved. The bytes
    of an `unlike` contender differ from ours by design.
    """

    statements: dict[str, str]
    names: dict[str, Any]
    out: Array | None = None
    traffic: int = 0
    converts: bool = True
    unlike: tuple[str, ...] = ()


def outcome(case: Case, statement: str) -> Array:
    """The bytes that a statement gives."""
    if case.out is not None:
        case.out.fill(0xA5)
        exec(statement, case.names)
        return case.out
    value = eval(statement, case.names)
    if isinstance(value, tuple):
        return np.concatenate([part.reshape(-1).view(np.uint8) for part in value])
    if isinstance(value, np.ndarray):
        return value.reshape(-1).view(np.uint8)
    if isinstance(value, SupportsInt):
        value = np.float64(value if isinstance(value, float) else int(value)).tobytes()
    return np.frombuffer(getattr(value, "raw", value), np.uint8)


def check(name: str, case: Case) -> None:
    """Raises unless every contender gives our bytes."""
    ours = outcome(case, case.statements[OURS])
    if ours is case.out:
        ours = ours.copy()
    for peer, statement in case.statements.items():
        if peer not in (OURS, *case.unlike) and not np.array_equal(theirs := outcome(case, statement), ours):
            where = f"byte {np.argmax(theirs != ours)}" if len(theirs) == len(ours) else "length"
            raise BenchmarkError(f"{name}: {peer} and {OURS} differ in {where}")


def steady_allocator() -> None:
    """Freeing one large block stops glibc from unmapping smaller ones, whichever cell comes first."""
    np.empty(31 << 20, np.uint8)


def settle() -> None:
    """Waits until no other thread of this process is using a core."""
    for _ in range(200):
        before = time.process_time()
        time.sleep(0.012)  # other threads' time is only counted at scheduler ticks
        if time.process_time() - before < 0.001:
            return
    raise BenchmarkError("idle threads keep spinning; unset OMP_WAIT_POLICY and GOMP_SPINCOUNT")


def _two_thread_copy(to: Array, source: Array) -> Callable[[], None]:
    half = len(to) // 128 * 64
    first, second = (to[:half], source[:half]), (to[half:], source[half:])

    def copy() -> None:
        other = _second_thread.submit(np.copyto, *second)
        np.copyto(*first)
        other.result()

    return copy


def yardsticks(size: int, traffic: int) -> dict[str, timeit.Timer]:
    """What a bulk call is compared with besides its peers: a ufunc call, or memcpy of the same traffic."""
    if size == 1:
        names = {"add": np.add, **{name: np.ones(1, np.float32) for name in "abc"}}
        return {"ufunc": timeit.Timer("add(a, b, out=c)", globals=names)}
    if not traffic:
        return {}
    to, source = np.ones(traffic // 2, np.uint8), np.ones(traffic // 2, np.uint8)
    timers = {"memcpy": timeit.Timer("to[:] = source", globals={"to": to.data, "source": source.data})}
    if size >= FROM_MEMORY:
        timers["memcpy x2"] = timeit.Timer(_two_thread_copy(to, source))
    return timers


def timers_of(case: Case) -> dict[str, timeit.Timer]:
    """A timer for each contender."""
    return {name: timeit.Timer(text, globals=case.names) for name, text in case.statements.items()}


def race(timers: Mapping[str, Timer], rounds: int, budget: float, batch: float = 0.005) -> dict[str, float]:
    """The best seconds per call of each timer, taken in turn for `rounds` or `budget` seconds (2 at least).

    Short calls are repeated to fill `batch` seconds. Numba's workers may spin within its own batch, which
    is its best case, and are asleep before the next contender starts.
    """
    best = dict.fromkeys(timers, float("inf"))
    deadline = time.perf_counter() + budget
    for done in range(rounds):
        if done >= 2 and time.perf_counter() > deadline:
            break
        for name, timer in timers.items():
            if best[name] < WARM_UP:
                timer.timeit(1)
            calls = 1 + int(batch / best[name])
            best[name] = min(best[name], timer.timeit(calls) / calls)
            if name == "Numba parallel":
                settle()
    return best
