"""The scene's choices about a log and how to solve it, and the add-on's preferences."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, FloatProperty, PointerProperty, StringProperty
from bpy.types import Scene

from ..core.limits import MAX_HEIGHT_M, MIN_HEIGHT_M

# From 4.5 Blender marks a path that starts with // as an error, unless its property says that it copes.
PATH_OPTIONS = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


def absolute_path(path: str) -> Path:
    """A path as typed in Blender, where // is the folder of the .blend file."""
    return Path(bpy.path.abspath(path)).expanduser().absolute()


class PNP_Settings(bpy.types.PropertyGroup):
    log_path: StringProperty(
        name="Log",
        description="A sensor log, a folder with one log for each sensor, or a motion file",
        subtype="FILE_PATH",
        options=PATH_OPTIONS,
    )
    height: FloatProperty(
        name="Height",
        description="The performer's height in metres. It sets the length of each stride",
        default=1.75,
        min=MIN_HEIGHT_M,
        max=MAX_HEIGHT_M,
        step=1,
    )
    flat_floor: BoolProperty(name="Flat Floor", description="Keep every step on the floor. Turn it off for stairs")


classes = (PNP_Settings,)


def register() -> None:
    Scene.pnp = PointerProperty(type=PNP_Settings)


def unregister() -> None:
    del Scene.pnp
