"""The zip in a Blender executable, whose `-c` commands get a barer context than the bpy module gives."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pnp_mocap.core.body.choreography import stroll

BUILD = Path(__file__).resolve().parents[2] / "scripts" / "build_extension.py"


@pytest.mark.skipif(not shutil.which("blender"), reason="there is no blender on the PATH")
def test_a_rig_file_exports_its_first_log(tmp_path):
    def blender(*arguments):
        environment = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "home")}
        subprocess.run(["blender", "-b", *arguments], cwd=tmp_path, env=environment, check=True)

    (tmp_path / "home").mkdir()
    subprocess.run([sys.executable, BUILD, "--output", tmp_path], check=True)
    blender("-c", "extension", "install-file", "-r", "user_default", "-e", next(tmp_path.glob("*.zip")).name)
    stroll(1).save(tmp_path / "walk.npz")
    blender("-c", "pnp_mocap", "convert", "walk.npz", "-o", "rig.blend")
    blender("rig.blend", "-c", "pnp_mocap", "convert", "walk.npz", "-o", "out", "--format", "fbx,glb")
    for name in ("walk.fbx", "walk.glb"):
        assert b"left_knee" in (tmp_path / "out" / name).read_bytes()
