// weld, against a std::map.
#include <doctest/doctest.h>

#include <d3dvertex/weld.hpp>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace dv = d3dvertex;

TEST_CASE("weld agrees with a map at every stride, apart and in place") {
    constexpr std::size_t count = 700;
    std::mt19937 random(1);
    for (std::size_t stride = 1; stride <= 80; ++stride) {
        CAPTURE(stride);
        std::vector<char> corners(count * stride);
        std::map<std::string, std::uint32_t> seen;
        std::vector<std::uint32_t> expected;
        std::string distinct;
        for (std::size_t i = 0; i < count; ++i) {
            corners[i * stride + random() % stride] = static_cast<char>(random() % 4 * 64);
            const std::string row(&corners[i * stride], stride);
            const auto [entry, is_new] = seen.emplace(row, static_cast<std::uint32_t>(seen.size()));
            if (is_new) distinct += row;
            expected.push_back(entry->second);
        }
        const dv::Layout layout({}, stride);
        std::vector<char> apart(corners.size());
        for (char* const target : {apart.data(), corners.data()}) {
            std::vector<std::uint32_t> indices(count);
            const std::size_t kept =
                dv::weld({layout, corners.data(), count}, {layout, target, count}, indices.data());
            CHECK(std::string(target, kept * stride) == distinct);
            CHECK(indices == expected);
        }
    }
}

TEST_CASE("weld takes no vertices, and refuses a bad target before writing") {
    const dv::Layout layout({dv::Element("ID", "R32_UINT")});
    const dv::Layout other({dv::Element("ID", "R32_FLOAT")});
    CHECK(dv::weld({layout, nullptr, 0}, {layout, nullptr, 0}, nullptr) == 0);

    const std::vector<std::uint32_t> before{5, 5, 6, 0, 0, 0};
    std::vector<std::uint32_t> words = before;
    std::uint32_t indices[3];
    const dv::ConstVertexSpan source(layout, words.data(), 3);
    CHECK_THROWS_AS(dv::weld(source, {other, &words[3], 3}, indices), std::invalid_argument);
    CHECK_THROWS_AS(dv::weld(source, {layout, &words[3], 2}, indices), std::invalid_argument);
    CHECK_THROWS_AS(dv::weld(source, {layout, &words[2], 3}, indices), std::invalid_argument);
    CHECK_THROWS_AS(dv::weld({layout, &words[2], 3}, {layout, words.data(), 3}, indices),
                    std::invalid_argument);
    CHECK(words == before);
    CHECK(dv::weld(source, {layout, &words[3], 3}, indices) == 2);
}
