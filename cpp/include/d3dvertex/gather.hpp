// Picking vertices by index. A bad index throws std::out_of_range before anything is written.
#pragma once

#include "convert.hpp"

namespace d3dvertex {

/// Dense integers at any alignment. Negative ones count from the end.
struct Indices {
    const void* data;
    std::size_t count;
    unsigned size;  ///< of each: 1, 2, 4 or 8
    bool is_signed;

    Indices(const void* bytes, std::size_t how_many, unsigned each_size, bool with_sign)
        : data(bytes), count(how_many), size(each_size), is_signed(with_sign) {}
    template <class Index, class = std::enable_if_t<std::is_integral_v<Index>>>
    Indices(const Index* indices, std::size_t how_many)
        : Indices(indices, how_many, sizeof(Index), std::is_signed_v<Index>) {}
};

/// Copies `source[indices[i]]` to `target[i]`. The storage must be equal.
D3DVERTEX_API void gather(ConstVertexSpan source, const Indices& indices, VertexSpan target,
                          const Options& options = {});

/// The same, for `target.size()` indices.
template <class Index>
void gather(ConstVertexSpan source, const Index* indices, VertexSpan target, const Options& options = {}) {
    gather(source, Indices(indices, target.size()), target, options);
}

/// Copies `source[i]`, or the only vertex of `source`, to `target[indices[i]]`. Of repeated indices the last
/// wins.
D3DVERTEX_API void scatter(ConstVertexSpan source, const Indices& indices, VertexSpan target);

/// `write` for the vertices at `where` alone. `values` has a row for each index.
D3DVERTEX_API void write_at(VertexSpan vertices, const Field& field, const Column& values,
                            const Indices& where, const Options& options = {});

}  // namespace d3dvertex

#ifndef D3DVERTEX_COMPILED
#include "detail/calls/gather.hpp"
#endif
