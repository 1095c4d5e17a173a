"""From a set of files to a Mesh."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import Layout, VertexArray
from .._mesh import Mesh
from ._header import Header, describe, error, index_type, naming, read_header, strided_slots, with_strides
from ._sets import FileSet, existing_set
from ._text import index_lines, read_indices, read_vertices

_ALONE = "; load_vertices reads the vertices alone"


def load(path: str | os.PathLike[str]) -> Mesh:
    """The mesh of an exported or dumped set, from any one of its files.

    The per-vertex slots are merged in order, and unused inputs are left out. Raises FileNotFoundError for a
    missing partner and ValueError for a damaged file, naming the file and the line.
    """
    files = existing_set(path)
    return _dumped_mesh(files) if files.dumped else _exported_mesh(files)


def load_vertices(path: str | os.PathLike[str]) -> VertexArray:
    """The vertices of `load`, with no need of an index file."""
    files = existing_set(path)
    return (_dumped_vertices(files) if files.dumped else _exported_vertices(files))[0]


def _slot_layout(header: Header, slot: int | None, plain_stride_of: int | None = None) -> Layout:
    """Without the inputs that repeat another's bytes. A file's name can settle whose `stride:` it has."""
    text = re.split(r"(?im)^[ \t]*(?:vertex|instance)-data[ \t]*:", header.text)[0]
    if plain_stride_of is not None and header.values("stride"):
        text += f"\nvb{plain_stride_of} stride: {header.number('stride')}\n"
    with naming(header.path):
        layout = Layout.from_fmt(text, slot)
    return layout.replace(elements=[e for e in layout if not e.shadowed], stride=layout.stride)


def _merged(streams: list[VertexArray], strides: dict[int, int] | int, **header: str) -> VertexArray:
    """The layout keeps the text of every slot, from which `save` tells how to part them again."""
    layouts = [stream.layout for stream in streams]
    text = describe(layouts, with_strides(layouts[0]._fmt_text, strides), **header)
    vertices = streams[0] if len(streams) == 1 else VertexArray.interleave(streams)
    return vertices.view(vertices.layout._with_fmt_text(with_strides(text, strides)))


def _rows(path: Path, size: int, start: int = 0, count: int = 0) -> NDArray[np.uint8]:
    """Up to `count` rows of `size` bytes; with no count, all that are whole."""
    available = path.stat().st_size - start
    if available < 0:
        raise error(path, None, f"the draw starts at byte {start}, past the end of the file")
    count = min(count or available, available // size)
    return np.fromfile(path, np.uint8, count * size, offset=start).reshape(count, size)


def _whole_file(path: Path, size: int, what: str) -> NDArray[np.uint8]:
    if (length := path.stat().st_size) % size:
        raise error(path, None, f"its {length} bytes are not a whole number of {what} of {size} bytes")
    return _rows(path, size)


def _topology(header: Header) -> str:
    topology, line = header.get("topology")
    try:
        return Mesh(VertexArray(Layout.from_fvf(2)), None, topology if line else "trianglelist").topology
    except ValueError as cause:
        raise error(header.path, line, cause) from None


def _mesh(vertices: VertexArray, indices: NDArray[Any], topology: str, source: Path | Header) -> Mesh:
    """`source` is the binary file of the indices, or the header of their text."""
    path = source if isinstance(source, Path) else source.path
    try:
        with naming(path):
            return Mesh(vertices, indices, topology)
    except IndexError as cause:
        line = None
        if isinstance(source, Header):
            restart = np.iinfo(indices.dtype).max if "list" not in topology else None
            lines = index_lines(source)
            line = next(n for n, words in lines if any(len(vertices) <= int(w) != restart for w in words))
        raise error(path, line, cause) from None


def _exported_vertices(files: FileSet) -> tuple[VertexArray, Header]:
    header = read_header(files.need("fmt"))
    if "vb" in files.parts and files.slots():
        names = f"{files.need('vb').name} or {files.need(f'vb{files.slots()[0]}').name}"
        raise ValueError(f"{files.given}: its vertices could be {names}; move one kind away")
    with naming(header.path):
        named = strided_slots(Layout([])._with_fmt_text(header.text))
    strides = {slot: header.number(f"vb{slot} stride") for slot in named}
    parts: dict[str, Layout] = {}
    if "vb" in files.parts or not (named or files.slots()):
        parts["vb"] = _slot_layout(header, None, None if 0 in named else 0)
    for slot in sorted({*named, *files.slots()} - {layout.slot for layout in parts.values()}):
        if strides.get(slot) != 0:
            layout = _slot_layout(header, slot)
            strides[slot] = layout.stride
            if not layout.per_instance and (layout.elements or f"vb{slot}" in files.parts):
                parts[f"vb{slot}"] = layout
    if not any(layout.elements and not layout.per_instance for layout in parts.values()):
        raise error(header.path, None, "no per-vertex element has a format and lies within its stride")
    streams: list[VertexArray] = []
    for part, layout in parts.items():
        path = files.need(part)
        streams.append(VertexArray.from_buffer(layout, _whole_file(path, layout.stride or 1, "vertices")))
        if len(streams[-1]) != len(streams[0]):
            first = files.need(next(iter(parts))).name
            raise error(path, None, f"it has {len(streams[-1])} vertices, but {first} has {len(streams[0])}")
    with naming(header.path):
        return _merged(streams, parts["vb"].stride if "vb" in parts else strides), header


def _exported_mesh(files: FileSet) -> Mesh:
    vertices, header = _exported_vertices(files)
    format = Layout([])._with_fmt_text(header.text).fmt_header.get("format")
    if format is None and "ib" not in files.parts:
        return Mesh(vertices, None, _topology(header))
    path = files.need("ib", why=f", though {header.path.name} has a 'format:' line for it{_ALONE}")
    if format is None:
        raise error(
            header.path, None, f"it needs a line such as 'format: DXGI_FORMAT_R16_UINT' for {path.name}"
        )
    with naming(header.path):
        dtype = index_type(format)
    return _mesh(vertices, _whole_file(path, dtype.itemsize, "indices").view(dtype), _topology(header), path)


def _dumped_layout(header: Header, slot: int) -> Layout | None:
    """None for a buffer that was bound but gave the draw no vertices."""
    own = f"vb{slot} stride"
    key = own if header.values(own) else "stride"
    if not header.values(key):
        raise error(header.path, header.length or 1, "the header ends with no 'stride:' line")
    if not header.number(key) or (header.values("instance-data") and not header.values("vertex-data")):
        return None
    if not header.values("semanticname"):
        with naming(header.path):
            return Layout([], header.number(key), slot=slot)
    listed = header.values("inputslot")
    if (
        not header.first_data
        and str(slot) not in listed
        and len(listed) == len(header.values("semanticname"))
    ):
        return None
    layout = _slot_layout(header, slot, slot if key == "stride" else None)
    return layout if layout.elements and not layout.per_instance else None


def _dumped_rows(files: FileSet, header: Header, layout: Layout) -> NDArray[np.uint8]:
    offset, count = header.number("byte offset"), header.number("vertex count")
    path, line = files.find(f"vb{layout.slot}", ".buf"), None
    if path:
        rows = _rows(path, layout.stride, offset + header.number("first vertex") * layout.stride, count)
    elif offset % layout.stride:
        problem = "3DMigoto prints the wrong bytes when the offset is no multiple of the stride"
        raise error(header.path, header.get("byte offset")[1], f"{problem}; only the .buf twin is right")
    else:
        path = header.path
        rows, line = read_vertices(header, layout)
    # The dumper counts up to the largest index, even a restart, and stops at the end of the buffer.
    to_the_end = not count or (count == 65536 and "strip" in header.get("topology")[0])
    if len(rows) != count and not (to_the_end and len(rows)):
        expected = f"the header's vertex count is {count}" if count else "a draw has some"
        raise error(path, line, f"the data ends after {len(rows)} vertices, but {expected}")
    return rows


def _dumped_vertices(files: FileSet, **lines: str) -> tuple[VertexArray, Header]:
    why = "; a .buf needs its .txt, which has the layout"
    slots = files.slots() or [0]
    headers = [read_header(files.need(f"vb{slot}", ".txt", why if files.slots() else "")) for slot in slots]
    longest = max(headers, key=lambda header: len(header.values("alignedbyteoffset")))
    for header in headers:
        for key in ("semanticname", "alignedbyteoffset", "vertex count"):
            if header.values(key) != longest.values(key):
                problem = f"its header is cut short, or is of another draw than {longest.path.name}'s"
                raise error(header.path, header.length or 1, problem)
    used = [
        (h, layout)
        for h, slot in zip(headers, slots, strict=True)
        if (layout := _dumped_layout(h, slot)) is not None
    ]
    if not used:
        raise error(files.given, None, "no buffer of this draw has per-vertex data")
    rows = [_dumped_rows(files, header, layout) for header, layout in used]
    count = min(map(len, rows))  # they differ only where each runs to the end of its buffer
    streams = [
        VertexArray.from_buffer(layout, data[:count]) for (_, layout), data in zip(used, rows, strict=True)
    ]
    strides = {layout.slot: layout.stride for _, layout in used}
    with naming(used[0][0].path):
        return _merged(streams, strides[0] if list(strides) == [0] else strides, **lines), used[0][0]


def _dumped_indices(files: FileSet, header: Header) -> tuple[NDArray[Any], Path | Header]:
    format, line = header.get("format")
    try:
        dtype = index_type(format)
    except ValueError as cause:
        raise error(header.path, line or header.length, cause) from None
    count = header.number("index count")
    start = header.number("byte offset") + header.number("first index") * dtype.itemsize
    path = files.find("ib", ".buf")
    indices = _rows(path, dtype.itemsize, start, count).view(dtype) if path else read_indices(header, dtype)
    if count and len(indices) != count:
        line = None if path else max((n for n, _ in index_lines(header)), default=header.length)
        problem = f"the data ends after {len(indices)} indices, but the header's index count is {count}"
        raise error(path or header.path, line, problem)
    return indices, path or header


def _dumped_mesh(files: FileSet) -> Mesh:
    if "ib" in files.parts:
        header = read_header(files.need("ib", ".txt", "; a .buf needs its .txt, which has the range"), True)
        if header.values("first index") or header.values("index count"):
            indices, source = _dumped_indices(files, header)
            vertices, first = _dumped_vertices(files, format=f"R{8 * indices.itemsize}_UINT")
            return _mesh(vertices, indices, _topology(header if header.values("topology") else first), source)
        if not header.values("format") and "is illegal" not in header.text:
            raise error(header.path, header.length or 1, "the header ends with no 'format:' line")
    vertices, header = _dumped_vertices(files)
    topology = _topology(header)
    # Nothing records whether a draw had indices. Those that were given a name, in collections, all did.
    numbered = re.fullmatch(r"-?[0-9.]+", files.name)
    if topology == "trianglelist" and (len(vertices) % 3 or not (numbered or "ib" in files.parts)):
        path = files.need("ib", ".txt", _ALONE)
        raise error(
            path, None, f"it has no 'first index:' line, and {len(vertices)} vertices are not triangles"
        )
    return Mesh(vertices, None, topology)
