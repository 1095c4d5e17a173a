// Reading, writing, building and converting vertices, each in one pass. The guarantees of codec.hpp hold.
#pragma once

#include <initializer_list>

#include "codec.hpp"
#include "span.hpp"

namespace d3dvertex {

/// One argument of `from_fields`.
struct FieldValues {
    Field field;
    Column values;
};

/// Decodes a field into as many components as it has.
inline void read(ConstVertexSpan vertices, const Field& field, const OutputColumn& out,
                 const Options& options = {}) {
    detail::decode(field.in(vertices), out, vertices.size(), field.element, options);
}

/// Encodes values into a field and touches nothing else, not even components that `values` lacks.
inline void write(VertexSpan vertices, const Field& field, const Column& values,
                  const Options& options = {}) {
    const Column to = field.in(vertices);
    if (options.keep_sum == true && field.first != 0)
        detail::fail("keep_sum needs every weight of ", field.element->label());
    detail::Transfer::run_one(values, to, vertices.size(),
                              detail::encoding(values, to, field.element, options, nullptr), false);
}

namespace detail {

/// A pass whose target is whole vertices.
class VertexTransfer : public Transfer {
public:
    VertexTransfer(VertexSpan target, bool fresh)
        : Transfer(target.data(), target.stride(), {0, target.stride()}, target.size(), fresh),
          target_(target) {}

    /// Zeroes the padding, and gives each element that `has_source` denies Direct3D's default.
    template <class HasSource>
    void add_missing(const Options& options, HasSource has_source) {
        for (const Gap& gap : target_.layout().gaps()) zero(gap.offset, gap.size);
        for (const Element& element : target_.layout().elements()) {
            if (has_source(element)) continue;
            Treatment how{&element, &unit_w};
            if (element.role() == Role::color && element.key() == "color") how.defaults = &ones;
            if (element.role() == Role::color && element.key() == "color1") how.defaults = &zeros;
            how.bias = element.role() == Role::direction && options.biased.value_or(false) &&
                       can_bias(element.format());
            add_defaults(target_.column(element), how);
        }
    }

    /// Converts every element that both layouts have.
    void add_shared(ConstVertexSpan source, const Options& options, const Quad* defaults) {
        each_element([&](const Element& to) {
            const Element* from = source.layout().match(to);
            if (from != nullptr)
                add(source.column(*from), target_.column(to), conversion(*from, to, options, defaults));
        });
    }

    /// Visits the target's elements so that, of two that overlap, the one listed first is written last.
    template <class Visit>
    void each_element(Visit visit) const {
        const auto& elements = target_.layout().elements();
        if (target_.layout().has_overlaps())
            std::for_each(elements.rbegin(), elements.rend(), visit);
        else
            std::for_each(elements.begin(), elements.end(), visit);
    }

private:
    static Treatment conversion(const Element& from, const Element& to, const Options& options,
                                const Quad* defaults) {
        const Format& a = from.format();
        const Format& b = to.format();
        Treatment how{&to, defaults};
        if (to.role() == Role::direction && a.is_signed() != b.is_signed()) {
            if (!options.biased) {
                fail(to.label(), " goes from ", a.name, " to ", b.name,
                     ", and only one is signed; pass biased=True if the "
                     "unsigned one holds -1..1 mapped onto 0..1, or biased=False if it holds plain values");
            }
            if (*options.biased) require_bias(&to, a.is_signed() ? b : a);
            (a.is_signed() ? how.bias : how.unbias) = *options.biased;
        } else if (to.role() == Role::direction && options.biased.value_or(false) && can_bias(a) &&
                   can_bias(b)) {
            if (defaults != nullptr) how.defaults = &biased_unit_w;
        }
        if (a.is_normalised() && b.is_integer()) {
            fail(to.label(), " goes from fractions in ", a.name, " to integers in ", b.name,
                 ", which would round them all away; if the bytes are integers, give the source an integer "
                 "format");
        }
        return how;
    }

    VertexSpan target_;
};

inline void require_same_bytes(const Layout& source, const Layout& target) {
    if (!source.same_bytes(target))
        fail("the layouts differ: ", source.summary(), " against ", target.summary(), "; use convert");
}

inline void require_same_count(ConstVertexSpan source, ConstVertexSpan target) {
    if (source.size() != target.size())
        fail("the source has ", source.size(), " vertices and the target has ", target.size());
}

}  // namespace detail

/// Writes every byte of `target`. What no field gives is filled as Direct3D does: components from
/// (0, 0, 0, 1), diffuse opaque white, specular and padding 0. `options.biased` applies to normals, tangents
/// and binormals in unsigned formats, and `options.keep_sum` to quantised blend weights.
inline void from_fields(VertexSpan target, const FieldValues* fields, std::size_t field_count,
                        const Options& options = {}) {
    const FieldValues* const end = fields + field_count;

    const auto given = [&](const Element& element) {
        const auto names_it = [&](const FieldValues& f) {
            return f.field.element == &element && f.field.whole();
        };
        const FieldValues* const found = std::find_if(fields, end, names_it);
        if (found != end && std::any_of(found + 1, end, names_it))
            detail::fail(element.label(), " is given twice");
        return found != end ? found : nullptr;
    };
    detail::VertexTransfer transfer(target, options.fresh_output);
    std::size_t added = 0;
    std::size_t sums = 0;
    const auto add = [&](const FieldValues& f, const detail::Quad* defaults) {
        const Element& element = *f.field.element;
        Options own;
        if (element.role() == Role::direction && !element.format().is_signed()) own.biased = options.biased;
        own.keep_sum = options.keep_sum == true && element.role() == Role::weights &&
                       element.format().kind == Kind::unorm;
        if (*own.keep_sum && ++sums > 1) detail::fail("keep_sum cannot span several weight elements");
        const Column to = f.field.in(target);
        transfer.add(f.values, to, detail::encoding(f.values, to, &element, own, defaults));
        ++added;
    };
    transfer.add_missing(options, given);
    transfer.each_element([&](const Element& element) {
        if (const FieldValues* const f = given(element)) add(*f, &detail::unit_w);
    });
    // Single components go over what is there.
    for (const FieldValues* f = fields; f != end && added < field_count; ++f) {
        const Element& element = *f->field.element;
        if (f->field.whole() && target.layout().match(element) == &element) continue;
        if (element.format().has_bit_fields())
            detail::fail(element.label(), " is packed in one word; give all of it");
        add(*f, nullptr);
    }
    transfer.run();
}

inline void from_fields(VertexSpan target, std::initializer_list<FieldValues> fields,
                        const Options& options = {}) {
    from_fields(target, fields.begin(), fields.size(), options);
}

/// Copies every byte between spans of equal storage and size, which may overlap.
inline void copy(ConstVertexSpan source, VertexSpan target, const Options& options = {}) {
    detail::require_same_count(source, target);
    detail::require_same_bytes(source.layout(), target.layout());
    const std::size_t size = source.size_bytes();
    if (size == 0) return;
    if (size < detail::bytes_per_thread || detail::intersect(source.data(), size, target.data(), size)) {
        std::memmove(target.data(), source.data(), size);
        return;
    }
    detail::VertexTransfer transfer(target, options.fresh_output);
    transfer.copy(source.data(), source.stride(), 0, target.layout().stride());
    transfer.run();
}

/// Writes every byte of `target`, matching elements by semantic and index and filling the rest as
/// `from_fields` does. Equal storage moves as bytes; if all of it is equal, so does the padding. Refuses a
/// position with no source, and a direction that changes signedness while `options.biased` is unset.
inline void convert(ConstVertexSpan source, VertexSpan target, const Options& options = {}) {
    detail::require_same_count(source, target);
    const Layout& from = source.layout();
    const Layout& to = target.layout();
    const bool same_storage = from.same_storage(to);
    if (same_storage && from.byte_order() == to.byte_order()) return copy(source, target, options);
    detail::VertexTransfer transfer(target, options.fresh_output);
    if (same_storage) {
        for (const Gap& gap : to.gaps()) transfer.copy(source.data(), source.stride(), gap.offset, gap.size);
    } else {
        transfer.add_missing(options, [&](const Element& element) {
            const bool found = from.match(element) != nullptr;
            if (!found && element.role() == Role::position) {
                detail::fail("the target's ", element.label(), " has no source; the source has ",
                             from.names());
            }
            return found;
        });
    }
    transfer.add_shared(source, options, &detail::unit_w);
    transfer.run();
}

/// Converts the elements and components that both have, and touches nothing else. There must be some.
inline void update(ConstVertexSpan source, VertexSpan target, const Options& options = {}) {
    detail::require_same_count(source, target);
    const auto& elements = target.layout().elements();
    if (std::none_of(elements.begin(), elements.end(),
                     [&](const Element& e) { return source.layout().match(e) != nullptr; })) {
        detail::fail("no element is in both: the source has ", source.layout().names(),
                     " and the target has ", target.layout().names());
    }
    detail::VertexTransfer transfer(target, false);
    transfer.add_shared(source, options, nullptr);
    transfer.run();
}

}  // namespace d3dvertex
