"""Skins, `biased`, `where=`, scale and bias, against NumPy; and what the default checks cost.

The NumPy code checks nothing. It works on whole columns, since its loops over rows of four are slow.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import d3dvertex as dv
import numpy as np

from . import layouts, numpy_peer, operations, targets
from .layouts import COMPACT, LVERTEX, WIDE
from .matrix import Cell
from .numpy_peer import F32, move
from .targets import DEFAULT, LOSSY, OURS
from .timing import Array, Case

SIZES = (2_000, 20_000, 200_000, 8_000_000)
_LIMITER_SIZES = (10_000, 20_000, 200_000, 5_000_000)
_FOUR = layouts.MESHES["lizard"]
_EIGHT = dv.Layout([*_FOUR, dv.Element("BLENDWEIGHT", "UBYTE4N", 1), dv.Element("BLENDINDICES", "UBYTE4", 1)])
_EIGHT_FLOATS = layouts.widened(_EIGHT)
_BIASED = layouts.layout_of(position="FLOAT3", normal="UBYTE4N", tangent="UBYTE4N", texcoord="FLOAT2")


def _influences(size: int, count: int) -> tuple[Array, Array]:
    """Bones, and weights that sum to one. No row is near a tie, which two right answers may break apart."""
    generator, rows = np.random.default_rng(0), 2 * min(size, operations.TILE) + 20
    weights = generator.random((rows, count)) ** 2 + 0.02
    weights[:, 5:] *= generator.random((rows, max(count - 5, 0))) < 0.5
    weights = generator.permuted(weights / weights.sum(axis=1, keepdims=True), axis=1).astype(F32)
    ranked = -np.sort(-weights.astype(float))
    fractions = np.sort(255 * ranked[:, :4] / ranked[:, :4].sum(axis=1, keepdims=True) % 1)
    clear = (np.diff(fractions, prepend=0, append=1) > 1e-3).all(axis=1) & (np.diff(ranked[:, :5]) < 0).all(
        axis=1
    )
    bones = generator.integers(256, size=(rows, count), dtype=np.uint32)
    return operations.tiled(bones[clear], size), operations.tiled(weights[clear], size)


def _store_weights(weights: Array, to: Array, rescale: bool = False) -> None:
    """Rows that sum to one as bytes that sum to 255: those with the largest remainders are rounded up."""
    columns = np.ascontiguousarray(weights.T)
    columns *= F32(255) / columns.sum(axis=0) if rescale else F32(255)
    codes = columns.astype(np.uint8)
    columns -= codes
    short = 255 - codes.sum(axis=0, dtype=np.uint8)
    ranks = np.zeros(codes.shape, np.uint8)
    for i, j in ((0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)):
        behind = columns[i] < columns[j]
        ranks[i] += behind
        ranks[j] += ~behind
    codes += ranks < short
    for i in range(4):
        to[:, i] = codes[i]


def _limit(bones: Array, weights: Array, to: Array) -> None:
    order = np.argsort(-weights)[:, :4]
    order += np.arange(0, weights.size, weights.shape[1])[:, None]
    move(bones.take(order).astype(np.uint8), to["blendindices"])
    _store_weights(weights.take(order), to["blendweight"], rescale=True)


def _skin_of(records: Array, name: str, dtype: Any) -> Array:
    result = np.empty((len(records), 8), records[name].dtype)
    move(records[name], result[:, :4])
    move(records[name + "1"], result[:, 4:])
    return result.astype(dtype, copy=False)


def _into(layout: dv.Layout, size: int, call: str, step: Callable[[Array], object], **names: Any) -> Case:
    """Ours is `call` on `array`; NumPy's is `step` on records over the same bytes."""
    array, records = operations.vertices(layout, size)
    names |= {"array": array, "records": records, "step": step, "layout": layout}
    return Case({OURS: call, "NumPy": "step(records)"}, names, records.view(np.uint8))


def _write_skin(size: int) -> Case:
    bones, weights = _influences(size, 8)
    step = partial(_limit, bones, weights)
    return _into(_FOUR, size, "array.write_skin(bones, weights)", step, bones=bones, weights=weights)


def _write_weights(size: int) -> Case:
    weights = _influences(size, 4)[1]
    call = "array.write('blendweight', weights)"
    return _into(_FOUR, size, call, lambda to: _store_weights(weights, to["blendweight"]), weights=weights)


def _narrow_skin(size: int) -> Case:
    (source, given), (bones, weights) = (
        operations.vertices(_EIGHT_FLOATS, size, fit=_EIGHT),
        _influences(size, 8),
    )
    for name, values in (("blendindices", bones), ("blendweight", weights)):
        given[name], given[name + "1"] = values[:, :4], values[:, 4:]

    def step(to: Array) -> None:
        for name in ("position", "normal", "texcoord"):
            move(given[name], to[name])
        _limit(_skin_of(given, "blendindices", np.uint32), _skin_of(given, "blendweight", F32), to)

    return _into(_FOUR, size, "source.convert(layout, out=array, keep_sum=True)", step, source=source)


def _read_skin(size: int) -> Case:
    array, records = operations.vertices(_EIGHT, size, fit=_EIGHT)

    def step() -> tuple[Array, Array]:
        weights = _skin_of(records, "blendweight", F32)
        return _skin_of(records, "blendindices", np.uint32), np.divide(weights, F32(255), out=weights)

    return Case({OURS: "array.read_skin()", "NumPy": "step()"}, {"array": array, "step": step})


def _store_mapped(values: Array, fmt: dv.Format, to: Array, scale: float, bias: float) -> None:
    stored = values - F32(bias) if bias else values.copy()
    stored *= F32(1 / scale)  # exact, for a power of two
    numpy_peer.encoder(fmt, stored.dtype, stored.shape[1])(stored, to)


def _load_mapped(codes: Array, to: Array, top: int, scale: float, bias: float) -> Array:
    values = move(codes, to if to.flags.c_contiguous else np.empty(to.shape, F32))
    if top != 1:
        values /= F32(top)
    values *= F32(scale)
    if bias:
        values += F32(bias)
    return to if values is to else move(values, to)


def _mapping(scaled: bool) -> tuple[dv.Layout, str, str, dict[str, Any]]:
    """A layout, one of its elements, the option that calls need, and that element's scale and bias."""
    if not scaled:
        return _BIASED, "normal", ", biased=True", {"scale": 2, "bias": -1}
    elements = [*WIDE.elements[:2], dv.Element("TEXCOORD", "SHORT2", scale=1 / 1024)]
    return dv.Layout(elements), "texcoord", "", {"scale": 1 / 1024, "bias": 0}


def _write_mapped(scaled: bool, size: int) -> Case:
    layout, name, option, mapping = _mapping(scaled)
    fmt = layout[name].format
    values = operations.values_for(dv.Format("SHORT2N" if scaled else "SHORT4N"), size)

    def step(to: Array) -> None:
        _store_mapped(values, fmt, to[name], **mapping)

    return _into(layout, size, f"array.write({name!r}, values{option})", step, values=values)


def _read_mapped(scaled: bool, size: int) -> Case:
    layout, name, option, mapping = _mapping(scaled)
    array, records = operations.vertices(layout, size, fit=layout)
    out = np.empty((size, layout[name].format.components), F32)
    step = partial(_load_mapped, records[name], out, 1 if scaled else 255, **mapping)
    statements = {OURS: f"array.read({name!r}, out=out{option})", "NumPy": "step()"}
    return Case(statements, {"array": array, "out": out, "step": step}, out.reshape(-1).view(np.uint8))


def _convert_biased(size: int) -> Case:
    source, given = operations.vertices(_BIASED, size, fit=_BIASED)

    def step(to: Array) -> None:
        for name in ("position", "texcoord"):
            move(given[name], to[name])
        for name in ("normal", "tangent"):
            _load_mapped(given[name], to[name], 255, 2, -1)

    call = "source.convert(layout, out=array, biased=True)"
    return _into(layouts.widened(_BIASED), size, call, step, source=source)


def _write_where(by_mask: bool, one_value: bool, size: int) -> Case:
    """Colours for a random half of the vertices."""
    mask, fmt = np.random.default_rng(0).random(size) < 0.5, LVERTEX["color"].format
    where = mask if by_mask else np.flatnonzero(mask)
    rgba = operations.values_for(fmt, 1 if one_value else int(mask.sum()))
    encode = numpy_peer.encoder(fmt, rgba.dtype, 4)

    def step(to: Array) -> None:
        words = encode(rgba, np.empty(rgba.shape, np.uint8)).view(np.uint32)[:, 0]
        to["color"].view(np.uint32)[:, 0][np.flatnonzero(where) if by_mask else where] = words

    values = rgba[0] if one_value else rgba
    return _into(LVERTEX, size, "array.write('color', values, where=where)", step, values=values, where=where)


def _checks(build: Callable[..., Case], variant: str, size: int) -> Case:
    """The default call beside the lossy one."""
    case = build(size=size, variant=variant)
    case.statements = {OURS: case.statements[DEFAULT], LOSSY: case.statements[OURS]}
    return case


def cells() -> Iterator[Cell]:
    """Every cell of this module."""
    yield Cell(targets.LIMITER, _write_skin, row=targets.LIMITER, sizes=_LIMITER_SIZES)
    builders: dict[str, Callable[[int], Case]] = {
        "skin: write weights, sums kept": _write_weights,
        "skin: convert 8 to 4": _narrow_skin,
        "skin: read_skin of 8": _read_skin,
        "biased: write": partial(_write_mapped, False),
        "biased: read": partial(_read_mapped, False),
        "biased: convert": _convert_biased,
        "where: mask": partial(_write_where, True, False),
        "where: mask, one value": partial(_write_where, True, True),
        "where: indices": partial(_write_where, False, False),
    }
    for name, build in builders.items():
        yield Cell(name, build, row=targets.MEANING, sizes=SIZES[:3] if "8" in name else SIZES)
    yield Cell("scale: write", partial(_write_mapped, True), row="scale and bias", sizes=SIZES)
    yield Cell("scale: read", partial(_read_mapped, True), row="scale and bias", sizes=SIZES)
    for name, operation in {
        targets.BUILD: partial(operations.from_fields, LVERTEX),
        "from_fields squid": partial(operations.from_fields, layouts.MESHES["squid"]),
        "convert 48->28": partial(operations.convert, WIDE, COMPACT),
    }.items():
        yield Cell(f"checks {name}", partial(_checks, operation, ""), row=targets.CHECKS, sizes=SIZES)
        yield Cell(
            f"checks {name} new", partial(_checks, operation, "new"), row=targets.CHECKS_NEW, sizes=SIZES
        )
    write = partial(operations.write, COMPACT, "normal")
    yield Cell("checks write SHORT4N", partial(_checks, write, ""), row=targets.CHECKS, sizes=SIZES)
