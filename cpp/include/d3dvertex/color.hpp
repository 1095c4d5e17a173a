// XMCOLOR, with DirectXMath's rounding.
#pragma once

#include <array>
#include <cstdint>

#include "support.hpp"

namespace d3dvertex {

/// A colour as the word 0xAARRGGBB, so its bytes in memory are b, g, r, a.
struct XmColor {
#ifdef _MSC_VER
#pragma warning(push)
#pragma warning(disable : 4201)  // nameless struct
#else
    __extension__
#endif
    union {
        struct {
            std::uint8_t b, g, r, a;
        };
        std::uint32_t c;
        std::uint32_t v;
    };
#ifdef _MSC_VER
#pragma warning(pop)
#endif

    XmColor() = default;
    constexpr XmColor(std::uint32_t word) noexcept : c(word) {}
    /// Clamps to 0..1, multiplies by 255 in float32 and rounds half to even. NaN gives 0.
    XmColor(float red, float green, float blue, float alpha) noexcept
        : c(code(alpha) << 24 | code(red) << 16 | code(green) << 8 | code(blue)) {}
    explicit XmColor(const float* rgba) noexcept : XmColor(rgba[0], rgba[1], rgba[2], rgba[3]) {}

    /// From codes of 0 to 255.
    static constexpr XmColor from_rgba8(std::uint8_t red, std::uint8_t green, std::uint8_t blue,
                                        std::uint8_t alpha = 255) noexcept {
        return std::uint32_t{alpha} << 24 | std::uint32_t{red} << 16 | std::uint32_t{green} << 8 | blue;
    }

    constexpr operator std::uint32_t() const noexcept { return c; }

    /// XMLoadColor: r, g, b, a, each multiplied by the rounded reciprocal of 255.
    std::array<float, 4> load() const noexcept {
        const auto channel = [this](int shift) {
            return static_cast<float>(c >> shift & 255) * (1.0F / 255);
        };
        return {channel(16), channel(8), channel(0), channel(24)};
    }

private:
    /// Drops the low bits, rounding half to even.
    static std::uint64_t rounded(std::uint64_t x, unsigned bits) noexcept {
        return (x + (std::uint64_t{1} << (bits - 1)) - 1 + (x >> bits & 1)) >> bits;
    }

    // In integers, so that no compiler flag or floating-point mode can change the result.
    static std::uint32_t code(float x) noexcept {
        const auto bits = detail::peek<std::uint32_t>(&x);
        if (bits >= 0x3F800000) return bits <= 0x7F800000 ? 255 : 0;
        if (bits < 0x3A800000) return 0;  // 2^-10
        const std::uint64_t product = std::uint64_t{(bits & 0x7FFFFF) | 0x800000} * 255;
        const unsigned excess = product >> 31 != 0 ? 8 : 7;  // over float32's 24 bits
        return static_cast<std::uint32_t>(rounded(rounded(product, excess), 150 - (bits >> 23) - excess));
    }
};

static_assert(sizeof(XmColor) == 4 && std::is_trivially_copyable_v<XmColor>);
static_assert(offsetof(XmColor, b) == 0 && offsetof(XmColor, g) == 1 && offsetof(XmColor, r) == 2 &&
              offsetof(XmColor, a) == 3 && offsetof(XmColor, c) == 0);

}  // namespace d3dvertex
