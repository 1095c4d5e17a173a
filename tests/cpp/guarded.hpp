// Memory between two pages that fault on any access.
#pragma once

#include "backends.hpp"

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <sys/mman.h>
#endif

namespace testing {

class Guarded {
public:
    /// Places for a buffer: against either guard, or 1 to 63 bytes past a cache line.
    static constexpr unsigned at_start = 0, at_end = 64;

    Guarded() {
#ifdef _WIN32
        void* const all = VirtualAlloc(nullptr, 3 * span, MEM_RESERVE, PAGE_NOACCESS);
        REQUIRE(all != nullptr);
        start_ = static_cast<std::byte*>(all) + span;
        REQUIRE(VirtualAlloc(start_, span, MEM_COMMIT, PAGE_READWRITE) != nullptr);
#else
        void* const all = mmap(nullptr, 3 * span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        REQUIRE(all != MAP_FAILED);
        start_ = static_cast<std::byte*>(all) + span;
        REQUIRE(mprotect(start_, span, PROT_READ | PROT_WRITE) == 0);
#endif
    }
    ~Guarded() {
#ifdef _WIN32
        VirtualFree(start_ - span, 0, MEM_RELEASE);
#else
        munmap(start_ - span, 3 * span);
#endif
    }
    Guarded(const Guarded&) = delete;
    Guarded& operator=(const Guarded&) = delete;

    /// Replaces the buffer with one of random bytes.
    std::byte* place(std::size_t size, unsigned where, Random& random) {
        REQUIRE(size + margin <= span);
        first_ = where == at_end ? span - size : where;
        last_ = first_ + size;
        low_ = first_ - std::min(first_, margin);
        high_ = std::min(span, last_ + margin);
        random.fill(start_ + low_, high_ - low_);
        return start_ + first_;
    }

    /// `backends_agree` on the buffer; the bytes around it must not change.
    bool agree(const std::function<void()>& call) {
        const Bytes below(start_ + low_, start_ + first_);
        const Bytes above(start_ + last_, start_ + high_);
        const bool done = backends_agree(start_ + first_, last_ - first_, call);
        REQUIRE(std::equal(below.begin(), below.end(), start_ + low_));
        REQUIRE(std::equal(above.begin(), above.end(), start_ + last_));
        return done;
    }

    /// Either guard, or any misalignment.
    static unsigned anywhere(Random& random) {
        return random.below(2) == 0 ? random.below(2) * at_end : random.below(at_end);
    }

private:
    static constexpr std::size_t span = std::size_t{1} << 20, margin = 64;
    std::byte* start_;
    std::size_t low_ = 0, first_ = 0, last_ = 0, high_ = 0;
};

}  // namespace testing
