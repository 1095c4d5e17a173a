"""The cells that time C++ against C++. Needs x86-64 with AVX2, and GCC or Clang (`CXX`, by default `c++`)."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import d3dvertex as dv

from . import targets
from .targets import BUILD, DEFAULT, HAND, LOSSY, OURS, PACK, UNPACK, Job, Result
from .timing import BenchmarkError

SIZES = (2_000, 20_000, 200_000, 8_000_000)
# The cells of cpp/from_cpp.cpp, with their rows.
_CELLS = {
    **{row: row for row in (PACK, UNPACK, BUILD)},
    **dict.fromkeys(("convert 28->48", "convert 48->28"), targets.CONVERT),
    **{
        f"convert {pair}": "other layouts"
        for name in ("skinned", "big-endian", "450")
        for pair in (f"{name}->floats", f"floats->{name}")
    },
}
_CHECKED = (
    BUILD,
    "convert 48->28",
    "convert floats->skinned",
    "convert floats->big-endian",
    "convert floats->450",
)
_CONTENDERS = {"hand": HAND, "lossy": OURS, "checked": DEFAULT, "fresh": "fresh", "summed": "sums kept"}
_folder = tempfile.TemporaryDirectory(prefix="d3dvertex-benchmarks-")


def _run(*command: str, **environment: str) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    except OSError as error:
        raise BenchmarkError(f"cannot run {command[0]}: {error}") from error
    if done.returncode:
        raise BenchmarkError(f"{' '.join(command)} failed with status {done.returncode}:\n{done.stderr}")
    return done.stdout


@cache
def build(name: str, *flags: str) -> str:
    """Compiles cpp/`name`.cpp, and gives the path of the result."""
    source, output = Path(__file__).parent / "cpp" / f"{name}.cpp", str(Path(_folder.name, name))
    _run(os.environ.get("CXX", "c++"), "-std=c++17", "-O3", str(source), *flags, "-o", output)
    return output


@cache
def _times(cell: str, size: int, backend: str, timed: bool) -> dict[str, float]:
    """Seconds a call by contender, once they agree. Empty if untimed, or too large for the program."""
    program = build("from_cpp", "-pthread", "-I", dv.get_include())
    output = _run(program, "-k", cell, "--rounds", str(30 * timed), str(size), D3DVERTEX_SIMD=backend)
    line = next((line for line in output.splitlines() if line.startswith(cell)), "")
    return {_CONTENDERS[name]: float(ns) * size / 1e9 for name, ns in re.findall(r"(\w+)=(\S+)", line)}


def _against_hand(name: str, cell: str, size: int, backend: str, timed: bool) -> Result | None:
    seconds, row = _times(cell, size, backend, timed), _CELLS[cell]
    target = targets.target_from_cpp(row, size, backend)
    return targets.judge(name, size, f"C++ {backend} {row}", target, seconds) if seconds else None


def _checks(name: str, row: str, cell: str, size: int, backend: str, timed: bool) -> Result | None:
    if not (times := _times(cell, size, backend, timed)):
        return None
    seconds = {OURS: times[DEFAULT if row == targets.CHECKS else "fresh"], LOSSY: times[OURS]}
    return targets.judge(name, size, f"C++ {backend} {row}", targets.target_of(row, size), seconds)


def jobs(sizes: tuple[int, ...], timed: bool) -> Iterator[Job]:
    """Each cell on the backend in use, and beside AVX-512 on AVX2 too while the data is in cache."""
    chosen = dv.simd_backend()
    for backend in (chosen, "avx2") if chosen == "avx512" else (chosen,):
        for size in (size for size in sizes if backend == chosen or size < targets.FROM_MEMORY):
            for cell in _CELLS:
                name = f"C++ {backend} {cell}"
                yield name, size, partial(_against_hand, name, cell, size, backend, timed)
            for cell in _CHECKED if timed else ():
                for row, suffix in ((targets.CHECKS, ""), (targets.CHECKS_NEW, " fresh")):
                    name = f"C++ {backend} checks {cell}{suffix}"
                    yield name, size, partial(_checks, name, row, cell, size, backend, timed)
