// Direct3D 9 vertex declarations, to and from Layout.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "layout.hpp"

namespace d3dvertex {

/// D3DVERTEXELEMENT9.
struct DeclElement {
    std::uint16_t stream, offset;
    std::uint8_t type, method, usage, usage_index;
};
static_assert(sizeof(DeclElement) == 8 && offsetof(DeclElement, type) == 4);

/// D3DDECL_END. Its type is D3DDECLTYPE_UNUSED.
inline constexpr DeclElement decl_end{0xFF, 0, 17, 0, 0, 0};

/// The semantic of each D3DDECLUSAGE.
inline constexpr std::string_view decl_usages[] = {
    "POSITION", "BLENDWEIGHT", "BLENDINDICES", "NORMAL", "PSIZE", "TEXCOORD", "TANGENT",
    "BINORMAL", "TESSFACTOR",  "POSITIONT",    "COLOR",  "FOG",   "DEPTH",    "SAMPLE"};

/// The D3DDECLUSAGE of a semantic. Throws std::invalid_argument.
inline std::uint8_t decl_usage(std::string_view semantic) {
    if (detail::same_text(semantic, "BLENDWEIGHTS")) semantic.remove_suffix(1);
    for (std::size_t usage = 0; usage < std::size(decl_usages); ++usage) {
        if (detail::same_text(semantic, decl_usages[usage])) return static_cast<std::uint8_t>(usage);
    }
    detail::fail("Direct3D 9 has no usage for the semantic ", detail::excerpt(semantic));
}

namespace detail {

/// Refuses a stream that a description lacks, unless it describes nothing at all.
inline void require_stream(const std::set<std::uint32_t>& present, std::uint32_t wanted,
                           std::string_view word) {
    if (present.empty() || present.count(wanted) != 0) return;
    fail("no element is in ", word, " ", wanted, "; there are elements in ",
         listed(present, [](std::uint32_t n) { return n; }));
}

}  // namespace detail

/// Reads one stream from D3DVERTEXELEMENT9 records at any alignment, up to the end marker, which must lie
/// within `size` bytes. A declaration holds no stride, and `order` is that of the vertices.
inline Layout from_declaration(const void* data, std::size_t size, std::uint32_t stream = 0,
                               std::size_t stride = Layout::tight, ByteOrder order = ByteOrder::little) {
    std::vector<Element> elements;
    std::set<std::uint32_t> streams;
    for (std::size_t i = 0;; ++i) {
        if (i > max_elements)
            detail::fail("a declaration has at most ", max_elements, " elements before its end marker");
        if (i >= size / sizeof(DeclElement))
            detail::fail("the declaration has no end marker in its ", size, " bytes");
        const auto entry =
            detail::peek<DeclElement>(static_cast<const std::byte*>(data) + i * sizeof(DeclElement));
        if (entry.stream == decl_end.stream) break;
        if (entry.type == decl_end.type) continue;  // made by the tessellator, not stored
        if (entry.usage >= std::size(decl_usages))
            detail::fail("element ", i, " has the unknown usage ", entry.usage);
        const Format& format = decl_format(entry.type);
        streams.insert(entry.stream);
        if (entry.stream != stream) continue;
        elements.emplace_back(decl_usages[entry.usage], format.name, entry.usage_index, entry.offset,
                              entry.method);
    }
    detail::require_stream(streams, stream, "stream");
    return Layout(std::move(elements), stride, order, {stream, false, 0, {}});
}

/// The elements by ascending offset, then the end marker. Throws std::invalid_argument, naming the element
/// in the way, if Direct3D 9 cannot describe the layout.
inline std::vector<DeclElement> to_declaration(const Layout& layout, std::uint32_t stream) {
    if (layout.byte_order() == ByteOrder::big) detail::fail("a declaration cannot describe big-endian data");
    if (stream >= decl_end.stream) detail::fail("a stream number is below 255; got ", stream);
    std::vector<DeclElement> result;
    for (const Element* element : layout.by_offset()) {
        const int type = decl_code(element->format());
        if (type == Format::none) {
            detail::fail(element->label(), " is ", element->format().name, ", which has no D3DDECLTYPE");
        }
        if (element->offset() % 4 != 0) {
            detail::fail(element->label(), " is at offset ", element->offset(),
                         "; Direct3D 9 needs a multiple of 4");
        }
        if (element->index() > 15) detail::fail(element->label(), " has an index above Direct3D 9's 15");
        result.push_back({static_cast<std::uint16_t>(stream), static_cast<std::uint16_t>(element->offset()),
                          static_cast<std::uint8_t>(type), element->method(), decl_usage(element->semantic()),
                          static_cast<std::uint8_t>(element->index())});
    }
    result.push_back(decl_end);
    return result;
}

inline std::vector<DeclElement> to_declaration(const Layout& layout) {
    return to_declaration(layout, layout.stream().slot);
}

}  // namespace d3dvertex
