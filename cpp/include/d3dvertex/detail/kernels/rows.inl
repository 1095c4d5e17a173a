// Arithmetic across the components of a row: skins, octahedral directions and the shared exponent.

// A loop over `count` planes, which unrolls where there are at most `few`.
// NOLINTBEGIN(bugprone-macro-parentheses): `n` is declared
// clang-format off
#define D3DVERTEX_EACH(n, count) \
    for (unsigned n##_from = 0; n##_from < (few != 0 ? 1 : (count)); ++n##_from) \
        D3DVERTEX_UNROLL for (unsigned n##_step = 0; n##_step < unrolled<few>; ++n##_step) \
            if (const unsigned n = n##_from + n##_step; (n) < (count))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)
template <unsigned few>
inline constexpr unsigned unrolled = few != 0 ? few : 1;

/// Four vectors of rows as one vector for each component, or the other way round.
D3DVERTEX_INLINE void transpose(const void* from, void* to) {
    const auto* const in = static_cast<const std::byte*>(from);
    auto* const out = static_cast<std::byte*>(to);
    const I low_ab = zip_low32(load(in), load(in + vector_size));
    const I low_cd = zip_low32(load(in + 2 * vector_size), load(in + 3 * vector_size));
    const I high_ab = zip_high32(load(in), load(in + vector_size));
    const I high_cd = zip_high32(load(in + 2 * vector_size), load(in + 3 * vector_size));
    store(out, zip_low64(low_ab, low_cd));
    store(out + vector_size, zip_high64(low_ab, low_cd));
    store(out + 2 * vector_size, zip_low64(high_ab, high_cd));
    store(out + 3 * vector_size, zip_high64(high_ab, high_cd));
}

/// As many rows of some quads as a vector has lanes, with a vector for each number of a row. Up to `few` of
/// those are held in registers; with a `few` of 0, any number stay in the quads.
template <unsigned few>
struct Planes {
    std::byte* const* quads;
    std::size_t offset;
    I held[unrolled<few>];

    D3DVERTEX_INLINE Planes(std::byte* const* first, std::size_t row)
        : quads(first), offset(16 * row), held() {}

    D3DVERTEX_INLINE void* at(unsigned n) {
        if constexpr (few != 0)
            return &held[n];
        else
            return quads[n / 4] + offset + n % 4 * vector_size;
    }
    D3DVERTEX_INLINE I get(unsigned n) { return load(at(n)); }
    D3DVERTEX_INLINE F real(unsigned n) { return floats(get(n)); }
    D3DVERTEX_INLINE void set(unsigned n, I x) { store(at(n), x); }
    D3DVERTEX_INLINE void set(unsigned n, F x) { set(n, ints(x)); }

    /// From and to the quads that have the first `count` numbers.
    D3DVERTEX_INLINE void read(unsigned count) {
        D3DVERTEX_EACH(n, count) if (n % 4 == 0) transpose(quads[n / 4] + offset, at(n));
    }
    D3DVERTEX_INLINE void write(unsigned count) {
        D3DVERTEX_EACH(n, count) if (n % 4 == 0) transpose(at(n), quads[n / 4] + offset);
    }
};

/// Three 9-bit mantissas under one 5-bit exponent, as a word in x.
D3DVERTEX_INLINE void to_shared_exponent(Planes<4>& p) {
    const F x = clamp(p.real(0), splat(0.0F), splat(65408.0F));
    const F y = clamp(p.real(1), splat(0.0F), splat(65408.0F));
    const F z = clamp(p.real(2), splat(0.0F), splat(65408.0F));
    const F largest = at_least(at_least(x, y), at_least(z, power_of_two(-16)));
    // The addition carries into the exponent when the mantissa would round to 512.
    const I exponent = sub(shift_right(add(ints(largest), splat(0x4000)), 23), splat(111));
    const F scale = floats(shift_left(sub(splat(127 + 24), exponent), 23));
    p.set(0, either(either(round_even(mul(x, scale)), shift_left(round_even(mul(y, scale)), 9)),
                    either(shift_left(round_even(mul(z, scale)), 18), shift_left(exponent, 27))));
}

/// Within ±`limit`, with NaN as 0.
D3DVERTEX_INLINE F bounded(F x, F limit) {
    return floats(either(ints(clamp(floats(magnitude(ints(x))), splat(0.0F), limit)), sign_of(ints(x))));
}

/// In the lower half of the octahedron, x and y are reflected over its edges. Zeros keep their sign, so
/// that codes on the border come back as they were.
D3DVERTEX_INLINE F fold(Mask lower, F own, F other) {
    const I reflected = either(ints(sub(splat(1.0F), floats(magnitude(ints(other))))), sign_of(ints(own)));
    return floats(select(lower, reflected, ints(own)));
}
D3DVERTEX_INLINE Mask is_negative(F x) { return above_unsigned(ints(x), splat(INT32_MIN)); }
D3DVERTEX_INLINE F size_of(F x) { return floats(magnitude(ints(x))); }

D3DVERTEX_INLINE void from_octahedral(Planes<4>& p) {
    const F u = bounded(p.real(0), splat(1.0F));
    const F v = bounded(p.real(1), splat(1.0F));
    const F z = sub(sub(splat(1.0F), size_of(u)), size_of(v));
    const F x = fold(is_negative(z), u, v);
    const F y = fold(is_negative(z), v, u);
    const F length = root(add(add(unfused(mul(x, x)), unfused(mul(y, y))), unfused(mul(z, z))));
    p.set(0, div(x, length));
    p.set(1, div(y, length));
    p.set(2, div(z, length));
}

/// Leaves the size of the largest component in w.
D3DVERTEX_INLINE void to_octahedral(Planes<4>& p) {
    p.set(3, most(most(magnitude(p.get(0)), magnitude(p.get(1))), magnitude(p.get(2))));
    const F x = bounded(p.real(0), power_of_two(126));
    const F y = bounded(p.real(1), power_of_two(126));
    const F z = bounded(p.real(2), power_of_two(126));
    const F sum = at_least(add(add(size_of(x), size_of(y)), size_of(z)), floats(splat(1)));
    const F u = div(x, sum);
    const F v = div(y, sum);
    p.set(0, fold(is_negative(z), u, v));
    p.set(1, fold(is_negative(z), v, u));
}

/// The steps of a Weighing. Once weights are not negative, their bits sort as they do.
template <unsigned few>
struct Skin {
    const Weighing& how;
    Planes<few> weights, spare, bones;
    Planes<4> findings;

    D3DVERTEX_INLINE Skin(const Weighing& weighing, std::byte* const* quads, std::size_t row)
        : how(weighing),
          weights(quads, row),
          spare(quads + how.quads(), row),
          bones(quads + how.findings_quad() + 1, row),
          findings(quads + how.findings_quad(), row) {}

    D3DVERTEX_INLINE F weight_or_zero(unsigned n, unsigned count) {
        return n < count ? weights.real(n) : splat(0.0F);
    }
    D3DVERTEX_INLINE F sum(unsigned count) {
        F total = splat(0.0F);
        D3DVERTEX_EACH(n, count) {
            if (n % 4 != 0) continue;
            total = add(total, add(add(weights.real(n), weight_or_zero(n + 1, count)),
                                   add(weight_or_zero(n + 2, count), weight_or_zero(n + 3, count))));
        }
        return total;
    }

    D3DVERTEX_INLINE void imply() {
        const I rest = ints(at_least(sub(splat(1.0F), sum(how.slots - 1)), splat(0.0F)));
        D3DVERTEX_EACH(n, how.slots) {
            if (n + 1 == how.slots)
                weights.set(n, select(above(rest, ints(splat(how.rounding))), rest, splat(0)));
        }
    }

    /// An insertion sort that keeps `kept` slots, in which ties go to the first. Gives the largest weight
    /// lost.
    D3DVERTEX_INLINE I sort() {
        I lost = splat(0);
        D3DVERTEX_EACH(n, how.slots) {
            const I coming = weights.get(n);
            if (few == 0 && !any(above(coming, splat(0)))) continue;
            I weight = coming;
            I bone = bones.get(n);
            D3DVERTEX_EACH(place, lesser(n, how.kept)) {
                const I held = weights.get(place);
                const I held_bone = bones.get(place);
                const Mask moves = above(coming, held);
                weights.set(place, most(weight, held));
                bones.set(place, select(moves, bone, held_bone));
                weight = select(moves, held, weight);
                bone = select(moves, held_bone, bone);
            }
            weights.set(n, weight);
            bones.set(n, bone);
            if (n >= how.kept) lost = most(lost, weight);
        }
        return lost;
    }

    /// Rounds by largest remainder, which has the least error among codes with the same sum. Each result lies
    /// a quarter step above its code, where every rounding rule finds it.
    D3DVERTEX_INLINE void apportion(F divisor, bool rescales) {
        const F steps = splat(how.steps);
        F total = splat(0.0F);
        I given = splat(0);
        D3DVERTEX_EACH(n, how.quantised) {
            const F product = mul(weights.real(n), steps);
            const F share = at_most(rescales ? div(product, divisor) : product, steps);
            const I code = round_down_to_zero(share);
            weights.set(n, code);
            spare.set(n, sub(share, to_float(code)));
            total = add(total, share);
            given = add(given, code);
        }
        const I missing = sub(round_even(total), given);
        const F step = splat(how.step);
        D3DVERTEX_EACH(n, how.quantised) {
            const I remainder = spare.get(n);
            I left = select(above(remainder, splat(0)), missing, splat(0));
            D3DVERTEX_EACH(other, how.quantised) {  // ties go to the first
                if (other < n) left = select(above(remainder, spare.get(other)), left, sub(left, splat(1)));
                if (other > n) left = select(above(spare.get(other), remainder), sub(left, splat(1)), left);
            }
            const F rounded_up =
                floats(select(above(left, splat(0)), ints(splat(1.25F)), ints(splat(0.25F))));
            weights.set(n, mul(add(to_float(weights.get(n)), rounded_up), step));
        }
    }

    D3DVERTEX_INLINE void settle_bones() {
        I misplaced = splat(0);
        I found = splat(0);
        D3DVERTEX_EACH(n, how.kept) {
            const Mask used = above(magnitude(weights.get(n)), splat(0));
            const I bone = bones.get(n);
            if (how.clears_bones) bones.set(n, select(used, bone, splat(0)));
            if (n < how.fixed_from) continue;
            found = select(above_unsigned(misplaced, splat(0)), found, bone);
            misplaced = either(
                misplaced, select(used, sub(bone, splat(how.numbered ? static_cast<int>(n) : 0)), splat(0)));
        }
        findings.set(Weighing::misplaced, misplaced);
        findings.set(Weighing::misplaced_bone, found);
    }

    D3DVERTEX_INLINE void run() {
        weights.read(how.slots);
        if (how.has_bones) bones.read(how.slots);
        if (how.implies) imply();
        const bool rescales = how.sorts || how.normalises;
        D3DVERTEX_EACH(n, rescales ? how.slots : how.quantised)
        weights.set(n, clamp(weights.real(n), splat(0.0F), power_of_two(100)));
        const I lost = how.sorts ? sort() : splat(0);
        const F total = sum(how.kept);
        const Mask rescaled = above(how.normalises ? splat(1) : lost, splat(0));
        const F divisor =
            floats(select(rescaled, ints(at_least(total, floats(splat(1)))), ints(splat(1.0F))));
        findings.set(Weighing::sum, select(rescaled, ints(splat(1.0F)), ints(total)));
        if (how.has_bones) settle_bones();
        if (how.quantised != 0) apportion(divisor, rescales);
        D3DVERTEX_EACH(n, how.kept) {
            if (rescales && n >= how.quantised) weights.set(n, div(weights.real(n), divisor));
        }
        weights.write(how.sorts ? how.kept : how.slots);
        if (how.has_bones) bones.write(how.kept);
        if (how.reports) findings.write(4);
    }
};

/// `how` is a copy, which no store can be taken to change. `into_four` says that it takes `few` slots to four
/// quantised ones, as most do, so that the loops need no tests.
template <unsigned few, bool into_four = false>
D3DVERTEX_NOINLINE void weigh(Weighing how, std::byte* const* quads, std::size_t rows) {
    if constexpr (into_four) how.slots = few, how.kept = how.quantised = 4;
    for (std::size_t row = 0; row < rows; row += lanes) Skin<few>(how, quads, row).run();
}

inline void run_rows(const RowStep& step, std::byte* const* streams, std::size_t rows) {
    if (step.kind == RowStep::Kind::weigh) {
        const Weighing& how = step.weighing;
        if constexpr (lanes > 4) {  // narrower vectors do not repay the code
            const bool into_four = how.kept == 4 && how.quantised == 4;
            if (into_four && how.slots == 4) return weigh<4, true>(how, streams + step.quad, rows);
            if (into_four && how.slots == 8) return weigh<8, true>(how, streams + step.quad, rows);
            if (how.slots <= 8) return weigh<8>(how, streams + step.quad, rows);
        }
        return weigh<0>(how, streams + step.quad, rows);
    }
    for (std::size_t row = 0; row < rows; row += lanes) {
        Planes<4> planes(streams + step.quad, row);
        planes.read(4);
        if (step.kind == RowStep::Kind::from_octahedral) from_octahedral(planes);
        if (step.kind == RowStep::Kind::to_octahedral) to_octahedral(planes);
        if (step.kind == RowStep::Kind::to_shared_exponent) to_shared_exponent(planes);
        planes.write(4);
    }
}

#undef D3DVERTEX_EACH
