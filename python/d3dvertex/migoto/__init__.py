"""Meshes to and from 3DMigoto's files: frame analysis dumps, and the sets that its Blender add-ons export."""

from ._load import load, load_vertices
from ._save import save
from ._sets import files

__all__ = ["files", "load", "load_vertices", "save"]
