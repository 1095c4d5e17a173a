"""Reading 3DMigoto's text dumps: against a loop over lines, and in memory and time as they grow."""

import re
import tempfile
import timeit
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import d3dvertex as dv
import numpy as np
from d3dvertex import migoto

from .scale import Reading, _result
from .targets import OURS, Job, Result, judge
from .timing import BenchmarkError, race

LOOP = "a loop over lines"
SMALL, LARGE = 12_000, 125_000  # vertices: about 5 and 50 MB
# A skinned character, as Unity games have them.
LAYOUT = dv.Layout(
    [
        dv.Element("POSITION", "FLOAT3"),
        dv.Element("NORMAL", "FLOAT3"),
        dv.Element("TANGENT", "FLOAT4"),
        dv.Element("BLENDWEIGHTS", "FLOAT4"),
        dv.Element("BLENDINDICES", "R32G32B32A32_UINT"),
        dv.Element("COLOR", "UBYTE4N"),
        dv.Element("TEXCOORD", "FLOAT16_2"),
    ]
)


def _write(folder: str, count: int) -> Path:
    """A dump in which a thousand random vertices repeat."""
    rng = np.random.default_rng(1)
    lines = []
    for e in LAYOUT:
        values = rng.uniform(0.01, 1, (1000, e.format.components)).astype(np.float32)
        if e.name == "blendweights":
            values[np.arange(4) > rng.integers(4, size=(1000, 1))] = 0
        stored = dv.unpack(e.format, dv.pack(e.format, values * 90 if e.name == "blendindices" else values))
        lines.append(
            [f"+{e.offset:03} {e.semantic}: " + ", ".join(f"{x:.9g}" for x in row) for row in stored.tolist()]
        )
    path = Path(folder, f"{count}-vb0=0.txt")
    with path.open("w", newline="\r\n") as file:
        file.write(f"vertex count: {count}\n{LAYOUT.to_fmt(topology='pointlist')}\nvertex-data:\n")
        for n in range(count):
            file.write("\n" + "".join(f"vb0[{n}]{texts[n % 1000]}\n" for texts in lines))
    return path


def _loop(path: Path) -> dv.VertexArray:
    """Matches each line, as the Blender add-ons do, but packs whole columns and checks nothing."""
    line_pattern = re.compile(r"vb\d+\[\d+\]\+\d+ ([^:]+): (.*)")
    columns: dict[str, list[Any]] = {e.semantic: [] for e in LAYOUT}
    with path.open() as file:
        for line in file:
            if match := line_pattern.match(line):
                columns[match[1]].append(tuple(map(float, match[2].split(","))))
    packed = [dv.pack(e.format, np.array(columns[e.semantic])) for e in LAYOUT]
    rows = np.hstack([column.view(np.uint8).reshape(len(column), -1) for column in packed])
    return dv.VertexArray.from_buffer(LAYOUT, rows)


def _speed(count: int, smoke: bool) -> Result | None:
    with tempfile.TemporaryDirectory() as folder:
        path = _write(folder, count)
        if bytes(migoto.load(path).vertices) != bytes(_loop(path)):
            raise BenchmarkError(f"text dump: {LOOP} and {OURS} differ")
        if smoke:
            return None
        timers = {OURS: timeit.Timer(partial(migoto.load, path)), LOOP: timeit.Timer(partial(_loop, path))}
        return judge("text dump", count, "dumps", [{LOOP: 3}], race(timers, 9, 3))


def _memory() -> Reading:
    with tempfile.TemporaryDirectory() as folder:
        path = _write(folder, LARGE)
        tracemalloc.start()
        try:
            migoto.load(path)
            return tracemalloc.get_traced_memory()[1] / path.stat().st_size, 4, "x the file"
        finally:
            tracemalloc.stop()


def _flatness() -> Reading:
    with tempfile.TemporaryDirectory() as folder:
        paths = {"small": _write(folder, SMALL), "large": _write(folder, LARGE)}
        seconds = race({key: timeit.Timer(partial(migoto.load, path)) for key, path in paths.items()}, 5, 3)
        small, large = (seconds[key] / path.stat().st_size for key, path in paths.items())
        return large / small, 1.2, "x the time per byte at 5 MB"


def jobs(smoke: bool) -> Iterator[Job]:
    """The name, size and run of each cell."""
    count = 1003 if smoke else SMALL
    yield "text dump", count, partial(_speed, count, smoke)
    limits: dict[str, Callable[[], Reading]] = {
        "memory text dump": _memory,
        "flatness at 50 MB: text dump": _flatness,
    }
    for name, measure in () if smoke else limits.items():
        yield name, LARGE, partial(_result, name, LARGE, measure)
