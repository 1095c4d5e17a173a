// Turns Routes into Loops for one backend. The target is cut into cells, each of which is put together in a
// register and stored once. Numbers that need the same operations share a vector of lanes.
#pragma once

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "routes.hpp"

namespace d3dvertex::detail {

/// What one Program does.
struct Work {
    const Routes& routes;
    const std::vector<Piece>& pieces;    ///< those of the routes, perhaps with fewer stages
    std::vector<std::uint32_t> written;  ///< streams
    std::vector<std::uint32_t> watched;  ///< pieces
};

/// Where the target is cut.
struct Cuts {
    bool at_gaps;        ///< at every byte that is not written, though a masked store could leap it
    bool between_kinds;  ///< rather where the kind of work changes than at the last byte that fits
};

class Assembler {
public:
    Assembler(const Backend& backend, const Work& work, const std::vector<unsigned>& kinds,
              std::size_t period, Cuts cuts)
        : backend_(backend), work_(work), kinds_(kinds), cuts_(cuts) {
        loop_.period = period;
        std::vector<Lane> watched;
        for (std::uint32_t row = 0; row < period; ++row) {
            for (const std::uint32_t piece : work.watched) watched.push_back({piece, row});
        }
        in_groups(watched, [&](const std::vector<Lane>& group) { compute(group); });
        for (const std::uint32_t stream : work.written) assemble(stream);
    }

    /// Roughly the vector instructions for each row.
    double cost() const { return cost_ / static_cast<double>(loop_.period); }
    Loop& loop() { return loop_; }

private:
    /// A piece in one row of the period.
    struct Lane {
        std::uint32_t piece, row;
        bool operator==(const Lane& other) const { return piece == other.piece && row == other.row; }
    };
    /// A byte of the period's target.
    struct Spot {
        std::ptrdiff_t address;
        std::uint32_t row;
        const TargetByte* byte;
    };
    /// A byte of the period's source, and where in a register it belongs.
    struct Wanted {
        std::uint32_t stream;
        std::ptrdiff_t address;
        std::uint32_t row;
        std::size_t place;
    };
    struct Cell {
        std::size_t first, last;  ///< its spots
        std::vector<Lane> lanes;
    };
    /// Which byte each byte of a register gets.
    struct Picks {
        std::array<std::uint8_t, 64> index;
        std::uint64_t picked = 0;
        bool unmoved = true;

        Picks() { index.fill(no_byte); }
        void add(std::size_t place, std::size_t from) {
            index[place] = static_cast<std::uint8_t>(from);
            picked |= std::uint64_t{1} << place;
            unmoved = unmoved && place == from;
        }
    };

    const Rows& rows(std::uint32_t stream) const { return work_.routes.streams[stream]; }
    std::ptrdiff_t address(std::uint32_t stream, std::uint32_t row, std::ptrdiff_t offset) const {
        return static_cast<std::ptrdiff_t>(row) * rows(stream).stride + offset;
    }
    std::size_t capacity(const Lane& lane) const {
        return backend_.cell / greater(work_.pieces[lane.piece].width, 4U);
    }

    static unsigned access_for(std::size_t size) {
        unsigned access = 0;
        while (std::size_t{1} << access < size) ++access;
        return access;
    }

    Op& emit(Code code, double cost, const void* tables = nullptr, std::size_t count = 0) {
        const auto* const bytes = static_cast<const std::byte*>(tables);
        loop_.ops.push_back({code, 0, static_cast<std::uint32_t>(loop_.tables.size()), 0, 0, 0, 0});
        loop_.tables.insert(loop_.tables.end(), bytes, bytes + count * backend_.cell);
        cost_ += cost + 0.5;
        return loop_.ops.back();
    }
    Op& emit(Code code, double cost, const Picks& picks) {
        Op& op = emit(code, cost, picks.index.data(), 1);
        op.picked = picks.picked;
        return op;
    }
    void aim(Op& op, std::uint32_t stream, std::ptrdiff_t offset, std::uint64_t mask = 0) const {
        op.stream = stream;
        op.offset = offset;
        op.stride = rows(stream).stride;
        op.accessed = mask;
    }
    double cost_of(Entry entry) const {
        return entry == Entry::as_is ? 0 : entry == Entry::more && !backend_.has_masks ? 1.7 : 1;
    }

    /// Loads bytes through as few windows as hold them. `filled` has the bytes that the set holds already,
    /// and a window that gives all of `complete` unmoved needs no picking.
    void load(Set set, std::vector<Wanted> wanted, std::uint64_t& filled, std::uint64_t complete) {
        std::sort(wanted.begin(), wanted.end(), [](const Wanted& a, const Wanted& b) {
            return std::tie(a.stream, a.address) < std::tie(b.stream, b.address);
        });
        for (auto first = wanted.begin(), last = first; first != wanted.end(); first = last) {
            const Rows& source = rows(first->stream);
            // What lies between distant rows is left alone.
            const bool alone = source.pitch() > source.size() + 256;
            const std::ptrdiff_t low =
                alone ? address(first->stream, first->row, source.low) : source.start(loop_.period);
            const std::size_t room = source.span(alone ? 1 : loop_.period);
            const std::size_t widest =
                backend_.has_masks ? backend_.cell
                                   : std::size_t{1} << (access_for(lesser(room, backend_.cell) + 1) - 1);
            const auto reach = [&](auto byte) {
                return static_cast<std::size_t>(byte->address - first->address) + 1;
            };
            while (last != wanted.end() && last->stream == first->stream && reach(last) <= widest) ++last;

            unsigned access =
                access_for(greater(reach(last - 1), lesser<std::size_t>(room >= 4 ? 4 : 1, widest)));
            std::ptrdiff_t start = first->address;
            if (std::size_t{1} << access <= room)
                start = lesser(start, low + static_cast<std::ptrdiff_t>(room - (std::size_t{1} << access)));
            else
                access = masked_access;
            Picks picks;
            for (auto byte = first; byte != last; ++byte)
                picks.add(byte->place, static_cast<std::size_t>(byte->address - start));
            const Entry entry = entry_for(picks, filled, complete);
            aim(emit(load_code(set, entry, access), (access > 5 ? 2 : 1.2) + cost_of(entry), picks),
                first->stream, start, low_bits(static_cast<unsigned>(reach(last - 1))));
        }
    }

    static Entry entry_for(const Picks& picks, std::uint64_t& filled, std::uint64_t complete) {
        const bool first = std::exchange(filled, filled | picks.picked) == 0;
        if (!first) return Entry::more;
        return picks.unmoved && picks.picked == complete ? Entry::as_is : Entry::first;
    }

    static double cost_of(Code code) {
        switch (code) {
            case Code::shift_left:
            case Code::mask:
            case Code::shift_right:
            case Code::multiply:
            case Code::add:
                return 1;
            case Code::from_small_float:
            case Code::to_small_float:
            case Code::from_int64:
            case Code::double_to_integer:
            case Code::divide:
            case Code::to_uint32:
                return 12;
            default:
                return 4;
        }
    }

    /// Loads lanes of one kind and runs their stages.
    void compute(const std::vector<Lane>& group) {
        const Piece& model = work_.pieces[group[0].piece];
        std::vector<Wanted> wanted;
        for (std::size_t n = 0; n < group.size(); ++n) {
            const Piece& piece = work_.pieces[group[n].piece];
            for (unsigned b = 0; b < piece.width; ++b) {
                if (piece.bytes[b] == Piece::none) continue;
                wanted.push_back({piece.stream,
                                  address(piece.stream, group[n].row, piece.offset + piece.bytes[b]),
                                  group[n].row, n * piece.width + b});
            }
        }
        std::uint64_t filled = 0;
        load(Set::lanes, std::move(wanted), filled,
             low_bits(static_cast<unsigned>(capacity(group[0])) * model.width));

        const std::size_t lanes = backend_.cell / 4;
        for (std::size_t s = 0; s < model.stages.size(); ++s) {
            std::array<std::uint32_t, 64> tables{};
            bool idle = true;
            for (std::size_t n = 0; n < lanes; ++n) {
                const Stage& stage = work_.pieces[group[n < group.size() ? n : 0].piece].stages[s];
                for (std::size_t t = 0; t < 3; ++t) tables[t * lanes + n] = stage.constants[t];
                tables[3 * lanes + n] = n < group.size() ? static_cast<std::uint32_t>(stage.fault) : 0;
                idle = idle && stage.idle;
            }
            if (!idle) emit(model.stages[s].code, cost_of(model.stages[s].code), tables.data(), 4);
        }
        live_ = group;
    }

    /// Calls `use` with each vector's worth of lanes of one kind.
    template <class Use>
    void in_groups(std::vector<Lane> lanes, Use use) {
        std::stable_sort(lanes.begin(), lanes.end(),
                         [&](Lane a, Lane b) { return kinds_[a.piece] < kinds_[b.piece]; });
        std::vector<Lane> group;
        for (std::size_t n = 0; n < lanes.size(); ++n) {
            group.push_back(lanes[n]);
            if (n + 1 < lanes.size() && kinds_[lanes[n + 1].piece] == kinds_[lanes[n].piece] &&
                group.size() < capacity(group[0]))
                continue;
            use(group);
            group.clear();
        }
    }

    /// Every byte that the period writes, by address.
    std::vector<Spot> spots_of(std::uint32_t stream) const {
        const std::vector<TargetByte>& bytes = work_.routes.targets[stream].bytes;
        std::vector<Spot> spots;
        for (std::size_t n = 0; n < loop_.period; ++n) {
            const auto row = static_cast<std::uint32_t>(rows(stream).stride < 0 ? loop_.period - 1 - n : n);
            for (std::size_t at = 0; at < bytes.size(); ++at) {
                if (bytes[at].written)
                    spots.push_back({address(stream, row, rows(stream).low + static_cast<std::ptrdiff_t>(at)),
                                     row, &bytes[at]});
            }
        }
        return spots;
    }

    std::vector<Cell> cut(const std::vector<Spot>& spots) const {
        // The same for bytes that one vector could make.
        const auto kind = [&](std::size_t n) {
            const auto& computed = spots[n].byte->computed;
            return computed.empty() ? ~0U : kinds_[computed[0].piece];
        };
        std::vector<Cell> cells;
        for (std::size_t first = 0, last = 0; first < spots.size(); first = last) {
            while (last < spots.size()) {
                const auto distance = static_cast<std::size_t>(spots[last].address - spots[first].address);
                if (distance >= backend_.cell || (cuts_.at_gaps && distance != last - first)) break;
                ++last;
            }
            while (last < spots.size() && spots[last].byte->continues) --last;
            std::size_t sooner = last;
            while (cuts_.between_kinds && sooner > first && sooner < spots.size() &&
                   (spots[sooner].byte->continues || kind(sooner) == kind(sooner - 1)))
                --sooner;
            if (sooner > first) last = sooner;

            Cell& cell = cells.emplace_back(Cell{first, last, {}});
            for (std::size_t n = first; n < last; ++n) {
                for (const TargetByte::Computed& part : spots[n].byte->computed) {
                    const Lane lane{part.piece, spots[n].row};
                    if (std::find(cell.lanes.begin(), cell.lanes.end(), lane) == cell.lanes.end())
                        cell.lanes.push_back(lane);
                }
            }
        }
        return cells;
    }

    /// Adds the lanes of the cells to come, while all of each fit in the vector.
    std::vector<Lane> with_later(std::vector<Lane> group, const std::vector<Cell>& cells,
                                 std::size_t next) const {
        const auto differs = [&](Lane lane) { return kinds_[lane.piece] != kinds_[group[0].piece]; };
        for (; next < cells.size(); ++next) {
            const std::vector<Lane>& more = cells[next].lanes;
            if (group.size() + more.size() > capacity(group[0]) ||
                std::any_of(more.begin(), more.end(), differs))
                break;
            group.insert(group.end(), more.begin(), more.end());
        }
        return group;
    }

    /// Puts what the live lanes have for a cell into `out`. Bit fields that share a byte take a turn each.
    void place(const Spot* first, const Spot* last, std::uint64_t& filled, std::uint64_t complete) {
        const std::vector<Stage>& stages = work_.pieces[live_[0].piece].stages;
        const std::size_t spacing = !stages.empty() && stages.back().code == Code::to_half ? 2 : 4;
        std::vector<Picks> turns;
        for (const Spot* spot = first; spot != last; ++spot) {
            std::size_t turn = 0;
            for (const TargetByte::Computed& part : spot->byte->computed) {
                const auto lane = std::find(live_.begin(), live_.end(), Lane{part.piece, spot->row});
                if (lane == live_.end()) continue;
                if (turn == turns.size()) turns.emplace_back();
                turns[turn++].add(static_cast<std::size_t>(spot->address - first->address),
                                  static_cast<std::size_t>(lane - live_.begin()) * spacing + part.byte);
            }
        }
        for (const Picks& picks : turns) {
            const bool shared = (filled & picks.picked) != 0;
            const Entry entry = entry_for(picks, filled, complete);
            const auto code =
                static_cast<Code>(static_cast<unsigned>(Code::place_as_is) + static_cast<unsigned>(entry));
            emit(shared ? Code::place_bits : code, shared ? 1.7 : cost_of(entry), picks);
        }
    }

    void assemble(std::uint32_t stream) {
        const std::vector<Spot> spots = spots_of(stream);
        const std::vector<Cell> cells = cut(spots);
        const bool is_read = std::any_of(work_.pieces.begin(), work_.pieces.end(),
                                         [&](const Piece& piece) { return piece.stream == stream; });
        live_.clear();
        for (std::size_t c = 0; c < cells.size(); ++c) {
            const Spot* const first = &spots[cells[c].first];
            const Spot* const last = first + (cells[c].last - cells[c].first);
            std::array<std::uint8_t, 64> constants{};
            std::vector<Wanted> moved;
            std::uint64_t written = 0;
            std::uint64_t filled = 0;
            bool shares = false;
            for (const Spot* spot = first; spot != last; ++spot) {
                const auto at = static_cast<std::size_t>(spot->address - first->address);
                const TargetByte& byte = *spot->byte;
                written |= std::uint64_t{1} << at;
                constants[at] = byte.constant;
                filled |= std::uint64_t{byte.constant != 0} << at;
                shares = shares || byte.computed.size() > 1;
                if (byte.moved)
                    moved.push_back({byte.moved->stream,
                                     address(byte.moved->stream, spot->row, byte.moved->offset), spot->row,
                                     at});
            }
            const std::uint64_t complete = shares ? 0 : written;
            const std::vector<Lane>& lanes = cells[c].lanes;
            if (filled != 0 || (moved.empty() && lanes.empty())) emit(Code::fill, 0.3, constants.data(), 1);
            load(Set::out, std::move(moved), filled, complete);
            if (!lanes.empty() && std::find(live_.begin(), live_.end(), lanes[0]) != live_.end()) {
                place(first, last, filled, complete);
            } else {
                in_groups(lanes, [&](const std::vector<Lane>& group) {
                    compute(group.size() == lanes.size() ? with_later(group, cells, c + 1) : group);
                    place(first, last, filled, complete);
                });
            }
            // A store may run on over bytes that a later cell writes.
            std::size_t room = cells[c].last - cells[c].first;
            while (!is_read && room < backend_.cell && cells[c].first + room < spots.size() &&
                   first[room].address == first->address + static_cast<std::ptrdiff_t>(room))
                ++room;
            store(stream, first->address, written, cells[c].last - cells[c].first, room);
        }
    }

    void store(std::uint32_t stream, std::ptrdiff_t at, std::uint64_t written, std::size_t size,
               std::size_t room) {
        const auto plain = [&](unsigned access, std::size_t offset) {
            aim(emit(store_code(access), access > 5 ? 4 : 2), stream,
                at + static_cast<std::ptrdiff_t>(offset));
        };
        const unsigned access = access_for(size);
        if (written == low_bits(static_cast<unsigned>(size)) && std::size_t{1} << access <= room)
            return plain(access, 0);
        if (backend_.has_masks) return aim(emit(store_code(masked_access), 5), stream, at, written);
        plain(access - 1, 0);
        const unsigned rest = access_for(size - (std::size_t{1} << (access - 1)));
        const std::size_t offset = size - (std::size_t{1} << rest);
        Picks picks;
        for (std::size_t n = offset; n < size; ++n) picks.add(n - offset, n);
        emit(Code::turn, 1, picks);
        plain(rest, offset);
    }

    const Backend& backend_;
    const Work& work_;
    const std::vector<unsigned>& kinds_;
    Cuts cuts_;
    Loop loop_;
    std::vector<Lane> live_;  ///< what `lanes` holds
    double cost_ = 0;
};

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
    loop.tables.resize(size + 128);  // an operation without tables may still load one
    loop.aligned_at = (64 - reinterpret_cast<std::uintptr_t>(loop.tables.data()) % 64) % 64;
    std::memmove(loop.tables.data() + loop.aligned_at, loop.tables.data(), size);
    return loop;
}

/// Tries each period and each way to cut, and keeps the cheapest.
inline Program assemble(const Backend& backend, const Work& work, bool single_only = false) {
    Program program;
    if (work.written.empty() && work.watched.empty()) return program;
    const std::vector<unsigned> kinds = kinds_of(work.pieces);
    double least = 0;
    for (const std::size_t period : single_only ? std::vector<std::size_t>{1} : periods_for(backend, work)) {
        for (const Cuts cuts : {Cuts{true, false}, Cuts{true, true}, Cuts{false, false}}) {
            if (!cuts.at_gaps && !backend.has_masks) continue;
            Assembler assembler(backend, work, kinds, period, cuts);
            // A long period has to earn the extra work that it makes of the last rows.
            const double cost = assembler.cost() * (1 + 0.002 * static_cast<double>(period));
            if (least != 0 && cost >= least) continue;
            least = cost;
            if (period == 1) program.single = assembler.loop();
            program.many = std::move(assembler.loop());
        }
    }
    return {finished(std::move(program.many)), finished(std::move(program.single))};
}

}  // namespace d3dvertex::detail
