"""Baking onto an armature: at once from a motion, or from a log by way of a worker process."""

from dataclasses import asdict

import bpy
from bpy.types import Action, Object, Scene

from ..core.body.motion import Motion
from ..core.errors import InputError
from ..core.reporting import SILENT, Reporter
from ..core.retarget.bake import bake
from ..core.retarget.bake_options import BakeOptions
from ..core.retarget.curves import Curves
from . import actions
from .bake_settings import bake_options
from .recipes import Recipe
from .rigs import read_rig
from .worker import Worker

_CURVES_FILE = "curves.npz"


def frame_rate(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def bake_motion(
    armature: Object,
    motion: Motion,
    scene: Scene,
    name: str,
    start_frame: int | None = None,
    options: BakeOptions | None = None,
    reporter: Reporter = SILENT,
) -> Action:
    """A new action on the armature. What is not given comes from the scene and its sidebar."""
    actions.check_can_animate(armature)
    options = options or bake_options(scene)
    start_frame = scene.frame_start if start_frame is None else start_frame
    curves = bake(motion, read_rig(armature), options, frame_rate(scene), start_frame, reporter)
    return _attach(armature, curves, scene, name, options)


class LogBake:
    """Nothing in the file changes until `finish`, so the bake can be cancelled, and is one undo step."""

    def __init__(self, armature: Object, scene: Scene, recipe: Recipe, worker: Worker) -> None:
        actions.check_can_animate(armature)
        # Undo frees what Python points to, so both are looked up again at the end.
        self._armature, self._scene = armature.session_uid, scene.session_uid
        self._recipe, self._worker = recipe, worker
        worker.start(
            "retarget.job.bake_file",
            path=str(recipe.log),
            options=asdict(recipe.options),
            rig=read_rig(armature).to_json(),
            bake_options=asdict(recipe.bake_options),
            fps=frame_rate(scene),
            start_frame=recipe.start_frame,
            output=str(worker.folder / _CURVES_FILE),
        )

    def finish(self) -> Action:
        self._worker.result()
        armature = next((obj for obj in bpy.data.objects if obj.session_uid == self._armature), None)
        scene = next((scene for scene in bpy.data.scenes if scene.session_uid == self._scene), None)
        if armature is None or scene is None:
            raise InputError("The armature was deleted during the bake. Bake again.")
        actions.check_can_animate(armature)
        curves = Curves.load(self._worker.folder / _CURVES_FILE)
        action = _attach(armature, curves, scene, self._recipe.name, self._recipe.bake_options)
        self._recipe.store(action)
        return action


def _attach(armature: Object, curves: Curves, scene: Scene, name: str, options: BakeOptions) -> Action:
    action = actions.new_action(name, curves, armature)
    first, last = curves.frame_range
    if options.push_to_nla:
        actions.push_to_nla(armature, action, first)
    else:
        actions.assign(armature, action)
    if scene.pnp_bake.extend_scene:
        scene.frame_end = max(scene.frame_end, last)
    return action
