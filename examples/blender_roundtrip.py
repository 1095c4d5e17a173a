"""Carries a 3DMigoto dump into Blender, subdivides it, and exports it with Blender's tangents.

Needs Blender 4.5 or later. With the `bpy` module:  python blender_roundtrip.py DUMP body.fmt
In Blender itself:  blender --background --python blender_roundtrip.py -- DUMP body.fmt
"""

import argparse
import sys
from typing import Any

import bpy
import d3dvertex as dv
import numpy as np
from d3dvertex import migoto
from numpy.typing import NDArray

Array = NDArray[Any]

SKIN = ("BLENDWEIGHT", "BLENDWEIGHTS", "BLENDINDICES")
DIRECTIONS = ("NORMAL", "TANGENT", "BINORMAL", "BITANGENT")


def with_biased_directions(layout: dv.Layout) -> dv.Layout:
    """A dump gives the storage alone. Games keep a direction in a UNORM format as value / 2 + 0.5."""
    for element in layout:
        if element.semantic.upper() in DIRECTIONS and element.format.kind == "unorm":
            layout = layout.edit(element.name, scale=2, bias=-1)
    return layout


def skin_names(layout: dv.Layout) -> list[str]:
    """The elements that become vertex groups."""
    return [e.name for e in layout if e.semantic.upper() in SKIN]


def corner_elements(layout: dv.Layout) -> list[dv.Element]:
    """The elements that Blender keeps for each corner: all but the skin and a plain position."""
    return [e for e in layout if e.semantic.upper() not in SKIN and (e.name, e.components) != ("position", 3)]


def is_uv(element: dv.Element) -> bool:
    """Whether it becomes a UV map."""
    return element.semantic.upper() == "TEXCOORD" and element.components == 2


def flip_v(uv: Array) -> Array:
    """Direct3D counts v from the top, and Blender from the bottom."""
    return np.column_stack([uv[:, 0], 1 - uv[:, 1]])


def put(items: Any, field: str, values: Array) -> None:
    """Fills a Blender collection in one copy."""
    items.foreach_set(field, np.ascontiguousarray(values, np.float32).ravel())


def get(items: Any, field: str, width: int, dtype: type = np.float32) -> Array:
    """Reads a Blender collection in one copy."""
    values: Array = np.empty((len(items), width), dtype)
    items.foreach_get(field, values.ravel())
    return values


def shared_points(corners: dv.VertexArray) -> tuple[dv.VertexArray, Array]:
    """Joins corners with the same position and skin, so that seams stay closed under editing."""
    shapes = corners.convert(corners.layout.select("position", *skin_names(corners.layout)))
    points, indices = shapes.weld()
    # A face may not use a point twice, so triangles of no area get points of their own.
    faces = indices.reshape(-1, 3)
    apart = (faces == np.roll(faces, 1, axis=1)).any(axis=1).repeat(3)
    indices[apart] = len(points) + np.arange(apart.sum())
    return points + shapes[apart], indices.reshape(-1, 3)


def import_mesh(mesh: dv.Mesh, name: str) -> Any:
    """Adds an object to the scene. Each bone is a vertex group, named by its number."""
    if bpy.app.version < (4, 5):
        raise ValueError(f"normals as plain vectors need Blender 4.5; this is {bpy.app.version_string}")
    corners = mesh.vertices.gather(mesh.triangles().ravel())
    points, faces = shared_points(corners)
    data = bpy.data.meshes.new(name)
    data.from_pydata(points.read("position")[:, :3].tolist(), [], faces.tolist(), shade_flat=False)

    for element in corner_elements(corners.layout):
        values = np.pad(corners.read(element.name).astype(np.float32), ((0, 0), (0, 4 - element.components)))
        if is_uv(element):
            put(data.attributes.new(element.name.upper(), "FLOAT2", "CORNER").data, "vector", flip_v(values))
        else:
            put(data.attributes.new(element.name.upper(), "FLOAT_COLOR", "CORNER").data, "color", values)
        if element.name == "normal":
            put(data.attributes.new("custom_normal", "FLOAT_VECTOR", "CORNER").data, "vector", values[:, :3])

    obj = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(obj)
    if skin_names(points.layout):
        bones, weights = points.read_skin()
        groups = {bone: obj.vertex_groups.new(name=str(bone)) for bone in np.unique(bones).tolist()}
        for point, slot in np.argwhere(weights).tolist():
            groups[int(bones[point, slot])].add([point], float(weights[point, slot]), "ADD")
    return obj


def influences(obj: Any, data: Any) -> tuple[Array, Array]:
    """The bones and weights of each point, however many. Only groups named by a number are bones."""
    bone_of = {group.index: int(group.name) for group in obj.vertex_groups if group.name.isdecimal()}
    rows = [
        [(bone_of[g.group], g.weight) for g in point.groups if g.group in bone_of] for point in data.vertices
    ]
    width = max([1, *map(len, rows)])
    table = np.array([row + [(0, 0)] * (width - len(row)) for row in rows]).reshape(-1, width, 2)
    return table[..., 0].astype(np.uint32), table[..., 1].astype(np.float32)


def like(imported: Array, values: Array) -> Array:
    """`values` or their opposites, whichever is nearer. Games disagree on which way a bitangent points."""
    return values if (imported * values).sum() >= 0 else -values


def write_tangents(corners: dv.VertexArray, data: Any) -> None:
    """Blender's tangents for the first UV map."""
    data.calc_tangents(uvmap="TEXCOORD")
    tangents = get(data.loops, "tangent", 3)
    if corners.layout["tangent"].components == 4:
        signs = like(corners.read("tangent")[:, 3:], get(data.loops, "bitangent_sign", 1))
        tangents = np.hstack([tangents, signs])
    corners.write("tangent", tangents)
    for name in ("binormal", "bitangent"):
        if name in corners.layout:
            corners.write(name, like(corners.read(name)[:, :3], get(data.loops, "bitangent", 3)))


def export_mesh(obj: Any, layout: dv.Layout, *, edited: bool = True) -> dv.Mesh:
    """The object with its modifiers applied, as a triangle list.

    If `edited`, normals get unit length, and tangents are computed anew, which needs triangles or quads.
    """
    graph = bpy.context.evaluated_depsgraph_get()
    evaluated = obj.evaluated_get(graph)
    data = evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=graph)
    corners = dv.VertexArray(layout, len(data.loops))
    for element in corner_elements(layout):
        if is_uv(element):
            values = flip_v(get(data.attributes[element.name.upper()].data, "vector", 2))
        else:
            values = get(data.attributes[element.name.upper()].data, "color", 4)
        corners.write(element.name, values[:, : element.components])

    point_of = get(data.loops, "vertex_index", 1, np.int32).ravel()
    corners.write("position", get(data.vertices, "co", 3)[point_of])
    if skin_names(layout):
        bones, weights = influences(obj, data)
        corners.write_skin(bones[point_of], weights[point_of])
    if "normal" in layout:
        normals = get(data.corner_normals, "vector", 3)
        if edited:
            normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
        corners.write("normal", normals)
    if edited and "tangent" in layout:
        write_tangents(corners, data)

    triangles = get(data.loop_triangles, "loops", 3, np.int32)
    evaluated.to_mesh_clear()
    return dv.Mesh(*corners.gather(triangles.ravel()).weld())


def main() -> None:
    """Runs the round trip on the command line's files."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dump", help="any one file of a dumped or exported set")
    parser.add_argument("output", help="the .fmt file to write, beside its .vb and .ib")
    parser.add_argument(
        "--levels", type=int, choices=range(4), default=1, help="0 changes nothing (default: 1)"
    )
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else None)
    try:
        dumped = migoto.load(options.dump)
        layout = with_biased_directions(dumped.vertices.layout)
        obj = import_mesh(dv.Mesh(dumped.vertices.view(layout), dumped.indices, dumped.topology), "dump")
        if options.levels:
            modifier = obj.modifiers.new("subdivide", "SUBSURF")
            modifier.levels = options.levels
            # The limit surface rounds each corner's values in its own way, so that few would weld.
            modifier.use_limit_surface = False
        result = export_mesh(obj, layout, edited=options.levels > 0)
        migoto.save(result, options.output)
    except (OSError, LookupError, ValueError) as error:
        sys.exit(f"error: {error}")
    print(f"{len(dumped.triangles())} triangles in, {len(result.triangles())} out")


if __name__ == "__main__":
    main()
