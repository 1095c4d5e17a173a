// Arithmetic across the components of a row: skins, octahedral directions and the shared exponent.

/// As many rows of some quads as a vector has lanes. Once turned, each vector holds one component of every
/// row.
struct Planes {
    std::byte* const* quads;
    std::size_t offset;

    D3DVERTEX_INLINE std::byte* at(std::size_t n) const {
        return quads[n / 4] + offset + n % 4 * vector_size;
    }
    D3DVERTEX_INLINE I get(std::size_t n) const { return load(at(n)); }
    D3DVERTEX_INLINE F real(std::size_t n) const { return floats(get(n)); }
    D3DVERTEX_INLINE void set(std::size_t n, I x) const { store(at(n), x); }
    D3DVERTEX_INLINE void set(std::size_t n, F x) const { set(n, ints(x)); }
    D3DVERTEX_INLINE Planes after(std::size_t count) const { return {quads + count, offset}; }

    /// Transposes the first `count` quads. Doing it again puts the rows back.
    D3DVERTEX_INLINE void turn(std::size_t count) const {
        for (std::size_t q = 0; q < count; ++q) {
            std::byte* const a = quads[q] + offset;
            std::byte* const b = a + vector_size;
            std::byte* const c = b + vector_size;
            std::byte* const d = c + vector_size;
            const I low_ab = zip_low32(load(a), load(b));
            const I low_cd = zip_low32(load(c), load(d));
            const I high_ab = zip_high32(load(a), load(b));
            const I high_cd = zip_high32(load(c), load(d));
            store(a, zip_low64(low_ab, low_cd));
            store(b, zip_high64(low_ab, low_cd));
            store(c, zip_low64(high_ab, high_cd));
            store(d, zip_high64(high_ab, high_cd));
        }
    }
};

/// Three 9-bit mantissas under one 5-bit exponent, as a word in x.
D3DVERTEX_INLINE void to_shared_exponent(Planes p) {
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

D3DVERTEX_INLINE void from_octahedral(Planes p) {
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
D3DVERTEX_INLINE void to_octahedral(Planes p) {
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
struct Skin {
    const Weighing& how;
    Planes weights, spare, findings, bones;

    D3DVERTEX_INLINE Skin(const Weighing& weighing, Planes p)
        : how(weighing),
          weights(p),
          spare(p.after(how.quads())),
          findings(spare.after(how.quads())),
          bones(findings.after(1)) {}

    D3DVERTEX_INLINE F weight_or_zero(unsigned n, unsigned count) const {
        return n < count ? weights.real(n) : splat(0.0F);
    }
    D3DVERTEX_INLINE F sum(unsigned count) const {
        F total = splat(0.0F);
        for (unsigned n = 0; n < count; n += 4) {
            total = add(total, add(add(weights.real(n), weight_or_zero(n + 1, count)),
                                   add(weight_or_zero(n + 2, count), weight_or_zero(n + 3, count))));
        }
        return total;
    }

    D3DVERTEX_INLINE void imply() const {
        const I rest = ints(at_least(sub(splat(1.0F), sum(how.slots - 1)), splat(0.0F)));
        weights.set(how.slots - 1, select(above(rest, ints(splat(how.rounding))), rest, splat(0)));
    }

    /// An insertion sort that keeps `kept` slots, in which ties go to the first. Gives the largest weight
    /// lost.
    D3DVERTEX_INLINE I sort() const {
        I lost = splat(0);
        for (unsigned n = 1; n < how.slots; ++n) {
            const I coming = weights.get(n);
            if (!any(above(coming, splat(0)))) continue;
            I weight = coming;
            I bone = bones.get(n);
            for (unsigned place = 0; place < lesser(n, how.kept); ++place) {
                const I held = weights.get(place);
                const I held_bone = bones.get(place);
                const Mask moves = above(coming, held);
                weights.set(place, select(moves, weight, held));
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
    D3DVERTEX_INLINE void apportion(F divisor) const {
        const F steps = splat(how.steps);
        F total = splat(0.0F);
        I given = splat(0);
        for (unsigned n = 0; n < how.quantised; ++n) {
            const F share = at_most(div(mul(weights.real(n), steps), divisor), steps);
            const I code = round_down_to_zero(share);
            weights.set(n, code);
            spare.set(n, sub(share, to_float(code)));
            total = add(total, share);
            given = add(given, code);
        }
        const I missing = sub(round_even(total), given);
        const F step = splat(1 / how.steps);
        for (unsigned n = 0; n < how.quantised; ++n) {
            const I remainder = spare.get(n);
            I left = select(above(remainder, splat(0)), missing, splat(0));
            for (unsigned other = 0; other < n; ++other)  // ties go to the first
                left = select(above(remainder, spare.get(other)), left, sub(left, splat(1)));
            for (unsigned other = n + 1; other < how.quantised; ++other)
                left = select(above(spare.get(other), remainder), sub(left, splat(1)), left);
            const I code = add(weights.get(n), select(above(left, splat(0)), splat(1), splat(0)));
            weights.set(n, mul(add(to_float(code), splat(0.25F)), step));
        }
    }

    D3DVERTEX_INLINE void settle_bones() const {
        I misplaced = splat(0);
        I found = splat(0);
        for (unsigned n = how.kept; n-- > 0;) {
            const Mask used = above(magnitude(weights.get(n)), splat(0));
            const I bone = bones.get(n);
            if (how.clears_bones) bones.set(n, select(used, bone, splat(0)));
            if (n < how.fixed_from) continue;
            const I off = select(used, sub(bone, splat(how.numbered ? static_cast<int>(n) : 0)), splat(0));
            misplaced = either(misplaced, off);
            found = select(above_unsigned(off, splat(0)), bone, found);
        }
        findings.set(Weighing::misplaced, misplaced);
        findings.set(Weighing::misplaced_bone, found);
    }

    D3DVERTEX_INLINE void run() const {
        weights.turn(how.quads());
        if (how.has_bones) bones.turn(how.quads());
        if (how.implies) imply();
        const bool rescales = how.sorts || how.normalises;
        for (unsigned n = 0; n < (rescales ? how.slots : how.quantised); ++n)
            weights.set(n, clamp(weights.real(n), splat(0.0F), power_of_two(100)));
        const I lost = how.sorts ? sort() : splat(0);
        const F total = sum(how.kept);
        const Mask rescaled = above(how.normalises ? splat(1) : lost, splat(0));
        const F divisor =
            floats(select(rescaled, ints(at_least(total, floats(splat(1)))), ints(splat(1.0F))));
        findings.set(Weighing::sum, select(rescaled, ints(splat(1.0F)), ints(total)));
        if (how.has_bones) settle_bones();
        if (how.quantised != 0) apportion(divisor);
        for (unsigned n = how.quantised; rescales && n < how.kept; ++n)
            weights.set(n, div(weights.real(n), divisor));
        const unsigned wanted = how.sorts ? (how.kept + 3) / 4 : how.quads();
        weights.turn(wanted);
        findings.turn(1);
        if (how.has_bones) bones.turn(wanted);
    }
};

inline void run_rows(const RowStep& step, std::byte* const* streams, std::size_t rows) {
    const Weighing weighing = step.weighing;  // a copy, which no store can be taken to change
    for (std::size_t row = 0; row < rows; row += lanes) {
        const Planes planes{streams + step.quad, 16 * row};
        if (step.kind == RowStep::Kind::weigh) {
            Skin(weighing, planes).run();
            continue;
        }
        planes.turn(1);
        if (step.kind == RowStep::Kind::from_octahedral) from_octahedral(planes);
        if (step.kind == RowStep::Kind::to_octahedral) to_octahedral(planes);
        if (step.kind == RowStep::Kind::to_shared_exponent) to_shared_exponent(planes);
        planes.turn(1);
    }
}
