"""Prints, saves and draws results."""

import json
import os
import platform
import re
import statistics
from dataclasses import asdict
from importlib import metadata
from itertools import product
from pathlib import Path

import d3dvertex as dv

from .targets import (
    BUILD,
    CONVERT,
    CONVERTS,
    DEFAULT,
    HAND,
    LIMITER,
    MEANING,
    MOVES,
    OTHER,
    OURS,
    PACK,
    UNPACK,
    Result,
)

_CHART_SIZE = 20_000


def size_name(size: int) -> str:
    """20000 -> "20k"."""
    return re.sub("000$", "k", re.sub("000000$", "M", str(size)))


def machine() -> dict[str, str]:
    """What the figures depend on."""
    cpuinfo = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else []
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    versions = {package.name.lower(): package.version for package in metadata.distributions()}
    return {
        "cpu": models[0] if models else platform.machine(),
        "cores": str(cores),
        "backend": dv.simd_backend(),
        "threads": os.environ.get("D3DVERTEX_THREADS", "automatic"),
        "python": platform.python_version(),
        **{name: versions[name] for name in ("d3dvertex", "numpy", "numba", "pyglm") if name in versions},
    }


def _line(result: Result) -> str:
    ours, score = result.seconds.get(OURS), result.score
    time = f"{1e9 * ours / result.size:9.3f}" if ours else ""
    ratios = [f"{peer} {t / ours:.2f}" for peer, t in result.seconds.items() if ours and peer != OURS]
    mark = "" if score is None else f"{'met' if score >= 1 else 'MISS':4} {score:6.2f}"
    cell = f"{result.name:52}{size_name(result.size):>5}"
    return f"{mark:11}  {cell} {time:9}  {result.verdict:38} {', '.join(ratios)}".rstrip()


def _met(results: list[Result]) -> tuple[int, int]:
    scores = [result.score for result in results if result.score is not None]
    return sum(score >= 1 for score in scores), len(scores)


def _show_spread(results: list[Result]) -> None:
    """The matrix's two large rows in a few figures."""
    print(f"\n{'speed beside':42}{'size':>5}{'cells':>7}{'worst':>8}{'median':>8}{'median of default':>19}")
    for row, peer, size in product((CONVERTS, MOVES), ("NumPy", OTHER), sorted({r.size for r in results})):
        if times := [r.seconds for r in results if (r.row, r.size) == (row, size) and peer in r.seconds]:
            ratios = [t[peer] / t[OURS] for t in times]
            default = statistics.median(t[peer] / t.get(DEFAULT, t[OURS]) for t in times)
            figures = f"{len(times):7}{min(ratios):8.2f}{statistics.median(ratios):8.2f}{default:19.2f}"
            print(f"{f'{peer}, {row}':42}{size_name(size):>5}{figures}")


def show(results: list[Result], worst: int | None) -> None:
    """Prints the cells, worst first, and then how many met their target by row and size."""
    print(", ".join(f"{key} {value}" for key, value in machine().items()))
    print("A ratio is the other's time over ours. The score is the deciding ratio over its target.\n")
    print(f"{'score':>11}  {'cell':52}{'size':>5} {'ns/item':>9}  {'decided by':38} all ratios")
    for result in sorted(results, key=lambda result: (result.score is None, result.score))[:worst]:
        print(_line(result))
    if any(result.row in (CONVERTS, MOVES) for result in results):
        _show_spread(results)
    print("\ncells met, by size")
    for row in dict.fromkeys(result.row for result in results):
        cells = [result for result in results if result.row == row]
        counts = {n: _met([r for r in cells if r.size == n]) for n in sorted({r.size for r in cells})}
        print(f"{row:42}" + "   ".join(f"{size_name(n)}: {met}/{of}" for n, (met, of) in counts.items()))
    print("\n{} of {} cells meet their target.".format(*_met(results)))


def save(results: list[Result], path: Path) -> None:
    """Writes the machine and every cell, with its seconds per call, as JSON."""
    cells = [asdict(result) for result in results]
    path.write_text(json.dumps({"machine": machine(), "cells": cells}, indent=1) + "\n")


def draw(results: list[Result], path: Path) -> bool:
    """Charts the named cells in cache, beside their peers. False if the run had none of them."""
    from matplotlib.figure import Figure  # only the chart needs it

    prefix, rows = f"C++ {dv.simd_backend()} ", (PACK, UNPACK, BUILD, CONVERT, MEANING, LIMITER)
    cells = [result for result in results if result.size == _CHART_SIZE]
    panels = [
        ("From C++, beside a hand loop", HAND, [r for r in cells if HAND in r.seconds and prefix in r.name]),
        ("From Python, beside tuned NumPy", "NumPy", [r for r in cells if r.row in rows]),
    ]
    if not (panels := [panel for panel in panels if panel[2]]):
        return False
    figure = Figure(figsize=(5.5 * len(panels), 5.5), layout="constrained")
    for axes, (title, peer, shown) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
    ):
        for shift, ours, label, colour in (
            (-0.2, DEFAULT, "default", "#d55e00"),
            (0.2, OURS, "lossy=True", "#f0b98d"),
        ):
            # Cells with no lossy form get one bar, in the middle.
            bars = [
                (i + shift * (DEFAULT in r.seconds), r.seconds[peer] / r.seconds.get(ours, r.seconds[OURS]))
                for i, r in enumerate(shown)
                if ours == DEFAULT or DEFAULT in r.seconds
            ]
            drawn = axes.barh([y for y, _ in bars], [x for _, x in bars], 0.4, color=colour, label=label)
            axes.bar_label(drawn, fmt="%.1fx", padding=3, fontsize=8)
        axes.axvline(1, color="#555555", linewidth=0.8, zorder=0)
        axes.set_yticks(range(len(shown)), [r.name.removeprefix(prefix) for r in shown])
        axes.set_title(title, fontsize=10, loc="left")
        axes.set(xticks=[], xlim=(0, 1.1 * axes.get_xlim()[1]), ylim=(len(shown) - 0.4, -0.6))
        axes.tick_params(length=0, labelsize=8)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.axes[0].legend(loc="lower right", frameon=False, fontsize=8)
    title = "Speed over the peer's, in cache; the line is level\n{cpu}, {cores} cores, {backend}"
    figure.suptitle(title.format(**machine()), fontsize=11)
    figure.savefig(path, dpi=110)
    return True
