// A vertex's weights and bones as one thing, over all of its blend elements.
#pragma once

#include "span.hpp"

namespace d3dvertex {

/// The most that `write_skin` takes for each vertex.
inline constexpr unsigned max_influences = 4096;

/// How many bones a vertex can follow, counting an implied weight; 0 if the layout has no blend element. The
/// last weight is implied where there are more indices than weights, or no indices and fewer than four
/// weights.
D3DVERTEX_API unsigned skin_slots(const Layout& layout);

/// Fills dense rows of `skin_slots` bones and weights. Without indices, a weight's bone is its slot's number.
D3DVERTEX_API void read_skin(ConstVertexSpan vertices, std::uint32_t* bones, float* weights);

/// Both columns have the same number of components. If that is more than the layout has slots, the largest
/// weights stay, in descending order, and a row that loses some is scaled to sum to one. Slots without weight
/// get bone 0. Throws RefusedValue for a bone that does not fit.
D3DVERTEX_API void write_skin(VertexSpan vertices, const Column& bones, const Column& weights,
                              const Options& options = {});

}  // namespace d3dvertex

#ifndef D3DVERTEX_COMPILED
#include "detail/calls/skin.hpp"
#endif
