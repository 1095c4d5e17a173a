// Runs Loops. Each operation works on a batch of registers, which repays the jump to it, and no number
// leaves the registers between its source and its target.

/// Templates unroll each operation over the batch, since MSVC would leave a looped-over array in memory.
template <std::size_t... i>
struct Machine {
    using Registers = I[depth];

    template <class Step>
    static D3DVERTEX_INLINE void apply(Registers& v, Step&& step) {
        ((v[i] = step(v[i])), ...);
    }

    /// These give the numbers of the checks that failed.
    template <class Check>
    static D3DVERTEX_INLINE I check(const Registers& v, Tables t) {
        Check seen;
        (seen.see(v[i], t), ...);
        return seen.failed(t);
    }
    template <class Step>
    static D3DVERTEX_INLINE I apply_checked(Registers& v, Step step, Tables t) {
        apply(v, step);
        return select(above(step.bad, splat(0)), t.faults(), splat(0));
    }

    /// One period's bytes in a stream, and the bytes from each period to the next.
    struct Access {
        std::byte* at;
        std::ptrdiff_t apart;
        std::uint64_t mask;

        template <unsigned access>
        D3DVERTEX_INLINE I read() {
            const I x = load_cells<access>(at, apart, mask);
            advance();
            return x;
        }
        template <unsigned access>
        D3DVERTEX_INLINE void write(I x) {
            store_cells<access>(at, apart, mask, x);
            advance();
        }
        /// As an integer, since the last step may leave the buffer.
        D3DVERTEX_INLINE void advance() {
            at = reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(at) +
                                              static_cast<std::uintptr_t>(apart) * (vector_size / cell));
        }
    };

    static D3DVERTEX_INLINE Access access_of(const Op& op, std::byte* const* streams, std::size_t row,
                                             std::size_t spacing) {
        return {streams[op.stream] + (static_cast<std::ptrdiff_t>(row) * op.stride + op.offset),
                static_cast<std::ptrdiff_t>(spacing) * op.stride, op.accessed};
    }

    template <Entry entry>
    static D3DVERTEX_INLINE I enter(I old, I x, const Picker& picker) {
        if constexpr (entry == Entry::as_is)
            return x;
        else if constexpr (entry == Entry::first)
            return picker.only(x);
        else
            return picker.into(old, x);
    }

    template <Entry entry, unsigned access>
    static D3DVERTEX_INLINE void read(Registers& v, Access from, const Picker& picker) {
        if constexpr (can_access(access))
            ((v[i] = enter<entry>(v[i], from.template read<access>(), picker)), ...);
    }

    template <unsigned access>
    static D3DVERTEX_INLINE void write(const Registers& v, Access to) {
        if constexpr (can_access(access)) (to.template write<access>(v[i]), ...);
    }

    static Fault run(const Loop& loop, std::byte* const* streams, std::size_t row, std::size_t spacing,
                     std::size_t batches) {
        constexpr std::size_t periods = depth * vector_size / cell;
        const std::byte* const tables = loop.tables.data() + loop.aligned_at;
        Registers v = {(static_cast<void>(i), splat(0))...};
        Registers out = {(static_cast<void>(i), splat(0))...};
        I faults = splat(0);
        for (const Op* next = loop.ops.data();;) {
            const Op& op = *next++;
            const Tables t{tables + op.table};
            // clang-format off
#define D3DVERTEX_CASE(code) case static_cast<unsigned>(code)
#define D3DVERTEX_PICKER Picker(t[0], op.picked)
#define D3DVERTEX_LOAD(set, registers, entry, n) \
    D3DVERTEX_CASE(load_code(set, entry, n)): read<entry, n>(registers, access_of(op, streams, row, spacing), D3DVERTEX_PICKER); break;
#define D3DVERTEX_LOADS(set, registers, n) \
    D3DVERTEX_LOAD(set, registers, Entry::as_is, n) D3DVERTEX_LOAD(set, registers, Entry::first, n) D3DVERTEX_LOAD(set, registers, Entry::more, n)
#define D3DVERTEX_ACCESS(n) \
    D3DVERTEX_LOADS(Set::lanes, v, n) D3DVERTEX_LOADS(Set::out, out, n) \
    D3DVERTEX_CASE(store_code(n)): write<n>(out, access_of(op, streams, row, spacing)); break;
            switch (static_cast<unsigned>(op.code)) {
                D3DVERTEX_ACCESS(0) D3DVERTEX_ACCESS(1) D3DVERTEX_ACCESS(2) D3DVERTEX_ACCESS(3)
                D3DVERTEX_ACCESS(4) D3DVERTEX_ACCESS(5) D3DVERTEX_ACCESS(6) D3DVERTEX_ACCESS(7)

                D3DVERTEX_CASE(Code::shift_left): apply(v, ShiftLeft(t)); break;
                D3DVERTEX_CASE(Code::mask): apply(v, Masked(t)); break;
                D3DVERTEX_CASE(Code::shift_right): apply(v, ShiftRight(t)); break;
                D3DVERTEX_CASE(Code::clamp_integer): apply(v, ClampInteger(t)); break;
                D3DVERTEX_CASE(Code::dequantise): apply(v, Dequantise(t)); break;
                D3DVERTEX_CASE(Code::from_unsigned): apply(v, FromUnsigned()); break;
                D3DVERTEX_CASE(Code::from_half): apply(v, FromHalf()); break;
                D3DVERTEX_CASE(Code::from_small_float): apply(v, FromSmallFloat(t)); break;
                D3DVERTEX_CASE(Code::from_mantissa): apply(v, FromMantissa(t)); break;
                D3DVERTEX_CASE(Code::from_int64): apply(v, FromInt64(t)); break;
                D3DVERTEX_CASE(Code::narrow): apply(v, Narrow()); break;
                D3DVERTEX_CASE(Code::multiply): apply(v, Multiply(t)); break;
                D3DVERTEX_CASE(Code::add): apply(v, Add(t)); break;
                D3DVERTEX_CASE(Code::divide): apply(v, Divide(t)); break;
                D3DVERTEX_CASE(Code::clamp): apply(v, Clamp(t)); break;
                D3DVERTEX_CASE(Code::replace_nan): apply(v, ReplaceNan(t)); break;
                D3DVERTEX_CASE(Code::round_even): apply(v, Quantise<Code::round_even>(t)); break;
                D3DVERTEX_CASE(Code::round_up): apply(v, Quantise<Code::round_up>(t)); break;
                D3DVERTEX_CASE(Code::round_to_zero): apply(v, Quantise<Code::round_to_zero>(t)); break;
                D3DVERTEX_CASE(Code::to_int32): apply(v, Saturate<true>()); break;
                D3DVERTEX_CASE(Code::to_uint32): apply(v, Saturate<false>()); break;
                D3DVERTEX_CASE(Code::to_half): apply(v, ToHalf()); break;
                D3DVERTEX_CASE(Code::to_small_float): apply(v, ToSmallFloat(t)); break;

                D3DVERTEX_CASE(Code::check_range): faults = most(faults, check<CheckRange>(v, t)); break;
                D3DVERTEX_CASE(Code::check_bits): faults = most(faults, check<CheckBits>(v, t)); break;
                D3DVERTEX_CASE(Code::check_whole): faults = most(faults, check<CheckWhole>(v, t)); break;
                D3DVERTEX_CASE(Code::narrow_checked): faults = most(faults, apply_checked(v, NarrowChecked(), t)); break;
                D3DVERTEX_CASE(Code::double_to_integer): faults = most(faults, apply_checked(v, DoubleToInteger(t), t)); break;

                D3DVERTEX_CASE(Code::fill): ((out[i] = t[0]), ...); break;
                D3DVERTEX_CASE(Code::turn): ((out[i] = D3DVERTEX_PICKER.only(out[i])), ...); break;
                D3DVERTEX_CASE(Code::place_as_is): ((out[i] = v[i]), ...); break;
                D3DVERTEX_CASE(Code::place_first): ((out[i] = D3DVERTEX_PICKER.only(v[i])), ...); break;
                D3DVERTEX_CASE(Code::place_more): ((out[i] = D3DVERTEX_PICKER.into(out[i], v[i])), ...); break;
                D3DVERTEX_CASE(Code::place_bits): ((out[i] = either(out[i], D3DVERTEX_PICKER.only(v[i]))), ...); break;

                D3DVERTEX_CASE(Code::prefetch): prefetch_lines(access_of(op, streams, row, spacing).at, op); break;
                D3DVERTEX_CASE(Code::end):
                    if (--batches == 0) return highest(faults);
                    row += spacing * periods;
                    next = loop.ops.data();
                    break;
                default: D3DVERTEX_UNREACHABLE;
            }
#undef D3DVERTEX_ACCESS
#undef D3DVERTEX_LOADS
#undef D3DVERTEX_LOAD
#undef D3DVERTEX_PICKER
#undef D3DVERTEX_CASE
            // clang-format on
        }
    }

    /// `accessed` lines, from `picked` bytes on.
    static D3DVERTEX_INLINE void prefetch_lines(const std::byte* at, const Op& op) {
        const std::uintptr_t start =
            reinterpret_cast<std::uintptr_t>(at) + static_cast<std::uintptr_t>(op.picked);
        for (std::size_t line = 0; line < op.accessed; ++line)
            prefetch(reinterpret_cast<const void*>(start + 64 * line));
    }

    static D3DVERTEX_INLINE Fault highest(I faults) {
        if (!any(above(faults, splat(0)))) return 0;
        Fault each[lanes];
        store(each, faults);
        return *std::max_element(each, each + lanes);
    }
};

template <std::size_t... i>
Machine<i...> machine_for(std::index_sequence<i...>);
