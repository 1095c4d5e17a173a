// Format. There is one Python object for each row of the table.
#include "members.hpp"

namespace bindings {
namespace {

H objects;  // a tuple, by id
H by_name;  // a dict of the usual spellings, to ids

constexpr std::string_view unit_codes = "BHIbhief";
std::array<std::array<py::handle, unit_codes.size()>, 2> unit_dtypes;  // by byte order

constexpr const char* kind_names[] = {"float", "ufloat", "shared_exponent", "unorm",  "snorm",
                                      "uint",  "sint",   "uscaled",         "sscaled"};
constexpr const char* rounding_names[] = {"even", "up", "trunc"};

std::size_t unit_index(const dv::Format& format) {
    const std::size_t width = format.unit() / 2;
    if (format.packed || !format.is_signed()) return width;
    return format.kind == dv::Kind::floating ? 5 + width : 3 + width;
}

py::tuple per_component(const dv::Format& format, const dv::Format::PerComponent& values) {
    py::tuple result(format.components);
    for (std::size_t c = 0; c < format.components; ++c) result[c] = values[c];
    return result;
}

py::object code_or_none(int code) {
    return code == dv::Format::none ? py::object(py::none()) : py::int_(code);
}

}  // namespace

char unit_code(const dv::Format& format) { return unit_codes[unit_index(format)]; }

py::dtype unit_dtype(const dv::Format& format, dv::ByteOrder order) {
    return py::reinterpret_borrow<py::dtype>(
        unit_dtypes[static_cast<std::size_t>(order)][unit_index(format)]);
}

py::object format_object(const dv::Format& format) {
    return borrow(PyTuple_GET_ITEM(objects.ptr(), format.id));
}

const dv::Format& as_format(H object) {
    if (PyUnicode_CheckExact(object.ptr())) {
        if (PyObject* const id = PyDict_GetItemWithError(by_name.ptr(), object.ptr()))
            return dv::formats[PyLong_AsSize_t(id)];
    }
    if (Py_IS_TYPE(object.ptr(), Py_TYPE(PyTuple_GET_ITEM(objects.ptr(), 0))))
        return dv::formats[object.cast<const dv::Format&>().id];
    if (object.is(ColorType::handle())) return dv::d3dcolor;
    if (!PyUnicode_Check(object.ptr()))
        fail<py::type_error>("a format must be a Format or its name, not ", type_name(object));
    return dv::find_format(text_of(object, "a format"));
}

void bind_format(py::module_& module) {
    using F = const dv::Format&;
    auto cls = immutable_class<dv::Format>(
        module, "Format",
        "Format(name)\n\nHow up to four numbers are stored. `name` is a DXGI, D3DDECLTYPE or "
        "DirectXPackedVector name\n"
        "in any letter case, and selects the rounding rule.",
        [](H name) { return format_object(as_format(name)); }, py::arg("name"));
    cls.def_property_readonly("name", [](F f) { return f.name; }, "The name of the row in the format table.");
    cls.def_property_readonly(
        "aliases", [](F f) { return f.alias.empty() ? py::tuple() : py::tuple(py::make_tuple(f.alias)); },
        "Other names for it.");
    cls.def_property_readonly("size", [](F f) { return f.size; }, "Its size in bytes.");
    cls.def_property_readonly("components", [](F f) { return f.components; }, "How many numbers it holds.");
    cls.def_property_readonly(
        "kind", [](F f) { return kind_names[static_cast<int>(f.kind)]; }, "What the codes mean.");
    cls.def_property_readonly(
        "rounding", [](F f) { return rounding_names[static_cast<int>(f.rounding)]; },
        "How floats become codes.");
    cls.def_property_readonly(
        "bits", [](F f) { return per_component(f, f.bits); }, "The width of x, y, z and w.");
    cls.def_property_readonly(
        "shifts", [](F f) { return per_component(f, f.shifts); }, "The lowest bit of x, y, z and w.");
    cls.def_property_readonly("packed", [](F f) { return f.packed; }, "Whether it is one 16 or 32-bit word.");
    cls.def_property_readonly(
        "dxgi", [](F f) { return code_or_none(dv::dxgi_code(f)); },
        "The DXGI_FORMAT with the same storage, or None.");
    cls.def_property_readonly(
        "decltype", [](F f) { return code_or_none(dv::decl_code(f)); },
        "The D3DDECLTYPE with the same storage, or None.");
    cls.def_property_readonly(
        "dtype",
        [](F f) {
            return unit_count(f) == 1
                       ? unit_dtype(f)
                       : py::dtype::from_args(py::make_tuple(unit_dtype(f), py::make_tuple(f.components)));
        },
        "The NumPy type of one stored value.");
    cls.def(
        "same_storage", [](F f, H other) { return f.same_storage(as_format(other)); }, py::arg("other"),
        "same_storage(other)\n\nWhether equal bytes hold equal values in both, so that only rounding "
        "differs.");

    for (std::size_t i = 0; i < unit_codes.size(); ++i) {
        unit_dtypes[0][i] = py::dtype(std::string(1, unit_codes[i])).release();
        unit_dtypes[1][i] = py::dtype(std::string{'>', unit_codes[i]}).release();
    }
    py::tuple all(dv::formats.size());
    py::dict names;
    for (F format : dv::formats) {
        all[format.id] = py::cast(format, py::return_value_policy::copy);
        names[py::str(format.name)] = format.id;
        if (!format.alias.empty()) names[py::str(format.alias)] = format.id;
    }
    objects = all.release();
    by_name = names.release();
    module.def("formats", [] { return borrow(objects); }, "formats()\n\nEvery Format.");
}

}  // namespace bindings
