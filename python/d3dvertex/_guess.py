"""Proposes layouts for a bare vertex buffer, from a sample of its bytes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from ._core import Layout

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Bytes = NDArray[np.uint8]

_MAX_STRIDE = 2048  # Direct3D 11's limit.
_MIN_VERTICES = 16
_ORDERS: tuple[Literal["little", "big"], ...] = ("little", "big")
_RUNS = 4  # A large buffer is sampled in this many places,
_RUN_BYTES = 1 << 15  # this much from each for the stride,
_RUN_VERTICES = 128  # and this many vertices for the columns.


@overload
def guess_layouts(data: Any, *, evidence: Literal[False] = False) -> list[Layout]: ...
@overload
def guess_layouts(data: Any, *, evidence: Literal[True]) -> list[tuple[Layout, dict[str, str]]]: ...
def guess_layouts(data: Any, *, evidence: bool = False) -> list[Any]:
    """Layouts that a bare vertex buffer may have, best first; empty if nothing fits.

    Only columns that prove themselves are named, and the rest is padding. A large buffer is sampled.

    Args:
        data: Any contiguous buffer that starts at a vertex, with 16 or more vertices of up to 2,048 bytes.
        evidence: Gives pairs of a layout and the reasons for it, by "stride" and by element name.
    """
    from ._guess_columns import name_columns  # on first use, to keep the import quick

    raw = np.frombuffer(data, np.uint8)
    used = _without_blank_end(raw)
    ranked = []
    for stride, likeness in _strides(used):
        rows = _sample(used, stride, min(_RUN_VERTICES, 2 * _RUN_BYTES // stride))
        rows = rows[rows.any(axis=1)]
        varying = max(int((rows != rows[:1]).any(axis=0).sum()), 1)
        odds = likeness**0.5 * (0.7 if len(raw) % stride else 1) * (0.7 if stride % 4 else 1)
        for order in _ORDERS if len(rows) >= _MIN_VERTICES else ():
            with np.errstate(all="ignore"):
                columns = name_columns(rows, order)
            # A multiple of the stride explains no greater share of the bytes, and has only one position.
            score = odds * sum(column.weight for column in columns) / varying**1.15
            if columns:
                ranked.append((score, stride, order, columns, likeness))
    ranked.sort(key=lambda guess: -guess[0])

    guesses: list[tuple[Layout, dict[str, str]]] = []
    for score, stride, order, columns, likeness in ranked:
        if score < ranked[0][0] / 2 or any(stride % better.stride == 0 for better, _ in guesses):
            continue
        count, spare = divmod(len(raw), stride)
        rest = f" and {spare} bytes more" if spare else ""
        reasons = {"stride": f"{count} vertices{rest}; bits repeat with a correlation of {likeness:.2f}"}
        elements = [column.element() for column in columns]
        reasons |= {element.name: column.reason for element, column in zip(elements, columns, strict=True)}
        guesses.append((Layout(elements, stride, order), reasons))
    return guesses if evidence else [layout for layout, _ in guesses]


def _without_blank_end(raw: Bytes) -> Bytes:
    """Leaves out most of the zeros that end a buffer which a game allocated and only partly filled."""
    step = max(len(raw) // 1024, 256)
    for start in reversed(range(0, len(raw), step)):
        if raw[start : start + 256].any():
            return raw[: start + 2 * step]
    return raw[:0]


def _sample(raw: Bytes, width: int, run: int) -> Bytes:
    """Rows of `width` bytes: all, or some runs of consecutive ones from end to end."""
    rows = raw[: len(raw) // width * width].reshape(-1, width)
    if len(rows) <= _RUNS * run:
        return rows
    starts = [(len(rows) - run) * i // (_RUNS - 1) for i in range(_RUNS)]
    return np.concatenate([rows[start : start + run] for start in starts])


def _is_text(sample: Bytes) -> bool:
    """Lines of one length repeat as vertices do, but numbers have control codes among their bytes."""
    letters = sample[sample != 0]
    odd = (letters < 32) & ~np.isin(letters, list(b"\t\n\r"))
    if len(letters) < len(sample):  # ASCII in UTF-16 has zeros, and so have round floats.
        odd |= letters > 127
    return bool(odd.sum() <= len(letters) / 100)


def _strides(raw: Bytes) -> Iterator[tuple[int, float]]:
    """The likely strides, each with the correlation of bits that lie so far apart."""
    sample = _sample(raw, 1, _RUN_BYTES).ravel()
    longest = min(_MAX_STRIDE, len(sample) // _MIN_VERTICES)
    if longest < 4 or _is_text(sample):
        return
    bits = np.unpackbits(sample[None], axis=0).astype(np.float32)
    bits -= bits.mean(axis=1, keepdims=True)
    size = 1 << (len(sample) + longest).bit_length()
    power = (np.abs(np.fft.rfft(bits, size)) ** 2).sum(axis=0)
    likeness = np.fft.irfft(power)[: longest + 1] / (len(sample) - np.arange(longest + 1))
    if likeness[0] <= 0:
        return
    likeness = (likeness - max(np.median(likeness), 0)) / likeness[0]
    # Quads and grids repeat best at a multiple of the stride, so the peak's divisors are candidates too.
    peak = 4 + int(np.argmax(likeness[4:]))
    if likeness[peak] < 0.06 + 2 / np.sqrt(len(sample)):  # Random bytes give a sixth of the second term.
        return
    divisors = [stride for stride in range(4, peak + 1) if peak % stride == 0]
    for stride in divisors:
        shorter = [1.04 * likeness[part] for part in divisors if part < stride and stride % part == 0]
        if likeness[stride] > max([0.3 * likeness[peak], *shorter]):
            yield stride, float(likeness[stride])
