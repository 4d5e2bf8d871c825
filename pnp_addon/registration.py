"""Registers every `pnp_addon/*settings.py` and every module of `operators` and `panels`.

Such a module may have a `classes` tuple and `register()` and `unregister()` functions. They are all imported when
Blender starts, so they import numpy, and whatever needs it, only inside functions.
"""

from importlib import import_module
from pathlib import Path
from types import ModuleType

import bpy

PACKAGE = __name__.rsplit(".", 2)[0]
_PATTERNS = ("pnp_addon/*settings.py", "operators/[!_]*.py", "panels/[!_]*.py")


def register() -> None:
    modules = _modules()
    for cls in _classes(modules):
        bpy.utils.register_class(cls)
    for module in modules:
        if hasattr(module, "register"):
            module.register()


def unregister() -> None:
    modules = _modules()
    for module in reversed(modules):
        if hasattr(module, "unregister"):
            module.unregister()
    for cls in reversed(_classes(modules)):
        bpy.utils.unregister_class(cls)


def _modules() -> list[ModuleType]:
    files = [file for pattern in _PATTERNS for file in sorted(Path(__file__).parents[1].glob(pattern))]
    return [import_module(f"{PACKAGE}.{file.parent.name}.{file.stem}") for file in files]


def _classes(modules: list[ModuleType]) -> list[type]:
    """Sub-panels come last, because their parents must exist."""
    classes = [cls for module in modules for cls in getattr(module, "classes", ())]
    return sorted(classes, key=lambda cls: hasattr(cls, "bl_parent_id"))
