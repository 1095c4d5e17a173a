// Element.
#include <pybind11/stl.h>

#include "layout.hpp"

namespace bindings {
namespace {

using PerComponent = dv::Meaning::PerComponent;

PerComponent per_component(H given, const dv::Format& format, std::string_view what) {
    if (py::isinstance<py::iterable>(given))
        return to_doubles(given, format.components,
                          join(what, " for ", format.name, ", unless it is one number,"));
    const double all = to_double(given);
    return {all, all, all, all};
}

py::object uniform_or_tuple(const PerComponent& values, const dv::Format& format) {
    if (std::count(values.begin(), values.begin() + format.components, values[0]) == format.components)
        return py::float_(values[0]);
    return py::tuple(py::cast(std::vector(values.begin(), values.begin() + format.components)));
}

dv::Encoding to_encoding(H name) {
    if (name.is_none()) return dv::Encoding::plain;
    const std::string_view text = text_of(name, "encoding");
    if (text != "octahedral") fail("encoding is None or 'octahedral'; got ", excerpt(text));
    return dv::Encoding::octahedral;
}

dv::Element make_element(H semantic, H name, H index, H offset, H method, H scale, H bias, H encoding) {
    const dv::Format& format = as_format(name);
    return {
        text_of(semantic, "semantic"),
        format.name,
        to_unsigned<std::uint32_t>(index, "index"),
        unsigned_or(offset, "offset", dv::append_aligned),
        to_unsigned<std::uint8_t>(method, "method"),
        {per_component(scale, format, "scale"), per_component(bias, format, "bias"), to_encoding(encoding)}};
}

}  // namespace

std::size_t hash_of(const dv::Element& element) {
    return std::hash<std::string>()(element.key()) *
           (2 * (std::size_t{element.offset()} * 256 + element.format().id) + 1);
}

void bind_element(py::module_& module) {
    using E = const dv::Element&;
    auto cls = immutable_class<dv::Element>(
        module, "Element",
        "Element(semantic, format, index=0, offset=None, method=0, *, scale=1, bias=0, encoding=None)\n\n"
        "One attribute of a vertex. Without an offset, a Layout puts it after the element before it.\n"
        "Its value is stored * scale + bias, each one number or one for each component. With\n"
        "encoding='octahedral', two stored components stand for a direction of three.",
        make_element, py::arg("semantic"), py::arg("format"), py::arg("index") = 0,
        py::arg("offset") = py::none(), py::arg("method") = 0, py::kw_only(), py::arg("scale") = 1,
        py::arg("bias") = 0, py::arg("encoding") = py::none());
    cls.def_property_readonly(
        "semantic", [](E e) { return e.semantic(); }, "Such as POSITION. Letter case does not count.");
    cls.def_property_readonly("index", [](E e) { return e.index(); }, "The semantic index.");
    cls.def_property_readonly("format", [](E e) { return format_object(e.format()); }, "Its Format.");
    cls.def_property_readonly(
        "offset",
        [](E e) { return e.offset() == dv::append_aligned ? std::nullopt : std::optional(e.offset()); },
        "Its first byte in the vertex; None until it is placed in a layout.");
    cls.def_property_readonly("method", [](E e) { return e.method(); }, "Direct3D 9's D3DDECLMETHOD.");
    cls.def_property_readonly(
        "name", [](E e) { return e.name(); }, "Its field name: 'position', 'texcoord1', 'specular'.");
    cls.def_property_readonly(
        "scale", [](E e) { return uniform_or_tuple(e.meaning().scale, e.format()); },
        "value = stored * scale + bias.");
    cls.def_property_readonly(
        "bias", [](E e) { return uniform_or_tuple(e.meaning().bias, e.format()); },
        "value = stored * scale + bias.");
    cls.def_property_readonly(
        "encoding",
        [](E e) {
            return e.meaning().encoding == dv::Encoding::plain ? std::nullopt : std::optional("octahedral");
        },
        "None or 'octahedral'.");
    cls.def_property_readonly(
        "components", [](E e) { return e.components(); }, "How many numbers it reads and writes.");
    cls.def_property_readonly(
        "shadowed", [](E e) { return e.shadowed(); },
        "Whether an earlier element of its layout has some of its bytes.");
    cls.def("__eq__", [](E e, H other) {
        return py::isinstance<dv::Element>(other) ? py::bool_(e == other.cast<E>())
                                                  : borrow(Py_NotImplemented);
    });
    cls.def("__hash__", hash_of);
}

}  // namespace bindings
