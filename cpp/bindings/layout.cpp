// Element and Layout, with the NumPy type and buffer format of a layout.
#include <pybind11/stl.h>

#include "types.hpp"

namespace bindings {
namespace {

py::handle layout_attribute;  // the interned str "layout"

struct ElementValue {
    dv::Element element{"POSITION", "FLOAT3"};
};

/// The members of the SDK's structs, which serve on any layout that has the element.
struct MemberName {
    std::string_view name, alias, element;
    int component;  // or the whole
};
constexpr int whole = -1;
constexpr MemberName member_table[] = {
    {"x", "dvX", "position", 0},          {"y", "dvY", "position", 1},
    {"z", "dvZ", "position", 2},          {"sx", "dvSX", "positiont", 0},
    {"sy", "dvSY", "positiont", 1},       {"sz", "dvSZ", "positiont", 2},
    {"rhw", "dvRHW", "positiont", 3},     {"nx", "dvNX", "normal", 0},
    {"ny", "dvNY", "normal", 1},          {"nz", "dvNZ", "normal", 2},
    {"tu", "dvTU", "texcoord", 0},        {"tv", "dvTV", "texcoord", 1},
    {"color", "dcColor", "color", whole}, {"specular", "dcSpecular", "color1", whole}};

std::optional<Member> member_in(const dv::Layout& layout, const MemberName& name) {
    const dv::Element* element = layout.find(name.element);
    if (element == nullptr || name.component >= element->format().components) return std::nullopt;
    if (name.component == whole) return Member(*element);
    return Member{*element, static_cast<unsigned>(name.component), 1};
}

std::optional<Member> search(const LayoutValue& info, std::string_view name) {
    using dv::detail::same_text;
    if (const dv::Element* element = info.layout.find(name)) return Member(*element);
    if (info.reserved && same_text(name, "dwReserved")) return Member(*info.reserved);
    for (const MemberName& member : member_table) {
        if (same_text(name, member.name) || same_text(name, member.alias))
            return member_in(info.layout, member);
    }
    return std::nullopt;
}

/// NumPy cannot export overlapping fields, and does not copy unnamed bytes. So an element that overlaps an
/// earlier one is left out, and every gap is a field.
void describe(LayoutValue& info) {
    const dv::Layout& layout = info.layout;
    const char order = layout.byte_order() == dv::ByteOrder::big ? '>' : '<';
    py::list fields;
    std::size_t covered = 0;
    const auto pad_to = [&](std::size_t offset) {
        if (offset == covered) return;
        std::string name = join("_pad", covered);
        while (layout.find(name) != nullptr) name += '_';
        fields.append(py::make_tuple(name, join("V", offset - covered)));
        info.buffer_format += join(offset - covered, "x:", name, ":");
    };
    for (const dv::Element* element : layout.by_offset()) {
        if (element->shadowed()) continue;
        pad_to(element->offset());
        const unsigned count = unit_count(element->format());
        const py::tuple shape = count == 1 ? py::tuple() : py::tuple(py::make_tuple(count));
        fields.append(
            py::make_tuple(element->name(), unit_dtype(element->format(), layout.byte_order()), shape));
        info.buffer_format +=
            join(count == 1 ? "" : join("(", count, ")"), std::string{order, unit_code(element->format())},
                 ":", element->name(), ":");
        covered = element->end();
    }
    pad_to(layout.stride());
    info.buffer_format = "T{" + info.buffer_format + "}";
    info.dtype = py::dtype::from_args(fields);
}

py::object element_object(const dv::Element& element) { return Class<ElementValue>::holding({element}); }

py::tuple element_objects(const dv::Layout& layout) {
    py::list list;
    for (const dv::Element& element : layout.elements()) list.append(element_object(element));
    return py::tuple(list);
}

std::vector<dv::Element> to_elements(py::handle iterable) {
    std::vector<dv::Element> elements;
    for (const py::handle item : iterable) {
        if (elements.size() == dv::max_elements) fail("a layout has at most ", dv::max_elements, " elements");
        elements.push_back(Class<ElementValue>::of(item, "each element").element);
    }
    return elements;
}

/// What is None comes from `base`.
py::object changed_layout(const dv::Layout& base, py::handle elements, py::handle stride,
                          py::handle byteorder, py::handle slot, py::handle per_instance,
                          py::handle step_rate) {
    dv::Stream stream = base.stream();
    stream.slot = unsigned_or(slot, "slot", stream.slot);
    stream.per_instance = to_choice(per_instance).value_or(stream.per_instance);
    if (stream.per_instance != base.stream().per_instance) stream.step_rate = stream.per_instance ? 1 : 0;
    stream.step_rate = unsigned_or(step_rate, "step_rate", stream.step_rate);
    const std::size_t size =
        unsigned_or(stride, "stride", elements.is_none() ? base.stride() : dv::Layout::tight);
    const dv::ByteOrder order = byteorder.is_none() ? base.byte_order() : to_byte_order(byteorder);
    return make_layout(dv::Layout(elements.is_none() ? base.elements() : to_elements(elements), size, order,
                                  std::move(stream)));
}

std::size_t hash_of(const dv::Element& element) {
    return std::hash<std::string>()(element.key()) *
           (2 * (std::size_t{element.offset()} * 256 + element.format().id) + 1);
}

template <class T, class Get, class Hash>
void def_comparisons(py::class_<T>& cls, Get get, Hash hash) {
    cls.def("__eq__", [get](py::handle self, py::handle other) {
        return Class<T>::is(other) ? py::bool_(get(Class<T>::of(self)) == get(Class<T>::value(other)))
                                   : borrow(Py_NotImplemented);
    });
    cls.def("__hash__", [get, hash](py::handle self) { return hash(get(Class<T>::of(self))); });
}

dv::Meaning::PerComponent per_component(py::handle given, const dv::Format& format, std::string_view what) {
    dv::Meaning::PerComponent values{};
    if (!py::isinstance<py::iterable>(given)) {
        values.fill(py::float_(borrow(given)));
        return values;
    }
    const py::tuple items(borrow(given));
    if (items.size() != format.components)
        fail(what, " is one number, or ", format.components, " for ", format.name, "; got ", items.size());
    for (std::size_t c = 0; c < items.size(); ++c) values[c] = py::float_(py::object(items[c]));
    return values;
}

py::object uniform_or_tuple(const dv::Meaning::PerComponent& values, const dv::Format& format) {
    if (std::count(values.begin(), values.begin() + format.components, values[0]) == format.components)
        return py::float_(values[0]);
    py::tuple items(format.components);
    for (std::size_t c = 0; c < format.components; ++c) items[c] = values[c];
    return std::move(items);
}

void bind_element(py::module_& module) {
    using E = const ElementValue&;
    auto cls = Class<ElementValue>::define_immutable(
        module, "Element",
        "Element(semantic, format, index=0, offset=None, method=0)\n\nOne attribute of a vertex. Without an "
        "offset, a Layout puts "
        "it after the element before it.",
        [](py::handle semantic, py::handle format, py::handle index, py::handle offset, py::handle method,
           py::handle scale, py::handle bias, py::handle encoding) {
            if (!encoding.is_none() && text_of(encoding, "encoding") != "octahedral")
                fail("encoding is None or 'octahedral'");
            const dv::Meaning meaning{per_component(scale, as_format(format), "scale"),
                                      per_component(bias, as_format(format), "bias"),
                                      encoding.is_none() ? dv::Encoding::plain : dv::Encoding::octahedral};
            return element_object({text_of(semantic, "semantic"), as_format(format).name,
                                   to_unsigned<std::uint32_t>(index, "index"),
                                   unsigned_or(offset, "offset", dv::append_aligned),
                                   to_unsigned<std::uint8_t>(method, "method"), meaning});
        },
        py::arg("semantic"), py::arg("format"), py::arg("index") = 0, py::arg("offset") = py::none(),
        py::arg("method") = 0, py::kw_only(), py::arg("scale") = 1, py::arg("bias") = 0,
        py::arg("encoding") = py::none());
    def_getter(
        cls, "scale", [](E e) { return uniform_or_tuple(e.element.meaning().scale, e.element.format()); },
        "value = stored * scale + bias.");
    def_getter(
        cls, "bias", [](E e) { return uniform_or_tuple(e.element.meaning().bias, e.element.format()); },
        "value = stored * scale + bias.");
    def_getter(
        cls, "encoding",
        [](E e) {
            return e.element.meaning().encoding == dv::Encoding::plain ? std::nullopt
                                                                       : std::optional("octahedral");
        },
        "None or 'octahedral'.");
    def_getter(
        cls, "components", [](E e) { return e.element.components(); },
        "How many numbers it reads and writes.");
    def_getter(
        cls, "shadowed", [](E e) { return e.element.shadowed(); },
        "Whether an earlier element of its layout has some of its bytes.");
    def_getter(
        cls, "semantic", [](E e) { return e.element.semantic(); },
        "Such as POSITION. Letter case does not count.");
    def_getter(cls, "index", [](E e) { return e.element.index(); }, "The semantic index.");
    def_getter(cls, "format", [](E e) { return format_object(e.element.format()); }, "Its Format.");
    def_getter(
        cls, "offset",
        [](E e) {
            return e.element.offset() == dv::append_aligned ? std::nullopt
                                                            : std::optional(e.element.offset());
        },
        "Its first byte in the vertex; None until it is placed in a layout.");
    def_getter(cls, "method", [](E e) { return e.element.method(); }, "Direct3D 9's D3DDECLMETHOD.");
    def_getter(
        cls, "name", [](E e) { return e.element.name(); },
        "Its field name: 'position', 'texcoord1', 'specular'.");
    def_comparisons(cls, [](E e) -> const dv::Element& { return e.element; }, hash_of);
}

}  // namespace

std::optional<Member> LayoutValue::find(const py::dict& cache, py::handle name) const {
    if (const auto member = cached(cache, name)) return member;
    const auto member = search(*this, text_of(name, "a name"));
    if (member && PyUnicode_CheckExact(name.ptr()) && cache.size() < 4 * dv::max_elements) {
        const bool is_reserved = reserved && member->element == &*reserved;
        const auto index = is_reserved ? layout.elements().size()
                                       : static_cast<std::size_t>(member->element - layout.elements().data());
        // Never replaced, so that `cached` can borrow it on any thread.
        if (PyDict_SetDefault(cache.ptr(), name.ptr(),
                              py::int_(index << 5 | member->first << 3 | member->components).ptr()) ==
            nullptr) {
            throw py::error_already_set();
        }
    }
    return member;
}

Member LayoutValue::look_up(py::handle name) const {
    if (const auto member = find(keys, name)) return *member;
    fail<dv::UnknownElement>("no element or member ", dv::detail::excerpt(text_of(name, "a name")),
                             "; there are ", known_names());
}

std::string LayoutValue::known_names() const {
    return dv::detail::listed(member_names(), [](const std::string& name) { return name; });
}

std::vector<std::string> LayoutValue::member_names() const {
    std::vector<std::string> names;
    for (const dv::Element& element : layout.elements()) names.push_back(element.name());
    for (const MemberName& member : member_table) {
        if (!member_in(layout, member)) continue;
        if (member.component != whole) names.emplace_back(member.name);
        names.emplace_back(member.alias);
    }
    if (reserved) names.emplace_back("dwReserved");
    return names;
}

py::object make_layout(dv::Layout layout) {
    py::object self = Class<LayoutValue>::make();
    LayoutValue& info = Class<LayoutValue>::value(self);
    info.layout = std::move(layout);
    info.make_item = item_maker(info.layout);
    const dv::Element* psize = info.layout.find("PSIZE");
    if (psize != nullptr && psize->format().unit() == 4)
        info.reserved.emplace("dwReserved", "R32_UINT", 0, psize->offset());
    describe(info);
    return self;
}

py::object as_layout(py::handle object) {
    if (Class<LayoutValue>::is(object)) return borrow(object);
    if (PyType_Check(object.ptr()) &&
        PyType_IsSubtype(reinterpret_cast<PyTypeObject*>(object.ptr()), Class<VertexValue>::type) != 0) {
        py::object layout = object.attr(layout_attribute);
        if (Class<LayoutValue>::is(layout)) return layout;
    }
    fail<py::type_error>("layout must be a Layout or a vertex class such as D3DLVERTEX, not ",
                         type_name(object),
                         PyLong_Check(object.ptr()) ? "; for an FVF code use Layout.from_fvf" : "");
}

dv::ByteOrder to_byte_order(py::handle name) {
    const std::string_view text = text_of(name, "byteorder");
    if (text != "little" && text != "big")
        fail("byteorder is 'little' or 'big'; got ", dv::detail::excerpt(text));
    return text == "big" ? dv::ByteOrder::big : dv::ByteOrder::little;
}

void bind_layout(py::module_& module) {
    bind_element(module);
    using L = const LayoutValue&;
    using H = py::handle;
    const auto none = py::none();
    auto cls = Class<LayoutValue>::define_immutable(
        module, "Layout",
        "Layout(elements, stride=None, byteorder='little', *, slot=0, per_instance=False, step_rate=None)\n\n"
        "Immutable elements, a stride and a byte order. The stride defaults to the end of the last element.\n"
        "The keyword arguments say how the stream is bound, and do not count towards equality.",
        [](H elements, H stride, H byteorder, H slot, H per_instance, H step_rate) {
            return changed_layout({}, py::iter(elements), stride, byteorder, slot, per_instance, step_rate);
        },
        py::arg("elements"), py::arg("stride") = none, py::arg("byteorder") = "little", py::kw_only(),
        py::arg("slot") = 0, py::arg("per_instance") = false, py::arg("step_rate") = none);
    cls.def(
        "replace",
        [](H self, H elements, H stride, H byteorder, H slot, H per_instance, H step_rate) {
            return changed_layout(Class<LayoutValue>::of(self).layout, elements, stride, byteorder, slot,
                                  per_instance, step_rate);
        },
        py::kw_only(), py::arg("elements") = none, py::arg("stride") = none, py::arg("byteorder") = none,
        py::arg("slot") = none, py::arg("per_instance") = none, py::arg("step_rate") = none,
        "replace(*, elements=None, stride=None, byteorder=None, slot=None, per_instance=None, "
        "step_rate=None)\n\n"
        "A copy with these changed. New elements without a stride get the smallest one.");
    def_getter(
        cls, "elements", [](L l) { return element_objects(l.layout); },
        "The elements, each with its offset.");
    def_getter(cls, "stride", [](L l) { return l.layout.stride(); }, "The size of a vertex in bytes.");
    def_getter(
        cls, "byteorder", [](L l) { return l.layout.byte_order() == dv::ByteOrder::big ? "big" : "little"; },
        "'little' or 'big'.");
    def_getter(
        cls, "slot", [](L l) { return l.layout.stream().slot; }, "The input slot, or Direct3D 9 stream.");
    def_getter(
        cls, "per_instance", [](L l) { return l.layout.stream().per_instance; },
        "Whether it holds instance data.");
    def_getter(cls, "step_rate", [](L l) { return l.layout.stream().step_rate; }, "InstanceDataStepRate.");
    def_getter(
        cls, "dtype", [](L l) { return l.dtype; }, "The NumPy type of a vertex. Every gap is a named field.");
    def_getter(
        cls, "overlaps",
        [](L l) {
            py::list pairs;
            for (const auto& [a, b] : l.layout.overlaps())
                pairs.append(py::make_tuple(element_object(a), element_object(b)));
            return py::tuple(pairs);
        },
        "Each pair of elements that share bytes.");
    cls.def("__getitem__", [](H self, H name) {
        return element_object(Class<LayoutValue>::of(self).layout[text_of(name, "a name")]);
    });
    cls.def("__contains__", [](H self, H name) {
        const dv::Layout& layout = Class<LayoutValue>::of(self).layout;
        if (!Class<ElementValue>::is(name))
            return PyUnicode_Check(name.ptr()) && layout.find(text_of(name, "a name")) != nullptr;
        return std::count(layout.elements().begin(), layout.elements().end(),
                          Class<ElementValue>::value(name).element) != 0;
    });
    cls.def("__iter__",
            [](H self) { return py::iter(element_objects(Class<LayoutValue>::of(self).layout)); });
    cls.def("__len__", [](H self) { return Class<LayoutValue>::of(self).layout.elements().size(); });
    def_comparisons(
        cls, [](L l) -> const dv::Layout& { return l.layout; },
        [](const dv::Layout& layout) {
            std::size_t hash = layout.stride();
            for (const dv::Element& element : layout.elements()) hash += hash_of(element);
            return hash;
        });
    layout_attribute = PyUnicode_InternFromString("layout");
    empty_layout = make_layout({}).release();
}

}  // namespace bindings
