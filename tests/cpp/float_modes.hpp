// The floating-point modes that engines and drivers leave a thread in.
#pragma once

#include <cfenv>
#include <d3dvertex/rounding.hpp>

#include "backends.hpp"

#if defined(__GNUC__) && (defined(__i386__) || defined(__x86_64__))
#define TESTING_X87 1
#endif

namespace testing {

/// Sets a rounding mode and, where we know how, flushes denormals to zero and gives the x87 the 24-bit
/// precision that Direct3D 9 does.
class OddFloatMode {
public:
    explicit OddFloatMode(int rounding) {
        std::fegetenv(&saved_);
        std::fesetround(rounding);
#if defined(D3DVERTEX_SSE2)
        _mm_setcsr(_mm_getcsr() | 0x8040);
#elif defined(__aarch64__)
        __asm__ volatile("msr fpcr, %0" : : "r"(controls() | 1U << 24));
#endif
#ifdef TESTING_X87
        const auto word = static_cast<std::uint16_t>(controls() >> 16 & ~0x300U);
        __asm__ volatile("fldcw %0" : : "m"(word));
#endif
    }
    ~OddFloatMode() {
        std::fesetenv(&saved_);
#if defined(D3DVERTEX_SSE2)
        _mm_setcsr(saved_csr_);
#endif
    }

    static std::uint64_t controls() {
        auto mode = static_cast<std::uint64_t>(std::fegetround());
#if defined(D3DVERTEX_SSE2)
        mode = _mm_getcsr() & 0xFFC0;
#elif defined(__aarch64__)
        __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
#endif
#ifdef TESTING_X87
        std::uint16_t word = 0;
        __asm__ volatile("fnstcw %0" : "=m"(word));
        mode |= std::uint64_t{word} << 16;
#endif
        return mode;
    }

private:
    std::fenv_t saved_;
#if defined(D3DVERTEX_SSE2)
    unsigned saved_csr_ = _mm_getcsr();  // MinGW's fesetenv does not restore it
#endif
};

/// `run` must leave each mode as it found it.
inline void in_each_float_mode(const std::function<void()>& run) {
    for (const int rounding : {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
        CAPTURE(rounding);
        const OddFloatMode mode(rounding);
        const std::uint64_t controls = OddFloatMode::controls();
        run();
        REQUIRE(OddFloatMode::controls() == controls);
    }
}

}  // namespace testing
