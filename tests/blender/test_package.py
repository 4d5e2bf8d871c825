import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import addon_utils
import bl_pkg
import bpy
import pytest
from bl_ext.user_default.pnp_mocap.core.errors import InputError
from bl_ext.user_default.pnp_mocap.pnp_addon.worker import Worker
from installation import PACKAGE, ROOT


def test_the_zip_passes_blenders_validator(built_zip):
    validator = Path(bl_pkg.__file__).parent / "cli" / "blender_ext.py"
    assert subprocess.run([sys.executable, validator, "validate", built_zip]).returncode == 0


def test_the_zip_holds_the_product_alone_at_the_packages_version(built_zip):
    with zipfile.ZipFile(built_zip) as archive:
        folders = {name.split("/")[0] for name in archive.namelist() if "/" in name}
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
    assert folders == {"core", "operators", "panels", "pnp_addon", "wheels"}
    assert not [wheel for wheel in manifest["wheels"] if "numpy" in wheel or "torch" in wheel]
    assert manifest["version"] == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]


def traces():
    """Everything of the add-on's that Blender knows."""
    owners = (bpy.types.Scene, bpy.types.WindowManager, bpy.types.Object, bpy.types.Armature)
    handlers = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
    return sorted(
        [name for name in dir(bpy.types) if name.startswith("PNP_")]
        + [name for owner in owners for name in owner.bl_rna.properties.keys() if name.startswith("pnp")]  # noqa: SIM118
        + [f.__name__ for kind in handlers if isinstance(kind, list) for f in kind if "pnp_mocap" in f.__module__]
    )


def test_disabling_leaves_nothing_behind_and_enabling_restores_it():
    enabled = traces()
    addon = sys.modules[PACKAGE]
    addon.unregister()
    try:
        assert traces() == []
    finally:
        addon.register()
    assert enabled == traces() != []
    assert addon_utils.check(PACKAGE) == (True, True)


def test_a_crashed_worker_says_why():
    worker = Worker()
    worker.start("no_such_module.run")
    with pytest.raises(InputError, match="No module named"):
        worker.result()
    worker.close()
    assert not worker.folder.exists()


def test_everything_in_the_sidebar_has_a_tooltip():
    operators = [getattr(bpy.ops.pnp, name).get_rna_type() for name in dir(bpy.ops.pnp)]
    groups = [cls.bl_rna for cls in bpy.types.PropertyGroup.__subclasses__() if "pnp_mocap" in cls.__module__]
    properties = [prop for owner in operators + groups for prop in owner.properties if prop.is_runtime]
    items = [item for prop in properties if prop.type == "ENUM" for item in prop.enum_items_static]
    assert len(operators) > 10 and len(properties) > 40
    assert [each.identifier for each in operators + properties + items if not each.description] == []


def test_enabling_imports_no_heavy_library():
    script = (
        "import sys, addon_utils, installation; before = set(sys.modules);"
        f"addon_utils.enable({PACKAGE!r}, default_set=True); assert {PACKAGE!r} in sys.modules;"
        "print(*set(sys.modules) - before); installation.leave(0)"
    )
    started = subprocess.run(
        [sys.executable, "-c", f"import bpy; {script}"],
        cwd=Path(__file__).parent,
        check=True,
        capture_output=True,
        text=True,
    )
    assert {"numpy", "scipy", "onnxruntime", "mujoco", "serial", "tqdm"}.isdisjoint(started.stdout.split())
