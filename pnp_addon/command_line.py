"""`blender -b [rig.blend] -c pnp_mocap ...`: the plain command, with the formats that need Blender."""

import hashlib
from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.types import Object

from ..core import cli
from ..core.cli.host import Host
from ..core.errors import InputError
from ..core.jobs.host import BLENDER_FORMATS
from ..core.options import Options
from ..core.reporting import Reporter
from ..core.retarget import bake_arguments, bone_map
from ..core.retarget.bake_options import BakeOptions
from . import actions, baking, exports, portrait, rigs
from .bake_settings import bake_options
from .builtin_rig import add_armature
from .recipes import Recipe

if TYPE_CHECKING:
    from ..core.body.motion import Motion

_WRITERS = {
    ".blend": exports.write_blend,
    ".fbx": exports.write_fbx,
    ".glb": exports.write_glb,
    ".png": portrait.write_png,
}


def main(argv: list[str]) -> int:
    return cli.main(argv, BlenderHost())


class BlenderHost(Host):
    """Bakes each output into a fresh copy of the open file, or into an empty one."""

    program = "blender -b [RIG.blend] -c pnp_mocap"
    formats = BLENDER_FORMATS

    def __init__(self) -> None:
        self._file = bpy.data.filepath
        self.inputs = (Path(self._file),) if self._file else ()
        self._armature: str | None = None
        self._bone_map: dict[str, str] = {}
        self._options = BakeOptions()

    def add_arguments(self, parser: ArgumentParser) -> None:
        bake_arguments.add_arguments(parser)

    def prepare(self, args: Namespace) -> dict[str, Any]:
        self._options = bake_arguments.options_from(args, bake_options(bpy.context.scene))
        self._bone_map = bone_map.load_preset(args.bone_map) if args.bone_map else {}
        settings = asdict(self._options)
        if (self._file or args.armature) and (armature := _chosen_armature(args.armature)):
            actions.check_can_animate(armature)
            self._armature = armature.name
            settings |= {"armature": armature.name, "bone_map": rigs.read_rig(armature, self._bone_map).bone_map}
        if self._file:
            with Path(self._file).open("rb") as file:
                settings["rig_file"] = hashlib.file_digest(file, "sha256").hexdigest()
        return settings

    def write(self, motion: "Motion", path: Path, source: Path, options: Options, reporter: Reporter) -> None:
        scene = self._fresh_scene()
        if options.fps or not self._file:
            scene.render.fps = round(motion.fps)
            scene.render.fps_base = scene.render.fps / motion.fps
        if not self._file:
            scene.frame_end = scene.frame_start
        armature = scene.objects[self._armature] if self._armature else add_armature(bpy.context, motion.offsets)
        if self._bone_map and self._armature:
            rigs.set_edited_map(armature, self._bone_map)
        chosen = self._options
        if path.suffix.lower() != ".blend":  # only the deforming bones are exported, and FK drives them exactly
            chosen = replace(chosen, rigify="fk")
        recipe = Recipe(source.absolute(), options, chosen, scene.frame_start)
        action = baking.bake_motion(armature, motion, scene, recipe.name, options=chosen, reporter=reporter)
        recipe.store(action)
        _WRITERS[path.suffix.lower()](path, armature, action)

    def _fresh_scene(self) -> bpy.types.Scene:
        """Also for the first output: until a file is loaded from here, the exporters' context has no objects."""
        if self._file:
            bpy.ops.wm.open_mainfile(filepath=self._file)
        else:
            bpy.ops.wm.read_homefile(use_empty=True)
        return bpy.context.scene


def _chosen_armature(name: str | None) -> Object | None:
    """None if there is no armature to choose, so that the built-in one is added."""
    armatures = {obj.name: obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE"}
    if name in armatures:
        return armatures[name]
    if name is None and len(armatures) <= 1:
        return next(iter(armatures.values()), None)
    if not armatures:
        raise InputError(f"There is no armature '{name}'. Name the file that holds it: blender -b RIG.blend -c ...")
    cause = "The scene has several armatures" if name is None else f"The scene has no armature '{name}'"
    raise InputError(f"{cause}. Give --armature one of: {', '.join(armatures)}.")
