"""Lists the bulk cells: operation x format or layout x variant x size."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import d3dvertex as dv

from . import layouts, named, operations, targets
from .layouts import COMPACT, LVERTEX, WIDE
from .timing import Case

SIZES = (1, targets.FEW, 20_000, 1_000_000, 16_000_000)
HUGE = 4_000_000  # NumPy takes seconds a cell above this, so only a sample of the cells runs there

_INPUTS = ("float64", "rgb", "strided")
_BUFFERS = ("unaligned", "big-endian")
# One format of each kind of kernel. These also run in every variant of pack and unpack.
_SAMPLE = ("R16G16B16A16_SNORM", "R16G16_FLOAT", "R10G10B10A2_UNORM", "R11G11B10_FLOAT", "R8G8B8A8_UINT")


@dataclass
class Cell:
    """A case for any size. `row` is set for the named rows; `huge`, if it runs above HUGE too.

    With `sizes`, it runs at those in place of SIZES.
    """

    name: str
    build: Callable[[int], Case]
    huge: bool = False
    row: str | None = None
    sizes: tuple[int, ...] | None = None


def _vary(name: str, build: Callable[..., Case], variants: tuple[str, ...], huge: bool) -> Iterator[Cell]:
    for variant in variants:
        yield Cell(f"{name} {variant}".strip(), partial(build, variant=variant), huge)


def _colour_cells() -> Iterator[Cell]:
    fmt = dv.Format("XMCOLOR")
    yield Cell(targets.PACK, named.pack, True, targets.PACK)
    yield Cell(targets.UNPACK, named.unpack, True, targets.UNPACK)
    yield from _vary(targets.PACK, partial(operations.pack, fmt), (*_INPUTS, "unaligned", "new"), True)
    yield from _vary(targets.UNPACK, partial(operations.unpack, fmt), ("unaligned", "new"), True)


def _lvertex_cells() -> Iterator[Cell]:
    name = targets.BUILD
    yield Cell(name, named.from_fields, True, name)
    yield Cell(f"{name} new", partial(named.from_fields, variant="new"), True, f"{name}, new")
    yield from _vary(name, partial(operations.from_fields, LVERTEX), (*_INPUTS, *_BUFFERS), True)
    for element in ("color", "position"):
        read, write = partial(operations.read, LVERTEX, element), partial(operations.write, LVERTEX, element)
        inputs = _INPUTS if element == "color" else ("float64", "strided")
        for verb, build, variants in (("read", read, ("new",)), ("write", write, inputs)):
            yield from _vary(f"{verb} D3DLVERTEX.{element}", build, ("",), True)
            yield from _vary(f"{verb} D3DLVERTEX.{element}", build, (*variants, *_BUFFERS), False)
    short = dv.Layout.from_fvf(0x1C2)
    yield from _vary("convert D3DLVERTEX->0x1C2", partial(operations.convert, LVERTEX, short), ("",), True)
    for verb, move in (("gather", operations.gather), ("copy", operations.copy)):
        yield from _vary(f"{verb} D3DLVERTEX", partial(move, LVERTEX), ("new", "unaligned"), verb == "copy")


def _conversion_cells() -> Iterator[Cell]:
    for name, old, new in (("convert 28->48", COMPACT, WIDE), ("convert 48->28", WIDE, COMPACT)):
        build = partial(operations.convert, old, new)
        yield Cell(name, partial(build, variant=""), True, targets.CONVERT)
        yield from _vary(name, build, ("new",), True)
        yield from _vary(name, build, _BUFFERS, False)


def _layout_cells(name: str, layout: dv.Layout) -> Iterator[Cell]:
    wide, main = layouts.widened(layout), layout == LVERTEX
    if not main:
        yield from _vary(
            f"from_fields {name}", partial(operations.from_fields, layout), ("",), name == "squid"
        )
        yield from _vary(f"from_fields {name}", partial(operations.from_fields, layout), ("float64",), False)
    if wide != layout:
        huge = name in ("squid", "lizard")
        yield from _vary(f"convert {name}->wide", partial(operations.convert, layout, wide), ("",), huge)
        yield from _vary(f"convert wide->{name}", partial(operations.convert, wide, layout), ("",), huge)
    yield from _vary(f"update {name}", partial(operations.update, layout, wide), ("",), main)
    yield from _vary(f"gather {name}", partial(operations.gather, layout), ("",), main)
    yield from _vary(f"copy {name}", partial(operations.copy, layout), ("",), main)


def _format_cells(fmt: dv.Format) -> Iterator[Cell]:
    layout, sample = layouts.holding(fmt), fmt.name in _SAMPLE
    pack, unpack = partial(operations.pack, fmt), partial(operations.unpack, fmt)
    if fmt.name != dv.Format("XMCOLOR").name:
        yield from _vary(f"pack {fmt.name}", pack, ("",), sample)
        yield from _vary(f"unpack {fmt.name}", unpack, ("",), sample)
    yield from _vary(f"read {fmt.name}", partial(operations.read, layout, "texcoord"), ("",), False)
    yield from _vary(f"write {fmt.name}", partial(operations.write, layout, "texcoord"), ("",), False)
    if sample:
        inputs = ("float64", "strided", *["rgb"] * (fmt.components == 4), *["float32"] * (fmt.kind == "uint"))
        yield from _vary(f"pack {fmt.name}", pack, (*inputs, "unaligned", "new"), False)
        yield from _vary(f"unpack {fmt.name}", unpack, ("unaligned", "new"), False)


def cells() -> Iterator[Cell]:
    """Every cell."""
    yield from _colour_cells()
    yield from _lvertex_cells()
    yield from _conversion_cells()
    for name, layout in {"D3DLVERTEX": LVERTEX, **layouts.MESHES, **layouts.ODD}.items():
        yield from _layout_cells(name, layout)
    for fmt in dv.formats():
        yield from _format_cells(fmt)
