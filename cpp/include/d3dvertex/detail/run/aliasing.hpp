// Whether a source shares memory with a target that is about to be written.
#pragma once

#include "../plan/routes.hpp"

namespace d3dvertex::detail {

inline bool intersect(const void* a, std::size_t a_size, const void* b, std::size_t b_size) {
    const auto a_at = reinterpret_cast<std::uintptr_t>(a);
    const auto b_at = reinterpret_cast<std::uintptr_t>(b);
    return a_size != 0 && b_size != 0 && (b_at - a_at < a_size || a_at - b_at < b_size);
}

enum class Sharing : std::uint8_t {
    none,
    same_rows,  ///< a row's source meets only that row's target, so copying a block ahead is enough
    any_rows
};

inline Sharing sharing(const Rows& source, const std::byte* from, const Rows& target, const std::byte* to,
                       std::size_t rows) {
    if (!intersect(from + source.start(rows), source.span(rows), to + target.start(rows), target.span(rows)))
        return Sharing::none;
    const auto shift = static_cast<std::ptrdiff_t>(reinterpret_cast<std::uintptr_t>(from) -
                                                   reinterpret_cast<std::uintptr_t>(to));
    const std::ptrdiff_t together =
        greater(source.high + shift, target.high) - lesser(source.low + shift, target.low);
    return source.stride == target.stride && static_cast<std::size_t>(together) <= target.pitch()
               ? Sharing::same_rows
               : Sharing::any_rows;
}

}  // namespace d3dvertex::detail
