// Built with a game's flags. `game FORMAT...` packs the floats in hexadecimal on standard input to each
// format, directly and then through `convert`, and prints the bytes. `game handle` and `game fail` make an
// error.
#include <cstdio>
#include <d3dvertex/d3dvertex.hpp>
#include <vector>

namespace dv = d3dvertex;

static void print(const std::vector<unsigned char>& bytes) {
    for (const unsigned char byte : bytes) std::printf("%02x", byte);
    std::printf("\n");
}

static void refuse_a_value() {
    const dv::Layout layout({dv::Element("TEXCOORD", "R8_UNORM")});
    const float u = 2.5F;
    unsigned char code = 0;
    dv::write({layout, &code, 1}, layout["texcoord"], {&u, 1});
}

int main(int argc, char** argv) {
    const std::string_view first = argv[1];
    if (first == "handle") {
        dv::set_error_handler([](const char* message) {
            std::printf("handled: %s\n", message);
            std::fflush(stdout);
        });
    }
    if (first == "handle" || first == "fail") refuse_a_value();

    std::vector<unsigned> words;
    for (unsigned word = 0; std::scanf("%x", &word) == 1;) words.push_back(word);
    const std::size_t count = words.size() / 4;
    const dv::Layout floats({dv::Element("A", "FLOAT4")});
    const dv::ConstVertexSpan source(floats, words.data(), count);
    dv::Options options;
    options.lossy = true;
    for (int n = 1; n < argc; ++n) {
        const dv::Layout layout({dv::Element("A", argv[n])});
        const dv::Format& format = layout["a"].format();
        std::vector<unsigned char> packed(count * format.size), converted(packed.size());
        dv::pack(source.column(floats["a"]), count, {format, packed.data()});
        dv::convert(source, {layout, converted.data(), count}, options);
        print(packed);
        print(converted);
    }
}
