// What a plan hands to an instruction set: loops of operations on registers, and steps on whole rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "../../support.hpp"

namespace d3dvertex::detail {

/// The machine has two sets of registers. Numbers are worked on in `lanes`, 32 bits each, and the target's
/// bytes come together in `out`.
enum class Set : std::uint8_t { lanes, out };

/// How bytes enter a set: unmoved; picked by a table, the rest being 0; or picked into those that are 0.
enum class Entry : std::uint8_t { as_is, first, more };

/// An access is of 1 << n bytes, up to 64; or, with this n, of the bytes in a mask.
inline constexpr unsigned masked_access = 7;

enum class Code : std::uint8_t {
    // Arithmetic on `lanes`; codecs.inl has each one's meaning.
    shift_left,
    mask,
    shift_right,
    clamp_integer,
    dequantise,
    from_unsigned,
    from_half,
    from_small_float,
    from_mantissa,
    from_int64,
    narrow,
    narrow_checked,
    double_to_integer,
    multiply,
    add,
    divide,
    clamp,
    replace_nan,
    round_even,
    round_up,
    round_to_zero,
    to_int32,
    to_uint32,
    to_half,
    to_small_float,
    check_range,
    check_bits,
    check_whole,
    // Into `out`: a constant; its own bytes, picked anew; `lanes`, by each Entry; `lanes`, or-ed in.
    fill,
    turn,
    place_as_is,
    place_first,
    place_more,
    place_bits,
    prefetch,
    end,
    store,             ///< one for each access
    load = store + 8,  ///< one for each Set, Entry and access
};

constexpr Code store_code(unsigned access) {
    return static_cast<Code>(static_cast<unsigned>(Code::store) + access);
}
constexpr Code load_code(Set set, Entry entry, unsigned access) {
    return static_cast<Code>(static_cast<unsigned>(Code::load) +
                             (static_cast<unsigned>(set) * 3 + static_cast<unsigned>(entry)) * 8 + access);
}

/// In a table that picks bytes, this gives 0.
inline constexpr std::uint8_t no_byte = 0x80;

struct Op {
    Code code;
    std::uint32_t stream;
    std::uint32_t table;            ///< where its tables start, one cell each
    std::ptrdiff_t offset, stride;  ///< in the stream, from the period's first row; between rows
    std::uint64_t picked;           ///< a bit for each byte that the table picks
    std::uint64_t accessed;         ///< a bit for each byte of a masked access
};

/// Does `period` rows. No access leaves the bytes from the first of those rows to the last.
struct Loop {
    std::size_t period = 1;
    std::vector<Op> ops;
    std::vector<std::byte> tables;
    std::size_t aligned_at = 0;  ///< where in `tables` they start
};

/// The same work twice: for speed, and with a period of one for fewer rows than `many` takes.
struct Program {
    Loop many, single;
};

/// Checks have numbers above 0, and a run gives the highest that failed.
using Fault = std::int32_t;

/// What `weigh` does to each row of a skin, in this order.
struct Weighing {
    unsigned slots = 0;       ///< of the source, an implied one included
    unsigned kept = 0;        ///< at most `slots`
    bool implies = false;     ///< sets the last weight to what the others leave, if that is above `rounding`
    bool sorts = false;       ///< moves the largest to the front, and rescales a row that loses weight
    bool normalises = false;  ///< rescales every row to sum to one
    unsigned quantised = 0;   ///< moves this many onto multiples of 1 / `steps`, keeping their rounded sum
    bool has_bones = false, clears_bones = false;  ///< whether slots without weight get bone 0
    unsigned fixed_from = ~0U;  ///< from this slot on, a weight must be for the bone that the target assumes,
    bool numbered = false;      ///< which is the slot's number, or else 0
    float rounding = 0, steps = 0;

    /// Its quads are those of the weights, as many spare ones, one for the findings, and those of the bones.
    unsigned quads() const { return (slots + 3) / 4; }
    /// The findings: the sum of the kept weights; whether a bone is misplaced; and that bone.
    static constexpr unsigned sum = 0, misplaced = 1, misplaced_bone = 2;
};

/// Arithmetic across the components of a row. It works in place on quads: scratch rows of four numbers.
struct RowStep {
    enum class Kind : std::uint8_t { weigh, from_octahedral, to_octahedral, to_shared_exponent };
    Kind kind;
    std::uint32_t quad;  ///< the stream of its first
    Weighing weighing;
};

/// Quads have room for a multiple of this many rows.
inline constexpr std::size_t quad_rows = 16;

struct Backend {
    std::string_view name;
    std::size_t cell;     ///< the bytes of a register that one table can pick from
    std::size_t periods;  ///< in a batch
    bool has_masks;       ///< whether it has `masked_access`
    /// Runs `batches` batches from `row` on, with `spacing` rows from each period to the next.
    Fault (*run)(const Loop&, std::byte* const* streams, std::size_t row, std::size_t spacing,
                 std::size_t batches);
    void (*run_rows)(const RowStep&, std::byte* const* streams, std::size_t rows);
    /// Copies past the cache; null where the instruction set cannot.
    void (*stream)(const std::byte* in, std::byte* out, std::size_t size);
};

inline Fault run_program(const Backend& backend, const Program& program, std::byte* const* streams,
                         std::size_t rows) {
    const Loop& loop = rows >= program.many.period ? program.many : program.single;
    if (loop.ops.empty()) return 0;
    const std::size_t gaps = backend.periods - 1;
    const std::size_t batches = rows / (loop.period * backend.periods);
    Fault fault = batches != 0 ? backend.run(loop, streams, 0, loop.period, batches) : 0;
    // What is left is done by periods that overlap one another, or the rows before.
    for (std::size_t done = batches * loop.period * backend.periods; done < rows;) {
        std::size_t spacing = (greater(rows - done, loop.period) - loop.period + gaps - 1) / gaps;
        const bool fits = loop.period + spacing * gaps <= rows;
        if (!fits) --spacing;
        const std::size_t span = loop.period + spacing * gaps;
        fault = greater(fault, backend.run(loop, streams, fits ? rows - span : done, spacing, 1));
        done = fits ? rows : done + span;
    }
    return fault;
}

}  // namespace d3dvertex::detail
