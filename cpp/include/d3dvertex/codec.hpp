// Encoding and decoding one column of values, as the bare format does.
//
// Every bulk call takes any alignment and overlap, uses several threads if it is large, and gives the same
// bits on every backend. One that throws std::invalid_argument has written nothing.
#pragma once

#include "backend.hpp"
#include "column.hpp"

namespace d3dvertex {

/// Encodes `count` rows, clamping floats. Missing components come from (0, 0, 0, 1). Integers must fit an
/// integer format, and lie within the range of a normalised one; to give codes, make `values` a Column of a
/// stored format.
D3DVERTEX_API void pack(const Column& values, std::size_t count, const OutputColumn& out,
                        const Options& options = {});

/// From dense rows of `format.components` floats to `count * format.size` bytes.
inline void pack(const Format& format, const float* values, std::size_t count, void* out,
                 const Options& options = {}) {
    pack(Column(values, format.components), count, OutputColumn(format, out), options);
}

/// Decodes `count` rows into as many components as `stored` has in view.
D3DVERTEX_API void unpack(const Column& stored, std::size_t count, const OutputColumn& out,
                          const Options& options = {});

/// From `count * format.size` bytes to dense rows of `format.components` floats, or integers.
template <class T>
void unpack(const Format& format, const void* data, std::size_t count, T* out, const Options& options = {}) {
    unpack(Column(format, data), count, OutputColumn(out, format.components), options);
}

}  // namespace d3dvertex

#ifndef D3DVERTEX_COMPILED
#include "detail/calls/codec.hpp"
#endif
