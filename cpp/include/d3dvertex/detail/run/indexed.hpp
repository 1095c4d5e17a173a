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
D3DVERTEX_INLINE std::uint64_t resolve_index(const std::byte* indices, std::size_t i, std::uint64_t count) {
    const auto index = peek<Index>(indices + i * sizeof(Index));
    if constexpr (std::is_signed_v<Index>) {
        const std::int64_t wide = index;  // NOLINT(bugprone-signed-char-misuse): a number, not a character
        const auto bits = static_cast<std::uint64_t>(wide);
        return bits + ((0 - (bits >> 63)) & count);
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

    /// From `chosen` to `listed`. These throw std::out_of_range, perhaps after some rows.
    void gather(const Indices& indices) const {
        run<true>(indices, threads_for(std::uint64_t{indices.count} * size * 2));
    }
    /// The other way, on one thread, since indices may repeat.
    void scatter(const Indices& indices) const { run<false>(indices, 1); }

private:
    static constexpr std::size_t block = 256, ahead = 48;

    template <bool gathers>
    void run(const Indices& indices, std::size_t threads) const {
        if (count == 0) require_indices(indices, count);
        std::atomic<bool> good{true};
        with_index_type(indices, [&](auto type) {
            share(indices.count, threads, [&](std::size_t first, std::size_t last, std::size_t) {
                std::size_t rows[block + ahead];
                const bool distant = count * chosen_stride >= bytes_per_thread;
                for (; first < last && good.load(std::memory_order_relaxed); first += block) {
                    const std::size_t known = lesser(block + (distant ? ahead : 0), last - first);
                    if (resolve<decltype(type)>(indices, first, known, rows))
                        copy<gathers>(rows, lesser(block, known), distant ? known : 0,
                                      listed + first * listed_stride);
                    else
                        good = false;
                }
            });
        });
        if (good) return;
        require_indices(indices, count);
        fail<std::out_of_range>("the indices changed during the call");
    }

    /// Gives whether all are in range. Each is read once, so another thread cannot change it after its check.
    template <class Index>
    bool resolve(const Indices& indices, std::size_t first, std::size_t number,
                 std::size_t* __restrict rows) const {
        const std::byte* const bytes = static_cast<const std::byte*>(indices.data) + first * sizeof(Index);
        const std::uint64_t limit = count;
        std::uint64_t signs = 0;
        for (std::size_t i = 0; i < number; ++i) {
            const std::uint64_t row = resolve_index<Index>(bytes, i, limit);
            signs |= row | (limit - 1 - row);
            rows[i] = static_cast<std::size_t>(row);
        }
        return signs >> 63 == 0;
    }

    /// Copies rows in one piece of `part` bytes, or in two that overlap. Asks ahead for those up to `known`.
    template <bool gathers, std::size_t part = 1, bool twice = false>
    void copy(const std::size_t* rows, std::size_t number, std::size_t known, std::byte* next) const {
        if constexpr (part <= 64 && !twice) {
            if (size >= 2 * part) return copy<gathers, 2 * part>(rows, number, known, next);
            if (size > part) return copy<gathers, part, true>(rows, number, known, next);
        }
        const IndexedCopy own = *this;  // which no store can be taken to change
        const auto one = [&](std::size_t i) {
            std::byte* const row = own.chosen + rows[i] * own.chosen_stride;
            std::byte* const to = gathers ? next : row;
            const std::byte* const from = gathers ? row : next;
            std::memcpy(to, from, part <= 64 ? part : own.size);
            if constexpr (twice) std::memcpy(to + (own.size - part), from + (own.size - part), part);
            next += own.listed_stride;
        };
        std::size_t i = 0;
        for (; i + ahead < known; one(i++)) {
            prefetch(own.chosen + rows[i + ahead] * own.chosen_stride);
            if constexpr (part > 4) prefetch(own.chosen + rows[i + ahead] * own.chosen_stride + own.size - 1);
        }
        for (; i < number; ++i) one(i);
    }
};

}  // namespace d3dvertex::detail
