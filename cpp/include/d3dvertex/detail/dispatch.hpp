// Which instruction sets this CPU has, and which one is in use.
#pragma once

#include <atomic>
#include <cstdlib>
#include <string>
#include <vector>

#include "../rounding.hpp"
#include "lanes_scalar.hpp"

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || defined(_M_FP_FAST)
#error \
    "d3dvertex's conversions are not exact under fast math; compile this file with -fno-fast-math or /fp:precise"
#endif

#if defined(__SSE2__) || (defined(_M_X64) && !defined(_M_ARM64EC)) || (defined(_M_IX86_FP) && _M_IX86_FP == 2)
// MinGW's GCC spills wide vectors with aligned moves to a stack that it cannot align. The CMake target passes
// -Wa,-muse-unaligned-vector-move and defines this macro; without them, SSE2 is the widest backend there.
// clang-cl declares no AVX intrinsics unless the whole file is built for AVX.
#if (defined(__x86_64__) || defined(_M_X64)) && !(defined(_MSC_VER) && defined(__clang__)) && \
    (!defined(__MINGW32__) || defined(__clang__) || defined(D3DVERTEX_UNALIGNED_VECTOR_MOVES))
#define D3DVERTEX_AVX 1
#include "lanes_avx512.hpp"
#ifdef _MSC_VER
#include <intrin.h>
#endif
#else
#include "lanes_sse2.hpp"
#endif
#elif defined(__aarch64__) || defined(_M_ARM64)
#define D3DVERTEX_NEON 1
#include "lanes_neon.hpp"
#endif

namespace d3dvertex::detail {

/// Empty if the variable is not set.
inline std::string environment(const char* name) {
#ifdef _MSC_VER
#pragma warning(suppress : 4996)
#endif
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
}

#ifdef D3DVERTEX_AVX
/// 0 for SSE2 alone, 1 with AVX2, 2 with AVX-512, where the operating system saves the registers too.
inline int vector_level() {
#ifdef _MSC_VER
    int r[4];
    __cpuid(r, 0);
    if (r[0] < 7) return 0;
    __cpuid(r, 1);
    const auto saved = (r[2] >> 27 & 1) != 0 ? _xgetbv(0) : 0;
    __cpuidex(r, 7, 0);
    const auto features = static_cast<unsigned>(r[1]);
    if ((saved & 0x6) != 0x6 || (features & 0x20) == 0) return 0;
    return (saved & 0xE0) == 0xE0 && (features & 0xC0030000) == 0xC0030000 && (r[2] & 2) != 0 ? 2 : 1;
#else
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2")) return 0;
    const bool wide = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi");
    return wide ? 2 : 1;
#endif
}
#endif

/// Slowest first.
inline const std::vector<const Backend*>& usable_backends() {
    static const std::vector<const Backend*> usable = [] {
        std::vector<const Backend*> found{&scalar::backend};
#ifdef D3DVERTEX_SSE2
        found.push_back(&sse2::backend);
#endif
#ifdef D3DVERTEX_AVX
        if (vector_level() >= 1) found.push_back(&avx2::backend);
        if (vector_level() >= 2) found.push_back(&avx512::backend);
#endif
#ifdef D3DVERTEX_NEON
        found.push_back(&neon::backend);
#endif
        return found;
    }();
    return usable;
}

inline const Backend* backend_named(std::string_view name, std::string_view what) {
    for (const Backend* backend : usable_backends()) {
        if (same_text(backend->name, name)) return backend;
    }
    fail(what, " is ", excerpt(name), ", but this CPU has ",
         listed(usable_backends(), [](const Backend* b) { return b->name; }));
}

inline std::atomic<const Backend*>& current_backend() {
    static std::atomic<const Backend*> current{[] {
        const std::string name = environment("D3DVERTEX_SIMD");
        return name.empty() ? usable_backends().back() : backend_named(name, "D3DVERTEX_SIMD");
    }()};
    return current;
}

/// Makes streamed stores visible to other threads.
inline void finish_streaming() {
#ifdef D3DVERTEX_SSE2
    _mm_sfence();
#endif
}

inline void prefetch(const void* at) {
#if defined(__GNUC__)
    __builtin_prefetch(at);
    __asm__ volatile("");  // or GCC drops a loop that only prefetches
#elif defined(D3DVERTEX_SSE2)
    _mm_prefetch(static_cast<const char*>(at), _MM_HINT_T0);
#else
    static_cast<void>(at);
#endif
}

}  // namespace d3dvertex::detail

namespace d3dvertex {

/// The backends that this CPU can run, slowest first. All give the same bits.
inline std::vector<std::string> simd_backends() {
    std::vector<std::string> names;
    for (const detail::Backend* backend : detail::usable_backends()) names.emplace_back(backend->name);
    return names;
}

/// The fastest, unless D3DVERTEX_SIMD or `set_simd_backend` named another.
inline std::string_view simd_backend() { return detail::current_backend().load()->name; }

inline void set_simd_backend(std::string_view name) {
    detail::current_backend() = detail::backend_named(name, "the backend");
}

}  // namespace d3dvertex
