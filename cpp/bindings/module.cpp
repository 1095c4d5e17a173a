#include "types.hpp"

namespace bindings {

void set_python_error() noexcept {
    try {
        throw;
    } catch (py::error_already_set& error) {
        error.restore();
    } catch (const py::builtin_exception& error) {
        error.set_error();
    } catch (const dv::UnknownElement& error) {
        PyErr_SetString(PyExc_KeyError, error.what());
    } catch (const std::out_of_range& error) {
        PyErr_SetString(PyExc_IndexError, error.what());
    } catch (const std::bad_alloc&) {
        PyErr_NoMemory();
    } catch (const std::exception& error) {
        PyErr_SetString(PyExc_ValueError, error.what());
    }
}

}  // namespace bindings

PYBIND11_MODULE(_core, module, py::mod_gil_not_used()) {
    using namespace bindings;
    py::options options;
    options.disable_function_signatures();  // the docstrings start with readable ones

    module.doc() = "The compiled part of d3dvertex. Import its names from d3dvertex.";
    module.attr("__version__") = D3DVERTEX_VERSION;
    py::register_local_exception_translator([](std::exception_ptr thrown) {
        try {
            std::rethrow_exception(std::move(thrown));
        } catch (const dv::UnknownElement&) {
            set_python_error();
        }
    });

    bind_format(module);
    bind_layout(module);
    bind_descriptions(module);
    bind_color(module);
    bind_vector(module);
    bind_vertex(module);
    bind_array(module);
    bind_bulk(module);
    bind_weld(module);
}
