// Finds the cheapest way to assemble some work.
#pragma once

#include <cmath>
#include <map>

#include "assembler.hpp"

namespace d3dvertex::detail {

/// A number for each piece, equal for those that can share a vector.
inline std::vector<unsigned> kinds_of(const std::vector<Piece>& pieces) {
    std::map<std::string, unsigned> known;
    std::vector<unsigned> kinds;
    kinds.reserve(pieces.size());
    for (const Piece& piece : pieces) {
        std::string codes(1, static_cast<char>(piece.width));
        for (const Stage& stage : piece.stages) codes += static_cast<char>(stage.code);
        kinds.push_back(known.emplace(codes, static_cast<unsigned>(known.size())).first->second);
    }
    return kinds;
}

/// The periods worth trying, 1 first.
inline std::vector<std::size_t> periods_for(const Backend& backend, const Work& work) {
    std::size_t bytes = 4 * work.watched.size();
    for (const std::uint32_t stream : work.written) {
        const Rows& rows = work.routes.streams[stream];
        if (rows.pitch() < rows.size()) return {1};
        for (const TargetByte& byte : work.routes.targets[stream].bytes) bytes += byte.written ? 1 : 0;
    }
    for (const Rows& rows : work.routes.streams) {
        if (rows.pitch() > std::size_t{1} << 24) return {1};
    }
    std::vector<std::size_t> periods{1};
    for (std::size_t period = 2; period <= backend.cell && period * bytes <= 10 * backend.cell; period *= 2) {
        periods.push_back(period);
        if (period * bytes % backend.cell == 0) break;
    }
    const std::size_t fitting = backend.cell / bytes;
    if ((fitting & (fitting - 1)) != 0) periods.push_back(fitting);
    return periods;
}

/// A batch crosses its rows many times, in no order that a processor foresees. So requests for the lines of
/// a later batch are spread among the operations.
inline Loop looking_ahead(const Backend& backend, const std::vector<Rows>& streams, Loop loop) {
    constexpr std::size_t most_lines = 8, least_ahead = 4096;
    const std::size_t rows = loop.period * backend.periods;
    std::vector<std::uint32_t> used;
    for (const Op& op : loop.ops) {
        if (op.stride > 0 && streams[op.stream].argument != Rows::scratch) used.push_back(op.stream);
    }
    std::sort(used.begin(), used.end());
    used.erase(std::unique(used.begin(), used.end()), used.end());
    std::vector<Op> requests;
    for (const std::uint32_t stream : used) {
        const Rows& source = streams[stream];
        if (source.pitch() > source.size() + 128) continue;

        const std::size_t size = rows * source.pitch();
        const std::size_t ahead = greater(size, least_ahead);
        for (std::size_t at = 0; at < size; at += 64 * most_lines)
            requests.push_back({Code::prefetch, stream, 0, source.low, source.stride, ahead + at,
                                lesser((size - at + 63) / 64, most_lines)});
    }
    std::vector<Op> ops;
    std::size_t made = 0;
    for (std::size_t n = 0; n < loop.ops.size(); ++n) {
        ops.push_back(loop.ops[n]);
        if (loop.ops[n].code >= Code::copy && loop.ops[n].code <= Code::copy7) ops.push_back(loop.ops[++n]);
        while (made * loop.ops.size() < requests.size() * (n + 1)) ops.push_back(requests[made++]);
    }
    loop.ops = std::move(ops);
    return loop;
}

/// Ends a loop, and aligns its tables.
inline Loop finished(Loop loop) {
    loop.ops.push_back({Code::end, 0, 0, 0, 0, 0, 0});
    const std::size_t size = loop.tables.size();
    loop.tables.resize(size + 64);
    loop.aligned_at = (64 - reinterpret_cast<std::uintptr_t>(loop.tables.data()) % 64) % 64;
    std::memmove(loop.tables.data() + loop.aligned_at, loop.tables.data(), size);
    return loop;
}

/// Tries each strategy, and keeps the cheapest.
inline Program assemble(const Backend& backend, const Work& work) {
    Program program;
    if (work.written.empty() && work.watched.empty()) return program;
    const std::vector<unsigned> kinds = kinds_of(work.pieces);
    double least = 0;
    for (const std::size_t period : periods_for(backend, work)) {
        for (const Strategy strategy :
             {Strategy{period, true, false, false}, Strategy{period, true, true, false},
              Strategy{period, !backend.has_masks, false, true}, Strategy{period, true, true, true}}) {
            Emitter tried = Assembler(backend, work, kinds, strategy).out;
            // A long period crosses its rows more often, and makes more work of the last ones.
            const auto rows = static_cast<double>(period);
            const double cost = tried.cost / rows * (1 + 0.08 * std::log2(rows));
            if (least != 0 && cost >= least) continue;
            least = cost;
            if (period == 1) program.single = tried.loop;
            program.many = std::move(tried.loop);
        }
    }
    Loop distant = finished(looking_ahead(backend, work.routes.streams, program.many));
    return {finished(std::move(program.many)), std::move(distant), finished(std::move(program.single))};
}

}  // namespace d3dvertex::detail
