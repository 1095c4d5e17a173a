#include "values.hpp"

namespace bindings {
namespace {

py::array as_array(py::handle object) {
    // Unlike array::ensure, this conversion keeps NumPy's own error.
    return py::array(borrow(object));
}

std::string shape_text(const py::array& array) { return py::str(array.attr("shape")); }

dv::ByteOrder order_of(const py::dtype& dtype) {
    return dtype.byteorder() == '>' ? dv::ByteOrder::big : dv::ByteOrder::little;
}

/// Null for what is not a real number of up to 64 bits.
const dv::Format* number_format(const py::dtype& dtype) {
    static constexpr auto table = [] {
        std::array<std::array<const dv::Format*, 9>, 3> formats{};
        for (const std::size_t size : {1U, 2U, 4U, 8U}) {
            formats[0][size] = &dv::number_format(dv::Kind::uint, size);
            formats[1][size] = &dv::number_format(dv::Kind::sint, size);
            if (size > 1) formats[2][size] = &dv::number_format(dv::Kind::floating, size);
        }
        return formats;
    }();
    const auto size = static_cast<std::size_t>(dtype.itemsize());
    const char kind = dtype.kind();
    if (size > 8) return nullptr;
    if (kind == 'f') return table[2][size];
    if (kind == 'i') return table[1][size];
    return kind == 'u' || kind == 'b' ? table[0][size] : nullptr;
}

/// Long doubles and objects, such as Fractions or integers past 64 bits.
py::array as_numbers(const py::array& array, const dv::Format& target) {
    const char kind = array.dtype().kind();
    if (kind == 'O') {
        for (const py::handle item : array.attr("flat")) {
            if (PyLong_Check(item.ptr()) && (target.is_integer() || target.is_normalised())) {
                integer_within(item, join("an integer for ", target.name), INT32_MIN, UINT32_MAX);
            }
            to_float(item);
        }
    } else if (kind != 'f') {
        fail<py::type_error>("values must be real numbers, not ", std::string(py::str(array.dtype())));
    }
    return array.attr("astype")(kind == 'f' && !target.is_integer() ? "float32" : "float64");
}

/// Folds all dimensions but the last `kept` into one.
void fold(Values& values, py::array& array, py::ssize_t kept) {
    values.original = array;
    py::ssize_t rows = 1;
    for (py::ssize_t d = 0; d < array.ndim() - kept; ++d) rows *= array.shape(d);
    array =
        kept == 0 ? array.attr("reshape")(rows) : array.attr("reshape")(rows, array.shape(array.ndim() - 1));
}

/// Points the column at an array whose first dimension is rows if `has_rows`, and whose next is components.
void point_at(Values& values, py::array array, bool has_rows) {
    dv::Column& column = values.column;
    column.data = static_cast<const std::byte*>(array.data());
    column.stride = has_rows ? array.strides()[0] : 0;
    values.rows = has_rows ? static_cast<std::size_t>(array.shape()[0]) : 1;
    if (array.ndim() > (has_rows ? 1 : 0)) column.step = array.strides()[array.ndim() - 1];
    values.array = std::move(array);
}

Values one_word(std::uint32_t word) {
    Values values;
    values.array = py::bytes(reinterpret_cast<const char*>(&word), sizeof word);
    values.column = dv::Column(dv::d3dcolor, PyBytes_AS_STRING(values.array.ptr()), 0);
    return values;
}

/// Python integers as stored units. NumPy would wrap those that do not fit.
py::array checked_codes(const py::array& given, const dv::Format& format) {
    const py::dtype dtype = unit_dtype(format);
    const bool is_integer = given.dtype().kind() == 'i' || given.dtype().kind() == 'u';
    if (given.size() != 0 && !is_integer && (dtype.kind() != 'f' || given.dtype().kind() != 'f')) {
        fail<py::type_error>("the stored values of ", format.name, " are ", std::string(py::str(dtype)),
                             ", not ", std::string(py::str(given.dtype())));
    }
    py::array codes = given.attr("astype")(dtype);
    if (dtype.kind() != 'f' && !py::bool_(given.attr("__eq__")(codes).attr("all")())) {
        fail("the stored values of ", format.name, " must fit ", std::string(py::str(dtype)));
    }
    return codes;
}

bool is_bgra(const dv::Format& format) { return format.packed && !format.has_bit_fields(); }

Values to_rows(py::handle object, const dv::Format& format, unsigned components, bool color,
               const dv::Element* element) {
    if (!py::isinstance<py::array>(object)) {
        const bool is_xmcolor = Class<dv::XmColor>::is(object);
        if (is_xmcolor && (format.is_integer() || components < 3))
            fail<py::type_error>("an XMCOLOR cannot be written as ", components, " of ", format.name);
        if (is_xmcolor || (color && PyLong_Check(object.ptr()))) return one_word(to_color_word(object));
    }
    py::array array = as_array(object);
    // NumPy makes floats of a list that mixes small and huge integers, and floats would be clamped.
    if (format.is_integer() && !array.is(object) && array.dtype().kind() == 'f' && array.size() != 0 &&
        array.attr("max")().cast<double>() >= 0x1p63) {
        array = py::module_::import("numpy").attr("array")(object, "O");
    }
    if (number_format(array.dtype()) == nullptr) array = as_numbers(array, format);
    const py::dtype dtype = array.dtype();
    const dv::Format* number = number_format(dtype);

    Values values;
    if (color && number->is_integer() && number->size >= 4 &&
        (array.ndim() == 0 || (array.ndim() == 1 && number == &dv::format_of<std::uint32_t>))) {
        if (array.ndim() == 0) return one_word(to_color_word(array));
        values.column = dv::Column(dv::d3dcolor, nullptr, 0, order_of(dtype));
        point_at(values, std::move(array), true);
        return values;
    }
    if (element == nullptr && array.ndim() > 2) fold(values, array, 1);

    const bool has_rows =
        array.ndim() == 2 || (array.ndim() == 1 && (components == 1 || array.shape()[0] == 0));
    const py::ssize_t width = array.ndim() > (has_rows ? 1 : 0) ? array.shape()[array.ndim() - 1]
                                                                : static_cast<py::ssize_t>(components);
    if (array.ndim() > 2 || width < 1 || width > static_cast<py::ssize_t>(components)) {
        fail(dv::detail::about(element, format), " takes rows of ", components == 1 ? "" : "up to ",
             components, components == 1 ? " value" : " values", "; got the shape ", shape_text(array),
             array.ndim() != 1               ? ""
             : color && number->is_integer() ? "; packed colours must be a uint32 array"
                                             : "; reshape a flat array into rows");
    }
    constexpr const dv::Format& codes = dv::number_format(dv::Kind::unorm, 1);
    const bool is_codes =
        dtype.kind() == 'u' && number->size == 1 && format.kind == dv::Kind::unorm && format.bits[0] == 8;
    values.column.format = is_codes ? &codes : number;
    values.column.components = static_cast<unsigned>(width);
    values.column.order = order_of(dtype);
    values.column.numbers = true;
    point_at(values, std::move(array), has_rows);
    return values;
}

}  // namespace

const dv::Column& Values::over(std::size_t count, std::string_view name) {
    if (rows == 1 && count != 1)
        column.stride = 0;
    else if (rows != count)
        fail(name, " has ", rows, " rows for ", count, " vertices");
    return column;
}

Values to_values(py::handle object, const Member& member) {
    const dv::Format& format = member.element->format();
    const bool holds_color =
        member.element->role() == dv::Role::color && format.components >= 3 && !format.is_integer();
    return to_rows(object, format, member.components, member.whole() && (is_bgra(format) || holds_color),
                   member.element);
}

Values to_values(py::handle object, const dv::Format& format) {
    return to_rows(object, format, format.components, is_bgra(format), nullptr);
}

Values to_stored(py::handle object, const dv::Format& format) {
    Values values;
    values.column = dv::Column(format, nullptr);
    const bool is_array = py::isinstance<py::array>(object);
    if (is_array || PyObject_CheckBuffer(object.ptr()) == 0) {
        py::array array = as_array(object);
        const dv::Format* number = number_format(array.dtype());
        const py::ssize_t units = unit_count(format);
        const bool is_float = number != nullptr && number->kind == dv::Kind::floating;
        const bool own_type = number != nullptr && number->size == format.unit() &&
                              (!is_float || format.kind == dv::Kind::floating);
        // Bytes, and whole elements held in one integer, are taken as they lie.
        const bool plain_bytes =
            is_array && !own_type &&
            (number == nullptr ||
             (!is_float && (number->size == 1 || (number->size == format.size && array.ndim() < 2))));
        if (!plain_bytes) {
            if (!own_type || !is_array) array = checked_codes(array, format);
            const bool has_units = array.ndim() > 1 && array.shape()[array.ndim() - 1] == units;
            if (units > 1 && !has_units) {
                if (array.ndim() > 1 || array.size() % units != 0)
                    fail(format.name, " is stored as rows of ", units, "; got the shape ", shape_text(array));
                array = array.attr("reshape")(array.size() / units, units);
            }
            if (units == 1 && has_units && array.ndim() == 2) array = array.attr("reshape")(array.size());
            if (array.ndim() > (units > 1 ? 2 : 1)) fold(values, array, units > 1 ? 1 : 0);
            values.column.order = order_of(array.dtype());
            const bool has_rows = array.ndim() > 0;
            point_at(values, std::move(array), has_rows);
            return values;
        }
    }
    values.array = pin(
        is_array ? py::module_::import("numpy").attr("ascontiguousarray")(object) : borrow(object), "data");
    const Py_buffer& buffer = pinned(values.array);
    const auto size = static_cast<std::size_t>(buffer.len);
    if (size % format.size != 0)
        fail(size, " bytes are not a whole number of ", format.name, "'s ", format.size);
    values.column.data = static_cast<const std::byte*>(buffer.buf);
    values.rows = size / format.size;
    return values;
}

Values to_output(py::handle out, const dv::Format& unit, std::size_t rows, unsigned width, py::handle like,
                 py::ssize_t dropped) {
    const auto shape = [&] {
        std::vector<py::ssize_t> extents;
        extents.reserve(2);
        if (like) {
            const auto model = py::reinterpret_borrow<py::array>(like);
            extents.assign(model.shape(), model.shape() + model.ndim() - dropped);
        } else {
            extents.push_back(static_cast<py::ssize_t>(rows));
        }
        if (width != 0) extents.push_back(width);
        return extents;
    };
    const py::dtype dtype = unit_dtype(unit);
    if (!out.is_none() && !py::isinstance<py::array>(out))
        fail<py::type_error>("out must be a NumPy array, not ", type_name(out));
    py::array array = out.is_none() ? py::array(dtype, shape()) : py::reinterpret_borrow<py::array>(out);
    const py::dtype given = array.dtype();
    if (given.kind() != dtype.kind() || given.itemsize() != dtype.itemsize()) {
        fail<py::type_error>("out must be ", std::string(py::str(dtype)), ", not ",
                             std::string(py::str(given)));
    }
    if (!array.writeable()) fail("out is read-only");

    Values values;
    values.column = dv::Column(unit, nullptr, 0, order_of(given));
    const bool in_rows = array.ndim() == (width != 0 ? 2 : 1) &&
                         static_cast<std::size_t>(array.shape()[0]) == rows &&
                         (width == 0 || array.shape()[1] == static_cast<py::ssize_t>(width));
    if (in_rows) {
        point_at(values, std::move(array), true);
        return values;
    }
    // Flat, or with the input's leading dimensions.
    const unsigned units = dv::detail::greater(width, 1U);
    const auto wanted = shape();
    const bool flat = array.ndim() == 1 && static_cast<std::size_t>(array.size()) == rows * units;
    if (!flat && !std::equal(wanted.begin(), wanted.end(), array.shape(), array.shape() + array.ndim())) {
        const std::string text = dv::detail::listed(wanted, [](py::ssize_t extent) { return extent; });
        fail("out must have the shape (", text, wanted.size() == 1 ? ",)" : ")", "; got ", shape_text(array));
    }
    if (!flat && (array.flags() & py::array::c_style) == 0)
        fail("an out of ", array.ndim(), " dimensions must be C-contiguous");
    values.column.data = static_cast<const std::byte*>(array.data());
    values.column.step = flat ? array.strides()[0] : dtype.itemsize();
    values.column.stride = values.column.step * units;
    values.array = std::move(array);
    return values;
}

py::array to_indices(py::handle object, std::size_t count) {
    py::array array = as_array(object);
    const char kind = array.dtype().kind();
    if (kind == 'b' && array.ndim() == 1) {
        if (static_cast<std::size_t>(array.size()) != count)
            fail<py::index_error>("the mask has ", array.size(), " entries for ", count, " vertices");
        return to_indices(array.attr("nonzero")()[py::int_(0)], count);
    }
    if (kind != 'i' && kind != 'u' && (array.size() != 0 || array.ndim() == 0)) {
        if (kind == 'O') {
            for (const py::handle item : array.attr("flat")) {
                if (PyNumber_AsSsize_t(item.ptr(), PyExc_IndexError) == -1 && PyErr_Occurred() != nullptr)
                    throw py::error_already_set();
            }
        }
        fail<py::type_error>("indices must be integers, not ", std::string(py::str(array.dtype())));
    }
    const bool usable = (kind == 'i' || kind == 'u') && array.itemsize() >= (kind == 'u' ? 2 : 4);
    if (usable && order_of(array.dtype()) == dv::ByteOrder::little &&
        (array.flags() & py::array::c_style) != 0)
        return array;
    return array.attr("astype")(kind == 'u' ? "uint64" : "int64", "C");
}

}  // namespace bindings
