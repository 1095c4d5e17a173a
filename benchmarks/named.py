"""The cells that have targets of their own, with the peers that only they have.

"NumPy plain" is the code that most people would write. It is shown for comparison; no target uses it.
"""

from functools import partial

import d3dvertex as dv
import numpy as np

from . import layouts, operations
from .timing import Array, Case


def _plain_pack(rgba: Array) -> Array:
    codes = np.rint(np.clip(rgba, 0, 1) * 255).astype(np.uint32)
    words: Array = codes[:, 3] << 24 | codes[:, 0] << 16 | codes[:, 1] << 8 | codes[:, 2]
    return words


def _plain_build(fields: dict[str, Array], to: Array) -> Array:
    records = to.view(layouts.LVERTEX.dtype)
    records["position"], records["psize"], records["texcoord"] = fields["position"], 0, fields["texcoord"]
    records["color"], records["specular"] = _plain_pack(fields["color"]), _plain_pack(fields["specular"])
    return to


def _with_loops(case: Case, loop: str, *arrays: Array) -> Case:
    """Adds Numba. Its arguments are made ready here, outside the timed call."""
    from . import numba_peer  # only these cells need Numba

    arrays = tuple(array.reshape(-1) for array in arrays)
    case.names |= {
        "serial": partial(numba_peer.LOOPS[loop][0], *arrays),
        "parallel": partial(numba_peer.LOOPS[loop][1], *arrays),
    }
    case.statements |= {"Numba": "serial()", "Numba parallel": "parallel()"}
    return case


def pack(size: int) -> Case:
    """Float RGBA to XMCOLOR."""
    case = operations.pack(dv.Format("XMCOLOR"), size, "")
    case.names["plain"] = _plain_pack
    case.statements["NumPy plain"] = "out[:] = plain(source)"
    return _with_loops(case, "pack", case.names["source"], case.names["out"])


def unpack(size: int) -> Case:
    """XMCOLOR to float RGBA."""
    case = operations.unpack(dv.Format("XMCOLOR"), size, "")
    case.statements["NumPy plain"] = "np.multiply(source[:, [2, 1, 0, 3]], np.float32(1 / 255), out=out)"
    return _with_loops(case, "unpack", case.names["data"], case.names["out"])


def from_fields(size: int, variant: str = "") -> Case:
    """Positions, two float colours and texture coordinates to D3DLVERTEX."""
    case = operations.from_fields(layouts.LVERTEX, size, variant)
    case.names["plain"] = _plain_build
    case.statements["NumPy plain"] = case.statements["NumPy"].replace("step", "plain")
    if case.out is None:
        return case
    return _with_loops(case, "from_fields", *case.names["source"].values(), case.out.view(np.uint32))
