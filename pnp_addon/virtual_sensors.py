"""Simulated sensors: empties on a rig's bones, and the motion that carries them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ..core.body.motion import Motion
from ..core.body.sites import SITE_JOINT, site_offsets
from ..core.errors import InputError
from ..core.retarget.capture import Capture
from .baking import frame_rate
from .rigs import read_rig

_SITE_KEY = "pnp_site"
_HALF_SIZE = np.array([0.02, 0, 0])  # metres


def sensors_of(armature: Object) -> dict[str, Object]:
    return {obj[_SITE_KEY]: obj for obj in armature.children if obj.get(_SITE_KEY) in SITE_JOINT}


def place_sensors(armature: Object, scene: Scene, sites: Sequence[str]) -> None:
    """Add those that are missing, at their usual places. Sites whose bone the rig lacks are left out."""
    capture, present = Capture(read_rig(armature), scene.pnp.height), sensors_of(armature)
    for site, place in zip(sites, site_offsets(capture.offsets, sites), strict=True):
        joint = SITE_JOINT[site]
        if site in present or (bone := capture.bone_of(joint)) is None:
            continue
        sensor = bpy.data.objects.new(f"IMU {site}", None)
        sensor[_SITE_KEY] = site
        sensor.parent, sensor.parent_type, sensor.parent_bone = armature, "BONE", bone
        # Blender hangs a child from the bone's tail.
        sensor.matrix_parent_inverse = Matrix.Translation((0, -armature.data.bones[bone].length, 0))
        sensor.location = capture.to_bone(joint, place)
        sensor.empty_display_type, sensor.show_in_front = "CUBE", True
        sensor.empty_display_size = np.linalg.norm(capture.to_bone(joint, place + _HALF_SIZE) - sensor.location)
        scene.collection.objects.link(sensor)


def frames_of(armature: Object, scene: Scene) -> range:
    """The active action's, or else the scene's."""
    action = armature.animation_data and armature.animation_data.action
    first, last = map(round, action.frame_range) if action else (scene.frame_start, scene.frame_end)
    return range(first, last + 1)


def simulation(armature: Object, scene: Scene, folder: Path) -> dict[str, Any]:
    """The arguments of `trial.write_log` but the log's path. The motion is saved in `folder`."""
    sensors, frames = sensors_of(armature), frames_of(armature, scene)
    if not sensors:
        raise InputError(f"'{armature.name}' has no virtual sensors. Add them first.")
    if len(frames) < 2:
        raise InputError(f"'{armature.name}' is animated for one frame only. Give it a longer action.")
    capture = Capture(read_rig(armature), scene.pnp.height)
    places = {}
    for site, sensor in sensors.items():
        if (bone := capture.bone_of(SITE_JOINT[site])) is None:
            raise InputError(f"No bone is mapped for '{sensor.name}'. Map one, or delete that sensor.")
        to_bone = (armature.matrix_world @ armature.pose.bones[bone].matrix).inverted_safe()
        places[site] = capture.from_bone(SITE_JOINT[site], np.array(to_bone @ sensor.matrix_world.translation)).tolist()
    performed_motion(armature, scene, capture, frames).save(folder / "performed.npz")
    settings = {name: getattr(scene.pnp_virtual, name) for name in ("profile", "rate", "seed")}
    return settings | {"motion": str(folder / "performed.npz"), "places": places}


def performed_motion(armature: Object, scene: Scene, capture: Capture, frames: range) -> Motion:
    """As Blender plays it, with constraints, NLA and the object's own animation."""
    bones = [armature.pose.bones[name] for name in capture.bones]
    from_world, shown = armature.matrix_world.inverted(), (scene.frame_current, scene.frame_subframe)
    matrices = np.empty((len(frames), len(bones), 4, 4))
    for row, frame in enumerate(frames):
        scene.frame_set(frame)
        moved = from_world @ armature.matrix_world
        matrices[row] = [moved @ bone.matrix for bone in bones]
    scene.frame_set(shown[0], subframe=shown[1])
    return capture.motion(matrices, frame_rate(scene))
