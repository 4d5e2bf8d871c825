"""A rendered picture of a baked take: several poses along its path. It changes the open scene."""

from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, Object, Scene
from mathutils import Matrix, Vector

from ..core.arrays import Array
from . import actions
from .builtin_rig import material
from .exports import quiet

_POSES = 7
_WIDTH, _HEIGHT = 1000, 360
_SKY = (0.45, 0.45, 0.45, 1)


def write_png(path: Path, armature: Object, action: Action) -> None:
    actions.assign(armature, action)
    stage = bpy.data.scenes.new("Portrait")
    statues = _statues(armature, action)
    for statue in statues:
        stage.collection.objects.link(statue)
    points = np.array([vertex.co for statue in statues for vertex in statue.data.vertices] or np.eye(3))
    _add_surroundings(stage, points[:, 2].min())
    _add_camera(stage, points)
    stage.render.resolution_x, stage.render.resolution_y = _WIDTH, _HEIGHT
    stage.render.engine = "CYCLES"  # the one engine that needs no graphics driver
    stage.cycles.samples, stage.cycles.max_bounces, stage.cycles.use_denoising = 12, 0, False
    stage.view_settings.view_transform = "Standard"
    with quiet():
        bpy.ops.render.render(scene=stage.name)
        bpy.data.images["Render Result"].save_render(str(path), scene=stage)


def _statues(armature: Object, action: Action) -> list[Object]:
    """Copies of the character's meshes, evenly spaced along the way that it goes."""
    scene = bpy.context.scene
    meshes = [obj for obj in scene.objects if obj.type == "MESH" and obj.find_armature() == armature]
    first, last = action.frame_range
    frames = np.linspace(first, last, 120).round().astype(int).tolist()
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


def _add_surroundings(stage: Scene, floor_height: float) -> None:
    floor = bpy.data.meshes.new("Floor")
    corners = [(x * 500, y * 500, floor_height) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    floor.from_pydata(corners, [], [range(4)])
    floor.materials.append(material("Floor", (0.55, 0.58, 0.62, 1)))
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.rotation_euler = 3, (0.7, 0.2, 0.2)
    for obj in (bpy.data.objects.new("Floor", floor), sun):
        stage.collection.objects.link(obj)
    stage.world = bpy.data.worlds.new("Sky")
    stage.world.color = _SKY[:3]
    for node in stage.world.node_tree.nodes if stage.world.node_tree else ():
        if node.type == "BACKGROUND":
            node.inputs["Color"].default_value = _SKY


def _add_camera(stage: Scene, points: Array) -> None:
    """From the side and a little ahead, so that the figures walk from left to right."""
    x, y, _ = points[-1] - points[0]
    forward = Vector((x, y, 0)).normalized()
    axes = (forward.cross((0, 0, 1)) + 0.4 * forward + Vector((0, 0, 0.25))).to_track_quat("Z", "Y").to_matrix()
    seen = points @ np.array(axes)
    width, height, depth = np.ptp(seen, axis=0)
    lens = bpy.data.cameras.new("Camera")
    lens.type, lens.ortho_scale = "ORTHO", 1.15 * max(width, height * _WIDTH / _HEIGHT)
    lens.clip_end = 20 * (depth + lens.ortho_scale)
    place = (seen.min(0) + seen.max(0)) / 2 + (0, 0, depth + 2 * lens.ortho_scale)
    stage.camera = bpy.data.objects.new("Camera", lens)
    stage.camera.matrix_world = axes.to_4x4() @ Matrix.Translation(place)
    stage.collection.objects.link(stage.camera)
