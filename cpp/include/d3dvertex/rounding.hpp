// The floating-point mode that every result is defined in.
#pragma once

#include <cstdint>

#if defined(__SSE2__) || (defined(_M_X64) && !defined(_M_ARM64EC)) || (defined(_M_IX86_FP) && _M_IX86_FP == 2)
#define D3DVERTEX_SSE2 1
#include <xmmintrin.h>
#elif defined(_M_ARM64) && !defined(__clang__)
#include <intrin.h>
#endif

namespace d3dvertex {

/// Holds the default floating-point mode on this thread for its lifetime: round to nearest, keep denormals,
/// trap nothing. Game engines and drivers change it. A compiler may move arithmetic past it, so the work
/// must be in a function that is not inlined, or go through volatile variables.
class DefaultRounding {
public:
    DefaultRounding() {
        if (unusual()) set(standard);
    }
    ~DefaultRounding() {
        if (unusual()) set(saved_);
    }
    DefaultRounding(const DefaultRounding&) = delete;
    DefaultRounding& operator=(const DefaultRounding&) = delete;

private:
#if defined(D3DVERTEX_SSE2)
    static constexpr unsigned standard = 0x1F80, controls = 0xFFC0;
    static unsigned get() { return _mm_getcsr(); }
    static void set(unsigned mode) { _mm_setcsr(mode); }
#elif defined(__aarch64__)
    static constexpr unsigned standard = 0, controls = ~0U;
    static unsigned get() {
        std::uint64_t mode = 0;
        __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
        return static_cast<unsigned>(mode);
    }
    static void set(std::uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }
#elif defined(_M_ARM64)
    static constexpr unsigned standard = 0, controls = ~0U;
    static unsigned get() { return static_cast<unsigned>(_ReadStatusReg(ARM64_FPCR)); }
    static void set(unsigned mode) { _WriteStatusReg(ARM64_FPCR, mode); }
#else
    static constexpr unsigned standard = 0, controls = 0;
    static unsigned get() { return 0; }
    static void set(unsigned) {}
#endif
    bool unusual() const { return (saved_ & controls) != standard; }
    unsigned saved_ = get();
};

}  // namespace d3dvertex
