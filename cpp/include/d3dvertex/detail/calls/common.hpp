// Each bulk call finds or makes its plan, then runs it.
#pragma once

#include "../plan/cache.hpp"
#include "../plan/rules.hpp"
#include "../run/run.hpp"

namespace d3dvertex::detail {

/// The first part of a plan's key.
enum Call : std::uint8_t {
    pack_call,
    unpack_call,
    read_call,
    write_call,
    fields_call,
    convert_call,
    update_call,
    read_skin_call,
    write_skin_call
};

inline void require_same_bytes(const Layout& source, const Layout& target) {
    if (!source.same_bytes(target))
        fail("the layouts differ: ", source.summary(), " against ", target.summary(), "; use convert");
}

inline void require_same_count(std::size_t source, std::size_t target) {
    if (source != target) fail("the source has ", source, " vertices and the target has ", target);
}

/// `column` holds all of the field's element, wherever that lies.
inline void write_column(const Layout& layout, const Field& field, const Column& column, const Column& values,
                         std::size_t rows, const Options& options) {
    const auto plan = plan_for(
        options, [&](auto& part) { part(write_call), part(layout), part(field), part(column), part(values); },
        [&](Routes& routes) { route_write(routes, layout, field, column, values, options); });
    run(*plan, rows, {Argument::of(column), Argument::of(values)});
}

}  // namespace d3dvertex::detail
