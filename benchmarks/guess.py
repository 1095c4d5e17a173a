"""How long guess_layouts takes on 100 MB, for a usual stride and a very wide one."""

import timeit
from collections.abc import Callable, Iterator
from functools import partial

import d3dvertex as dv
import numpy as np

from .targets import Result
from .timing import BenchmarkError

BYTES = 100_000_000
LIMIT = 1  # seconds


def _sheet(stride: int, count: int) -> dv.VertexArray:
    """A wavy sheet as D3DVERTEX, with small waves, like shape keys, in the rest of the stride."""
    z, x = np.array(np.divmod(np.arange(count), int(count**0.5)), np.float32) * (15 / count**0.5)
    normal = np.column_stack([-np.cos(x), np.ones(count), np.sin(z)])
    phases, sizes = np.random.default_rng(1).uniform(0, 6, (2, stride // 4)).astype(np.float32)
    rows = sizes / 100 * np.sin(np.add.outer(x + z, phases), dtype=np.float32)
    rows[:, :3] = np.column_stack([x, np.sin(x) + np.cos(z), z])
    rows[:, 3:6] = normal / np.linalg.norm(normal, axis=1, keepdims=True)
    rows[:, 6:8] = np.column_stack([x / x.max(), z / z.max()])
    return dv.VertexArray.from_buffer(dv.VertexArray(dv.D3DVERTEX).layout.replace(stride=stride), rows)


def _measure(name: str, stride: int, smoke: bool) -> Result | None:
    sheet = _sheet(stride, 3000 if smoke else BYTES // stride)
    guesses = dv.guess_layouts(sheet.raw)
    if not guesses or guesses[0].stride != stride or sheet.layout["position"] not in guesses[0].elements:
        raise BenchmarkError(f"{name}: the guess is wrong")
    if smoke:
        return None
    seconds = min(timeit.repeat(partial(dv.guess_layouts, sheet.raw), number=1, repeat=3))
    return Result(name, len(sheet), "guess", LIMIT / seconds, f"{seconds:.3f} s (limit {LIMIT})", {})


def jobs(smoke: bool) -> Iterator[tuple[str, int, Callable[[], Result | None]]]:
    """The name, size and measurement of each cell."""
    for stride in 32, 572:
        name = f"guess 100 MB, stride {stride}"
        yield name, BYTES // stride, partial(_measure, name, stride, smoke)
