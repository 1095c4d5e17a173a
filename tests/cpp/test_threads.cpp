// Calls large enough for several threads and streaming stores, against the same work in small pieces.
#include <cfenv>
#include <filesystem>
#include <fstream>
#include <future>
#include <thread>

#include "backends.hpp"

namespace testing {

/// Odd; several threads' worth even at 20 bytes a row, and enough to be streamed at 32.
constexpr std::size_t many = (24 << 20) / 32 + 3;

/// `call(first, count, out)` must give the same rows all at once, under any rounding mode, as 1000 at a time.
static void check_in_pieces(std::size_t row_size,
                            const std::function<void(std::size_t, std::size_t, std::byte*)>& call) {
    Bytes expected(many * row_size);
    for (std::size_t first = 0; first < many; first += 1000)
        call(first, std::min<std::size_t>(1000, many - first), &expected[first * row_size]);
    std::size_t offset = 0;
    on_each_backend([&] {
        Bytes whole(expected.size() + 64);
        std::fesetround(FE_UPWARD);
        call(0, many, &whole[offset]);
        std::fesetround(FE_TONEAREST);
        REQUIRE(std::memcmp(&whole[offset], expected.data(), expected.size()) == 0);
        offset += 13;
    });
}

static const std::vector<float>& many_floats() {
    static const std::vector<float> values = [] {
        std::vector<float> made(many * 8);
        Random(7).fill_floats(reinterpret_cast<std::byte*>(made.data()), made.size());
        return made;
    }();
    return values;
}

static dv::ConstVertexSpan many_vertices() { return {dv::Vertex::layout(), many_floats().data(), many}; }

TEST_CASE("large pack") {
    check_in_pieces(4, [](std::size_t first, std::size_t count, std::byte* out) {
        dv::pack(dv::d3dcolor, &many_floats()[4 * first], count, out);
    });
}

TEST_CASE("large from_fields") {
    const dv::Layout& layout = dv::LVertex::layout();
    check_in_pieces(32, [&](std::size_t first, std::size_t count, std::byte* out) {
        dv::from_fields({layout, out, count},
                        {{layout["position"], {&many_floats()[3 * first], 3}},
                         {layout["color"], {&many_floats()[4 * first], 4}}},
                        lossy());
    });
}

TEST_CASE("large convert in place") {
    const dv::Layout layout({{"NORMAL", "DEC3N"}, {"POSITION", "FLOAT3"}, {"TEXCOORD", "FLOAT16_2"}}, 32);
    check_in_pieces(32, [&](std::size_t first, std::size_t count, std::byte* out) {
        const dv::VertexSpan source(dv::Vertex::layout(), out, count);
        dv::copy(many_vertices().subspan(first, count), source);
        dv::convert(source, {layout, out, count}, lossy());
    });
}

TEST_CASE("large gather") {
    Random random(8);
    std::vector<std::uint32_t> indices(many);
    for (std::uint32_t& index : indices) index = random.below(many);
    Bytes out(many * 32);
    dv::gather(many_vertices(), indices.data(), {dv::Vertex::layout(), out.data(), many});
    std::size_t row = 0;
    while (row < many && std::memcmp(&out[32 * row], &many_floats()[8 * indices[row]], 32) == 0) ++row;
    CHECK(row == many);
}

TEST_CASE("a large refusal names the first row and writes nothing") {
    std::vector<std::int32_t> values(many * 4, 7);
    values[4 * 300000] = 256;
    values.back() = -1;
    const Bytes zeros(many * 4);
    Bytes out = zeros;
    const dv::OutputColumn target(dv::find_format("UBYTE4"), out.data());
    CHECK_REFUSED("row 300000 has", dv::pack({values.data(), 4}, many, target));
    REQUIRE(std::memcmp(out.data(), zeros.data(), zeros.size()) == 0);
    CHECK_REFUSED("row 300000 has", dv::pack({values.data(), 4}, many, target, {{}, false, true}));
}

TEST_CASE("callers share input while the backend changes") {
    const auto pack = [] {
        std::vector<std::uint32_t> words(many);
        dv::pack(dv::d3dcolor, many_floats().data(), many, words.data());
        return words;
    };
    std::vector<std::future<std::vector<std::uint32_t>>> results;
    on_each_backend([&] { results.push_back(std::async(std::launch::async, pack)); });
    const auto expected = pack();
    for (auto& result : results) REQUIRE(result.get() == expected);
}

#ifdef __linux__
/// How many of this process's threads have not begun to exit. A joined one can be listed for a moment longer.
static int live_threads() {
    int count = 0;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::ifstream stat(task.path() / "stat");
        std::string field;
        for (int n = 0; n < 9; ++n) stat >> field;
        constexpr unsigned long exiting = 4;  // among the kernel's flags, which are the ninth field
        if (stat && (std::stoul(field) & exiting) == 0) ++count;
    }
    return count;
}

TEST_CASE("no thread outlives its call, even one that is refused") {
    const std::vector<std::int32_t> values(many * 4, 200);
    Bytes out(many * 4);
    const auto pack_to = [&](const char* name) {
        dv::pack({values.data(), 4}, many, {dv::find_format(name), out.data()});
    };
    std::thread([] {}).join();  // a sanitizer starts a thread of its own with the first
    const int before = live_threads();
    for (int turn = 0; turn < 5; ++turn) {
        pack_to("UBYTE4");
        CHECK(live_threads() <= before);
        CHECK_REFUSED("row 0", pack_to("R8G8B8A8_SINT"));
        CHECK(live_threads() <= before);
    }
}
#endif

}  // namespace testing
