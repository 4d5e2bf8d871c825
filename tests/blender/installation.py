"""Builds the real zip and installs it in the bpy module, away from the user's own Blender."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = "bl_ext.user_default.pnp_mocap"


def install(home):
    """Import bpy with its settings in the folder `home`, enable the extension there, and return the zip's path."""
    build = [sys.executable, ROOT / "scripts" / "build_extension.py", "--output", home]
    archive = subprocess.run(build, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
    os.environ["BLENDER_USER_RESOURCES"] = str(home)
    import bpy

    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    assert PACKAGE in bpy.context.preferences.addons, "the extension did not start"
    return Path(archive)


def empty_file():
    import bpy

    # read_factory_settings would disable the extension and delete its wheels.
    bpy.ops.wm.read_homefile(use_empty=True)


def leave(status):
    """bpy hangs at a normal exit while anything is registered."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
