// Layout to and from FVF codes, declarations, input elements and .fmt text.
#include <d3dvertex/fmt.hpp>
#include <d3dvertex/fvf.hpp>
#include <d3dvertex/vertices.hpp>

#include "array.hpp"

namespace bindings {
namespace {

using L = const LayoutValue&;

dv::DeclElement to_decl_element(H record) {
    const py::list f = coerce("declaration_fields", record);
    dv::DeclElement entry{to_unsigned<std::uint16_t>(f[0], "Stream"),
                          to_unsigned<std::uint16_t>(f[1], "Offset"),
                          0,
                          unsigned_or<std::uint8_t>(f[3], "Method", 0),
                          0,
                          unsigned_or<std::uint8_t>(f[5], "UsageIndex", 0)};
    if (PyIndex_Check(py::object(f[2]).ptr()) != 0) {
        entry.type = to_unsigned<std::uint8_t>(f[2], "Type");
    } else {
        const dv::Format& format = as_format(f[2]);
        if (dv::decl_code(format) == dv::Format::none) fail(format.name, " has no D3DDECLTYPE");
        entry.type = static_cast<std::uint8_t>(dv::decl_code(format));
    }
    entry.usage = py::isinstance<py::str>(f[4])
                      ? dv::decl_usage(without_prefix(text_of(f[4], "Usage"), "D3DDECLUSAGE_"))
                      : to_unsigned<std::uint8_t>(f[4], "Usage");
    return entry;
}

py::object from_declaration(H declaration, H stream, H stride, H byteorder) {
    const auto parse = [&](const void* data, std::size_t size) {
        return make_layout(dv::from_declaration(data, size, to_unsigned<std::uint32_t>(stream, "stream"),
                                                unsigned_or(stride, "stride", dv::Layout::tight),
                                                to_byte_order(byteorder)));
    };
    const bool table =
        py::isinstance<py::array>(declaration) && py::reinterpret_borrow<py::array>(declaration).ndim() == 2;
    if (PyObject_CheckBuffer(declaration.ptr()) != 0 && !table) {
        const py::object memory = pin(declaration, "the declaration");
        return parse(pinned(memory).buf, static_cast<std::size_t>(pinned(memory).len));
    }
    std::vector<dv::DeclElement> entries;
    for (const H record : declaration) {
        entries.push_back(to_decl_element(record));
        if (entries.back().stream == dv::decl_end.stream || entries.size() > dv::max_elements) break;
    }
    entries.push_back(dv::decl_end);
    return parse(entries.data(), entries.size() * sizeof(dv::DeclElement));
}

dv::InputElement to_input_element(H record) {
    const py::list f = coerce("input_fields", record);
    dv::InputElement input;
    input.semantic = py::isinstance<py::bytes>(f[0]) ? f[0].cast<std::string>()
                                                     : std::string(text_of(f[0], "SemanticName"));
    input.index = unsigned_or(f[1], "SemanticIndex", 0U);
    input.format = PyIndex_Check(py::object(f[2]).ptr()) != 0
                       ? dv::dxgi_format(to_unsigned<std::uint32_t>(f[2], "Format"))
                       : as_format(f[2]);
    input.slot = unsigned_or(f[3], "InputSlot", 0U);
    if (!py::isinstance<py::str>(f[4]) || !same_text(text_of(f[4], "AlignedByteOffset"), "append")) {
        input.offset = unsigned_or(f[4], "AlignedByteOffset", dv::append_aligned);
    }
    input.per_instance =
        dv::is_per_instance(py::isinstance<py::str>(f[5]) ? std::string(text_of(f[5], ""))
                                                          : join(unsigned_or(f[5], "InputSlotClass", 0U)));
    input.step_rate = unsigned_or(f[6], "InstanceDataStepRate", 0U);
    return input;
}

py::object from_input_elements(H elements, H slot, H stride) {
    std::vector<dv::InputElement> inputs;
    for (const H record : elements) {
        inputs.push_back(to_input_element(record));
        if (inputs.size() > dv::max_elements) break;
    }
    return make_layout(dv::from_input_elements(inputs, to_unsigned<std::uint32_t>(slot, "slot"),
                                               unsigned_or(stride, "stride", dv::Layout::tight)));
}

py::list to_input_elements(L l, H slot) {
    const dv::Layout& layout = l.layout;
    py::list result;
    for (const dv::InputElement& e :
         dv::to_input_elements(layout, unsigned_or(slot, "slot", layout.stream().slot))) {
        result.append(py::make_tuple(e.semantic, e.index, e.format.own_dxgi, e.slot, e.offset,
                                     e.per_instance ? 1 : 0, e.step_rate));
    }
    return result;
}

py::object from_fmt(H text, H slot) {
    // A dump may be huge, and only its header is read.
    const py::object start = coerce("fmt_start", text, dv::max_fmt_header + 1024);
    return make_layout(dv::from_fmt(
        text_of(start, "text"),
        slot.is_none() ? std::nullopt : std::optional(to_unsigned<std::uint32_t>(slot, "slot"))));
}

py::dict fvf_constants() {
    using namespace dv::fvf;
    py::dict names;
    const auto add = [&](std::string_view name, std::uint32_t value) {
        names[py::str(join("D3DFVF_", name))] = value;
    };
    for (const auto& [name, value] : std::initializer_list<std::pair<std::string_view, std::uint32_t>>{
             {"XYZ", xyz},
             {"XYZRHW", xyzrhw},
             {"XYZW", xyzw},
             {"XYZB1", xyzb1},
             {"XYZB2", xyzb2},
             {"XYZB3", xyzb3},
             {"XYZB4", xyzb4},
             {"XYZB5", xyzb5},
             {"POSITION_MASK", position_mask},
             {"NORMAL", normal},
             {"PSIZE", psize},
             {"RESERVED1", psize},
             {"DIFFUSE", diffuse},
             {"SPECULAR", specular},
             {"TEXCOUNT_MASK", texcount_mask},
             {"TEXCOUNT_SHIFT", texcount_shift},
             {"LASTBETA_UBYTE4", lastbeta_ubyte4},
             {"LASTBETA_D3DCOLOR", lastbeta_d3dcolor},
             {"VERTEX", dv::Vertex::fvf},
             {"LVERTEX", dv::LVertex::fvf},
             {"TLVERTEX", dv::TLVertex::fvf}}) {
        add(name, value);
    }
    for (std::uint32_t sets = 0; sets <= max_texture_sets; ++sets) add(join("TEX", sets), tex(sets));
    return names;
}

}  // namespace

void bind_descriptions(py::module_& module) {
    auto cls = py::reinterpret_borrow<py::class_<LayoutValue>>(py::type::of<LayoutValue>());
    const auto none = py::none();
    module.attr("FVF_CONSTANTS") = fvf_constants();
    module.def("texcoord_size", [](unsigned floats, H set) {
        return dv::fvf::texcoord_size(floats, to_unsigned<std::uint32_t>(set, "the texture set"));
    });

    cls.def_static(
        "from_fvf", [](H fvf) { return make_layout(dv::from_fvf(to_unsigned<std::uint32_t>(fvf, "fvf"))); },
        py::arg("fvf"), "from_fvf(fvf)\n\nThe layout of a flexible vertex format code.");
    cls.def(
        "to_fvf", [](L l) { return dv::to_fvf(l.layout); },
        "to_fvf()\n\nThe FVF code. Raises ValueError, naming the element in the way, if there is none.");

    cls.def_static("from_declaration", from_declaration, py::arg("declaration"), py::arg("stream") = 0,
                   py::kw_only(), py::arg("stride") = none, py::arg("byteorder") = "little",
                   "from_declaration(declaration, stream=0, *, stride=None, byteorder='little')\n\nOne "
                   "stream of a Direct3D 9 declaration: "
                   "D3DVERTEXELEMENT9 bytes up to the end marker, or tuples of\n(Stream, Offset, Type, "
                   "Method, Usage, UsageIndex). `byteorder` is that of the vertices.");
    cls.def(
        "to_declaration",
        [](L l, H stream) {
            const dv::Layout& layout = l.layout;
            const auto entries =
                dv::to_declaration(layout, unsigned_or(stream, "stream", layout.stream().slot));
            return py::bytes(reinterpret_cast<const char*>(entries.data()),
                             entries.size() * sizeof(dv::DeclElement));
        },
        py::arg("stream") = none,
        "to_declaration(stream=None)\n\nD3DVERTEXELEMENT9 bytes, with the end marker.");

    cls.def_static("from_input_elements", from_input_elements, py::arg("elements"), py::arg("slot") = 0,
                   py::kw_only(), py::arg("stride") = none,
                   "from_input_elements(elements, slot=0, *, stride=None)\n\nOne slot of Direct3D 10-12 "
                   "input elements: tuples, dicts or structs "
                   "of (SemanticName, SemanticIndex,\nFormat, InputSlot, AlignedByteOffset, InputSlotClass, "
                   "InstanceDataStepRate).");
    cls.def("to_input_elements", to_input_elements, py::arg("slot") = none,
            "to_input_elements(slot=None)\n\nA tuple of D3D11_INPUT_ELEMENT_DESC's seven fields for each "
            "element.");

    cls.def_static("from_fmt", from_fmt, py::arg("text"), py::arg("slot") = none,
                   "from_fmt(text, slot=None)\n\nOne slot of a 3DMigoto .fmt file or .txt dump: its text, "
                   "its bytes or its Path. The slot\ndefaults to the one that was dumped.");
    cls.def(
        "to_fmt",
        [](L l, const py::kwargs& lines) {
            dv::FmtHeader header;
            for (const auto& [key, value] : lines)
                header.emplace_back(text_of(key, "a key"), text_of(value, "a header value"));
            return dv::to_fmt(l.layout, header);
        },
        "to_fmt(**header)\n\n3DMigoto's .fmt text. A layout read from text keeps all of that text's fields. "
        "Keywords set header\n"
        "lines, such as topology='trianglelist' and the index buffer's format='DXGI_FORMAT_R16_UINT'.");
    cls.def_property_readonly(
        "fmt_header",
        [](const LayoutValue& info) {
            py::dict lines;
            for (const auto& [key, value] : dv::fmt_header(info.layout)) lines[py::str(lower(key))] = value;
            return lines;
        },
        "The header lines of the .fmt text that it was read from, with lower-case keys.");

    // For pickles.
    cls.def_property_readonly(
        "_fmt_text", [](const LayoutValue& info) { return info.layout.stream().fmt_text; }, "");
    cls.def("_with_fmt_text",
            [](L l, H text) { return make_layout(dv::with_fmt_text(l.layout, text_of(text, "text"))); });
}

}  // namespace bindings
