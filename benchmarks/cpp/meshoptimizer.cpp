// Welding with meshoptimizer (Debian: libmeshoptimizer-dev).
#include <meshoptimizer.h>

extern "C" size_t weld(const void* corners, size_t count, size_t stride, void* vertices, unsigned* indices) {
    const size_t kept = meshopt_generateVertexRemap(indices, nullptr, count, corners, count, stride);
    meshopt_remapVertexBuffer(vertices, corners, count, stride, indices);
    return kept;
}
