// Finds the cheapest way to assemble some work.
#pragma once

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
        for (const Strategy strategy : {Strategy{period, true, false, false}, Strategy{period, true, true, false},
                                        Strategy{period, !backend.has_masks, false, true}, Strategy{period, true, true, true}}) {
            Emitter tried = Assembler(backend, work, kinds, strategy).out;
            // A long period has to earn the extra work that it makes of the last rows.
            const double cost = tried.cost * (1 / static_cast<double>(period) + 0.002);
            if (least != 0 && cost >= least) continue;
            least = cost;
            if (period == 1) program.single = tried.loop;
            program.many = std::move(tried.loop);
        }
    }
    return {finished(std::move(program.many)), finished(std::move(program.single))};
}

}  // namespace d3dvertex::detail
