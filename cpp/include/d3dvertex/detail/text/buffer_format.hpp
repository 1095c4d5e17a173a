// Whether the format string of a Python buffer (PEP 3118) may describe one of the fixed structs.
#pragma once

#include <string_view>
#include <vector>

#include "../../declaration.hpp"
#include "../../layout.hpp"

namespace d3dvertex::detail {

/// One code of a format string with its shape and count, such as "(3)<f".
struct BufferItem {
    char code = 0;
    std::size_t count = 1;
    bool big_endian = false;
};

/// Takes an item from the front of `text`. The byte order carries over from the `previous` one.
inline BufferItem take_buffer_item(std::string_view& text, const BufferItem& previous = {}) {
    BufferItem item{0, 1, previous.big_endian};
    std::size_t number = 0;
    bool in_number = false;
    for (; !text.empty() && item.code == 0; text.remove_prefix(1)) {
        const char c = text.front();
        if (c >= '0' && c <= '9') {
            number = lesser(number * 10 + static_cast<std::size_t>(c - '0'), max_stride - 1);
            in_number = true;
            continue;
        }
        if (in_number) item.count = lesser(item.count * number, max_stride);
        number = 0;
        in_number = false;
        if (std::string_view("<>!=@^").find(c) != std::string_view::npos) {
            item.big_endian = c == '>' || c == '!';
        } else if (std::string_view("(,) ").find(c) == std::string_view::npos) {
            item.code = c;
        }
    }
    return item;
}

constexpr bool is_integer_code(char code) { return lower(code) == 'i' || lower(code) == 'l'; }

/// Whether a 4-byte word of this type, or padding ('x'), may lie at `offset`. dwReserved takes anything.
inline bool word_fits(const Layout& layout, std::size_t offset, char code) {
    for (const Element& element : layout.elements()) {
        if (offset < element.offset() || offset >= element.end()) continue;
        if (element.key() == "psize") return true;
        return element.format().packed ? is_integer_code(code) : code == 'f';
    }
    return false;
}

/// Whether a field at `offset` may have this name. Names tell apart structs with the same types, such as
/// D3DLVERTEX and D3DTLVERTEX; a name that means nothing to Direct3D passes.
inline bool name_fits(const Layout& layout, std::size_t offset, std::string_view name) {
    if (same_text(name, "position")) return offset == 0;
    if (same_text(without_prefix(name, "dv"), "rhw")) return layout.find("positiont") != nullptr;
    if (const Element* element = layout.find(name)) return element->offset() == offset;
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    return std::none_of(std::begin(decl_usages), std::end(decl_usages),
                        [&](std::string_view usage) { return same_text(stem, usage); });
}

/// Whether a "T{...}" format has the words of `layout`, whose elements must be floats and colours.
inline bool fields_fit(const Layout& layout, std::string_view format) {
    std::vector<std::size_t> open;  // where each enclosing struct starts
    std::size_t start = 0;
    std::size_t end = 0;
    for (BufferItem item; !format.empty();) {
        item = take_buffer_item(format, item);
        if (item.code == ':') {
            const std::string_view name = format.substr(0, format.find(':'));
            if (!name_fits(layout, start, name)) return false;
            format.remove_prefix(lesser(name.size() + 1, format.size()));
        } else if (item.code == 'T' && item.count == 1 && format.substr(0, 1) == "{") {
            format.remove_prefix(1);
            open.push_back(end);
        } else if (item.code == '}' && !open.empty()) {
            start = open.back();
            open.pop_back();
        } else if (item.code == 'x' ||
                   (!item.big_endian && (item.code == 'f' || is_integer_code(item.code)))) {
            start = end;
            end += item.count * (item.code == 'x' ? 1 : 4);
            for (std::size_t at = start; at < end; ++at) {
                if (!word_fits(layout, at, item.code)) return false;
            }
        } else {
            return false;
        }
    }
    return end == layout.stride();
}

/// Whether items of this format and size may be vertices of `layout`: its fields, or bytes or 4-byte numbers
/// that say nothing about what they hold. Python objects never may.
inline bool items_fit(const Layout& layout, std::string_view format, std::size_t item_size) {
    std::string_view rest = format;
    const BufferItem item = take_buffer_item(rest);
    if (!rest.empty()) return item_size == layout.stride() && fields_fit(layout, format);
    // ctypes says "B" for any struct that it cannot describe.
    if (std::string_view("Bbcsx").find(item.code) != std::string_view::npos)
        return item_size == 1 || item_size == layout.stride();
    return item_size == 4 && !item.big_endian && (item.code == 'f' || is_integer_code(item.code));
}

}  // namespace d3dvertex::detail
