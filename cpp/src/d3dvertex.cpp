// The bulk calls, compiled once. Files that define D3DVERTEX_COMPILED link to this instead of compiling them.
#ifndef D3DVERTEX_COMPILED
#define D3DVERTEX_COMPILED
#endif

#include <d3dvertex/detail/calls/backend.hpp>
#include <d3dvertex/detail/calls/codec.hpp>
#include <d3dvertex/detail/calls/convert.hpp>
#include <d3dvertex/detail/calls/gather.hpp>
#include <d3dvertex/detail/calls/plan.hpp>
#include <d3dvertex/detail/calls/skin.hpp>
