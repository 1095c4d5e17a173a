// Defines what <d3dvertex/backend.hpp> declares.
#pragma once

#include "../../backend.hpp"
#include "../run/threads.hpp"

namespace d3dvertex {

D3DVERTEX_API std::vector<std::string> simd_backends() {
    std::vector<std::string> names;
    for (const detail::Backend* backend : detail::usable_backends()) names.emplace_back(backend->name);
    return names;
}

D3DVERTEX_API std::string_view simd_backend() { return detail::current_backend().load()->name; }

D3DVERTEX_API void set_simd_backend(std::string_view name) {
    detail::current_backend() = detail::backend_named(name, "the backend");
}

D3DVERTEX_API std::size_t thread_limit() { return detail::most_threads(); }

}  // namespace d3dvertex
