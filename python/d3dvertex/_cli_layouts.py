"""The command's LAYOUT arguments, to and from text that needs no quotes in a shell."""

import re
from pathlib import Path
from typing import Any

import numpy as np

import d3dvertex as dv

HELP = """\
A LAYOUT is one of:
  a struct      D3DVERTEX, D3DLVERTEX or D3DTLVERTEX
  an FVF code   0x112, or "XYZ|NORMAL|TEX1"
  a .fmt file   body.fmt
  a list        POSITION:FLOAT3,COLOR:D3DCOLOR,TEXCOORD1:R16G16_FLOAT

An element of a list is SEMANTIC:FORMAT, with any DXGI or Direct3D 9 format.
It follows the one before, unless it has an @offset. It may end in options:
  NORMAL:UBYTE4N@12:biased       0..1 stands for -1..1
  TEXCOORD:SHORT2:scale=1/1024   stored * scale + bias; 2x4 gives one each
  NORMAL:SHORT2N:octahedral      two numbers stand for a direction
A struct, a code or a list may end in ,stride=BYTES and ,big-endian."""

_STRUCTS = {cls.__name__: cls for cls in (dv.D3DVERTEX, dv.D3DLVERTEX, dv.D3DTLVERTEX)}


def whole_number(text: str) -> int:
    """Decimal, or hexadecimal after 0x; never negative."""
    if not re.fullmatch(r"[0-9]{1,18}|0x[0-9a-f]{1,15}", text := text.strip(), re.I):
        raise ValueError(f"expected a whole number such as 32 or 0x20; got {text!r}")
    return int(text, 16 if "x" in text.lower() else 10)


def layout_file(text: str | None) -> list[Path]:
    """The file that a LAYOUT names, if it names one."""
    return [Path(text)] if text and text.lower().endswith((".fmt", ".txt")) else []


def parse_layout(text: str) -> dv.Layout:
    """The layout that HELP describes."""
    layout = dv.Layout.from_fmt(Path(text)) if layout_file(text) else _parse_items(text)
    if not layout.elements:
        raise ValueError(f"a LAYOUT needs at least one element, such as POSITION:FLOAT3; {text!r} has none")
    return layout


def _parse_items(text: str) -> dv.Layout:
    changes: dict[str, Any] = {}
    items = []
    for item in filter(None, map(str.strip, text.split(","))):
        key, _, value = item.lower().partition("=")
        if key.strip() == "stride":
            changes["stride"] = whole_number(value)
        elif item.lower() == "big-endian":
            changes["byteorder"] = "big"
        else:
            items.append(item)
    if len(items) != 1 or ":" in items[0]:
        return dv.Layout([_parse_element(item) for item in items], **changes)
    if struct := _STRUCTS.get(items[0].upper()):
        return dv.VertexArray(struct).layout.replace(**changes)
    code = 0
    for part in map(str.strip, items[0].upper().split("|")):
        flag = (
            whole_number(part)
            if part[:1].isdigit()
            else getattr(dv, f"D3DFVF_{part.removeprefix('D3DFVF_')}", None)
        )
        if not isinstance(flag, int):
            raise ValueError(
                f"{text!r} is not a struct, an FVF code, a .fmt file or SEMANTIC:FORMAT; see --help"
            )
        code |= flag
    return dv.Layout.from_fvf(code).replace(**changes)


def _parse_element(item: str) -> dv.Element:
    name, *rest = map(str.strip, item.split(":"))
    if not rest:
        raise ValueError(f"an element is SEMANTIC:FORMAT, such as POSITION:FLOAT3; got {item!r}")
    semantic = name.rstrip("0123456789")
    format, placed, offset = rest[0].partition("@")
    arguments: dict[str, Any] = {"offset": whole_number(offset)} if placed else {}
    for option in rest[1:]:
        key, given, value = option.lower().partition("=")
        if key in ("scale", "bias") and given:
            numbers = [_real_number(part) for part in value.split("x")]
            more: dict[str, Any] = {key: numbers if len(numbers) > 1 else numbers[0]}
        elif key in ("biased", "octahedral") and not given:
            more = {"scale": 2, "bias": -1} if key == "biased" else {"encoding": key}
        else:
            raise ValueError(
                f"{name}: the options are biased, octahedral, scale=X and bias=X; got {option!r}"
            )
        if twice := more.keys() & arguments.keys():
            raise ValueError(f"{name}: {min(twice)} is given twice")
        arguments |= more
    return dv.Element(
        semantic.upper(), format.strip(), whole_number(name[len(semantic) :] or "0"), **arguments
    )


def _real_number(text: str) -> float:
    top, _, bottom = text.partition("/")
    try:
        return float(top) / float(bottom or 1)
    except (ValueError, ZeroDivisionError):
        raise ValueError(f"expected a number such as 0.5 or 1/1024; got {text!r}") from None


def label(element: dv.Element) -> str:
    """NORMAL, or TEXCOORD1."""
    return f"{element.semantic}{element.index or ''}"


def storage_text(element: dv.Element) -> str:
    """The format with its offset and options, as in a list."""
    format = element.format
    text = (
        f"{format.aliases[0] if format.aliases and format.name[0] == 'R' else format.name}@{element.offset}"
    )
    scale, bias = (
        "x".join(repr(float(x)) for x in np.ravel(value)) for value in (element.scale, element.bias)
    )
    if (scale, bias) == ("2.0", "-1.0"):
        text += ":biased"
    else:
        text += (f":scale={scale}" if scale != "1.0" else "") + (f":bias={bias}" if bias != "0.0" else "")
    return text + (":octahedral" if element.encoding == "octahedral" else "")


def layout_text(layout: dv.Layout) -> str:
    """A list that `parse_layout` reads back."""
    items = [f"{label(element)}:{storage_text(element)}" for element in layout]
    return ",".join([*items, f"stride={layout.stride}", *["big-endian"] * (layout.byteorder == "big")])
