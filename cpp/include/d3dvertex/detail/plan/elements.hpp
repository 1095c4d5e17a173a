// One element from its numbers: words that move whole, bit fields that stay, defaults and encodings.
#pragma once

#include "values.hpp"

namespace d3dvertex::detail {

using Slots = std::vector<Slot>;
/// The source of each of an element's components, where it has one.
using Given = std::array<std::optional<Slot>, 4>;

inline Given given_from(const Slots& slots, unsigned first = 0) {
    Given given;
    for (std::size_t c = 0; c < slots.size() && first + c < 4; ++c) given[first + c] = slots[c];
    return given;
}

/// Whether the format can stand for -1..1 by bias.
inline bool can_bias(const Format& format) { return format.kind == Kind::unorm || is_unsigned_float(format); }

/// The stored components of an element or a bare format, and how they make up its value.
struct Stored {
    Slots slots;
    bool octahedral = false;
    bool has_meaning = false;  ///< of its own, which `biased` leaves alone
    std::string title;

    /// `element` may be null.
    Stored(Slots components, const Element* element)
        : slots(std::move(components)), title(about(element, format())) {
        if (element == nullptr || element->meaning().is_plain()) return;
        const Meaning& meaning = element->meaning();
        has_meaning = true;
        octahedral = meaning.encoding == Encoding::octahedral;
        const bool unscaled = meaning == Meaning::uniform(1, 0, meaning.encoding);
        for (Slot& slot : slots) {
            slot.scaling = unscaled && !format().is_signed()
                               ? biasing
                               : Scaling{static_cast<float>(meaning.scale[slot.component]),
                                         static_cast<float>(meaning.bias[slot.component])};
        }
    }

    const Format& format() const { return *slots[0].format; }
    unsigned components() const { return octahedral ? 3 : static_cast<unsigned>(slots.size()); }
    /// Whether a direction in it needs `biased` to be given.
    bool is_ambiguous() const { return !has_meaning && !format().is_signed(); }

    void bias() {
        if (has_meaning) return;
        if (!can_bias(format())) {
            fail("biased needs an unsigned normalised format, not ", title,
                 is_whole(format()) ? "; give the element a scale and a bias" : "");
        }
        for (Slot& slot : slots) slot.scaling = biasing;
    }
};

/// Runs a RowStep on up to three numbers, and gives the quad that it leaves.
inline std::uint32_t through_quad(Routes& routes, RowStep::Kind kind, const Slots& inputs,
                                  const Care& care = {}) {
    const std::uint32_t quad = routes.add_quads(1);
    for (std::size_t c = 0; c < inputs.size(); ++c) route(routes, inputs[c], Routes::in_quads(quad, c), care);
    routes.add_step({kind, quad, {}}, 1);
    return quad;
}

/// Where the components of its value are to be had.
inline Slots values_of(Routes& routes, const Stored& from) {
    if (!from.octahedral) return from.slots;
    const std::uint32_t quad = through_quad(routes, RowStep::Kind::from_octahedral, from.slots);
    return {Routes::in_quads(quad, 0), Routes::in_quads(quad, 1), Routes::in_quads(quad, 2)};
}

inline void move_word(Routes& routes, const Slot& from, const Slot& to) {
    for (unsigned n = 0; n < to.format->unit(); ++n)
        routes.move(from.stream, from.byte(n), to.stream, to.byte(n));
}

/// The word from which all components come in order, if it has the same storage.
inline std::optional<Slot> same_word(const Given& given, const Slots& to) {
    const std::optional<Slot> first = given[0];
    if (!first || !to[0].format->packed || to.size() != to[0].format->components) return std::nullopt;
    for (unsigned c = 0; c < to.size(); ++c) {
        const std::optional<Slot>& from = given[c];
        if (!from || from->constant || !from->format->same_storage(*to[c].format) || from->component != c ||
            from->stream != first->stream || from->offset != first->offset ||
            !(from->scaling == to[c].scaling))
            return std::nullopt;
    }
    return first;
}

/// All of `count` components, which an encoding ties together.
inline Slots all_of(const Given& given, unsigned count, const Stored& to, std::string_view why) {
    Slots slots;
    for (unsigned c = 0; c < count; ++c) {
        const std::optional<Slot>& from = given[c];
        if (!from) fail("the components of ", to.title, why, "; write all three");
        slots.push_back(*from);
    }
    return slots;
}

inline void put_shared_exponent(Routes& routes, const Given& given, const Stored& to, const Care& care) {
    const Slots inputs = all_of(given, 3, to, " share an exponent");
    const std::uint32_t quad = routes.add_quads(1);
    for (unsigned c = 0; c < 3; ++c) {
        Slot number = Routes::in_quads(quad, c);
        if (inputs[c].constant) {
            number.scaling = to.slots[c].scaling;
            route(routes, inputs[c], number);
            continue;
        }
        bool numeric = false;
        routes.deliver(ValueRoute(routes, inputs[c], to.slots[c], care).stored_number(numeric), number, 0, 3);
    }
    routes.add_step({RowStep::Kind::to_shared_exponent, quad, {}}, 1);
    move_word(routes, Routes::in_quads(quad, 0), to.slots[0]);
}

inline Given octahedral_of(Routes& routes, const Given& given, const Stored& to, const Care& care) {
    const Slots inputs = all_of(given, 3, to, " are one octahedral direction");
    const std::uint32_t quad = through_quad(routes, RowStep::Kind::to_octahedral, inputs);
    const bool defaults =
        std::all_of(inputs.begin(), inputs.end(), [](const Slot& slot) { return slot.constant.has_value(); });
    if (care.strict() && !defaults) {
        const Slot size = Routes::in_quads(quad, 3);
        Piece piece = load_bytes(size, 4);
        piece.stages.push_back(
            bits_check(~0U, 1, bits_of(FLT_MAX),
                       routes.complain({join(to.title, " holds a direction"), "a vector of size ",
                                        "; pass lossy=True to store one all the same", size})));
        routes.watch(std::move(piece));
    }
    return given_from({Routes::in_quads(quad, 0), Routes::in_quads(quad, 1)});
}

/// What becomes of the components that are not given: null leaves them alone.
using Defaults = const std::array<float, 4>*;
inline constexpr std::array<float, 4> zeros{0, 0, 0, 0}, unit_w{0, 0, 0, 1}, ones{1, 1, 1, 1};

/// Writes an element. With defaults, unused bits are 0; without, they stay.
inline void put(Routes& routes, Given given, const Stored& to, Defaults defaults, const Care& care) {
    const Format& format = to.format();
    const Slot& word = to.slots[0];
    for (unsigned c = 0; defaults != nullptr && c < to.components(); ++c) {
        if (!given[c]) given[c] = Slot::of((*defaults)[c]);
    }
    if (to.octahedral) given = octahedral_of(routes, given, to, care);
    if (const auto same = same_word(given, to.slots)) return move_word(routes, *same, word);
    if (format.kind == Kind::shared_exponent) return put_shared_exponent(routes, given, to, care);

    std::uint64_t kept = low_bits(8 * format.unit());
    for (unsigned c = 0; c < to.slots.size(); ++c) {
        const std::optional<Slot>& from = given[c];
        if (!from) continue;
        route(routes, *from, to.slots[c], care);
        kept &= ~(low_bits(to.slots[c].bits()) << to.slots[c].shift());
    }
    if (!format.packed || (defaults == nullptr && !format.has_bit_fields())) return;
    routes.cover(word.stream, word.offset, format.size);
    if (defaults != nullptr || kept == 0) return;
    Piece old = load_bytes(word, 4);
    add_field_stage(old, 0, static_cast<std::uint32_t>(kept));
    routes.deliver(std::move(old), word, 0, format.size - 1U);
}

}  // namespace d3dvertex::detail
