"""A plain model of skins, on top of model.py: which bone has which weight in a vertex's bytes."""

import model
import numpy as np

BONES = 256
NO_BONE = BONES  # of a weight that has no index, where others have one


def _elements(layout, prefix):
    found = [e for e in layout if e.name.startswith(prefix) and not e.shadowed]
    return sorted(found, key=lambda element: element.index)


def weight_elements(layout):
    return _elements(layout, "blendweight")


def index_elements(layout):
    return _elements(layout, "blendindices")


def _width(elements):
    return sum(model.spec_of(e.format.name).k for e in elements)


def implies_a_weight(layout):
    weights, indices = _width(weight_elements(layout)), _width(index_elements(layout))
    return indices > weights if indices else 0 < weights < 4


def slots(layout):
    """How many bones a vertex can follow."""
    weights, indices = _width(weight_elements(layout)), _width(index_elements(layout))
    return min(weights + implies_a_weight(layout), indices or BONES)


def step(layout):
    """The distance between neighbouring weights just below one, in the coarsest element."""
    specs = [model.spec_of(e.format.name) for e in weight_elements(layout)]
    return max([1e-6] + [1 / s.top[0] if s.normalised else 2.0**-11 * (s.word == 2) for s in specs])


def _bytes_of(layout, data, element):
    """A view of four one-byte indices, the first in the word's lowest byte."""
    view = data[:, element.offset : element.offset + 4]
    return view[:, ::-1] if layout.byteorder == "big" and model.spec_of(element.format.name).packed else view


def _is_colour(element):
    return model.spec_of(element.format.name).normalised


def influences(layout, data):
    """(bones, weights), with an implied weight written out."""
    weights = [np.zeros((len(data), 0))] + [model.read(layout, data, e.name) for e in weight_elements(layout)]
    weights = np.hstack(weights)
    if implies_a_weight(layout):
        weights = np.hstack([weights, 1 - weights.sum(axis=1, keepdims=True)])
    bones = [
        _bytes_of(layout, data, e) if _is_colour(e) else model.read(layout, data, e.name)
        for e in index_elements(layout)
    ]
    rest = np.full(weights.shape, NO_BONE) if bones else np.indices(weights.shape)[1]
    return np.hstack([*bones, rest])[:, : weights.shape[1]].astype(np.int64), weights


def by_bone(bones, weights):
    """Each vertex's weight for each bone, which does not depend on slots or their order."""
    table = np.zeros((len(weights), BONES + 1))
    np.add.at(table, (np.indices(weights.shape)[0], np.broadcast_to(bones, weights.shape)), weights)
    return table


def largest(table, count):
    """`by_bone` with only the largest weights of each vertex, scaled to sum to one."""
    kept = np.where(np.argsort(np.argsort(-table, kind="stable")) < count, table, 0)
    return kept / kept.sum(axis=1, keepdims=True)


def build(layout, bones, weights):
    """Vertices that hold these slots in order, each rounded on its own. Slots past the layout's are cut."""
    data = model.build(layout, len(weights))
    for elements, values in ((weight_elements(layout), weights), (index_elements(layout), bones)):
        values = np.pad(values, [(0, 0), (0, _width(elements))])
        for element in elements:
            if elements == index_elements(layout) and _is_colour(element):
                _bytes_of(layout, data, element)[:] = values[:, :4]
            else:
                model.write(layout, data, element.name, values)
            values = values[:, _width([element]) :]
    return data
