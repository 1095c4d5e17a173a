// The syntax of 3DMigoto's .fmt text: `key: value` lines, then `element[n]:` blocks of the same.
#pragma once

#include <algorithm>
#include <charconv>
#include <map>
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

/// One spelling for every way to write a key: lower case, without blanks.
inline std::string fmt_key(std::string_view key) {
    std::string result;
    for (key = trimmed(key); !key.empty(); key = trimmed(key.substr(1))) result += lower(key.front());
    return result;
}

/// The N of text that starts with "vbN" and then `suffix`.
inline std::optional<std::uint32_t> slot_before(std::string_view text, std::string_view suffix) {
    const std::size_t end = text.find(suffix);
    if (end == std::string_view::npos || !same_text(text.substr(0, 2), "vb")) return std::nullopt;
    return parse_number(text.substr(2, end - 2));
}

struct FmtField {
    std::string key, value;
    std::size_t line = 0;

    template <class... Parts>
    [[noreturn]] void refuse(const Parts&... expected) const {
        fail("line ", line, ": ", key, " must be ", expected..., "; got ", excerpt(value));
    }

    std::uint32_t number() const {
        if (const auto result = parse_number(value)) return *result;
        refuse("a whole number from 0 to 4294967295");
    }
};

/// The header, or one element's block.
class FmtSection {
public:
    explicit FmtSection(std::size_t line = 0) : line_(line) {}

    const std::vector<FmtField>& fields() const { return fields_; }

    void add(FmtField field) {
        const std::size_t at = fields_.size();
        Places& places = places_.try_emplace(fmt_key(field.key), Places{at, at}).first->second;
        fields_.push_back(std::move(field));
        if (!same_text(fields_[places.first].value, fields_[at].value)) places.differing = at;
    }

    bool has(std::string_view key) const { return places_.count(fmt_key(key)) != 0; }

    /// Null if the key is absent. A key given twice with two values is ambiguous, and throws.
    const FmtField* find(std::string_view key) const {
        const auto found = places_.find(fmt_key(key));
        if (found == places_.end()) return nullptr;
        const FmtField& first = fields_[found->second.first];
        const FmtField& other = fields_[found->second.differing];
        if (&other != &first) {
            fail("line ", other.line, ": ", key, " is ", excerpt(other.value), ", but line ", first.line,
                 " gave ", excerpt(first.value));
        }
        return &first;
    }

    const FmtField& require(std::string_view key) const {
        if (const FmtField* field = find(key)) return *field;
        fail("line ", line_, ": the element has no ", key);
    }

    std::uint32_t number_or_zero(std::string_view key) const {
        const FmtField* field = find(key);
        return field != nullptr ? field->number() : 0;
    }

private:
    struct Places {
        std::size_t first, differing;
    };
    std::vector<FmtField> fields_;
    std::map<std::string, Places> places_;
    std::size_t line_;
};

struct FmtDocument {
    FmtSection header;
    std::vector<FmtSection> blocks;
    std::optional<std::uint32_t> dumped_slot;  ///< the N of the `vbN[0]` that starts a dump's data

    FmtDocument() = default;

    /// Skips blank lines, comments, and titles above the first element. Stops at a dump's data.
    explicit FmtDocument(std::string_view text) {
        text = without_prefix(text, "\xEF\xBB\xBF");
        std::size_t line = 0;
        bool in_data = false;
        for (std::size_t at = 0; at < text.size();) {
            const std::size_t end =
                at + lesser(text.substr(at, max_fmt_header + 1).find_first_of("\r\n"), text.size() - at);
            if (end > max_fmt_header && in_data) break;
            if (end > max_fmt_header) fail("a .fmt header is at most ", max_fmt_header, " bytes");
            const std::string_view raw = text.substr(at, end - at);
            const std::string_view content = trimmed(raw);
            at = end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
            ++line;
            if (content.empty() || content[0] == '#' || content[0] == ';' || content.substr(0, 2) == "//")
                continue;
            dumped_slot = slot_before(content, "[");
            if (dumped_slot || in_data) break;
            in_data = !read_line(content, raw[0] == ' ' || raw[0] == '\t', line);
        }
    }

    /// Text that reads as this document.
    std::string text() const {
        std::string result;
        for (const FmtField& field : header.fields()) result += join(field.key, ": ", field.value, "\n");
        for (std::size_t i = 0; i < blocks.size(); ++i) {
            result += join("element[", i, "]:\n");
            for (const FmtField& field : blocks[i].fields())
                result += join("  ", field.key, ": ", field.value, "\n");
        }
        return dumped_slot ? join(result, "vb", *dumped_slot, "[0]\n") : result;
    }

private:
    /// False at the line that announces a dump's data.
    bool read_line(std::string_view text, bool indented, std::size_t line) {
        if (text.find('\0') != std::string_view::npos)
            fail("line ", line, " holds a NUL, as UTF-16 and binary files do; .fmt text is UTF-8");
        const std::size_t colon = text.find(':');
        const std::string_view spelled = trimmed(text.substr(0, colon));
        const std::string key = fmt_key(spelled);
        if (key == "vertex-data" || key == "instance-data") return false;
        if (is_garbled(key)) {
            fail("line ", line, " has a garbled start, ", excerpt(text),
                 ", as a byte order mark does in the wrong encoding; read the file as UTF-8 or as bytes");
        }
        if (key.rfind("element[", 0) == 0) {
            if (blocks.size() == max_elements)
                fail("line ", line, ": there are more than ", max_elements, " elements");
            blocks.emplace_back(line);
        } else if (colon != std::string_view::npos) {
            section_for(key, !indented && spelled == "format")
                .add({std::string(spelled), std::string(trimmed(text.substr(colon + 1))), line});
        } else if (!blocks.empty() || key.rfind("stride", 0) == 0 || slot_before(key, "stride")) {
            fail("line ", line, ": expected 'key: value'; got ", excerpt(text));
        }
        return true;
    }

    /// Whether junk precedes a key that counts. A two-byte code page takes the key's first letter too.
    static bool is_garbled(std::string_view key) {
        if (key.empty() || (key[0] >= ' ' && key[0] <= '~' && key[0] != '?')) return false;
        constexpr std::string_view tails[] = {"tride", "opology", "ormat", "yteoffset", "lement["};
        return std::any_of(std::begin(tails), std::end(tails),
                           [&](std::string_view tail) { return key.find(tail) != std::string_view::npos; });
    }

    /// Header lines may follow the elements. `format` is also a key of every element.
    FmtSection& section_for(const std::string& key, bool like_index_format) {
        if (blocks.empty() || key == "topology" || key.find("stride") != std::string::npos) return header;
        return like_index_format && blocks.back().has("Format") ? header : blocks.back();
    }
};

}  // namespace detail
}  // namespace d3dvertex
