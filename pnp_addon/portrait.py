"""A rendered picture of a baked take: several poses along its path. It changes the open scene."""

from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, Object
from mathutils import Matrix, Vector

from . import actions
from .builtin_rig import material

_POSES = 7
_TOWARDS_CAMERA = Vector((1, -0.45, 0.3))


def write_png(path: Path, armature: Object, action: Action) -> None:
    scene = bpy.context.scene
    actions.assign(armature, action)
    statues = _statues(armature, action)
    stage = bpy.data.scenes.new("Portrait")
    for statue in statues:
        stage.collection.objects.link(statue)
    corners = [vertex.co for statue in statues for vertex in statue.data.vertices]
    _add_surroundings(stage, min((corner.z for corner in corners), default=0))
    stage.render.resolution_x, stage.render.resolution_y = 1000, 360
    _add_camera(stage, corners or [Vector(), Vector((1, 1, 1))])
    scene.frame_set(scene.frame_start)

    stage.render.engine = "CYCLES"  # the one engine that needs no graphics driver
    stage.cycles.samples, stage.cycles.max_bounces, stage.cycles.use_denoising = 16, 1, False
    stage.view_settings.view_transform = "Standard"
    bpy.ops.render.render(scene=stage.name)
    bpy.data.images["Render Result"].save_render(str(path), scene=stage)


def _statues(armature: Object, action: Action) -> list[Object]:
    """Copies of the character's meshes, evenly spaced along the way that it goes."""
    scene = bpy.context.scene
    meshes = [obj for obj in scene.objects if obj.type == "MESH" and obj.find_armature() == armature]
    frames = np.linspace(*action.frame_range, 120).round().astype(int).tolist()
    places = []
    for frame in frames:
        scene.frame_set(frame)
        places.append(np.mean([bone.head for bone in armature.pose.bones], 0))
    travelled = np.linalg.norm(np.diff(places, axis=0, prepend=places[:1]), axis=1).cumsum()
    statues = []
    for index in np.searchsorted(travelled, np.linspace(0, 0.985 * travelled[-1], _POSES)):
        scene.frame_set(frames[index])
        for obj in meshes:
            mesh = bpy.data.meshes.new_from_object(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()))
            mesh.transform(obj.matrix_world)
            statues.append(bpy.data.objects.new("Pose", mesh))
    return statues


def _add_surroundings(stage: bpy.types.Scene, floor_height: float) -> None:
    floor = bpy.data.meshes.new("Floor")
    floor.from_pydata(
        [(x * 500, y * 500, floor_height) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))], [], [range(4)]
    )
    floor.materials.append(material("Floor", (0.55, 0.58, 0.62, 1)))
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.rotation_euler = 3, (0.7, 0.4, 0.2)
    stage.world = bpy.data.worlds.new("Sky")
    stage.world.color = (0.45, 0.45, 0.45)
    if stage.world.node_tree:
        next(node for node in stage.world.node_tree.nodes if node.type == "BACKGROUND").inputs[0].default_value = (
            0.45,
            0.45,
            0.45,
            1,
        )
    for obj in (bpy.data.objects.new("Floor", floor), sun):
        stage.collection.objects.link(obj)


def _add_camera(stage: bpy.types.Scene, points: list[Vector]) -> None:
    stage.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    stage.collection.objects.link(stage.camera)
    axes = _TOWARDS_CAMERA.to_track_quat("Z", "Y").to_matrix()
    seen = np.array(points) @ np.array(axes)
    (width, height, depth), middle = np.ptp(seen, axis=0), (seen.min(0) + seen.max(0)) / 2
    lens = stage.camera.data
    lens.type, lens.ortho_scale = (
        "ORTHO",
        1.15 * max(width, height * stage.render.resolution_x / stage.render.resolution_y),
    )
    lens.clip_end = 20 * (depth + lens.ortho_scale)
    stage.camera.matrix_world = axes.to_4x4() @ Matrix.Translation(
        middle + np.array([0, 0, depth + 2 * lens.ortho_scale])
    )
