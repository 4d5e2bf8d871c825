"""Imports run one way: panels and operators use pnp_addon, which uses core."""

import ast
import subprocess
import sys
import tomllib
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LAYERS = {"core": 0, "pnp_addon": 1, "operators": 2, "panels": 3}
SOURCES = [path.relative_to(ROOT) for layer in LAYERS for path in sorted((ROOT / layer).rglob("*.py"))]


def imported_names(source):
    """Every dotted name that a file imports, at any depth. The project's own start with `root`."""
    for node in ast.walk(ast.parse((ROOT / source).read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), ".".join(("root", *source.parent.parts)))
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.fixture(scope="module")
def imports():
    return [(source, name.split(".")) for source in SOURCES for name in imported_names(source)]


def test_no_layer_imports_one_above_it(imports):
    own = [(source, name[1]) for source, name in imports if name[0] == "root"]
    assert [(source, layer) for source, layer in own if LAYERS.get(layer, 0) > LAYERS[source.parts[0]]] == []


def test_core_needs_no_blender(imports):
    blender = {"bpy", "bpy_extras", "mathutils", "bmesh", "gpu", "blf", "addon_utils"}
    assert [source for source, name in imports if source.parts[0] == "core" and name[0] in blender] == []


def test_only_training_imports_torch(imports):
    users = {source.parts[:3] for source, name in imports if name[0] in ("torch", "onnx")}
    assert {parts[:2] for parts in users - {("core", "cli", "train.py")}} == {("core", "training")}


def test_only_the_command_line_imports_the_command_line(imports):
    users = {source.parts[:2] for source, name in imports if name[:3] == ["root", "core", "cli"]}
    assert {parts for parts in users if parts[0] == "core"} == {("core", "cli")}


def test_own_imports_are_relative(imports):
    assert [source for source, name in imports if name[0] in ("pnp_mocap", *LAYERS)] == []


def test_every_package_is_shipped():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    assert set(listed) == {"pnp_mocap"} | {".".join(("pnp_mocap", *source.parent.parts)) for source in SOURCES}


@pytest.mark.parametrize(("arguments", "unwanted"), [(["--help"], "numpy"), (["convert", "--help"], "scipy")])
def test_start_up_loads_no_heavy_library(arguments, unwanted):
    code = f"import sys; from pnp_mocap.core.cli import main; main({arguments}); sys.exit({unwanted!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
