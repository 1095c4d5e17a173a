"""examples/blender_roundtrip.py and docs/blender.md, in Blender's `bpy` module.

`bpy` pins its own NumPy, so it runs in the interpreter that D3DVERTEX_BLENDER_PYTHON names. The dumps are
made, and the results read, with NumPy alone.
"""

import os
import shutil
import subprocess
from pathlib import Path

import d3dvertex as dv
import numpy as np
import pytest
from migoto_writer import Input, write_dump
from support import ROOT, need
from test_docs import examples

PYTHON = os.environ.get("D3DVERTEX_BLENDER_PYTHON")
need(PYTHON, "D3DVERTEX_BLENDER_PYTHON, a Python of this version with bpy")

SCRIPT = ROOT / "examples" / "blender_roundtrip.py"
AROUND, ACROSS, BONES = 320, 48, 40  # a ring of 15,729 vertices and 30,720 triangles
SHAPE = np.dtype([("position", "<f4", 3), ("normal", "u1", 4), ("tangent", "i1", 4)])
SURFACE = np.dtype(
    [("weights", "u1", 4), ("bones", "u1", 4), ("color", "u1", 4), ("uv", "<f2", 2), ("uv1", "<f4", 2)]
)
INPUTS = [
    Input("POSITION", "R32G32B32_FLOAT", 0),
    Input("NORMAL", "R8G8B8A8_UNORM", 12),
    Input("TANGENT", "R8G8B8A8_SNORM", 16),
    Input("BLENDWEIGHTS", "R8G8B8A8_UNORM", 0, slot=1),
    Input("BLENDINDICES", "R8G8B8A8_UINT", 4, slot=1),
    Input("COLOR", "R8G8B8A8_UNORM", 8, slot=1),
    Input("TEXCOORD", "R16G16_FLOAT", 12, slot=1),
    Input("TEXCOORD", "R32G32_FLOAT", 16, index=1, slot=1),
    Input("TEXCOORD", "R32G32_FLOAT", 0, index=2, slot=1),  # unused
]


def torus(u, v):
    """Positions, normals and tangents at texture coordinates."""
    a, b = 2 * np.pi * (u % 1), 2 * np.pi * (v % 1)
    outward = np.column_stack([np.cos(a), np.sin(a), 0 * a])
    normals = outward * np.cos(b)[:, None] + np.outer(np.sin(b), (0, 0, 1))
    return 3 * outward + normals, normals, np.column_stack([-np.sin(a), np.cos(a), 0 * a])


def coordinates(positions):
    x, y, z = positions.T.astype(float)
    return np.arctan2(y, x) / (2 * np.pi) % 1, np.arctan2(z, np.hypot(x, y) - 3) / (2 * np.pi) % 1


def colors(u, v):
    return 127.5 + 127.5 * np.sin(2 * np.pi * np.column_stack([3 * u, v, 5 * u + v, u]))


def bone_weights(u):
    """(n, BONES): a tent around each bone, so that four reach any point."""
    distance = np.abs((u[:, None] * BONES - np.arange(BONES) + BONES / 2) % BONES - BONES / 2)
    return np.maximum(2 - distance, 0) / 4


def ring():
    """Two vertex buffers, with seams in the texture, and triangles."""
    row, column = np.divmod(np.arange((AROUND + 1) * (ACROSS + 1)), ACROSS + 1)
    u, v = row / AROUND, column / ACROSS
    shape, surface = np.zeros(len(u), SHAPE), np.zeros(len(u), SURFACE)
    shape["position"], normals, tangents = torus(u, v)
    shape["normal"] = np.column_stack([np.round(127.5 + 127.5 * normals), row % 2 * 255])
    shape["tangent"] = np.round(127 * np.column_stack([tangents, 1 + 0 * u]))
    dense = bone_weights(u % 1)
    bones = np.argsort(dense, axis=1, kind="stable")[:, -4:]  # the smallest first, so the order must be kept
    weights = np.round(255 * np.take_along_axis(dense, bones, axis=1))
    weights[:, 3] += 255 - weights.sum(axis=1)
    used_first = np.argsort(weights == 0, axis=1, kind="stable")
    surface["weights"] = np.take_along_axis(weights, used_first, axis=1)
    surface["bones"] = np.take_along_axis(bones * (weights > 0), used_first, axis=1)
    surface["color"] = np.round(colors(u % 1, v % 1))
    surface["uv"] = surface["uv1"] = np.column_stack([u, v])
    first = np.flatnonzero((row < AROUND) & (column < ACROSS))
    quads = first[:, None] + [0, ACROSS + 1, 1, 1, ACROSS + 1, ACROSS + 2]
    return shape, surface, quads.reshape(-1, 3).astype(np.uint16)


def dump(folder, shape, surface, triangles):
    buffers = {0: (SHAPE.itemsize, shape.tobytes()), 1: (SURFACE.itemsize, surface.tobytes())}
    return write_dump(folder, INPUTS, buffers, triangles)[0]


@pytest.fixture(scope="module")
def dumped(tmp_path_factory):
    return dump(tmp_path_factory.mktemp("dump"), *ring())


@pytest.fixture
def blender(tmp_path):
    """Runs Python with bpy in the test's folder, where a deprecated call is an error."""
    for folder in {Path(dv.__file__).parent, Path(dv._core.__file__).parent}:  # two in an editable install
        shutil.copytree(folder, tmp_path / "d3dvertex", dirs_exist_ok=True)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(SCRIPT.parent)])}

    def run(*arguments, status=0):
        command = [PYTHON, "-B", "-W", "error::DeprecationWarning", *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def exported(folder):
    """The vertices of each slot, and the triangles."""
    wide = "R32_UINT" in (folder / "body.fmt").read_text().partition("element[")[0]
    triangles = np.fromfile(folder / "body.ib", "<u4" if wide else "<u2").reshape(-1, 3)
    return np.fromfile(folder / "body.vb0", SHAPE), np.fromfile(folder / "body.vb1", SURFACE), triangles


def test_no_edit_gives_the_same_triangles_and_bytes(blender, dumped, tmp_path):
    blender(SCRIPT, dumped, "body.fmt", "--levels", "0")
    (shape, surface, triangles), (new_shape, new_surface, new_triangles) = ring(), exported(tmp_path)
    assert len(new_shape) == len(shape)
    assert new_shape[new_triangles].tobytes() == shape[triangles].tobytes()
    surface["uv1"][:, 1] = 1 - (
        1 - surface["uv1"][:, 1]
    )  # the one rounding: Blender holds 1 - v as a float32
    assert new_surface[new_triangles].tobytes() == surface[triangles].tobytes()


def test_collapsed_and_two_sided_triangles_survive(blender, tmp_path):
    shape, surface, _ = ring()
    triangles = np.uint16([[0, 1, 49], [0, 49, 1], [0, 1, 49], [2, 2, 3], [0, ACROSS, 1]])
    blender(SCRIPT, dump(tmp_path, shape[:60], surface[:60], triangles), "body.fmt", "--levels", "0")
    new_shape, _, new_triangles = exported(tmp_path)
    assert new_shape[new_triangles].tobytes() == shape[triangles].tobytes()


def test_subdivision_stays_on_the_surface_with_its_skin_and_tangents(blender, dumped, tmp_path):
    assert "30720 triangles in, 184320 out" in blender(SCRIPT, dumped, "body.fmt")
    shape, surface, triangles = exported(tmp_path)
    assert len(triangles) / 2 < len(shape) < len(triangles) * 0.55  # welded, and so past 16 bits

    u, v = coordinates(shape["position"])
    positions, normals, tangents = torus(u, v)
    np.testing.assert_allclose(shape["position"], positions, atol=0.01)
    np.testing.assert_allclose(shape["normal"][:, :3] / 127.5 - 1, normals, atol=0.02)
    np.testing.assert_allclose(shape["tangent"][:, :3] / 127, tangents, atol=0.03)
    assert (shape["tangent"][:, 3] == 127).all()
    np.testing.assert_allclose(surface["color"], colors(u, v), atol=3)
    for name in ("uv", "uv1"):
        np.testing.assert_allclose((surface[name] - np.column_stack([u, v]) + 0.5) % 1, 0.5, atol=0.005)

    assert (surface["weights"].sum(axis=1) == 255).all()
    dense = np.zeros((len(u), BONES))
    np.add.at(dense, (np.arange(len(u))[:, None], surface["bones"]), surface["weights"] / 255)
    np.testing.assert_allclose(dense, bone_weights(u), atol=0.02)

    a, b, c = shape["position"][triangles].transpose(1, 0, 2)
    assert ((np.cross(b - a, c - a) * normals[triangles[:, 0]]).sum(axis=1) > 0).all()
    # No seam has opened: a closed torus has two triangles for each point.
    assert len(np.unique(shape["position"], axis=0)) * 2 == len(triangles)


def test_a_missing_dump_is_named(blender):
    assert blender(SCRIPT, "missing.fmt", "body.fmt", status=1).count("missing.fmt") == 1


def test_the_manuals_example_runs(blender, dumped, tmp_path):
    for path in dumped.parent.iterdir():
        shutil.copy(path, tmp_path / f"{path.name.partition('=')[0]}.txt")
    blender("-c", examples(ROOT / "docs" / "blender.md"))
    shape, _, triangles = exported(tmp_path)
    assert len(triangles) == 30720 and shape["position"][:, 2].max() == 3
