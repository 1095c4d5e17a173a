// Defines what <d3dvertex/plan.hpp> declares.
#pragma once

#include "../../plan.hpp"
#include "common.hpp"

namespace d3dvertex {

D3DVERTEX_API Plan::Plan(const Layout& from, const Layout& to, const Options& options, bool only_shared)
    : compiled_(detail::plan_for(
          options,
          [&](auto& part) {
              part(only_shared ? detail::update_call : detail::convert_call), part(from), part(to);
          },
          [&](detail::Routes& routes) {
              detail::Conversion(routes, from, to, options, only_shared).add();
          })) {}

D3DVERTEX_API Plan::Plan(const Layout& from, const Layout& to, const Options& options)
    : Plan(from, to, options, false) {}

D3DVERTEX_API Plan Plan::update(const Layout& from, const Layout& to, const Options& options) {
    return {from, to, {options.biased, options.keep_sum, false, options.lossy}, true};
}

D3DVERTEX_API void Plan::run(const void* source, void* target, std::size_t count) const {
    detail::run(*compiled_, count,
                {{static_cast<const std::byte*>(target)}, {static_cast<const std::byte*>(source)}});
}

}  // namespace d3dvertex
