// Reading, writing, building and converting vertices. The guarantees of codec.hpp hold.
//
// These calls know what an element means. They throw RefusedValue for a value that does not fit, unless
// `Options::lossy` is set; only colours clamp unasked.
#pragma once

#include <initializer_list>

#include "codec.hpp"
#include "plan.hpp"
#include "span.hpp"

namespace d3dvertex {

/// Decodes a field into as many components as it has.
D3DVERTEX_API void read(ConstVertexSpan vertices, const Field& field, const OutputColumn& out,
                        const Options& options = {});

/// Encodes values into a field and touches nothing else, not even components that `values` lacks.
D3DVERTEX_API void write(VertexSpan vertices, const Field& field, const Column& values,
                         const Options& options = {});

/// Writes every byte of `target`. What no field gives is filled as Direct3D does: components from
/// (0, 0, 0, 1), diffuse opaque white, specular and padding 0. A skin is padded with 0, and without weights
/// it is (1, 0, 0, 0). `options.biased` applies to directions in unsigned formats, and `options.keep_sum` to
/// weights.
D3DVERTEX_API void from_fields(VertexSpan target, const FieldValues* fields, std::size_t field_count,
                               const Options& options = {});

inline void from_fields(VertexSpan target, std::initializer_list<FieldValues> fields,
                        const Options& options = {}) {
    from_fields(target, fields.begin(), fields.size(), options);
}

/// Copies every byte between spans of equal storage and size, which may overlap.
D3DVERTEX_API void copy(ConstVertexSpan source, VertexSpan target, const Options& options = {});

/// Writes every byte of `target`, matching elements by semantic and index, carrying the skin slot by slot,
/// and filling the rest as `from_fields` does. Equal storage moves as bytes; if all of it is equal, so does
/// the padding. Refuses a position with no source, layouts with no element or no texture coordinates in
/// common, and a direction that changes signedness while `options.biased` is unset.
D3DVERTEX_API void convert(ConstVertexSpan source, VertexSpan target, const Options& options = {});

/// Converts the elements and components that both have, and touches nothing else. There must be some. Weights
/// and indices are each replaced as a whole.
D3DVERTEX_API void update(ConstVertexSpan source, VertexSpan target, const Options& options = {});

}  // namespace d3dvertex

#ifndef D3DVERTEX_COMPILED
#include "detail/calls/convert.hpp"
#endif
