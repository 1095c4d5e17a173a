// Encoding and decoding one column of values.
//
// Every call here takes any alignment and overlap, uses several threads if it is large, and gives the same
// bits on every backend. One that throws std::invalid_argument has written nothing.
#pragma once

#include "column.hpp"
#include "detail/transfer.hpp"

namespace d3dvertex {

namespace detail {

/// Checks what a caller asks of an encoding. `element` may be null.
inline Treatment encoding(const Column& values, const Column& to, const Element* element,
                          const Options& options, const Quad* defaults) {
    const Format& format = *to.format;
    if (values.components == 0 || (values.numbers && values.components > to.components)) {
        fail(about(element, format), " takes 1 to ", to.components, " components; got ", values.components);
    }
    Treatment how{element, defaults};
    how.bias = options.biased.value_or(false);
    if (how.bias) require_bias(element, format);
    if (how.bias && values.numbers && values.format->kind == Kind::unorm) {  // codes, biased already
        how.bias = false;
        if (defaults != nullptr) how.defaults = &biased_unit_w;
    }
    how.refuse_negative = element != nullptr && element->role() == Role::direction && !options.biased &&
                          !format.is_signed() && values.format->is_signed();
    how.keep_sum = options.keep_sum.value_or(false);
    if (how.keep_sum) {
        const unsigned given = lesser(values.components, to.components);
        if (format.kind != Kind::unorm || how.bias || format.bits[given - 1] != format.bits[0] ||
            (given > 1 && format.bits[1] != format.bits[0])) {
            fail("keep_sum needs unbiased unsigned normalised components of one width, not ",
                 about(element, format));
        }
        if (defaults == nullptr && given < format.components && format.bits[given] == format.bits[0]) {
            fail("keep_sum needs every weight of ", about(element, format), "; got ", given);
        }
    }
    return how;
}

inline void decode(const Column& from, const Column& out, std::size_t count, const Element* element,
                   const Options& options) {
    if (out.components != from.components) {
        fail(about(element, *from.format), " has ", from.components, " components; the output has ",
             out.components);
    }
    Treatment how{element};
    how.unbias = options.biased.value_or(false);
    if (how.unbias) require_bias(element, *from.format);
    Transfer::run_one(from, out, count, how, options.fresh_output);
}

}  // namespace detail

/// Encodes `count` rows. Missing components come from (0, 0, 0, 1). Integers must fit an integer format, and
/// lie within the range of a normalised one; to give codes, make `values` a Column of a stored format.
inline void pack(const Column& values, std::size_t count, const OutputColumn& out,
                 const Options& options = {}) {
    const auto how = detail::encoding(values, out, nullptr, options, &detail::unit_w);
    detail::Transfer::run_one(values, out, count, how, options.fresh_output);
}

/// From dense rows of `format.components` floats to `count * format.size` bytes.
inline void pack(const Format& format, const float* values, std::size_t count, void* out,
                 const Options& options = {}) {
    pack(Column(values, format.components), count, OutputColumn(format, out), options);
}

/// Decodes `count` rows into as many components as `stored` has in view.
inline void unpack(const Column& stored, std::size_t count, const OutputColumn& out,
                   const Options& options = {}) {
    detail::decode(stored, out, count, nullptr, options);
}

/// From `count * format.size` bytes to dense rows of `format.components` floats, or integers.
template <class T>
void unpack(const Format& format, const void* data, std::size_t count, T* out, const Options& options = {}) {
    unpack(Column(format, data), count, OutputColumn(out, format.components), options);
}

}  // namespace d3dvertex
