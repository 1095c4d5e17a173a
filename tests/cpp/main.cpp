// Runs in the folder that CMake put the reference values in.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>
#include <d3dvertex/backend.hpp>

int main(int argc, char** argv) {
    std::printf("backends:");
    for (const std::string& name : d3dvertex::simd_backends()) std::printf(" %s", name.c_str());
    std::printf("\n");
    return doctest::Context(argc, argv).run();
}
