"""The layouts that the matrix runs over."""

import d3dvertex as dv


def layout_of(**formats: str) -> dv.Layout:
    """One element of each semantic, in order."""
    return dv.Layout([dv.Element(semantic.upper(), name) for semantic, name in formats.items()])


LVERTEX = dv.D3DLVERTEX.layout
COMPACT = layout_of(position="FLOAT3", normal="SHORT4N", texcoord="FLOAT16_2", color="B8G8R8A8_UNORM")
WIDE = layout_of(position="FLOAT3", normal="FLOAT3", texcoord="FLOAT2", color="FLOAT4")

# From models of the DirectX SDK and DirectXTK. Their tiger and ship are D3DVERTEX.
MESHES = {
    "D3DVERTEX": dv.D3DVERTEX.layout,
    "squid": layout_of(
        position="FLOAT3", normal="DEC3N", texcoord="FLOAT16_2", tangent="DEC3N", binormal="DEC3N"
    ),
    "lizard": layout_of(
        position="FLOAT3", blendweight="UBYTE4N", blendindices="UBYTE4", normal="FLOAT3", texcoord="FLOAT2"
    ),
    "teapot": layout_of(
        position="FLOAT3", normal="FLOAT3", tangent="FLOAT4", color="UBYTE4N", texcoord="FLOAT2"
    ),
    "teapot-skin": layout_of(blendindices="R32G32B32A32_UINT", blendweight="FLOAT4"),
}


def _odd(stride: int, **offsets: int) -> dv.Layout:
    elements = [dv.Element("TEXCOORD", name, i, offset) for i, (name, offset) in enumerate(offsets.items())]
    return dv.Layout([dv.Element("POSITION", "FLOAT3"), *elements], stride)


# Formats drawn at random, with gaps that leave some unaligned.
ODD = {
    "odd0": _odd(48, R8G8_SNORM=13, D3DCOLOR=15, R32G32B32A32_SINT=20, XMDEC4=36, XMBYTE4=44),
    "odd1": _odd(43, XMSHORT4=12, R10G10B10A2_UINT=21, R32G32B32A32_FLOAT=26),
    "odd2": _odd(24, R11G11B10_FLOAT=12, R10G10B10_SNORM_A2_UNORM=16),
    "odd3": _odd(35, XMU555=12, XMHALF2=18, R16G16B16A16_UNORM=23),
}


def widened(layout: dv.Layout) -> dv.Layout:
    """The same elements with 32 bits a component."""

    def wide(fmt: dv.Format) -> str:
        kind = fmt.kind if fmt.kind in ("uint", "sint") else "float"
        return "".join(f"{channel}32" for channel in "RGBA"[: fmt.components]) + "_" + kind

    return dv.Layout([dv.Element(e.semantic, wide(e.format), e.index) for e in layout])


def holding(fmt: dv.Format) -> dv.Layout:
    """32 bytes with a position, then a TEXCOORD of this format."""
    return dv.Layout([dv.Element("POSITION", "FLOAT3"), dv.Element("TEXCOORD", fmt)], 32)
