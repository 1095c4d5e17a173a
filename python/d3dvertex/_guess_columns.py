"""Names the columns of sampled vertices whose stride is known.

Each format is read at every offset, and each kind of element has a test that chance seldom passes. The kinds
claim their bytes in order of how sure their tests are.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import Element, Format, unpack

Floats = Any  # NumPy arrays

# The formats of one to four components of each type of number.
_FLOAT, _HALF, _SNORM16, _UNORM16, _SNORM8, _UNORM8, _UINT8, _UINT16, _UINT32 = (
    {n: Format("".join(f"{c}{bits}" for c in "RGBA"[:n]) + f"_{kind}") for n in (1, 2, 3, 4)}
    for bits, kind in [(32, "FLOAT"), (16, "FLOAT"), (16, "SNORM"), (16, "UNORM"), (8, "SNORM"), (8, "UNORM"),
                       (8, "UINT"), (16, "UINT"), (32, "UINT")]
)  # fmt: skip
_VECTORS = _FLOAT, _HALF, _SNORM16, _UNORM16, _SNORM8, _UNORM8
_PACKED = ("D3DCOLOR", "DEC3N", "R10G10B10A2_UNORM", "R11G11B10_SNORM", "R11G11B10_FLOAT")
_ONE = (b"\0\0\x80\x3f", b"\x3f\x80\0\0")  # The float 1, which is also a direction in bytes.
_MOST = 0.9  # The share of vertices that must pass a test.
_TRIES = 48  # The most runs of one type of number that are tried as a position or a UV.
_ALONE = 15  # The weight at which a position needs no normal to vouch for it; see _positions.
_SMOOTH = 0.5  # In bits; see _smoothness.
_ACROSS = 0.42  # See _slants, which gives 0.5 for unrelated directions.


@dataclass(eq=False)
class Column:
    """One reading of some bytes of every vertex.

    `weight` ranks it against other readings, and speaks for the stride. It is `sure` if it needs no other
    column to vouch for it.
    """

    format: Format
    offset: int
    values: Floats
    weight: float
    reason: str
    biased: bool = False
    sure: bool = True
    semantic: str = ""
    index: int = 0

    def element(self) -> Element:
        meaning: dict[str, Any] = {"scale": 2, "bias": -1} if self.biased else {}
        return Element(self.semantic, self.format, self.index, self.offset, **meaning)

    def overlaps(self, other: "Column") -> bool:
        return (
            self.offset < other.offset + other.format.size and other.offset < self.offset + self.format.size
        )


class _Vertices:
    """Sampled vertices in one byte order, and the columns named so far."""

    def __init__(self, rows: NDArray[np.uint8], order: str) -> None:
        self.rows, self.big = rows, order == "big"
        self.named: list[Column] = []

    def read(self, format: Format, offsets: Any, every: int = 1) -> Floats:
        """The values at each offset, as (offsets, vertices, components)."""
        places = np.arange(format.size).reshape(1 if format.packed else format.components, -1)
        places = np.add.outer(np.asarray(offsets, int), (places[:, ::-1] if self.big else places).ravel())
        rows = self.rows[::every]
        values = unpack(format, rows[:, places].transpose(1, 0, 2).tobytes())
        return values.reshape(len(places), len(rows), format.components).astype(np.float64)

    def free(self, format: Format) -> NDArray[Any]:
        """The offsets at which it would overlap nothing named. An even stride keeps words at even ones."""
        stride = self.rows.shape[1]
        bytewise = format.size == format.components and not format.packed
        offsets = np.arange(0, stride - format.size + 1, 1 if stride % 2 or bytewise else 2)
        for column in self.named:
            before = offsets + format.size <= column.offset
            offsets = offsets[before | (offsets >= column.offset + column.format.size)]
        return offsets

    def glance(self, format: Format) -> tuple[NDArray[Any], Floats]:
        """The free offsets and a few vertices' values at each, which rule most of them out cheaply."""
        offsets = self.free(format)
        return offsets, self.read(format, offsets, len(self.rows) // 16)

    def fit(self, offset: int) -> float:
        """A factor that favours the start of a 32-bit word, if the stride is a whole number of them."""
        return 1 if offset % 4 == 0 or self.rows.shape[1] % 4 else 0.8

    def claim(self, column: Column, semantic: str) -> None:
        index = sum(other.semantic == semantic for other in self.named)
        self.named.append(replace(column, semantic=semantic, index=index))

    def pick(self, columns: Iterable[Column], limit: int) -> list[Column]:
        """The first few that overlap nothing named or picked before, in order of offset."""
        picked: list[Column] = []
        for column in columns:
            if len(picked) < limit and not any(map(column.overlaps, self.named + picked)):
                picked.append(column)
        return sorted(picked, key=lambda column: column.offset)


def name_columns(rows: NDArray[np.uint8], order: str) -> list[Column]:
    """The columns that prove themselves, in order of offset. Empty unless one of them is sure."""
    vertices = _Vertices(rows, order)
    if weights := _best_first(_weights(vertices)):
        vertices.claim(weights[0], "BLENDWEIGHT")
    _name_geometry(vertices)
    _widen(vertices)
    for semantic, find, limit in ("BLENDINDICES", _bones, 1), ("COLOR", _colors, 2), ("TEXCOORD", _uvs, 8):
        for column in vertices.pick(_best_first(find(vertices)), limit):
            vertices.claim(column, semantic)
    # Three smooth 16-bit integers turn up in files of all kinds, so they need a w or another column.
    bare = [("POSITION", _SNORM16[3]), ("POSITION", _UNORM16[3])]
    sure = any(column.sure and (column.semantic, column.format) not in bare for column in vertices.named)
    return sorted(vertices.named, key=lambda column: column.offset) if sure else []


def _best_first(columns: Iterable[Column]) -> list[Column]:
    return sorted(columns, key=lambda column: -column.weight)


def _span(values: Floats) -> str:
    return f"{np.nanmin(values):.3g} to {np.nanmax(values):.3g}"


def _weights(vertices: _Vertices) -> Iterator[Column]:
    def sum_to_one(values: Floats) -> Floats:
        return (abs(values.sum(axis=-1) - 1) < 0.009) & (values >= 0).all(axis=-1)

    for format in (type_[n] for n in (4, 2) for type_ in (_FLOAT, _HALF, _UNORM16, _UNORM8)):
        offsets, few = vertices.glance(format)
        offsets = offsets[sum_to_one(few).mean(axis=1) > 0.8]
        for offset, values in zip(offsets, vertices.read(format, offsets), strict=True):
            good = sum_to_one(values)
            shared = values[good & (values.max(axis=1) < 0.95)]
            if good.mean() > 0.97 and len(np.unique(shared.round(1), axis=0)) > 1:
                exact = np.mean(abs(shared.sum(axis=1) - 1) < 1e-3)
                weight = format.size * (2 + exact + values[good, 0].mean()) * vertices.fit(offset)
                reason = f"sums to one in {good.mean():.0%} of the sample"
                yield Column(format, offset, values, weight, reason)


def _bones(vertices: _Vertices) -> Iterator[Column]:
    """Small whole numbers beside the weights, which differ wherever two weights are in use."""
    for weights in (column for column in vertices.named if column.semantic == "BLENDWEIGHT"):
        blended = (weights.values[:, :2] > 0).all(axis=1)
        for format in (type_[weights.format.components] for type_ in (_UINT8, _UINT16, _UINT32)):
            beside = [weights.offset + weights.format.size, weights.offset - format.size]
            for offset in np.intersect1d(beside, vertices.free(format)):
                values = vertices.read(format, [offset])[0]
                differ = (values[blended, 0] != values[blended, 1]).sum() > _MOST * blended.sum()
                same = (values[1:] == values[:-1]).all(axis=1).mean()
                if differ and same > 0.1 and values.max() < 1024 and values[blended, 1].any():
                    reason = f"whole numbers from {_span(values)}, beside the weights"
                    yield Column(format, offset, values, format.size * same, reason)


def _directions(vertices: _Vertices) -> Iterator[Column]:
    for format in (*(type_[3] for type_ in _VECTORS), *map(Format, _PACKED)):
        biased = format.kind in ("unorm", "ufloat")
        scale, bias = (2, -1) if biased else (1, 0)
        offsets, few = vertices.glance(format)
        lengths = np.linalg.norm(few[..., :3] * scale + bias, axis=-1)
        offsets = offsets[(abs(lengths - 1) < 0.03).mean(axis=1) > 0.5]
        for offset, stored in zip(offsets, vertices.read(format, offsets), strict=True):
            values = stored[:, :3] * scale + bias
            lengths = np.linalg.norm(values, axis=1)
            unit = abs(lengths - 1) < 0.03
            if (unit | (lengths < 0.02)).mean() < _MOST or unit.mean() < 0.5:  # Unused tangents are zero.
                continue
            if (
                format.size < 6
                and (values == values[0]).all()
                and vertices.rows[0, offset:][:4].tobytes() in _ONE
            ):
                continue
            digits = -np.log10(abs(lengths[unit] - 1).mean() + 1e-4)
            # Many things are constant and of unit length: such a column needs the surface to vouch for it.
            sure = np.sort(values[unit].std(axis=0))[1] > 0.1 and len(np.unique(values[unit], axis=0)) > 3
            weight = format.size * (3 + digits / 4) * unit.mean() * vertices.fit(offset)
            reason = f"unit length in {unit.mean():.0%} of the sample"
            values[~unit] = 0
            yield Column(format, offset, values, weight if sure else weight / 4, reason, biased, sure)


def _smoothness(values: Floats) -> float:
    """How many bits nearer a vector lies to the next vertex's than to a distant one's: 0 for noise.

    Repeats are left out, since they repeat under any reading.
    """
    count = len(values)
    lags = np.array([1, count // 3, count // 3 + 1, count // 7 + 3])
    steps = abs(values - values[np.arange(count) - lags[:, None]]).sum(axis=-1)
    counted = steps > 1e-5 * steps.mean()
    bits = np.log2(np.where(counted, steps, 1)).sum(axis=1) / counted.sum(axis=1)
    return float(np.nan_to_num(bits[1:].mean() - bits[0]))


def _like_floats(values: Floats) -> Floats:
    """Which columns are like real floats. Other bytes give NaNs, absurd sizes or sizes of every order."""
    sizes = np.sort(abs(values), axis=1)
    count = sizes.shape[1]
    top = sizes[:, -1 - count // 40]
    zeros = (sizes <= 1e-6 * top[:, None]).sum(axis=1)
    middle = sizes[np.arange(len(sizes)), np.minimum((count + zeros) // 2, count - 1)]
    return np.asarray((top == 0) | ((top > 1e-4) & (top < 1e7) & (top < 50 * middle)))


def _numbers(vertices: _Vertices, n: int) -> Iterator[Column]:
    """Runs of `n` numbers of which at least two vary. The weight, up to 1, is how far to trust the format."""
    offsets = vertices.free(_HALF[1])
    codes = vertices.read(_UINT16[1], offsets)[..., 0]
    varies = set(offsets[np.ptp(codes, axis=1) > 0].tolist())
    rich = set(offsets[(np.diff(np.sort(codes // 32)) > 0).sum(axis=1) > 8].tolist())
    halves = set(offsets[_like_floats(vertices.read(_HALF[1], offsets)[..., 0])].tolist())
    wide = vertices.free(_FLOAT[1])
    floats = set()
    for at in wide[_like_floats(vertices.read(_FLOAT[1], wide)[..., 0])].tolist():
        # The low half of a float is noise. A good half there, beside another or a constant, is a half.
        low, high = (at + 2, at) if vertices.big else (at, at + 2)
        if not (low in halves and low in varies and ({low, high} <= rich or high not in varies)):
            floats.add(at)
    moving = {at for at in floats if {at, at + 2} & varies}
    in_floats = {at + i for at in moving if {at - 4, at + 4} & moving for i in range(-1, 4)}

    for type_, good, varying in (_FLOAT, floats, moving), (_HALF, halves, varies), (_SNORM16, varies, varies):
        good = good if type_ is _FLOAT else good - in_floats
        runs = {at: {at + type_[1].size * i for i in range(n)} for at in vertices.free(type_[n]).tolist()}
        for offset in [at for at, run in runs.items() if run <= good and len(run & varying) > 1][:_TRIES]:
            format, values, trust = type_[n], vertices.read(type_[n], [offset])[0], 1.0
            if type_ is _SNORM16:
                trust = 0.3 if len(runs[offset] & halves) > 1 else 0.6
                # The right one of signed and unsigned never wraps round. A position's w of one settles it.
                unsigned = vertices.read(_UNORM16[n], [offset])[0]
                w = codes[offsets == offset + 2 * n, 0].tolist()
                doubt = 1.1 if values.min() < 0 else 0.9
                if w == [0xFFFF] or (w != [0x7FFF] and _wraps(unsigned) < _wraps(values / 2) * doubt):
                    format, values = _UNORM16[n], unsigned
            limit = 4 * np.sort(abs(values), axis=0)[-1 - len(values) // 40].max()  # Some rows may be junk.
            values[~(abs(values) <= limit)] = 0
            # Many files hold smooth 16-bit numbers. Those of an index buffer recur in every column.
            sure = type_ is _FLOAT or (runs[offset] <= rich and not _recur(values))
            yield Column(format, offset, values, trust * vertices.fit(offset), "", sure=sure)


def _recur(values: Floats) -> bool:
    return all(np.isin(np.unique(column), values[:, 0]).mean() > 0.3 for column in values.T[1:])


def _wraps(values: Floats) -> float:
    return float((np.diff(values, axis=0) ** 8).sum())


def _positions(vertices: _Vertices) -> Iterator[Column]:
    for run in _numbers(vertices, 3):
        values, floats = run.values, run.format.kind == "float"
        smooth = _smoothness(values)
        if smooth < (-0.2 if floats else 0.2):
            continue
        # A run that strays into a neighbour has unlike axes, some of them within a UV's or a colour's range.
        low, middle, high = np.sort(values.std(axis=0))
        alike = (low / high) ** 0.15 if low else 0.6 * (middle / high) ** 0.15
        inside = ((values.min(axis=0) >= -0.01) & (values.max(axis=0) <= 1.01)).mean()
        weight = 10 * run.weight * alike * (2 + min(smooth, 1)) * (1.3 if run.offset == 0 else 1)
        weight *= 1 - 0.5 * inside**0.5 * floats
        sure = run.sure and smooth > _SMOOTH
        if sure and run.format != _FLOAT[3]:  # Three axes that differ, and that fill a range of codes.
            sure = abs(np.corrcoef(values.T)).min() < 0.6 and (floats or middle > 0.05)
        order = f"neighbours lie {2**smooth:.1f} times closer than others" if smooth > 0.2 else "in no order"
        yield replace(run, weight=weight, reason=f"samples from {_span(values)}; {order}", sure=sure)


def _slants(position: Column, directions: list[Column]) -> list[float]:
    """For each direction, its mean cosine with short steps between vertices: 0 for a normal."""
    distinct = np.sort(np.unique(position.values, axis=0, return_index=True)[1])
    points = position.values[distinct]
    starts = np.arange(0, len(points), len(points) // 96 + 1)
    steps = points - points[starts, None]
    nearest = np.argsort(np.einsum("ijk,ijk->ij", steps, steps), axis=1)[:, 1:5]
    ends = np.hstack([nearest, (starts[:, None] + [-2, 1]) % len(points)])
    steps = _normalised(points[ends] - points[starts, None])
    slants = []
    for direction in directions:
        own, other = direction.values[distinct[starts], None], direction.values[distinct[ends]]
        # A chord of a curved surface is square to the mean of the normals at its ends.
        opposite = (own * other).sum(axis=-1, keepdims=True) < -0.7
        cosines = (steps * _normalised(np.where(opposite, np.nan, own + other))).sum(axis=-1)
        cosines = abs(cosines[np.isfinite(cosines)])
        slants.append(float((cosines.sum() + 5) / (len(cosines) + 10)))
    return slants


def _normalised(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def _name_geometry(vertices: _Vertices) -> None:
    """Chooses the position and the normal together, since each is the best proof of the other."""
    directions = _best_first(_directions(vertices))[:24]
    starts = sorted({direction.offset for direction in directions if direction.sure})
    positions = []
    for position in _positions(vertices):
        shared = [direction for direction in directions if direction.sure and direction.overlaps(position)]
        if not shared:
            positions.append(position)
        elif any(
            (direction.offset, direction.format) == (position.offset, position.format) for direction in shared
        ):
            positions.append(replace(position, weight=position.weight * 0.3, sure=False))  # A unit sphere.
    choices: list[tuple[Column, Column | None]] = []
    for position in _best_first(positions)[:8]:
        if position.weight > _ALONE and (position.sure or position.format.kind == "float"):
            choices.append((position, None))
        others = [direction for direction in directions if not direction.overlaps(position)]
        ranked = []
        for slant, direction in zip(_slants(position, others), others, strict=True):
            if slant < (_ACROSS if direction.sure else 0.1):
                # Other things being equal, the normal comes first and is of just unit length.
                rank = slant + 0.05 * sum(start < direction.offset for start in starts)
                rank += (0 if direction.sure else 0.25) - direction.weight / direction.format.size / 10
                ranked.append((rank, slant, direction))
        if ranked:
            _, slant, normal = min(ranked, key=lambda entry: entry[0])
            reason = f"{normal.reason}; at {np.degrees(np.arccos(slant)):.0f} degrees to the surface"
            weight = position.weight * (1 + (_ACROSS - slant) * (4 if normal.sure else 0.5))
            sure = position.sure or normal.sure
            choices.append((replace(position, weight=weight, sure=sure), replace(normal, reason=reason)))
    if choices:
        position, found = max(choices, key=lambda choice: choice[0].weight)
        vertices.claim(replace(position, weight=position.weight * position.format.size / 12), "POSITION")
        if found:
            vertices.claim(found, "NORMAL")
    _name_other_directions(vertices, directions)


def _name_other_directions(vertices: _Vertices, directions: list[Column]) -> None:
    normals = [column for column in vertices.named if column.semantic == "NORMAL"]
    proven = [
        direction
        for direction in directions
        if direction.sure
        or any(n.sure and abs((n.values * direction.values).sum(axis=1)).mean() < 0.05 for n in normals)
    ]
    # Of two readings of the same bytes, that of the normal is likelier.
    proven.sort(key=lambda column: all(column.format != normal.format for normal in normals))
    semantics = ["NORMAL", "TANGENT", "BINORMAL"][len(normals) :]
    for direction, semantic in zip(vertices.pick(proven, 8), semantics, strict=False):
        vertices.claim(direction, semantic)


def _widen(vertices: _Vertices) -> None:
    """Gives a vector the fourth component that follows it, if that is only ever 1, a sign or filler."""
    for column in vertices.named:
        for type_ in _VECTORS:
            after = column.offset + column.format.size
            if column.format == type_[3] and after in vertices.free(type_[1]):
                w = vertices.read(type_[1], [after])
                aligned = column.offset % 4 == 0 and vertices.rows.shape[1] % 4 == 0
                if (abs(w) == 1).mean() > _MOST or (
                    type_ is not _FLOAT and aligned and len(np.unique(w)) <= 2
                ):
                    column.format = type_[4]


def _colors(vertices: _Vertices) -> Iterator[Column]:
    for format in Format("D3DCOLOR"), _FLOAT[4], _HALF[4]:
        offsets, few = vertices.glance(format)
        offsets = offsets[(few[..., 3] == 1).mean(axis=1) > 0.8]
        for offset, values in zip(offsets, vertices.read(format, offsets), strict=True):
            opaque = (values[:, 3] == 1).mean()
            inside = ((values >= 0) & (values <= 1)).all() and values[:, :3].any()
            if opaque > _MOST and inside and vertices.fit(offset) == 1:
                order = "; red and blue may be swapped" if format.packed else ""
                reason = f"opaque in {opaque:.0%} of the sample{order}"
                varied = bool(values[:, :3].std(axis=0).all())
                yield Column(format, offset, values, format.size, reason, sure=varied)


def _uvs(vertices: _Vertices) -> Iterator[Column]:
    for run in _numbers(vertices, 2):
        values, floats = run.values, run.format.kind == "float"
        inside = ((values >= -0.01) & (values <= 1.01)).mean()
        smooth = _smoothness(values)
        if abs(values).max() <= 64 and (smooth > 0.2 or inside == 1 if floats else smooth > 1 and run.sure):
            weight = run.format.size * run.weight * (1 + inside) - run.offset * 1e-4
            sure = run.sure and floats and inside > 0.5 and smooth > _SMOOTH
            yield replace(run, weight=weight, reason=f"pairs from {_span(values)}", sure=sure)
