"""A VertexArray as a short table of decoded values, for terminals and notebooks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._core import Element, VertexArray

_EDGE_ROWS = 5
_TEXT_WIDTH = 120
_HTML_COLUMNS = 16
_GAP = "..."
_RELEASED = "<released VertexArray>"


def array_text(array: VertexArray) -> str:
    """The first and last vertices, with as many elements as fit on a line."""
    if array.released:
        return _RELEASED
    rows = _shown_rows(len(array))
    columns = [_padded(["", "", *_row_labels(rows)])]
    width = len(columns[0][0])
    for element in array.layout:
        cells = [_cell(array, element, row) for row in rows]
        column = _padded([element.name, _storage(element), *cells])
        width += 2 + len(column[0])
        if width > _TEXT_WIDTH and len(columns) > 1:
            break
        columns.append(column)
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    return "\n".join(filter(None, [_title(array), *lines, _omitted(array, len(columns) - 1)]))


def array_html(array: VertexArray) -> str:
    """The first and last vertices as an HTML table, with a swatch beside each colour."""
    from html import escape

    if array.released:
        return escape(_RELEASED)
    rows = _shown_rows(len(array))
    elements = array.layout.elements[:_HTML_COLUMNS]
    head = "".join(f"<th>{escape(e.name)}<br><small>{_storage(e)}</small></th>" for e in elements)
    body = ""
    for row, label in zip(rows, _row_labels(rows), strict=True):
        cells = (_swatch(array, element, row) + _cell(array, element, row) for element in elements)
        body += f"<tr><th>{label}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
    omitted = _omitted(array, len(elements))
    return (
        '<table style="font-family:monospace;white-space:nowrap">'
        f"<caption>{_title(array)}</caption><thead><tr><th></th>{head}</tr></thead><tbody>{body}</tbody>"
        "</table>" + (f"<p>{escape(omitted)}</p>" if omitted else "")
    )


def _title(array: VertexArray) -> str:
    count, layout = len(array), array.layout
    notes = [f"{count} {'vertex' if count == 1 else 'vertices'} of {layout.stride} bytes"]
    if layout.byteorder == "big":
        notes.append("big-endian")
    if array.readonly:
        notes.append("read-only")
    return f"VertexArray: {', '.join(notes)}"


def _omitted(array: VertexArray, shown: int) -> str:
    names = [element.name for element in array.layout.elements[shown:]]
    if not names:
        return ""
    listed = ", ".join(names)
    if len(listed) > _TEXT_WIDTH - 20:
        listed = listed[: _TEXT_WIDTH - 25].rpartition(", ")[0] + f", {_GAP}"
    return f"and {len(names)} more: {listed}"


def _shown_rows(count: int) -> list[int | None]:
    """Vertex numbers, with None standing for those left out."""
    if count <= 2 * _EDGE_ROWS + 1:
        return list(range(count))
    return [*range(_EDGE_ROWS), None, *range(count - _EDGE_ROWS, count)]


def _row_labels(rows: list[int | None]) -> list[str]:
    return [_GAP if row is None else str(row) for row in rows]


def _padded(cells: list[str]) -> list[str]:
    width = max(map(len, cells))
    return [cell.ljust(width) for cell in cells]


def _values(array: VertexArray, element: Element, row: int) -> list[Any]:
    return list(array[row : row + 1].read(element.name)[0].tolist())


def is_plain(element: Element) -> bool:
    """Whether the element's values are those of its bare format."""
    return (element.scale, element.bias, element.encoding) == (1, 0, None)


def _storage(element: Element) -> str:
    return element.format.name + ("" if is_plain(element) else f" {element.encoding or 'scaled'}")


def _is_color(element: Element) -> bool:
    is_integer = is_plain(element) and element.format.kind in ("uint", "sint")
    return element.semantic.upper() == "COLOR" and not is_integer


def _codes(values: list[float]) -> list[int]:
    """Red, green, blue and alpha from 0 to 255; NaN gives 0."""
    filled = values + [0.0, 0.0, 0.0, 1.0][len(values) :]
    return [round(min(value, 1.0) * 255) if value > 0 else 0 for value in filled]


def _cell(array: VertexArray, element: Element, row: int | None) -> str:
    if row is None:
        return _GAP
    values = _values(array, element, row)
    if _is_color(element) and is_plain(element) and element.format.same_storage("D3DCOLOR"):
        return "0x{3:02X}{0:02X}{1:02X}{2:02X}".format(*_codes(values))
    text = ", ".join(str(value) if isinstance(value, int) else f"{value:.5g}" for value in values)
    return text if len(values) == 1 else f"({text})"


def _swatch(array: VertexArray, element: Element, row: int | None) -> str:
    if row is None or not _is_color(element):
        return ""
    # Opaque, since specular and many diffuse colours have an alpha of 0.
    color = "#{:02x}{:02x}{:02x}".format(*_codes(_values(array, element, row)))
    return (
        '<span style="display:inline-block;width:1em;height:1em;margin-right:0.4em;'
        f'vertical-align:middle;border:1px solid #888;background:{color}"></span>'
    )
