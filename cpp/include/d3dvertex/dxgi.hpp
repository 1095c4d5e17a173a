// Direct3D 10, 11 and 12 input elements, to and from Layout.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "declaration.hpp"
#include "layout.hpp"

namespace d3dvertex {

/// What a D3D11_INPUT_ELEMENT_DESC says. `dxgi_format` and `dxgi_code` translate the format.
struct InputElement {
    std::string semantic;
    std::uint32_t index = 0;
    Format format;
    std::uint32_t slot = 0;
    std::uint32_t offset = append_aligned;
    bool per_instance = false;
    std::uint32_t step_rate = 0;
};

namespace detail {

inline std::optional<bool> parse_slot_class(std::string_view text) {
    if (same_text(text, "per-instance") || text == "1") return true;
    if (same_text(text, "per-vertex") || text == "0") return false;
    return std::nullopt;
}

}  // namespace detail

/// Reads an InputSlotClass: "per-vertex" or "0", "per-instance" or "1". Throws std::invalid_argument.
inline bool is_per_instance(std::string_view slot_class) {
    if (const auto per_instance = detail::parse_slot_class(slot_class)) return *per_instance;
    detail::fail("InputSlotClass is per-vertex (0) or per-instance (1); got ", detail::excerpt(slot_class));
}

/// The layout of one slot. Input elements hold no stride. Throws std::invalid_argument.
inline Layout from_input_elements(const std::vector<InputElement>& inputs, std::uint32_t slot = 0,
                                  std::size_t stride = Layout::tight) {
    if (inputs.size() > max_elements) detail::fail("there are more than ", max_elements, " input elements");
    std::vector<Element> elements;
    std::set<std::uint32_t> slots;
    Stream stream{slot, false, 0, {}};
    for (const InputElement& input : inputs) {
        slots.insert(input.slot);
        if (input.slot != slot) continue;
        elements.emplace_back(input.semantic, input.format.name, input.index, input.offset);
        if (elements.size() == 1) {
            stream.per_instance = input.per_instance;
            stream.step_rate = input.step_rate;
        } else if (stream.per_instance != input.per_instance || stream.step_rate != input.step_rate) {
            detail::fail(elements.back().label(), " differs from ", elements.front().label(),
                         " in InputSlotClass or InstanceDataStepRate, though both are in slot ", slot);
        }
    }
    detail::require_stream(slots, slot, "slot");
    return Layout(std::move(elements), stride, ByteOrder::little, std::move(stream));
}

/// Throws std::invalid_argument, naming the element in the way, if a format has no DXGI_FORMAT or
/// Direct3D 11 forbids the input.
inline std::vector<InputElement> to_input_elements(const Layout& layout, std::uint32_t slot) {
    if (layout.byte_order() == ByteOrder::big) detail::fail("input elements cannot describe big-endian data");
    const Stream& stream = layout.stream();
    if (!stream.per_instance && stream.step_rate != 0)
        detail::fail("Direct3D needs a step rate of 0 for per-vertex data; got ", stream.step_rate);
    std::vector<InputElement> result;
    for (const Element& element : layout.elements()) {
        const int code = dxgi_code(element.format());
        if (code == Format::none) {
            detail::fail(element.label(), " is ", element.format().name, ", which has no DXGI_FORMAT");
        }
        const auto alignment = detail::lesser<unsigned>(element.format().size, 4);
        if (element.offset() % alignment != 0) {
            detail::fail(element.title(), " is at offset ", element.offset(),
                         "; Direct3D needs a multiple of ", alignment);
        }
        result.push_back({element.semantic(), element.index(), dxgi_format(code), slot, element.offset(),
                          stream.per_instance, stream.step_rate});
    }
    return result;
}

inline std::vector<InputElement> to_input_elements(const Layout& layout) {
    return to_input_elements(layout, layout.stream().slot);
}

}  // namespace d3dvertex
