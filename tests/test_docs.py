"""Runs every Python example in the README and the manual.

test_consumer.py compiles the C++ ones, and test_blender.py runs those for Blender.
"""

import re
import shutil
import subprocess
import sys

import d3dvertex as dv
import pytest
from support import ROOT, need_module

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS = {
    "preview.md": ["moderngl", "PIL"],
    "renderers.md": ["moderngl", "OpenGL", "wgpu", "panda3d", "cffi"],
}


def examples(page):
    return "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M))


def run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if examples(page) and page.name != "blender.md"],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path):
    for module in NEEDS.get(page.name, []):
        need_module(module)
    for path in (ROOT / "tests" / "data" / "dumps").glob("000042-*"):  # as 000042-vb0.txt and so on
        shutil.copy(path, tmp_path / (path.name.partition("=")[0] + path.suffix))
    (tmp_path / "page.py").write_text(examples(page), encoding="utf-8")
    run([sys.executable, "page.py"], tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_reference_names_everything_public():
    text = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    names = [name for name in dv.__all__ if not name.startswith("D3DFVF_")]
    for cls in (dv.Format, dv.Element, dv.Layout, dv.XMCOLOR, dv.Vertex, dv.VertexArray, dv.Mesh):
        names += [name for name in vars(cls) if not name.startswith("_")]
    assert [name for name in names if not re.search(rf"\b{name}\b", text)] == []
