"""Times d3dvertex against its peers and prints each cell beside its target, worst first.

Every peer is first checked to give the same bytes. Contenders then take turns in one process, and each
keeps its best time. Needs the `bench` extra and a C++ compiler.
"""

import argparse
import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import d3dvertex as dv

from . import dumps, guess, matrix, meaning, meshes, native, objects, report, scale, targets, timing
from .other import OtherBuild
from .targets import Job, Result, Target
from .timing import BenchmarkError, Case, Timer, check, race, settle, timers_of, yardsticks

SMOKE_SIZES = (1, 1003)
HEADLINE_MATRIX = (targets.FEW, 20_000)  # the sizes at which --headline runs the cells without a name


def _size(text: str) -> int:
    if not re.fullmatch(r"[1-9]\d*[kM]?", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 100, 20k or 16M")
    return int(text.replace("k", "000").replace("M", "000000"))


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.IGNORECASE)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not a regular expression: {error}") from error


def _output(text: str) -> Path:
    if not Path(text).parent.is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {Path(text).parent}")
    return Path(text)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("-k", "--cells", type=_pattern, default="", metavar="REGEX", help="only cells whose name matches")
    add("--sizes", type=_size, nargs="+", metavar="N", help="default: each cell's own")
    add("--backend", choices=dv.simd_backends(), help="default: the best")
    add("--headline", action="store_true", help="fewer sizes, and nothing that takes gigabytes")
    add("--against", type=Path, metavar="DIR", help="also race the d3dvertex package in this folder")
    add("--smoke", action="store_true", help="check that the contenders agree on small arrays; time nothing")
    add("--list", action="store_true", help="name the chosen cells and stop")
    add("--worst", type=_size, metavar="N", help="print only the N worst cells")
    add("--json", type=_output, metavar="FILE", help="save all times")
    chart = "chart the named cells (default: docs/performance.png)"
    add("--chart", type=_output, nargs="?", const="docs/performance.png", metavar="FILE", help=chart)
    options = parser.parse_args()
    if options.smoke and (options.json or options.chart):
        parser.error("--smoke times nothing, so there is nothing to save or chart")
    if options.against and not (options.against / "d3dvertex").is_dir():
        parser.error(
            f"{options.against} holds no d3dvertex package; `pip install --target` makes such a folder"
        )
    return options


def _bulk(cell: matrix.Cell, size: int, timed: bool, other: OtherBuild | None) -> Result | None:
    case = cell.build(size)
    check(f"{cell.name} at {size}", case)
    rival = {targets.OTHER: other} if other and other.prepare(cell.name, size, case) else {}
    if not timed:
        return None
    if "Numba parallel" in case.statements:
        settle()
    row = cell.row or (targets.CONVERTS if case.converts else targets.MOVES)
    if size == 1:
        row = targets.ONE_VERTEX
    timers: dict[str, Timer] = {**timers_of(case), **rival, **yardsticks(size, case.traffic)}
    seconds = race(timers, 12, 0.7) if cell.row else race(timers, 8, 0.1, batch=0.0005)
    return targets.judge(cell.name, size, row, targets.target_of(row, size), seconds)


def _single(name: str, build: Callable[[], tuple[Target, Case]], timed: bool) -> Result | None:
    target, case = build()
    check(name, case)
    return targets.judge(name, 1, "single objects", target, race(timers_of(case), 20, 1)) if timed else None


def _sizes_of(cell: matrix.Cell, options: argparse.Namespace) -> Iterator[int]:
    if options.smoke and not options.sizes:
        yield from SMOKE_SIZES[bool(cell.sizes) :]
        return
    usual = matrix.SIZES if not options.headline else matrix.SIZES[1:] if cell.row else HEADLINE_MATRIX
    for size in options.sizes or cell.sizes or usual:
        # A pattern and a size together reach the cells that a full run leaves out.
        if size <= matrix.HUGE or cell.huge or cell.sizes or (options.cells.pattern and options.sizes):
            yield size


def _jobs(options: argparse.Namespace, other: OtherBuild | None) -> Iterator[Job]:
    timed = not options.smoke
    for cell in (*matrix.cells(), *meaning.cells()):
        for size in _sizes_of(cell, options):
            yield cell.name, size, partial(_bulk, cell, size, timed, other)
    for name, build in objects.CASES.items():
        yield name, 1, partial(_single, name, build, timed)
    yield from native.jobs(tuple(options.sizes or (native.SIZES if timed else SMOKE_SIZES[1:])), timed)
    for module in (meshes, dumps, guess):
        yield from module.jobs(options.smoke)
    if timed and sys.platform == "linux":
        yield from scale.jobs(quick=options.headline)


def _run(options: argparse.Namespace, other: OtherBuild | None) -> None:
    jobs = [job for job in _jobs(options, other) if options.cells.search(job[0])]
    jobs = [job for job in jobs if not options.sizes or job[1] in options.sizes]
    if not jobs:
        sys.exit("no cell matches; --list names them all")
    if options.list:
        print("\n".join(f"{report.size_name(size):>4}  {name}" for name, size, _ in jobs))
        return
    if not options.smoke and hasattr(os, "getloadavg") and os.getloadavg()[0] > 1:
        print(
            "The machine is busy or just was, which distorts the parallel contenders most.", file=sys.stderr
        )
    timing.steady_allocator()
    settle()
    results: list[Result] = []
    failures = []
    for done, (name, size, run) in enumerate(jobs):
        if sys.stderr.isatty():
            print(f"{done}/{len(jobs)} {name} {report.size_name(size)}\033[K", end="\r", file=sys.stderr)
        try:
            results += filter(None, [run()])
        except BenchmarkError as error:
            failures.append(str(error))
    if options.smoke:
        print(f"The contenders agree in {len(jobs) - len(failures)} of {len(jobs)} cells.")
    else:
        report.show(results, options.worst)
    if options.json:
        report.save(results, options.json)
    if options.chart and not report.draw(results, options.chart):
        failures.append("no chart: it needs a named cell at 20k")
    if failures:
        sys.exit("\n".join(dict.fromkeys(failures)))


def main() -> None:
    """Runs the chosen cells. The exit status reports a disagreement or an error, never a missed target."""
    options = _options()
    if options.backend:
        dv.set_simd_backend(options.backend)
    other = OtherBuild(options.against) if options.against else None
    try:
        _run(options, other)
    finally:
        if other:
            other.close()


if __name__ == "__main__":
    main()
