// Copying rows to and from the places that indices name.
#pragma once

#include <atomic>

#include "../../gather.hpp"
#include "threads.hpp"

namespace d3dvertex::detail {

/// Calls `use` with a value of the indices' type.
template <class Use>
void with_index_type(const Indices& indices, const Use& use) {
    switch (indices.size) {
        case 1:
            return indices.is_signed ? use(std::int8_t{}) : use(std::uint8_t{});
        case 2:
            return indices.is_signed ? use(std::int16_t{}) : use(std::uint16_t{});
        case 4:
            return indices.is_signed ? use(std::int32_t{}) : use(std::uint32_t{});
        case 8:
            return indices.is_signed ? use(std::int64_t{}) : use(std::uint64_t{});
        default:
            fail("an index has 1, 2, 4 or 8 bytes, not ", indices.size);
    }
}

/// Counts a negative index from the end. One that is out of range gives `count` or more.
template <class Index>
D3DVERTEX_INLINE std::uint64_t resolve_index(const std::byte* indices, std::size_t i, std::size_t count) {
    const auto index = peek<Index>(indices + i * sizeof(Index));
    if constexpr (std::is_signed_v<Index>) {
        const std::int64_t wide = index;  // NOLINT(bugprone-signed-char-misuse): a number, not a character
        return static_cast<std::uint64_t>(wide) + (wide < 0 ? count : 0);
    } else {
        return index;
    }
}

inline void require_indices(const Indices& indices, std::size_t count) {
    const auto* const bytes = static_cast<const std::byte*>(indices.data);
    with_index_type(indices, [&](auto type) {
        using Index = decltype(type);
        // Without branches, for the compiler to vectorise: the top bit is set if any index needs a closer
        // look.
        using Word = std::conditional_t<sizeof(Index) == 8, std::uint64_t, std::uint32_t>;
        const auto last =
            static_cast<Word>(lesser<std::uint64_t>(count, static_cast<Word>(~Word{0}) / 2) - 1);
        Word signs = 0;
        for (std::size_t i = 0, size = indices.count; i < size; ++i) {
            const auto index = static_cast<Word>(
                peek<Index>(bytes + i * sizeof(Index)));  // NOLINT(bugprone-signed-char-misuse)
            signs |= index | (last - index);
        }
        for (std::size_t i = 0; signs >> (8 * sizeof(Word) - 1) != 0 && i < indices.count; ++i) {
            if (resolve_index<Index>(bytes, i, count) < count) continue;
            fail<std::out_of_range>("index ", peek<Index>(bytes + i * sizeof(Index)), " at position ", i,
                                    " is out of range for ", count, " vertices");
        }
    });
}

/// Rows of `size` bytes: `count` of them that the indices choose from, and one for each index.
struct IndexedCopy {
    std::byte* chosen;
    std::size_t chosen_stride, count;
    std::byte* listed;
    std::size_t listed_stride, size;
    bool gathers;  ///< from `chosen` to `listed`, or else the other way

    /// Copies the rows for the indices from `first` to `last`, in two overlapping parts of `part` bytes, or
    /// in one. False at an index out of range.
    template <class Index, std::size_t part = 1>
    bool copy(const std::byte* indices, std::size_t first, std::size_t last) const {
        if constexpr (part <= 64) {
            if (size >= 2 * part) return copy<Index, 2 * part>(indices, first, last);
        }
        const IndexedCopy rows = *this;  // which no store can be taken to change
        constexpr std::size_t distance = 48;
        const std::size_t looking_until = rows.count * rows.chosen_stride < bytes_per_thread ? 0 : last;
        for (std::size_t i = first; i < last; ++i) {
            if (i + distance < looking_until) {
                const std::uint64_t coming = resolve_index<Index>(indices, i + distance, rows.count);
                const std::byte* const row =
                    rows.chosen + (coming < rows.count ? coming * rows.chosen_stride : 0);
                prefetch(row);
                prefetch(row + rows.size - 1);
            }
            const std::uint64_t index = resolve_index<Index>(indices, i, rows.count);
            if (index >= rows.count) return false;
            std::byte* from = rows.chosen + index * rows.chosen_stride;
            std::byte* to = rows.listed + i * rows.listed_stride;
            if (!rows.gathers) std::swap(from, to);
            std::memcpy(to, from, part <= 64 ? part : rows.size);
            if (part <= 64 && rows.size != part)
                std::memcpy(to + (rows.size - part), from + (rows.size - part), part);
        }
        return true;
    }

    /// Throws std::out_of_range, perhaps after some rows. Only a gather uses threads, since indices may
    /// repeat.
    void operator()(const Indices& indices) const {
        std::atomic<bool> good{true};
        if (count == 0) require_indices(indices, count);
        with_index_type(indices, [&](auto type) {
            share(indices.count, gathers ? threads_for(std::uint64_t{indices.count} * size * 2) : 1,
                  [&](std::size_t first, std::size_t last, std::size_t) {
                      if (!copy<decltype(type)>(static_cast<const std::byte*>(indices.data), first, last))
                          good = false;
                  });
        });
        if (good) return;
        require_indices(indices, count);
        fail<std::out_of_range>("the indices changed during the call");
    }
};

}  // namespace d3dvertex::detail
