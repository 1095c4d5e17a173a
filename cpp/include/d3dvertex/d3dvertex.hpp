// All of d3dvertex. For the structs alone, vertices.hpp compiles much faster.
#pragma once

#include "backend.hpp"
#include "codec.hpp"
#include "color.hpp"
#include "convert.hpp"
#include "declaration.hpp"
#include "dxgi.hpp"
#include "fmt.hpp"
#include "format.hpp"
#include "fvf.hpp"
#include "gather.hpp"
#include "layout.hpp"
#include "plan.hpp"
#include "skin.hpp"
#include "span.hpp"
#include "vertices.hpp"
#include "weld.hpp"
