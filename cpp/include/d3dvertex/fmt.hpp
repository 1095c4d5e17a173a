// 3DMigoto's .fmt text, which also opens its .txt dumps, to and from Layout.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "detail/text/fmt_document.hpp"
#include "dxgi.hpp"

namespace d3dvertex {

using FmtHeader = std::vector<std::pair<std::string, std::string>>;

namespace detail {

using d3dvertex::is_per_instance;

inline InputElement read_block(const FmtSection& block) {
    InputElement input;
    input.semantic = block.require("SemanticName").parsed([](std::string_view name) {
        return Element(name, "FLOAT1").semantic();
    });
    input.index = block.number_or_zero("SemanticIndex");
    input.slot = block.number_or_zero("InputSlot");
    input.step_rate = block.number_or_zero("InstanceDataStepRate");
    const FmtField& offset = block.require("AlignedByteOffset");
    input.offset = same_text(offset.value, "append") ? append_aligned : offset.number();
    if (const FmtField* field = block.find("InputSlotClass"))
        input.per_instance = field->parsed(is_per_instance);
    input.format = block.require("Format").parsed(find_format);
    return input;
}

inline FmtSection write_block(const Element& element, const Stream& stream) {
    const int code = dxgi_code(element.format());
    FmtSection block;
    block.set("SemanticName", element.semantic());
    block.set("SemanticIndex", join(element.index()));
    block.set("Format", code == Format::none ? element.format().name : dxgi_format(code).name);
    block.set("InputSlot", join(stream.slot));
    block.set("AlignedByteOffset", join(element.offset()));
    block.set("InputSlotClass", stream.per_instance ? "per-instance" : "per-vertex");
    block.set("InstanceDataStepRate", join(stream.step_rate));
    return block;
}

inline std::vector<InputElement> read_blocks(const FmtDocument& document) {
    std::vector<InputElement> inputs;
    inputs.reserve(document.blocks.size());
    for (const FmtSection& block : document.blocks) inputs.push_back(read_block(block));
    return inputs;
}

inline std::string slot_stride_key(std::uint32_t slot) { return join("vb", slot, " stride"); }

/// A plain `stride:` describes one buffer, though the elements of every slot are listed. It is that of the
/// dumped slot; failing that, of the lowest slot that fits in it.
inline std::size_t fmt_stride(const FmtDocument& document, const std::vector<InputElement>& inputs,
                              std::uint32_t slot) {
    if (const FmtField* own = document.header.find(slot_stride_key(slot))) return own->number();
    const FmtField* field = document.header.find("stride");
    if (field == nullptr) return Layout::tight;
    const std::size_t stride = field->number();
    std::map<std::uint32_t, std::size_t> extents;
    for (const InputElement& input : inputs) {
        if (extents.count(input.slot) == 0)
            extents[input.slot] = from_input_elements(inputs, input.slot).stride();
    }
    if (document.dumped_slot && extents.count(*document.dumped_slot) != 0) {
        return *document.dumped_slot == slot ? stride : Layout::tight;
    }
    for (const auto& [other, extent] : extents) {
        if (other == slot || extent > stride || document.header.find(slot_stride_key(other)) != nullptr)
            continue;
        if (other < slot) return Layout::tight;
        if (extent == stride && extents.count(slot) != 0 && extents.at(slot) > stride) return Layout::tight;
        if (extent == stride && extents.count(slot) != 0 && extents.at(slot) < stride) {
            fail("line ", field->line, ": the stride of ", stride, " could be slot ", slot,
                 "'s, with padding, or slot ", other, "'s; add a line '", slot_stride_key(slot), ": N'");
        }
    }
    return stride;
}

/// The layout that the document gives a slot, or none if it gives no valid one.
inline std::optional<Layout> described_layout(const FmtDocument& document, std::uint32_t slot) {
    try {
        const auto inputs = read_blocks(document);
        return from_input_elements(inputs, slot, fmt_stride(document, inputs, slot));
    } catch (const std::invalid_argument&) {
        return std::nullopt;
    }
}

}  // namespace detail

/// The layout of one slot, from UTF-8 text. Throws std::invalid_argument, naming the line where it can.
inline Layout from_fmt(std::string_view text, std::optional<std::uint32_t> wanted = {}) {
    const detail::FmtDocument document(text);
    const std::uint32_t slot = wanted.value_or(document.dumped_slot.value_or(0));
    if (document.blocks.empty()) detail::fail("the .fmt text has no 'element[0]:' block");
    const auto inputs = detail::read_blocks(document);
    const Layout layout = from_input_elements(inputs, slot, detail::fmt_stride(document, inputs, slot));
    Stream stream = layout.stream();
    stream.fmt_text = document.text();
    return Layout(layout.elements(), layout.stride(), ByteOrder::little, std::move(stream));
}

/// The layout with other .fmt text for `to_fmt` to draw on, such as a stored `stream().fmt_text`.
inline Layout with_fmt_text(const Layout& layout, std::string_view text) {
    Stream stream = layout.stream();
    stream.fmt_text = detail::FmtDocument(text).text();
    return Layout(layout.elements(), layout.stride(), layout.byte_order(), std::move(stream));
}

/// The lines above the elements in the text that the layout was read from.
inline FmtHeader fmt_header(const Layout& layout) {
    const detail::FmtDocument document(layout.stream().fmt_text);
    FmtHeader header;
    for (const auto& field : document.header.fields) header.emplace_back(field.key, field.value);
    return header;
}

/// A layout that was read from text keeps all of its fields, other slots' elements included. `header` adds
/// or replaces lines, such as `topology` and the index buffer's `format`.
inline std::string to_fmt(const Layout& layout, const FmtHeader& header = {}) {
    using namespace detail;
    if (layout.byte_order() == ByteOrder::big) fail("a .fmt file cannot describe big-endian data");
    const Stream& stream = layout.stream();
    FmtDocument document(stream.fmt_text);
    if (stream.fmt_text.empty()) {
        document.header.set("stride", join(layout.stride()));
        document.header.set("topology", "trianglelist");
    }
    for (const auto& [key, value] : header) {
        const FmtDocument line(join(key, ": ", value));
        if (line.header.fields.size() != 1 || line.text() != join(key, ": ", value, "\n") ||
            !line.blocks.empty()) {
            fail(excerpt(key), " and ", excerpt(value), " do not make one header line");
        }
        document.header.set(key, value);
    }

    auto& blocks = document.blocks;
    const auto ours = [&](const FmtSection& block) {
        return block.number_or_zero("InputSlot") == stream.slot;
    };
    auto read = described_layout(document, stream.slot);
    if (!read || read->elements() != layout.elements() ||
        read->stream().per_instance != stream.per_instance || read->stream().step_rate != stream.step_rate) {
        const auto first = std::find_if(blocks.begin(), blocks.end(), ours) - blocks.begin();
        blocks.erase(std::remove_if(blocks.begin(), blocks.end(), ours), blocks.end());
        auto at = blocks.begin() + first;
        for (const Element& element : layout.elements())
            at = blocks.insert(at, write_block(element, stream)) + 1;
        read = described_layout(document, stream.slot);
    }
    if (!read || read->stride() != layout.stride()) {
        const std::string own = slot_stride_key(stream.slot);
        const bool alone =
            std::all_of(blocks.begin(), blocks.end(), ours) && document.header.find(own) == nullptr;
        document.header.set(alone ? "stride" : own, join(layout.stride()));
    }
    return document.text();
}

}  // namespace d3dvertex
