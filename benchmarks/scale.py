"""Limits rather than races: import time, memory, large files and flatness. Linux only."""

import ctypes
import mmap
import multiprocessing
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import d3dvertex as dv

from . import layouts, matrix, operations
from .targets import OURS, Job, Result
from .timing import BenchmarkError, Case, race, timers_of

SIZE = 16_000_000
_MEMORY = (
    "pack XMCOLOR float64",
    "from_fields D3DLVERTEX strided",
    "write D3DLVERTEX.color float64",
    "convert 48->28",
    "gather D3DLVERTEX",
)
_FLAT = ("pack XMCOLOR", "unpack XMCOLOR", "write D3DLVERTEX.color")

Reading = tuple[float, float, str]  # what was measured, its limit, and the unit with any remark


def _build(name: str, size: int) -> Case:
    return next(cell for cell in matrix.cells() if cell.name == name).build(size)


def _import_time() -> Reading:
    code = "import numpy, time; t = time.perf_counter(); import d3dvertex; print(time.perf_counter() - t)"
    return 1e3 * min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(5)), 20, "ms"


def _peak_bytes() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def _growth(name: str, backend: str) -> int:
    dv.set_simd_backend(backend)
    case = _build(name, SIZE)
    assert case.out is not None
    case.out.fill(0)
    ctypes.CDLL(None).malloc_trim(0)  # or freed pages could be reused unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak to the present size
    before = _peak_bytes()
    exec(case.statements[OURS], case.names)
    return _peak_bytes() - before


def _memory(name: str) -> Reading:
    """How much the peak resident size grows in the first call of a new process."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_growth, (name, dv.simd_backend())) / 1e6, 2, "MB"


def _large_file() -> Reading:
    """Opens a sparse file of 8 GiB, and converts it all into a second. Both lie in the temporary folder."""
    old, count, step = layouts.LVERTEX, 2**28, 2**22
    new = dv.Layout([dv.Element("POSITION", "FLOAT16_4"), dv.Element("COLOR", "UBYTE4N")])
    sample = operations.vertices(old, 1000, fit=old)[0]
    marks = (0, count // 2 + step - 500, count - 1000)
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as target:
        for mark in marks:
            source.seek(mark * old.stride)
            source.write(sample.raw)
        source.flush()
        target.truncate(count * new.stride)
        maps = mmap.mmap(source.fileno(), 0, access=mmap.ACCESS_READ), mmap.mmap(target.fileno(), 0)
        start = time.perf_counter()
        array = dv.VertexArray.from_buffer(old, maps[0])
        opened = time.perf_counter() - start
        out = dv.VertexArray.from_buffer(new, maps[1])
        for first in range(0, count, step):
            array[first : first + step].convert(new, out=out[first : first + step])
            for mapped, layout in zip(maps, (old, new), strict=True):
                mapped.madvise(mmap.MADV_DONTNEED, first * layout.stride, step * layout.stride)
        converted = time.perf_counter() - start
        if any(bytes(out[mark : mark + 1000]) != bytes(sample.convert(new)) for mark in marks):
            raise BenchmarkError("the converted file is wrong")
    return 1e3 * opened, 1, f"ms to open; converted in {converted:.1f} s"


def _flatness(name: str) -> Reading:
    sizes = {"small": SIZE, "large": 10 * SIZE}
    seconds = race({key: timers_of(_build(name, size))[OURS] for key, size in sizes.items()}, 5, 3)
    return seconds["large"] / 10 / seconds["small"], 1.1, "x the time per vertex at 16M"


def _result(name: str, size: int, measure: Callable[[], Reading]) -> Result:
    value, limit, unit = measure()
    verdict = f"{value:.3g} {unit} (limit {limit})"
    return Result(name, size, name.split()[0], limit / max(value, limit / 99), verdict, {})


def jobs(quick: bool) -> list[Job]:
    """Each limit. If `quick`, not those that take gigabytes."""
    readings: list[tuple[str, int, Callable[[], Reading]]] = [
        ("import", 1, _import_time),
        *[(f"memory {name}", SIZE, partial(_memory, name)) for name in _MEMORY],
    ]
    if not quick:
        readings.append(("mmap 8 GiB", SIZE, _large_file))
        readings += [(f"flatness at 160M: {name}", SIZE, partial(_flatness, name)) for name in _FLAT]
    return [(name, size, partial(_result, name, size, measure)) for name, size, measure in readings]
