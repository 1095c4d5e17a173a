// VertexArray as a container. bulk.cpp adds the methods that convert.
#include "members.hpp"

namespace bindings {
namespace {

// Making

const View& vertex_for(const LayoutValue& info, H object) {
    const View& vertex = VertexType::of(object, "each item").view;
    if (!vertex.layout().same_bytes(info.layout))
        fail<py::type_error>("a ", type_name(object), " of ", vertex.layout().summary(),
                             " is not an item of ", info.layout.summary());
    return vertex;
}

Memory copy_of(const LayoutValue& info, dv::ConstVertexSpan source) {
    Memory result = allocate(info, source.size(), false);
    copy_vertices(source, result.view.writable(), true);
    return result;
}

Memory from_vertices(const LayoutValue& info, H vertices) {
    if (ArrayType::is(vertices)) return copy_of(info, Hold(vertices)->span());
    if (PyBytes_Check(vertices.ptr()) || PyByteArray_Check(vertices.ptr()))
        fail<py::type_error>("for bytes use VertexArray.from_buffer");
    std::vector<std::byte> bytes;
    std::size_t count = 0;
    for (const py::object iterator = py::iter(vertices); const py::object item = next_item(iterator);
         ++count) {
        const View& vertex = vertex_for(info, item);
        bytes.insert(bytes.end(), vertex.data, vertex.data + vertex.size());
    }
    return copy_of(info, {info.layout, bytes.data(), count});
}

void init(H self, H args, H keywords) {
    static const char* const names[] = {"layout", "vertices", nullptr};
    PyObject* given = nullptr;
    PyObject* vertices = Py_None;
    if (PyArg_ParseTupleAndKeywords(args.ptr(), keywords.ptr(), "O|O:VertexArray", const_cast<char**>(names),
                                    &given, &vertices) == 0)
        throw py::error_already_set();
    const LayoutArgument layout(given);
    const bool counted = PyLong_Check(vertices) || !py::isinstance<py::iterable>(vertices);
    Memory memory = counted ? allocate(*layout.info, unsigned_or<std::size_t>(vertices, "the count", 0), true)
                            : from_vertices(*layout.info, vertices);
    ArrayValue& array = ArrayType::value(self);
    // Other objects may point into the memory that it has.
    if (array.initialised || !array.close())
        fail<py::type_error>("__init__ cannot be called again, or on an array in use");
    array.memory = std::move(memory);
    array.initialised = true;
    array.users -= ArrayValue::closed;
}

py::object borrowing(const LayoutValue& info, std::byte* data, std::size_t count, bool readonly,
                     py::tuple owners) {
    return make_array({{&info, data, count, readonly ? Access::readonly : Access::writable},
                       borrow(info.self),
                       {},
                       std::move(owners)});
}

py::object from_buffer(H given, H data, H offset, H count) {
    const LayoutArgument layout(given);
    const auto first = to_unsigned<std::size_t>(offset, "offset");
    const auto vertices =
        count.is_none() ? std::nullopt : std::optional(to_unsigned<std::size_t>(count, "count"));
    const py::object memory = pin(data, "data");
    const Py_buffer& buffer = pinned(memory);
    const auto span = dv::VertexSpan::within(layout.info->layout, buffer.buf,
                                             static_cast<std::size_t>(buffer.len), first, vertices);
    return borrowing(*layout.info, span.data(), span.size(), buffer.readonly != 0, py::make_tuple(memory));
}

py::object from_address(H given, H address, H count, H owner, H readonly) {
    const LayoutArgument layout(given);
    const auto at = to_unsigned<std::uintptr_t>(coerce("address", address), "address");
    const auto vertices = to_unsigned<std::size_t>(count, "count");
    dv::VertexSpan::bytes_for(layout.info->layout, vertices);
    if (at == 0 && vertices != 0) fail("the address is null");
    // A ctypes or cffi pointer may own what it points at.
    return borrowing(*layout.info, reinterpret_cast<std::byte*>(at), vertices,
                     to_choice(readonly, "readonly").value_or(false), py::make_tuple(owner, address));
}

py::object concatenate(H arrays) {
    std::vector<Hold> parts;
    std::size_t count = 0;
    for (const py::object iterator = py::iter(arrays); const py::object item = next_item(iterator);) {
        count += parts.emplace_back(item, "each part")->count;
        dv::VertexSpan::bytes_for(parts.front()->layout(), count);
    }
    if (parts.empty()) fail("concatenate needs at least one array");
    Memory result = allocate(*parts.front()->info, count, false);
    std::size_t done = 0;
    for (const Hold& part : parts) {
        copy_vertices(part->span(), result.view.part(done, part->count).writable(), true);
        done += part->count;
    }
    return make_array(std::move(result));
}

py::object add(H self, H other) { return concatenate(py::make_tuple(self, other)); }

// Exporting and releasing

void get_buffer(H self, Py_buffer* buffer, int flags) {
    const Hold array(self);
    export_items(self, buffer, flags, Items::of(*array, &array->count));
    ++ArrayType::value(self).users;
}

void release_buffer(PyObject* self, Py_buffer*) { --ArrayType::value(self).users; }

void release(H self) {
    ArrayValue& array = ArrayType::of(self);
    if (array.close()) {
        array.drop_owners();
        array.memory = Memory();
    } else if (const std::ptrdiff_t users = array.users; users >= 0) {
        fail<py::buffer_error>(
            "cannot release a VertexArray that has ", users, users == 1 ? " user" : " users",
            "; delete its items, slices, field views and exports first, and let its calls end");
    }
}

py::object raw(H self) {
    const Hold array(self);
    if (array->count != 0) return py::memoryview(borrow(self)).attr("cast")("B");
    return py::memoryview(array->readonly() ? py::object(py::bytes()) : py::bytearray());  // cast refuses it
}

// Indexing

bool is_index(H key) {
    if (PyLong_CheckExact(key.ptr())) return true;
    if (py::isinstance<py::array>(key)) return py::reinterpret_borrow<py::array>(key).ndim() == 0;
    return PyIndex_Check(key.ptr()) != 0;
}

/// A negative index counts from the end.
std::size_t position_of(const View& view, H key) {
    const Py_ssize_t index = PyNumber_AsSsize_t(key.ptr(), PyExc_IndexError);
    if (index == -1 && PyErr_Occurred() != nullptr) throw py::error_already_set();
    const std::size_t position = static_cast<std::size_t>(index) + (index < 0 ? view.count : 0);
    if (position >= view.count)
        fail<py::index_error>("index ", index, " is out of range for ", view.count, " vertices");
    return position;
}

View slice_of(const View& view, H slice) {
    Py_ssize_t start = 0;
    Py_ssize_t stop = 0;
    Py_ssize_t step = 0;
    if (PySlice_Unpack(slice.ptr(), &start, &stop, &step) != 0) throw py::error_already_set();
    if (step != 1) {
        fail("a VertexArray is contiguous, so a slice cannot have the step ", step,
             "; step a field's view, or use indices");
    }
    const Py_ssize_t count = PySlice_AdjustIndices(static_cast<Py_ssize_t>(view.count), &start, &stop, 1);
    return view.part(static_cast<std::size_t>(start), static_cast<std::size_t>(count));
}

/// A slice of a slice holds the first array, so that a loop over `a = a[n:]` builds no chain.
py::object make_slice(H self, const View& part) {
    const H whole = ArrayType::value(self).memory.whole.array();
    return make_array({part, {}, {}, {}, Hold(whole ? whole : self)});
}

bool has_view(const dv::Field& field) {
    return field.whole() ||
           (!field.element->format().packed && field.element->meaning().encoding == dv::Encoding::plain);
}

py::array field_view(const Hold& array, const dv::Field& field) {
    if (!has_view(field))
        fail("one component of ", field.element->title(),
             " is not stored alone, so it has no view; use read and write");
    const dv::Column column = field.in(array->span());
    const dv::Format& format = *column.format;
    std::vector<py::ssize_t> shape{static_cast<py::ssize_t>(array->count)};
    std::vector<py::ssize_t> strides{column.stride};
    if (!format.packed && column.components > 1) {
        shape.push_back(column.components);
        strides.push_back(column.step);
    }
    const std::byte* const data =
        array->count == 0 ? array->data : column.data + (format.packed ? 0 : column.offset_of(0));
    View whole = *array;
    if (field.element->shadowed()) whole.access = Access::readonly;
    // Its base holds the array, and has a user for good, so that it cannot be released itself.
    const py::object base = make_array({whole, {}, {}, {}, Hold(array.array())});
    ++ArrayType::value(base).users;
    py::array result(unit_dtype(format, column.order), std::move(shape), std::move(strides), data, base);
    if (whole.readonly()) result.attr("setflags")(false);
    return result;
}

void refuse_tuple(H key) {
    if (PyTuple_Check(key.ptr()))
        fail<py::type_error>("a VertexArray has one dimension; index a field's view for more");
}

py::object get_item(H self, H key) {
    Hold array(self);
    if (is_index(key)) {
        const std::size_t position = position_of(*array, key);
        return make_item(std::move(array), position);
    }
    if (PyUnicode_Check(key.ptr())) return field_view(array, field_of(*array->info, key));
    if (PySlice_Check(key.ptr())) return make_slice(self, slice_of(*array, key));
    refuse_tuple(key);
    py::object picked = gather(*array, key, py::none());
    ArrayType::value(picked).memory.view.access = Access::picked;
    return picked;
}

py::object next_in_loop(H self, Py_ssize_t index) {
    Hold array(self);
    const auto position = static_cast<std::size_t>(index);
    if (position < array->count) return make_item(std::move(array), position);
    // The end of every loop comes here, and should cost no C++ exception.
    PyErr_SetString(PyExc_IndexError, "index out of range");
    return {};
}

/// Like `write`, except that an array of the view's own type, in either byte order, holds stored values. So
/// `a[name] = b[name]` and `a[name] += 1` do not encode codes a second time.
void assign_field(const Hold& array, const dv::Field& field, H value) {
    const dv::Element& element = *field.element;
    const bool encodes = element.format().kind != dv::Kind::floating || !element.meaning().is_plain();
    if (encodes && py::isinstance<py::array>(value) && has_view(field) && !array->readonly() &&
        !element.shadowed() && coerce("store", field_view(array, field), value).ptr() == Py_True) {
        return;
    }
    write_field(*array, field, value);
}

void fill(const View& target, const View& vertex) {
    std::byte* const data = target.writable().data();
    if (target.count != 0) std::memmove(data, vertex.data, vertex.size());
    for (std::size_t done = 1; done < target.count; done *= 2)
        std::memcpy(data + done * vertex.size(), data, lesser(done, target.count - done) * vertex.size());
}

void set_item(H self, H key, H value) {
    require_value(value);
    const Hold array(self);
    const LayoutValue& info = *array->info;
    if (is_index(key)) return fill(array->part(position_of(*array, key), 1), vertex_for(info, value));
    if (PyUnicode_Check(key.ptr())) return assign_field(array, field_of(info, key), value);
    refuse_tuple(key);
    Hold held;
    if (!VertexType::is(value))
        held = Hold(ArrayType::is(value) ? borrow(value) : make_array(from_vertices(info, value)));
    const View source = held.array() ? *held : vertex_for(info, value);
    if (!PySlice_Check(key.ptr())) return scatter(source, key, *array);
    const View target = slice_of(*array, key);
    if (source.count == 1 && source.layout().same_bytes(info.layout)) return fill(target, source);
    copy_vertices(source.span(), target.writable(), false);
}

Py_ssize_t length(H self) { return static_cast<Py_ssize_t>(Hold(self)->count); }

py::object compare(H self, H other, int op) {
    return compared(op, ArrayType::is(other) ? std::optional(*Hold(self) == *Hold(other)) : std::nullopt);
}

}  // namespace

void bind_array(py::module_& module) {
    ArrayType::define(
        module, "d3dvertex.VertexArray",
        "VertexArray(layout, vertices=0)\n\n"
        "A layout over contiguous bytes of fixed size: a count of zeroed vertices, or a copy of some.\n\n"
        "a[i], a[i:j] and a['position'] are views that write through; a[mask] is a read-only copy.",
        {slot<init>(Py_tp_init),
         slot<length>(Py_sq_length),
         slot<next_in_loop>(Py_sq_item),
         slot<add>(Py_sq_concat),
         slot<get_item>(Py_mp_subscript),
         slot<set_item>(Py_mp_ass_subscript),
         slot<compare>(Py_tp_richcompare),
         slot<get_buffer>(Py_bf_getbuffer),
         {Py_bf_releasebuffer, reinterpret_cast<void*>(release_buffer)},
         {Py_tp_iter, reinterpret_cast<void*>(PySeqIter_New)}});
    const H cls = ArrayType::handle();

    def_static(
        cls, "from_buffer", from_buffer, py::arg("layout"), py::arg("data"), py::arg("offset") = 0,
        py::arg("count") = py::none(),
        "from_buffer(layout, data, offset=0, count=None)\n\n"
        "Borrows any contiguous buffer, at any alignment, and pins it while a view lives. Without `count`,\n"
        "the vertices must fill the rest of it.");
    def_static(cls, "from_address", from_address, py::arg("layout"), py::arg("address"), py::arg("count"),
               py::arg("owner"), py::kw_only(), py::arg("readonly") = false,
               "from_address(layout, address, count, owner, *, readonly=False)\n\n"
               "Wraps memory that native code owns, at an int or a ctypes or cffi pointer, and keeps `owner` "
               "alive.\n"
               "Nothing can check the address, so release the array before the memory goes.");
    def_static(cls, "concatenate", concatenate, py::arg("arrays"),
               "concatenate(arrays)\n\nA new array of these, whose storage must be the same.");
    def_method(cls, "release", release,
               "release()\n\nLets go of the memory, as leaving a `with` block does; any later use raises "
               "ValueError. Raises\n"
               "BufferError while a view of it lives or a call is using it.");
    // NumPy comes here only if the export fails, and would otherwise wrap a released array as an object.
    def_method(
        cls, "__array__",
        [](H self, H dtype, H copy) { return coerce("records", Hold(self).array(), dtype, copy); },
        py::arg("dtype") = py::none(), py::arg("copy") = py::none());
    def_method(cls, "__enter__", [](H self) { return Hold(self).array(); });
    def_method(cls, "__exit__", [](H self, const py::args&) { release(self); });
    def_property(
        cls, "released", [](H self) { return ArrayType::of(self).users < 0; },
        "Whether it has been released.");
    def_property(cls, "layout", [](H self) { return borrow(Hold(self)->info->self); }, "Its Layout.");
    def_property(
        cls, "address", [](H self) { return reinterpret_cast<std::uintptr_t>(Hold(self)->data); },
        "The address of the first byte.");
    def_property(cls, "nbytes", [](H self) { return Hold(self)->size(); }, "Its size in bytes.");
    def_property(cls, "readonly", [](H self) { return Hold(self)->readonly(); }, "Whether writes raise.");
    def_property(cls, "raw", raw, "The same memory as flat bytes.");
}

}  // namespace bindings
