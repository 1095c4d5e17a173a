// Against what DirectXMath really stored and loaded, and the element lists of FVF codes.
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "float_modes.hpp"

namespace testing {

/// The data of a version 1 .npy file.
template <class T>
static std::vector<T> read_npy(const std::string& name) {
    INFO(name);
    std::ostringstream stream;
    stream << std::ifstream(name + ".npy", std::ios::binary).rdbuf();
    const std::string file = stream.str();
    REQUIRE((file.find("NUMPY\1") == 1 && file.find("'fortran_order': False") != std::string::npos));
    const std::size_t start = 10U + dv::support::peek<std::uint16_t>(&file[8]);
    std::vector<T> values((file.size() - start) / sizeof(T));
    REQUIRE(!values.empty());
    std::memcpy(values.data(), &file[start], values.size() * sizeof(T));
    return values;
}

static void check_format(const dv::Format& format, bool full) {
    const std::string_view type = format == dv::d3dcolor ? format.alias : format.name;
    const std::string stem = full ? join("full/", type, "/") : join("selection/", type, ".");
    const auto values = read_npy<float>(stem + "store_in");
    const auto stored = read_npy<std::byte>(stem + "store_out");
    const auto raw = read_npy<std::byte>(stem + "load_in");
    const auto loaded = read_npy<float>(stem + "load_out");
    const std::size_t stores = stored.size() / format.size;
    const auto undefined = full ? read_npy<char>(stem + "store_undefined") : std::vector<char>(stores);
    REQUIRE(values.size() == stores * format.components);
    REQUIRE(loaded.size() == raw.size() / format.size * format.components);
    INFO(stem);
    on_each_backend([&] {
        Bytes packed(stored.size());
        dv::pack(format, values.data(), stores, packed.data());
        for (std::size_t at = 0; at < stored.size(); ++at)
            REQUIRE((packed[at] == stored[at] || undefined[at / format.size] != 0));
        std::vector<float> unpacked(loaded.size());
        dv::unpack(format, raw.data(), raw.size() / format.size, unpacked.data());
        REQUIRE(std::memcmp(unpacked.data(), loaded.data(), loaded.size() * sizeof(float)) == 0);
    });
}

static void check_xm_formats(bool full) {
    int checked = 0;
    for (const dv::Format& format : dv::formats) {
        if (format.name.substr(0, 2) != "XM" && format != dv::d3dcolor) continue;
        check_format(format, full);
        ++checked;
    }
    REQUIRE(checked == 30);
}

TEST_CASE("selected stores and loads") { check_xm_formats(false); }
TEST_CASE("all stores and loads" * doctest::skip()) { check_xm_formats(true); }

TEST_CASE("XmColor around every threshold") {
    const auto thresholds = read_npy<std::uint32_t>("selection/thresholds");
    std::vector<std::uint32_t> inputs{0,          1,          0x007FFFFF, 0x3F800000, 0x3F800001, 0x7F800000,
                                      0x7F800001, 0x7FC00000, 0x80000000, 0x80000001, 0xFF800000, 0xFFC00000};
    for (const std::uint32_t threshold : thresholds) {
        for (std::uint32_t bits = threshold - 3; bits <= threshold + 3; ++bits) inputs.push_back(bits);
    }
    std::vector<float> rgba(4 * inputs.size());
    std::vector<std::uint32_t> expected(inputs.size());
    for (std::size_t row = 0; row < inputs.size(); ++row) {
        constexpr unsigned shifts[] = {16, 8, 0, 24};
        for (std::size_t c = 0; c < 4; ++c) {
            const std::uint32_t bits = inputs[(row + 457 * c) % inputs.size()];
            const auto code =
                std::upper_bound(thresholds.begin(), thresholds.end(), bits) - thresholds.begin();
            std::memcpy(&rgba[4 * row + c], &bits, 4);
            if (bits <= 0x7F800000) expected[row] |= static_cast<std::uint32_t>(code) << shifts[c];
        }
    }
    in_each_float_mode([&] {
        for (std::size_t row = 0; row < inputs.size(); ++row)
            REQUIRE(dv::XmColor(&rgba[4 * row]).c == expected[row]);
    });
    on_each_backend([&] {
        std::vector<std::uint32_t> words(expected.size());
        dv::pack(dv::d3dcolor, rgba.data(), words.size(), words.data());
        REQUIRE(words == expected);
    });
}

TEST_CASE("all 256 XmColor loads") {
    const auto loads = read_npy<float>("selection/load");
    for (std::uint32_t r = 0; r < 256; ++r) {
        const std::uint32_t g = r ^ 0x55, b = r ^ 0xAA, a = r ^ 0xFF;
        const std::array<float, 4> expected{loads.at(r), loads.at(g), loads.at(b), loads.at(a)};
        const dv::XmColor color(a << 24 | r << 16 | g << 8 | b);
        REQUIRE(color.load() == expected);
        on_each_backend([&] {
            std::array<float, 4> unpacked{};
            dv::unpack(dv::d3dcolor, &color, 1, unpacked.data());
            REQUIRE(unpacked == expected);
        });
    }
}

/// Each line of the file is a case: a code, then a stride and six numbers an element, or "invalid".
TEST_CASE("FVF codes give the listed elements") {
    std::ifstream file("selection/fvf.json");
    int cases = 0;
    for (std::string line; std::getline(file, line);) {
        if (line.find("0x") == std::string::npos) continue;
        INFO(line);
        ++cases;
        std::vector<std::size_t> numbers;
        for (std::size_t at = 0, used = 0; (at = line.find_first_of("0123456789", at + used)) < line.size();)
            numbers.push_back(std::stoul(line.substr(at), &used, 0));
        const auto code = static_cast<std::uint32_t>(numbers.at(0));
        if (line.find("invalid") != std::string::npos) {
            CHECK_REFUSED("invalid", dv::from_fvf(code));
            continue;
        }
        const dv::Layout layout = dv::from_fvf(code);
        std::vector<std::size_t> ours{code, layout.stride()};
        for (const dv::DeclElement& e : dv::to_declaration(layout)) {
            if (e.stream == dv::decl_end.stream) break;
            ours.insert(ours.end(), {e.stream, e.offset, e.type, e.method, e.usage, e.usage_index});
        }
        REQUIRE(ours == numbers);
        REQUIRE(dv::from_fvf(dv::to_fvf(layout)) == layout);
    }
    REQUIRE(cases == 160);
}

}  // namespace testing
