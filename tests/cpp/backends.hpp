// Seeded input, and comparing every backend with the scalar one. The fuzzers use this too.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <d3dvertex/d3dvertex.hpp>
#include <functional>
#include <optional>
#include <random>

/// The expression throws an `Error` whose message contains `text`.
#define CHECK_RAISES(Error, text, ...) \
    CHECK_THROWS_WITH_AS(static_cast<void>(__VA_ARGS__), doctest::Contains(text), Error)
#define CHECK_REFUSED(text, ...) CHECK_RAISES(std::invalid_argument, text, __VA_ARGS__)

namespace testing {

namespace dv = d3dvertex;
using dv::support::join;
using Bytes = std::vector<std::byte>;

/// `lossy`, with a choice for `biased` and `keep_sum`.
inline dv::Options lossy(std::optional<bool> biased = {}, std::optional<bool> keep_sum = {}) {
    return {biased, keep_sum, false, true};
}

/// The same numbers on every platform and under any compiler flags.
class Random {
public:
    explicit Random(std::uint32_t seed) : engine_(seed) {}

    std::uint32_t word() { return static_cast<std::uint32_t>(engine_()); }
    std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(word() % limit); }

    void fill(std::byte* data, std::size_t size) {
        for (std::size_t i = 0; i < size; i += 4) {
            const std::uint32_t bits = word();
            std::memcpy(data + i, &bits, std::min<std::size_t>(4, size - i));
        }
    }

    /// Special values, arbitrary bits, fractions, and short numbers of which many are ties.
    void fill_floats(std::byte* data, std::size_t count) {
        static constexpr std::uint32_t specials[] = {0,          1,          0x007FFFFF, 0x33000000,
                                                     0x3F000000, 0x3F800000, 0x477FF000, 0x4F000000,
                                                     0x4F800000, 0x7F800000, 0x7F800001, 0x7FC00000};
        for (std::size_t i = 0; i < count; ++i) {
            std::uint32_t bits = word();
            const std::uint32_t kind = below(8);
            if (kind == 0) {
                bits = (bits & 0x80000000) | specials[below(std::size(specials))];
            } else if (kind < 3) {
                bits = (bits & 0x807F0000) | (126 + below(18)) << 23;
            } else if (kind < 7) {
                bits = (bits & 0x807FFFFF) | (121 + below(6)) << 23;
            }
            std::memcpy(data + 4 * i, &bits, 4);
        }
    }

    dv::ByteOrder order() { return below(3) == 0 ? dv::ByteOrder::big : dv::ByteOrder::little; }

    /// Mostly lossy, since random values seldom fit.
    dv::Options options() {
        const auto choice = [&] { return below(4) == 0 ? std::nullopt : std::optional<bool>(below(3) == 0); };
        return {choice(), choice(), false, below(4) != 0};
    }

private:
    std::mt19937 engine_;
};

inline void on_each_backend(const std::function<void()>& run) {
    for (const std::string& name : dv::simd_backends()) {
        INFO("backend ", name);
        dv::set_simd_backend(name);
        run();
    }
}

/// Checks that, from the same bytes at `target`, every backend leaves the same bytes, or refuses in the same
/// words and changes nothing. Returns false if the call was refused.
inline bool backends_agree(std::byte* target, std::size_t size, const std::function<void()>& call) {
    const Bytes before(target, target + size);
    std::optional<std::pair<Bytes, std::string>> scalar;
    on_each_backend([&] {
        std::copy(before.begin(), before.end(), target);
        std::string refusal;
        try {
            call();
        } catch (const std::invalid_argument& error) {
            refusal = error.what();
        }
        const Bytes after(target, target + size);
        REQUIRE((refusal.empty() || after == before));
        if (!scalar) scalar.emplace(after, refusal);
        REQUIRE(refusal == scalar->second);
        REQUIRE(after == scalar->first);
    });
    return scalar->second.empty();
}

}  // namespace testing
