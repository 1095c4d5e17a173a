#include <d3dvertex/d3dvertex.hpp>
