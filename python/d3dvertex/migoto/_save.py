"""From a Mesh to an exported set."""

import os
import re
import shutil
import uuid
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import Element, Format, Layout
from .._mesh import Mesh
from .._streams import byte_rows
from ._header import describe, index_type, strided_slots, with_strides
from ._sets import set_of


def save(mesh: Mesh, path: str | os.PathLike[str], *, index_format: Format | str | None = None) -> None:
    """Writes NAME.fmt, NAME.ib, and NAME.vb or a NAME.vbN for each slot that `load` merged.

    The index format is by default the one that was loaded if the indices fit it, and else the narrowest.
    An older set of that name is replaced as a whole, or not at all.
    """
    if not isinstance(mesh, Mesh):
        raise TypeError(f"save takes a Mesh and then a path; got {type(mesh).__name__}")
    path = Path(path)
    if path.suffix.lower() != ".fmt":
        raise ValueError(f"the path must end in .fmt; got {path}")
    if mesh.topology == "trianglefan":
        raise ValueError("Direct3D 11 has no fans; save Mesh(mesh.vertices, mesh.triangles())")
    layout, rows = mesh.vertices.layout, byte_rows(mesh.vertices)
    if not layout.elements or layout.per_instance:
        raise ValueError(
            "a .fmt file needs per-vertex elements; view() the vertices under a layout with some"
        )

    contents: dict[str, Any] = {}
    lines = {"topology": mesh.topology}
    if mesh.indices is not None:
        contents["ib"] = _index_buffer(mesh, index_format)
        lines["format"] = f"R{8 * contents['ib'].itemsize}_UINT"
    slots, instanced = _slots(layout)
    if slots:
        text = describe(slots, layout._fmt_text, **lines)
        ends = np.cumsum([slot.stride for slot in slots])[:-1]
        for slot, columns in zip(slots, np.split(rows, ends, axis=1), strict=True):
            contents[f"vb{slot.slot}"] = np.ascontiguousarray(columns)
    else:
        text = describe([layout.replace(slot=0)], with_strides(layout._fmt_text, layout.stride), **lines)
        contents["vb"] = rows
    contents["fmt"] = (text if "ib" in contents else re.sub(r"(?im)^format: .*\n", "", text)).encode()

    new = {path if part == "fmt" else path.with_suffix(f".{part}"): data for part, data in contents.items()}
    old = [file for part, files in set_of(path).parts.items() if part not in instanced for file in files]
    _replace(old, new)


def _index_buffer(mesh: Mesh, wanted: Format | str | None) -> NDArray[Any]:
    if wanted is not None:
        return mesh.index_buffer(wanted)
    loaded = mesh.vertices.layout.fmt_header.get("format", "").upper()
    if loaded.endswith("R32_UINT"):
        return mesh.index_buffer("R32_UINT")
    if loaded.endswith("R16_UINT") and mesh.indices is not None and mesh.indices.dtype == index_type(loaded):
        return mesh.indices  # as they are, since a game's list may use 65535
    return mesh.index_buffer()


def _slots(layout: Layout) -> tuple[list[Layout], list[str]]:
    """The layout of each slot that was merged into this one, and the set's per-instance parts.

    Neither if it came as one buffer, or has since been edited out of those slots' shape.
    """
    text, header = layout._fmt_text, layout.fmt_header
    bound = [slot for slot in strided_slots(layout) if header.get(f"vb{slot} stride") != "0"]
    loaded = [Layout.from_fmt(text, slot) for slot in bound if f"  InputSlot: {slot}\n" in text]
    slots, start = [], 0
    for slot in loaded:
        if not slot.per_instance:
            inside = [e for e in layout if start <= e.offset <= start + slot.stride - e.format.size]
            if slot.elements and not inside:
                return [], []
            elements = [Element(e.semantic, e.format, e.index, e.offset - start) for e in inside]
            slots.append(slot.replace(elements=elements, stride=slot.stride, byteorder=layout.byteorder))
            start += slot.stride
    if start != layout.stride or sum(map(len, slots)) != len(layout):
        return [], []
    return slots, [f"vb{slot.slot}" for slot in loaded if slot.per_instance]


def _replace(old: list[Path], new: dict[Path, Any]) -> None:
    """Writes beside the old files, then swaps by renames, which are undone if one fails."""
    mark = uuid.uuid4().hex[:8]
    staged = {path: path.with_name(f".{mark}-new-{path.name}") for path in new}
    backups = {path: path.with_name(f".{mark}-old-{path.name}") for path in old if not path.is_dir()}
    renames = [*backups.items(), *((file, path) for path, file in staged.items())]
    started = 0
    try:
        for path, data in new.items():
            with staged[path].open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if path.is_file():
                shutil.copymode(path, staged[path])
        for source, target in renames:
            started += 1
            os.replace(source, target)
    except BaseException:
        for source, target in reversed(renames[:started]):
            if not os.path.lexists(source):
                os.replace(target, source)
        for path in staged.values():
            path.unlink(missing_ok=True)
        raise
    for path in backups.values():
        path.unlink()
