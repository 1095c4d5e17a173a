// Sharing a large call among cores. Threads live for one call, so there is no pool to break on fork.
#pragma once

#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "../arch/dispatch.hpp"

#if defined(__linux__)
#include <sched.h>
#elif defined(_WIN64)
// As windows.h declares them.
extern "C" __declspec(dllimport) void* __stdcall GetCurrentProcess();
extern "C" __declspec(dllimport) int __stdcall GetProcessAffinityMask(void*, unsigned long long*,
                                                                      unsigned long long*);
#endif

namespace d3dvertex::detail {

inline constexpr std::size_t max_threads = 256;

/// The memory traffic that repays starting a thread.
inline constexpr std::size_t bytes_per_thread = std::size_t{4} << 20;

inline std::size_t allowed_cores() {
#if defined(__linux__) && defined(CPU_COUNT)
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) == 0) return static_cast<std::size_t>(CPU_COUNT(&set));
#elif defined(_WIN64)
    unsigned long long process = 0;
    unsigned long long system = 0;
    if (GetProcessAffinityMask(GetCurrentProcess(), &process, &system) != 0 && process != system) {
        std::size_t cores = 0;
        for (; process != 0; process &= process - 1) ++cores;
        return cores;
    }
#endif
    return std::thread::hardware_concurrency();
}

/// D3DVERTEX_THREADS, read once; 0 if it is not set.
inline std::size_t thread_override() {
    static const std::size_t count = [] {
        const std::string text = environment("D3DVERTEX_THREADS");
        char* end = nullptr;
        const std::size_t value = std::strtoul(text.c_str(), &end, 10);
        if (!text.empty() && (*end != '\0' || value < 1 || value > max_threads)) {
            fail("D3DVERTEX_THREADS must be a number from 1 to ", max_threads, "; got ", excerpt(text));
        }
        return value;
    }();
    return count;
}

inline std::size_t most_threads() {
    return thread_override() != 0 ? thread_override()
                                  : greater<std::size_t>(lesser(allowed_cores(), max_threads), 1);
}

inline std::size_t threads_for(std::uint64_t traffic) {
    if (traffic < 2 * bytes_per_thread) return 1;
    return static_cast<std::size_t>(lesser<std::uint64_t>(traffic / bytes_per_thread, most_threads()));
}

/// Calls `work(first, last, thread)`, which must not throw, on ranges that cover 0..count. Each thread works
/// through its own part and then helps with the others', so one that starts late or never costs only time.
template <class Work>
void share(std::size_t count, std::size_t threads, const Work& work) {
    if (threads <= 1) return work(std::size_t{0}, count, std::size_t{0});
    struct Part {
        std::atomic<std::size_t> done{0};
        char own_line[64]{};
    };
    constexpr std::size_t ranges = 32;  // in a part
    const std::size_t range = (count / (threads * ranges) / 64 + 1) * 64;
    std::vector<Part> parts(threads);
    const auto work_as = [&](std::size_t thread) {
        for (std::size_t turn = 0; turn < threads; ++turn) {
            const std::size_t part = (thread + turn) % threads;
            for (std::size_t n = 0; (n = parts[part].done++) < ranges;) {
                const std::size_t first = (part * ranges + n) * range;
                if (first < count) work(first, lesser(first + range, count), thread);
            }
        }
    };
    std::vector<std::thread> helpers;
    const auto start_helpers = [&] {
        for (std::size_t thread = 1; thread < threads; ++thread) helpers.emplace_back(work_as, thread);
    };
#ifdef D3DVERTEX_EXCEPTIONS
    try {
        start_helpers();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): those that did start do the work
    }
#else
    start_helpers();
#endif
    work_as(0);
    for (std::thread& helper : helpers) helper.join();
}

}  // namespace d3dvertex::detail
