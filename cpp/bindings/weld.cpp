// The compiled part of VertexArray.weld.
#include <pybind11/pybind11.h>

namespace bindings {

void bind_weld(pybind11::module_&) {}

}  // namespace bindings
