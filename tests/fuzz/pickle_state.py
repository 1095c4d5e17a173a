"""Fuzzes the state that a pickle hands to `restore`: that of a real object, with parts replaced.

No input is ever unpickled, since a pickle can run any code. `restore` allocates no more than the data that
it is given and one stride, and data is capped here.
"""

import contextlib
import pickle
import sys
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["d3dvertex"]):
    import d3dvertex as dv
    from d3dvertex._pickle import restore

MAX_DATA = 4096
REFUSALS = (ValueError, TypeError, IndexError, KeyError, BufferError)


class Derived(dv.VertexArray):
    pass


LAYOUT = dv.Layout.from_fmt((Path(__file__).parent.parent / "data" / "streams.fmt").read_text(), 1)
FORMATS = list(dv.formats())
OBJECTS = [
    FORMATS[0],
    LAYOUT,
    *LAYOUT.elements,
    dv.D3DLVERTEX.layout,
    dv.D3DVERTEX.layout.replace(stride=33, byteorder="big"),
    dv.Layout.from_fvf(0),
    dv.XMCOLOR(1),
    dv.D3DVECTOR(1, 2, 3),
    dv.D3DLVERTEX(x=1),
    dv.D3DTLVERTEX(rhw=1),
    dv.Vertex(LAYOUT),
    dv.VertexArray(dv.D3DVERTEX, 3),
    Derived(LAYOUT, 5),
    dv.Layout([dv.Element("NORMAL", "SHORT2", scale=(1 / 32767, 0.5), bias=-1, encoding="octahedral")]),
    dv.Mesh(dv.VertexArray(LAYOUT, 4), np.uint16([0, 1, 2, 3, 0xFFFF, 2, 1, 0]), "trianglestrip"),
]
ODD = [None, True, -1, 1.5, 65536, 2**32 - 1, 2**63, 2**64, "big", "\ud800", (), {}, object, *OBJECTS]
ODD += [type(obj) for obj in OBJECTS] + [np.full(8, None), np.zeros(128, np.uint8)[::2]]


@atheris.instrument_func
def any_value(source, old):
    kind = source.ConsumeIntInRange(0, 6)
    if kind == 0:
        return source.ConsumeIntInRange(0, 70)
    if kind == 1:
        return source.ConsumeInt(5)
    if kind == 2:
        size = source.ConsumeIntInRange(0, 8) * source.ConsumeIntInRange(1, MAX_DATA // 8)
        return source.PickValueInList([bytes, bytearray])(source.ConsumeBytes(min(size, 64)).ljust(size))
    if kind == 3:
        text = old if isinstance(old, str) else ""
        at = source.ConsumeIntInRange(0, len(text))
        return text[:at] + source.ConsumeUnicode(4) + text[at + source.ConsumeIntInRange(0, 8) :]
    if kind == 4:
        return source.PickValueInList(FORMATS).name
    if kind == 5 and isinstance(old, (tuple, list)):
        return [mutated(source, item) for item in old]
    if kind == 5 and isinstance(old, dv.Layout):
        return mutated(source, old)
    return source.PickValueInList(ODD)


@atheris.instrument_func
def mutated(source, obj):
    if type(obj).__module__ in ("builtins", "numpy") or isinstance(obj, type):
        return obj
    state = list(obj.__reduce_ex__(4)[1])
    for _ in range(source.ConsumeIntInRange(0, 3)):
        at = source.ConsumeIntInRange(0, len(state) - 1)
        state[at] = any_value(source, state[at])
    return restore(*state[: -1 if source.ConsumeIntInRange(0, 30) == 30 else None])


def check_conversions(array, source):
    """The scalar and the best backend give the same bytes, or the same refusal."""
    elements = [dv.Element(e.semantic, source.PickValueInList(FORMATS), e.index) for e in array.layout]
    results = []
    for backend in ("scalar", dv.simd_backends()[-1]):
        dv.set_simd_backend(backend)
        try:
            results.append(bytes(array.convert(dv.Layout(elements), biased=False)))
        except ValueError as error:
            results.append(str(error))
    assert results[0] == results[1]


@atheris.instrument_func
def fuzz(data):
    source = atheris.FuzzedDataProvider(data)
    try:
        obj = mutated(source, source.PickValueInList(OBJECTS))
    except REFUSALS:
        return
    again = pickle.loads(pickle.dumps(obj, source.ConsumeIntInRange(2, 5)))
    assert type(again) is type(obj)
    repr(obj)
    if isinstance(obj, dv.Mesh):
        assert again.index_buffer().tobytes() == obj.index_buffer().tobytes()
        obj, again = obj.vertices, again.vertices
    assert again == obj
    if isinstance(obj, dv.Layout):
        with contextlib.suppress(ValueError):
            obj.to_fmt()
        if not obj.stride:
            return
        obj = dv.VertexArray.from_buffer(obj, bytearray(source.ConsumeBytes(obj.stride).ljust(obj.stride)))
    if isinstance(obj, dv.VertexArray):
        check_conversions(obj, source)


if __name__ == "__main__":
    atheris.Setup(sys.argv, fuzz)
    atheris.Fuzz()
