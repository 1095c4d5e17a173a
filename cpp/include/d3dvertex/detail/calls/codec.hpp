// Defines what <d3dvertex/codec.hpp> declares.
#pragma once

#include "../../codec.hpp"
#include "common.hpp"

namespace d3dvertex {

D3DVERTEX_API void pack(const Column& values, std::size_t count, const OutputColumn& out,
                        const Options& options) {
    const auto plan = detail::plan_for(
        options, [&](auto& part) { part(detail::pack_call), part(values), part(out); },
        [&](detail::Routes& routes) { detail::route_pack(routes, values, out, options); });
    detail::run(*plan, count, {detail::Argument::of(out), detail::Argument::of(values)});
}

D3DVERTEX_API void unpack(const Column& stored, std::size_t count, const OutputColumn& out,
                          const Options& options) {
    const auto plan = detail::plan_for(
        options, [&](auto& part) { part(detail::unpack_call), part(stored), part(out); },
        [&](detail::Routes& routes) {
            detail::route_unpack(routes, stored, nullptr, 0, stored.components, out, options);
        });
    detail::run(*plan, count, {detail::Argument::of(out), detail::Argument::of(stored)});
}

}  // namespace d3dvertex
