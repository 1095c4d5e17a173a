// Defines what <d3dvertex/skin.hpp> declares.
#pragma once

#include "../../skin.hpp"
#include "common.hpp"

namespace d3dvertex {

namespace detail {

inline void require_skin(const Layout& layout) {
    if (skin_slots(layout) == 0) fail("the layout has no blend weights or indices; it has ", layout.names());
}

}  // namespace detail

D3DVERTEX_API unsigned skin_slots(const Layout& layout) { return detail::SkinSlots(0, layout).size(); }

D3DVERTEX_API void read_skin(ConstVertexSpan vertices, std::uint32_t* bones, float* weights) {
    const auto plan = detail::plan_for(
        {}, [&](auto& part) { part(detail::read_skin_call), part(vertices.layout()); },
        [&](detail::Routes& routes) {
            detail::require_skin(vertices.layout());
            detail::route_read_skin(routes, vertices.layout());
        });
    detail::run(
        *plan, vertices.size(),
        {{reinterpret_cast<std::byte*>(weights)}, {vertices.data()}, {reinterpret_cast<std::byte*>(bones)}});
}

D3DVERTEX_API void write_skin(VertexSpan vertices, const Column& bones, const Column& weights,
                              const Options& given) {
    if (weights.components == 0 || weights.components > max_influences ||
        bones.components != weights.components) {
        detail::fail("a skin takes 1 to ", max_influences,
                     " weights for each vertex, and as many bones; got ", weights.components, " and ",
                     bones.components);
    }
    const Options options{{}, given.keep_sum, false, given.lossy};
    const auto plan = detail::plan_for(
        options,
        [&](auto& part) {
            part(detail::write_skin_call), part(vertices.layout()), part(bones), part(weights);
        },
        [&](detail::Routes& routes) {
            detail::require_skin(vertices.layout());
            detail::route_write_skin(routes, vertices.layout(), bones, weights, options);
        });
    detail::run(*plan, vertices.size(),
                {{vertices.data()}, detail::Argument::of(bones), detail::Argument::of(weights)});
}

}  // namespace d3dvertex
