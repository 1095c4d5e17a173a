// The instruction set and the threads that bulk calls use.
#pragma once

#include <string>
#include <vector>

#include "support.hpp"

namespace d3dvertex {

/// The backends that this CPU can run, slowest first. All give the same bits.
D3DVERTEX_API std::vector<std::string> simd_backends();

/// The fastest, unless D3DVERTEX_SIMD or `set_simd_backend` named another.
D3DVERTEX_API std::string_view simd_backend();

D3DVERTEX_API void set_simd_backend(std::string_view name);

/// The most threads for one call: D3DVERTEX_THREADS, or the cores that the process is allowed. Throws
/// std::invalid_argument if that variable is malformed.
D3DVERTEX_API std::size_t thread_limit();

}  // namespace d3dvertex

#ifndef D3DVERTEX_COMPILED
#include "detail/calls/backend.hpp"
#endif
