// The C++ values behind the Python classes, and what one area of the bindings asks of another.
#pragma once

#include <pybind11/numpy.h>

#include <atomic>
#include <d3dvertex/span.hpp>
#include <d3dvertex/vertices.hpp>

#include "class.hpp"
#include "signature.hpp"

namespace bindings {

void bind_format(py::module_& module);
void bind_layout(py::module_& module);
void bind_descriptions(py::module_& module);
void bind_color(py::module_& module);
void bind_vector(py::module_& module);
void bind_vertex(py::module_& module);
void bind_array(py::module_& module);
void bind_bulk(py::module_& module);
void bind_weld(py::module_& module);

// format.cpp

const dv::Format& as_format(py::handle object);
py::object format_object(const dv::Format& format);
/// The type of one stored unit: a component, or the packed word.
py::dtype unit_dtype(const dv::Format& format, dv::ByteOrder order = dv::ByteOrder::little);
/// The same as a character of the struct module.
char unit_code(const dv::Format& format);
inline unsigned unit_count(const dv::Format& format) { return format.packed ? 1 : format.components; }

// layout.cpp

/// An element, or one of its components under a name such as `x` or `dvTU`.
using Member = dv::Field;

struct LayoutValue {
    dv::Layout layout;
    py::object dtype;
    std::string buffer_format;
    py::object (*make_item)() = nullptr;
    std::optional<dv::Element> reserved;  ///< PSIZE as the integer dwReserved
    /// Names already looked up, as keys and as attributes.
    py::dict keys, attributes;

    /// Nothing if the name is not in `cache`.
    std::optional<Member> cached(const py::dict& cache, py::handle name) const {
        if (!PyUnicode_CheckExact(name.ptr())) return std::nullopt;
        PyObject* const found = PyDict_GetItemWithError(cache.ptr(), name.ptr());
        if (found == nullptr) return std::nullopt;
        const auto code = static_cast<unsigned>(PyLong_AsLong(found));
        const std::size_t index = code >> 5;
        // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only `reserved` is cached past the elements
        return Member{index < layout.elements().size() ? layout.elements()[index] : *reserved, code >> 3 & 3,
                      code & 7};
    }
    /// Nothing if there is no such name. Remembers it in `cache`.
    std::optional<Member> find(const py::dict& cache, py::handle name) const;
    /// Raises KeyError.
    Member operator[](py::handle name) const {
        const auto member = cached(keys, name);
        return member ? *member : look_up(name);
    }
    Member look_up(py::handle name) const;
    std::vector<std::string> member_names() const;
    std::string known_names() const;
};

py::object make_layout(dv::Layout layout);
/// A Layout, from itself or from a vertex class.
py::object as_layout(py::handle object);
inline py::handle empty_layout;
dv::ByteOrder to_byte_order(py::handle name);

// vertex.cpp and array.cpp

/// Vertices in memory that `owner` keeps in place.
struct View {
    std::byte* data = nullptr;
    std::size_t count = 0;
    bool readonly = false;
    py::object layout = borrow(empty_layout);
    py::object owner;

    const LayoutValue& info() const { return Class<LayoutValue>::value(layout); }
    std::size_t stride() const { return info().layout.stride(); }
    std::size_t size() const { return count * stride(); }
    dv::ConstVertexSpan span() const { return {info().layout, data, count}; }
    dv::VertexSpan writable() const {
        if (readonly) fail("the vertices are read-only; copy() gives writable ones");
        return {info().layout, data, count};
    }
};

/// A View that `__init__` may set once, since other objects come to point into it.
struct SetOnce : View {
    std::atomic<bool> claimed{false};

    void set(View view) {
        if (claimed.exchange(true)) fail<py::type_error>("__init__ cannot be called again");
        View::operator=(std::move(view));
    }
    void reset() {
        claimed.store(false, std::memory_order_relaxed);
        static_cast<View&>(*this) = View();
    }
};

struct ArrayValue : SetOnce {};

struct VertexValue : SetOnce {
    /// Holds a D3DLVERTEX and its kin when they are not items of an array.
    alignas(4) std::array<std::byte, 32> own;
};

/// The function that makes the items of arrays with this layout.
py::object (*item_maker(const dv::Layout& layout))();
py::object make_array(View view);

// memory.cpp

/// New memory for `count` vertices.
View allocate(py::object layout, std::size_t count, bool zeroed);
/// What an object exports through the buffer protocol. The pointers must last as long as it does.
struct Items {
    void* data;
    std::size_t size;
    const char* format;
    const std::size_t* count;  ///< null for one item with no dimension
    bool readonly;

    static Items of(const View& view, const std::size_t* count) {
        return {view.data, view.stride(), view.info().buffer_format.c_str(), count, view.readonly};
    }
};
/// The body of a `bf_getbuffer`. pybind11's own aborts on a class with two of ours among its bases.
int export_items(PyObject* self, Py_buffer* buffer, int flags, const Items& items);
/// A memoryview that pins contiguous plain bytes.
py::object pin(py::handle object, std::string_view what);
inline const Py_buffer& pinned(py::handle memory) { return *PyMemoryView_GET_BUFFER(memory.ptr()); }
bool equal_views(const View& a, const View& b);

// color.cpp

/// An int from 0 to 0xFFFFFFFF, or an XMCOLOR.
std::uint32_t to_color_word(py::handle object);

// bulk.cpp, the only file that compiles the kernels

py::object read_member(const View& view, const Member& member, py::handle out, dv::Options options);
void write_member(const View& view, const Member& member, py::handle values, const dv::Options& options);
py::object pack_values(const dv::Format& format, py::handle values, py::handle out, dv::Options options);
void copy_vertices(dv::ConstVertexSpan source, dv::VertexSpan target, bool fresh);
py::object gather(const View& view, py::handle indices, py::handle out);

}  // namespace bindings
