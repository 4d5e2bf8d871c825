"""The built-in armature and its mannequin."""

import bpy
import numpy as np
from bpy.types import Context, Material, Object

from ..core.arrays import Array
from ..core.body.skeleton import JOINTS, PARENTS
from ..core.retarget import mannequin

_COLOURS = {"PNP Mannequin": (0.72, 0.5, 0.3, 1), "PNP Joints": (0.03, 0.09, 0.13, 1)}


def add_armature(context: Context, offsets: Array) -> Object:
    """Add a skinned rig of the (22, 3) joint offsets at the world's origin, and make it the active object."""
    if context.object and context.object.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for obj in context.selected_objects:
        obj.select_set(False)
    armature = bpy.data.objects.new("PNP Rig", bpy.data.armatures.new("PNP Rig"))
    armature.data.display_type = "STICK"
    context.collection.objects.link(armature)
    context.view_layer.objects.active = armature
    armature.select_set(True)

    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for name, parent, head, tail in zip(JOINTS, PARENTS, *mannequin.bones(offsets), strict=True):
        bone = bones.new(name)
        bone.head, bone.tail = head, tail
        bone.parent = bones[JOINTS[parent]] if parent >= 0 else None
    bpy.ops.object.mode_set(mode="OBJECT")

    body = _skinned_mesh(mannequin.mesh(offsets))
    body.parent = body.modifiers.new("Armature", "ARMATURE").object = armature
    context.collection.objects.link(body)
    return armature


def material(name: str, colour: tuple[float, ...]) -> Material:
    made = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        made.use_nodes = True
    shader = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    made.diffuse_color = shader.inputs["Base Color"].default_value = colour
    return made


def _skinned_mesh(shape: mannequin.Mesh) -> Object:
    mesh = bpy.data.meshes.new("PNP Mannequin")
    mesh.from_pydata(shape.vertices.tolist(), [], shape.faces.tolist(), shade_flat=False)
    for name, colour in _COLOURS.items():
        mesh.materials.append(bpy.data.materials.get(name) or material(name, colour))
    mesh.polygons.foreach_set("material_index", shape.is_accent.astype(np.int32))
    body = bpy.data.objects.new(mesh.name, mesh)
    for name, weights in zip(JOINTS, shape.weights.T, strict=True):
        group = body.vertex_groups.new(name=name)
        for weight in np.unique(weights[weights > 0]):
            group.add(np.flatnonzero(weights == weight).tolist(), weight, "REPLACE")
    return body
