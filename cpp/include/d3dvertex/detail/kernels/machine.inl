// Runs Loops. Each operation works on a batch of registers, which repays the jump to it.

/// Rows of a stream: one period's bytes, and the bytes from each period to the next.
struct Access {
    std::byte* at;
    std::ptrdiff_t apart;
    std::uint64_t mask;

    /// Gives the place of the next vector's first cell. As an integer, since the last step may leave the
    /// buffer.
    D3DVERTEX_INLINE std::byte* advance(std::size_t cells = vector_size / cell) {
        const auto start = reinterpret_cast<std::uintptr_t>(at);
        at = reinterpret_cast<std::byte*>(start + static_cast<std::uintptr_t>(apart) * cells);
        return reinterpret_cast<std::byte*>(start);
    }
    /// Whether the cells of a vector follow one another, so that one access serves them all.
    D3DVERTEX_INLINE bool is_dense(unsigned access) const {
        return vector_size > cell && access >= 2 && apart == std::ptrdiff_t{1} << access;
    }
};

/// Where the machine is. It stands for the present operation's tables too.
struct Cursor {
    const Op *op, *first;
    const std::byte* tables;
    std::byte* const* streams;
    std::size_t row, spacing, batches;
    std::byte* memory;  ///< the highest faults so far, then room for a batch

    static constexpr std::size_t periods = depth * vector_size / cell;

    D3DVERTEX_INLINE operator Tables() const { return {tables + op->table}; }
    D3DVERTEX_INLINE Picker picker() const { return {table(tables + op->table), op->picked}; }

    D3DVERTEX_INLINE Access access() const {
        return {streams[op->stream] + (static_cast<std::ptrdiff_t>(row) * op->stride + op->offset),
                static_cast<std::ptrdiff_t>(spacing) * op->stride, op->accessed};
    }
    D3DVERTEX_INLINE void note(I faults) const { store(memory, most(load(memory), faults)); }
    D3DVERTEX_INLINE bool next_batch() {
        op = first;
        row += spacing * periods;
        return --batches != 0;
    }
};

template <Entry entry>
D3DVERTEX_INLINE I enter([[maybe_unused]] I old, I x, [[maybe_unused]] const Picker& picker) {
    if constexpr (entry == Entry::as_is)
        return x;
    else if constexpr (entry == Entry::first)
        return picker.only(x);
    else if constexpr (entry == Entry::more)
        return picker.into(old, x);
    else
        return either(old, picker.only(x));
}

template <class Step, class = void>
inline constexpr bool can_fail = false;
template <class Step>
inline constexpr bool can_fail<Step, decltype(static_cast<void>(&Step::bad))> = true;

/// Runs a long step on a batch in memory. Inlined, it would crowd the machine's batch out of the registers.
template <class Step>
D3DVERTEX_NOINLINE void run_aside(std::byte* batch, Tables t, [[maybe_unused]] std::byte* faults) {
    Step step(t);
    for (std::byte* at = batch; at != batch + depth * vector_size; at += vector_size)
        store(at, step(load(at)));
    if constexpr (can_fail<Step>)
        store(faults, most(load(faults), select(above(step.bad, splat(0)), t.faults(), splat(0))));
}

/// Templates unroll each operation over the batch, since MSVC would leave a looped-over array in memory.
template <std::size_t... i>
struct Machine {
    using Registers = I[depth];

    template <Entry entry>
    struct Loads {
        template <unsigned access>
        static D3DVERTEX_INLINE void run([[maybe_unused]] Registers& v, [[maybe_unused]] const Cursor& c) {
            if constexpr (can_access(access)) {
                Access from = c.access();
                const Picker picker = c.picker();
                if (1U << access == cell && from.is_dense(access))
                    ((v[i] = enter<entry>(v[i], load(from.at + i * vector_size), picker)), ...);
                else
                    ((v[i] = enter<entry>(v[i], load_cells<access>(from.advance(), from.apart, from.mask),
                                          picker)),
                     ...);
            }
        }
    };

    template <Entry entry>
    struct Stores {
        template <unsigned access, std::size_t n>
        static D3DVERTEX_INLINE void store_four([[maybe_unused]] std::byte* at, const Registers& v,
                                                [[maybe_unused]] const Picker& picker) {
            if constexpr (n % 4 == 0) {
                store_dense<access>(at + n * (vector_size / cell << access), enter<entry>(v[n], v[n], picker),
                                    enter<entry>(v[n], v[n + 1], picker),
                                    enter<entry>(v[n], v[n + 2], picker),
                                    enter<entry>(v[n], v[n + 3], picker));
            }
        }

        template <unsigned access>
        static D3DVERTEX_INLINE void run([[maybe_unused]] const Registers& v,
                                         [[maybe_unused]] const Cursor& c) {
            if constexpr (can_access(access)) {
                Access to = c.access();
                const Picker picker = c.picker();
                if constexpr (vector_size > cell && access >= 2) {
                    if (to.is_dense(access)) return (store_four<access, i>(to.at, v, picker), ...);
                }
                (store_cells<access>(to.advance(), to.apart, to.mask, enter<entry>(v[i], v[i], picker)), ...);
            }
        }
    };

    template <unsigned access>
    static D3DVERTEX_INLINE void copy_cells(Access& from, Access& to) {
        std::memcpy(to.advance(1), from.advance(1), std::size_t{1} << access);
        if constexpr (vector_size > cell)
            std::memcpy(to.advance(1), from.advance(1), std::size_t{1} << access);
    }
    template <unsigned access>
    static D3DVERTEX_INLINE void copy(const Registers&, [[maybe_unused]] Cursor& c) {
        if constexpr (std::size_t{1} << access <= vector_size) {
            Access from = c.access();
            ++c.op;
            Access to = c.access();
            ((static_cast<void>(i), copy_cells<access>(from, to)), ...);
        }
    }

    template <Entry entry>
    static D3DVERTEX_INLINE void join(Registers& result, const Registers& old, const Registers& from,
                                      const Cursor& c) {
        const Picker picker = c.picker();
        ((result[i] = enter<entry>(old[i], from[i], picker)), ...);
    }
    static D3DVERTEX_INLINE void keep(Registers& spare, const Registers& v) { ((spare[i] = v[i]), ...); }

    template <class Step>
    static D3DVERTEX_INLINE void apply(Registers& v, Step&& step) {
        ((v[i] = step(v[i])), ...);
    }
    template <class Step>
    static D3DVERTEX_INLINE void aside(Registers& v, const Cursor& c) {
        std::byte* const batch = c.memory + vector_size;
        (store(batch + i * vector_size, v[i]), ...);
        run_aside<Step>(batch, c, c.memory);
        ((v[i] = load(batch + i * vector_size)), ...);
    }

    static D3DVERTEX_INLINE void from_half(Registers& v, const Cursor& c) {
        if constexpr (has_halves) {
            I largest = splat(0);  // without its sign
            ((largest = most_shorts(largest, add(v[i], v[i]))), ...);
            if (!any_short_above(largest, 0xF801))
                return static_cast<void>(((v[i] = convert_from_halves(v[i])), ...));
        }
        aside<FromHalf>(v, c);
    }
    static D3DVERTEX_INLINE void to_half(Registers& v, [[maybe_unused]] const Cursor& c) {
        if constexpr (has_halves)
            ((v[i] = convert_to_halves(v[i])), ...);
        else
            aside<ToHalf>(v, c);
    }
    static D3DVERTEX_INLINE void narrow_checked(Registers& v, const Cursor& c) {
        I largest = splat(0);  // near enough, and without its sign
        ((largest = most_unsigned(largest, add(v[i], v[i]))), ...);
        if (any(above(narrow_doubles(shift_right(largest, 1)), ints(power_of_two(127)))))
            return aside<NarrowChecked>(v, c);
        apply(v, Narrow());
    }
    template <class Check>
    static D3DVERTEX_INLINE void check(const Registers& v, const Cursor& c) {
        Check seen;
        (seen.see(v[i], c), ...);
        c.note(seen.failed(c));
    }

    /// `accessed` lines, from `picked` bytes on.
    static D3DVERTEX_INLINE void prefetch_lines(const Cursor& c) {
        const auto start =
            reinterpret_cast<std::uintptr_t>(c.access().at) + static_cast<std::uintptr_t>(c.op->picked);
        const std::uint64_t lines = c.op->accessed;
        for (std::size_t line = 0; line < lines; ++line)
            prefetch(reinterpret_cast<const void*>(start + 64 * line));
    }

    static D3DVERTEX_INLINE Fault highest(const Cursor& c) {
        Fault fault = 0;
        if (!any(above(load(c.memory), splat(0)))) return fault;
        for (std::size_t lane = 0; lane < lanes; ++lane)
            fault = greater(fault, peek<Fault>(c.memory + 4 * lane));
        return fault;
    }

    /// A spare that does not fit is pinned to memory, or the compiler may give it registers that the batch
    /// needs.
    template <unsigned n>
    static D3DVERTEX_INLINE void make_spare(Registers& spare, [[maybe_unused]] const Registers& zeros) {
#ifdef D3DVERTEX_OPTIMISED
        if constexpr (n >= spares_in_registers) {
            D3DVERTEX_OPAQUE("=m", spare);
            return;
        }
#endif
        keep(spare, zeros);
    }

    static Fault run(const Loop& loop, std::byte* const* streams, std::size_t row, std::size_t spacing,
                     std::size_t batches) {
        I memory[depth + 1];
        memory[0] = splat(0);
        Cursor c{loop.ops.data(), loop.ops.data(), loop.tables.data() + loop.aligned_at, streams, row,
                 spacing,         batches,         reinterpret_cast<std::byte*>(memory)};
        Registers v = {(static_cast<void>(i), splat(0))...};
        Registers spare0, spare1, spare2;
        make_spare<0>(spare0, v);
        make_spare<1>(spare1, v);
        make_spare<2>(spare2, v);
        // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are labels and statements
        // clang-format off
#ifdef D3DVERTEX_OPTIMISED  // A jump of its own after each operation is predicted better than a switch's one.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
#define D3DVERTEX_LABEL(code, action) &&do_##code,
#define D3DVERTEX_NEXT goto* labels[static_cast<std::size_t>((++c.op)->code)];
#define D3DVERTEX_DO(code, action) do_##code: action; D3DVERTEX_NEXT
        static const void* const labels[] = {D3DVERTEX_OPERATIONS(D3DVERTEX_LABEL)};
        D3DVERTEX_NEXT
        D3DVERTEX_OPERATIONS(D3DVERTEX_DO)
#undef D3DVERTEX_LABEL
#undef D3DVERTEX_NEXT
#pragma GCC diagnostic pop
#else
#define D3DVERTEX_DO(code, action) case Code::code: action; break;
        for (;;) switch ((++c.op)->code) { D3DVERTEX_OPERATIONS(D3DVERTEX_DO) }
#endif
#undef D3DVERTEX_DO
        // clang-format on
        // NOLINTEND(bugprone-macro-parentheses)
    }
};

template <std::size_t... i>
Machine<i...> machine_for(std::index_sequence<i...>);
