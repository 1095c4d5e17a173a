// Columns: rows of up to four numbers anywhere in memory. Every conversion goes from one to another.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <type_traits>

#include "format.hpp"
#include "options.hpp"

namespace d3dvertex {

/// A view, at any alignment. It does not know how many rows there are.
struct Column {
    const std::byte* data = nullptr;
    std::ptrdiff_t stride = 0;  ///< between rows, in bytes; 0 repeats one row
    const Format* format = nullptr;
    unsigned first = 0;  ///< the components in view are `first` to `first + components`
    unsigned components = 0;
    std::ptrdiff_t step = 0;  ///< between components, in bytes, unless the format is packed
    ByteOrder order = ByteOrder::little;
    bool numbers = false;  ///< a caller's array, not an element

    Column() = default;

    /// Rows of `count` floats, doubles or integers, one after the other unless a stride is given.
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
    Column(const T* values, unsigned count, std::optional<std::ptrdiff_t> row_stride = std::nullopt)
        : data(reinterpret_cast<const std::byte*>(values)),
          stride(row_stride.value_or(static_cast<std::ptrdiff_t>(count * sizeof(T)))),
          format(&format_of<T>),
          components(count),
          step(sizeof(T)),
          numbers(true) {}

    /// Elements stored in a format, one after the other unless a stride is given.
    Column(const Format& stored, const void* bytes, std::optional<std::ptrdiff_t> row_stride = std::nullopt,
           ByteOrder byte_order = ByteOrder::little)
        : data(static_cast<const std::byte*>(bytes)),
          stride(row_stride.value_or(stored.size)),
          format(&formats[stored.id]),
          components(stored.components),
          step(static_cast<std::ptrdiff_t>(stored.unit())),
          order(byte_order) {}

    /// Some of the components, counted from the first in view.
    Column part(unsigned from, unsigned count) const {
        Column result = *this;
        result.first += from;
        result.components = count;
        return result;
    }

    /// Whether each component directly follows the one before.
    bool in_order() const {
        return components == 1 || (!format->packed && step == static_cast<std::ptrdiff_t>(format->unit()));
    }

    /// The byte offset of a component in view; for bit fields, of their word.
    std::ptrdiff_t offset_of(unsigned component) const {
        if (!format->packed) return static_cast<std::ptrdiff_t>(first + component) * step;
        if (format->has_bit_fields()) return 0;
        const int byte = format->shifts[first + component] / 8;
        return order == ByteOrder::big ? format->size - 1 - byte : byte;
    }
};

/// A Column that may be written.
struct OutputColumn : Column {
    /// Rows of `count` floats or integers of up to 32 bits.
    template <class T,
              class = std::enable_if_t<std::is_arithmetic_v<T> && !std::is_const_v<T> && sizeof(T) <= 4>>
    OutputColumn(T* values, unsigned count, std::optional<std::ptrdiff_t> row_stride = std::nullopt)
        : Column(values, count, row_stride) {}
    OutputColumn(const Format& stored, void* bytes, std::optional<std::ptrdiff_t> row_stride = std::nullopt,
                 ByteOrder byte_order = ByteOrder::little)
        : Column(stored, bytes, row_stride, byte_order) {}
    /// The caller vouches that the memory is writable.
    explicit OutputColumn(const Column& column) : Column(column) {}
};

}  // namespace d3dvertex
