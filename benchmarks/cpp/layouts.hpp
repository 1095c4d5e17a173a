// The layouts that hand.hpp has loops for.
#pragma once

#include <d3dvertex/layout.hpp>
#include <string>
#include <vector>

#include "hand.hpp"

namespace layouts {

using d3dvertex::Element;
using d3dvertex::Layout;

/// The same elements as little-endian floats.
inline Layout floats(const Layout& layout) {
    std::vector<Element> elements;
    for (const Element& e : layout.elements())
        elements.emplace_back(e.semantic(), "FLOAT" + std::to_string(e.components()), e.index());
    return Layout(elements);
}

/// 28 bytes.
inline Layout compact() {
    return Layout({{"POSITION", "FLOAT3"},
                   {"NORMAL", "SHORT4N"},
                   {"TEXCOORD", "FLOAT16_2"},
                   {"COLOR", "B8G8R8A8_UNORM"}});
}

/// 48 bytes: `compact` as floats, without the normal's w.
inline Layout wide() {
    return Layout(
        {{"POSITION", "FLOAT3"}, {"NORMAL", "FLOAT3"}, {"TEXCOORD", "FLOAT2"}, {"COLOR", "FLOAT4"}});
}

/// 72 bytes, in the style of a Unity character.
inline Layout skinned() {
    return Layout({{"POSITION", "FLOAT3"},
                   {"NORMAL", "FLOAT3"},
                   {"TANGENT", "FLOAT4"},
                   {"COLOR", "UBYTE4N"},
                   {"TEXCOORD", "FLOAT16_2"},
                   {"TEXCOORD", "FLOAT16_2", 1},
                   {"TEXCOORD", "FLOAT2", 2},
                   {"BLENDWEIGHT", "USHORT4N"},
                   {"BLENDINDICES", "UBYTE4"}});
}

/// 32 big-endian bytes, in the style of Xbox 360 scenery with a light map.
inline Layout console() {
    return Layout({{"POSITION", "FLOAT3"},
                   {"NORMAL", "R11G11B10_SNORM"},
                   {"TANGENT", "DEC3N"},
                   {"COLOR", "D3DCOLOR"},
                   {"TEXCOORD", "FLOAT16_2"},
                   {"TEXCOORD", "SHORT2N", 1}},
                  Layout::tight, d3dvertex::ByteOrder::big);
}

/// 450 bytes in 47 elements: a face that carries the offsets of its blend shapes in each vertex.
inline Layout morphing() {
    std::vector<Element> elements{{"POSITION", "FLOAT3"}, {"NORMAL", "SHORT4N"},  {"TANGENT", "SHORT4N"},
                                  {"COLOR", "UBYTE4N"},   {"TEXCOORD", "FLOAT2"}, {"TEXCOORD", "FLOAT2", 1}};
    for (unsigned shape = 1; shape <= hand::shapes; ++shape) {
        elements.emplace_back("POSITION", "FLOAT3", shape);
        elements.emplace_back("NORMAL", "FLOAT16_4", shape);
    }
    elements.emplace_back("PSIZE", "R16_FLOAT");
    return Layout(elements);
}

}  // namespace layouts
