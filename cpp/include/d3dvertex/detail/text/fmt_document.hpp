// The syntax of 3DMigoto's .fmt text: `key: value` lines, then `element[n]:` blocks of the same.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <vector>

#include "../../layout.hpp"

namespace d3dvertex {

/// The most text that may come before `vertex-data:`.
inline constexpr std::size_t max_fmt_header = std::size_t{1} << 20;

namespace detail {

inline std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n\f\v\x1A";
    constexpr std::string_view no_break_space = "\xC2\xA0";  // in text pasted from a web page
    do {
        text = without_prefix(text, no_break_space);
        text.remove_prefix(lesser(text.find_first_not_of(blanks), text.size()));
    } while (text.substr(0, 2) == no_break_space);
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// A decimal or 0x number that fills the text.
inline std::optional<std::uint32_t> parse_number(std::string_view text) {
    const std::string_view digits = without_prefix(text, "0x");
    const char* const first = digits.data();
    const char* const last = first + digits.size();
    std::uint32_t value = 0;
    const auto result = std::from_chars(first, last, value, digits.size() == text.size() ? 10 : 16);
    if (result.ec != std::errc{} || result.ptr != last) return std::nullopt;
    return value;
}

struct FmtField {
    std::string key, value;
    std::size_t line = 0;

    /// `parse(value)`, with the line number added to its error.
    template <class Parse>
    auto parsed(Parse parse) const {
        try {
            return parse(value);
        } catch (const std::invalid_argument& error) {
            fail("line ", line, ": ", error.what());
        }
    }

    std::uint32_t number() const {
        if (const auto result = parse_number(value)) return *result;
        fail("line ", line, ": ", key, " must be a whole number from 0 to 4294967295; got ", excerpt(value));
    }
};

/// The header, or one element's block.
struct FmtSection {
    std::vector<FmtField> fields;
    std::size_t line = 0;

    /// Null if the key is absent. A key given twice with two values is ambiguous, and throws.
    const FmtField* find(std::string_view key) const {
        const FmtField* found = nullptr;
        for (const FmtField& field : fields) {
            if (!same_text(field.key, key)) continue;
            if (found != nullptr && !same_text(found->value, field.value)) {
                fail("line ", field.line, ": ", key, " is ", excerpt(field.value), ", but line ", found->line,
                     " gave ", excerpt(found->value));
            }
            found = &field;
        }
        return found;
    }

    const FmtField& require(std::string_view key) const {
        if (const FmtField* field = find(key)) return *field;
        fail("line ", line, ": the element has no ", key);
    }

    std::uint32_t number_or_zero(std::string_view key) const {
        const FmtField* field = find(key);
        return field != nullptr ? field->number() : 0;
    }

    void set(std::string_view key, std::string_view value) {
        bool found = false;
        for (FmtField& field : fields) {
            if (!same_text(field.key, key)) continue;
            field.value = value;
            found = true;
        }
        if (!found) fields.push_back({std::string(key), std::string(value), 0});
    }
};

struct FmtDocument {
    FmtSection header;
    std::vector<FmtSection> blocks;
    std::optional<std::uint32_t> dumped_slot;  ///< the N of the `vbN[0]` that starts a dump's vertex data

    /// Skips blank lines, comments, and titles above the first element. Stops at `vertex-data:`, or at the
    /// `instance-data:` of a dumped per-instance buffer.
    explicit FmtDocument(std::string_view text) {
        text = without_prefix(text, "\xEF\xBB\xBF");
        std::size_t line = 0;
        for (std::size_t at = 0; at < text.size();) {
            const std::size_t end =
                at + lesser(text.substr(at, max_fmt_header + 1).find_first_of("\r\n"), text.size() - at);
            if (end > max_fmt_header) fail("a .fmt header is at most ", max_fmt_header, " bytes");
            const std::string_view raw = text.substr(at, end - at);
            at = end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
            if (!read_line(raw, ++line)) {
                const std::string_view data = trimmed(text.substr(end, 256));
                const std::string_view rest = without_prefix(data, "vb");
                if (rest.size() < data.size()) dumped_slot = parse_number(rest.substr(0, rest.find('[')));
                break;
            }
        }
    }

    std::string text() const {
        std::string result;
        for (const FmtField& field : header.fields) result += join(field.key, ": ", field.value, "\n");
        for (std::size_t i = 0; i < blocks.size(); ++i) {
            result += join("element[", i, "]:\n");
            for (const FmtField& field : blocks[i].fields)
                result += join("  ", field.key, ": ", field.value, "\n");
        }
        return result;
    }

private:
    /// False at the end of the header.
    bool read_line(std::string_view raw, std::size_t line) {
        const std::string_view text = trimmed(raw);
        if (text.empty() || text[0] == '#' || text[0] == ';' || text.substr(0, 2) == "//") return true;
        const std::size_t colon = text.find(':');
        const std::string_view key = trimmed(text.substr(0, colon));
        if (same_text(key, "vertex-data") || same_text(key, "instance-data")) return false;
        if (trimmed(without_prefix(key, "element")).substr(0, 1) == "[" && key[0] != '[') {
            if (blocks.size() == max_elements)
                fail("line ", line, ": there are more than ", max_elements, " elements");
            blocks.push_back({{}, line});
        } else if (colon != std::string_view::npos) {
            const bool indented = raw[0] == ' ' || raw[0] == '\t';
            section_for(key, indented)
                .fields.push_back({std::string(key), std::string(trimmed(text.substr(colon + 1))), line});
        } else if (!blocks.empty() || same_text(text.substr(0, 6), "stride")) {
            fail("line ", line, ": expected 'key: value'; got ", excerpt(text));
        }
        return true;
    }

    /// Header lines may follow the elements. `format` is also a key of every element.
    FmtSection& section_for(std::string_view key, bool indented) {
        if (blocks.empty() || same_text(key, "topology") || lower(key).find("stride") != std::string::npos)
            return header;
        const bool second_format = !indented && key == "format" && blocks.back().find("Format") != nullptr;
        return second_format ? header : blocks.back();
    }
};

}  // namespace detail
}  // namespace d3dvertex
