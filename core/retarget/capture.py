"""Retargeting in reverse: the motion of the skeleton that an animated rig performs."""

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.legs import HIPS
from ..body.motion import Motion
from ..body.skeleton import JOINT, JOINTS, PARENTS, local_rotations, rest_offsets
from .bone_map import SIDES, check
from .rig import Rig
from .segments import Segments, arm_twist
from .stage import Stage


class Capture:
    """The skeleton gets the rig's own hips, legs and feet, scaled to a stature, so that planted feet stay planted."""

    def __init__(self, rig: Rig, height: float) -> None:
        self.offsets = rest_offsets(height)
        self._stage = stage = Stage(check(rig), self.offsets)
        segments = Segments(rig, stage, self.offsets)
        self._lift = segments.lift
        mapped = {joint: rig.bone_map[joint] for joint in JOINTS if joint in rig.bone_map}
        self._joints = list(mapped)
        self.bones = [_shown_by(rig, joint) for joint in mapped]
        """The bones whose evaluated matrices `motion` takes."""
        self._rest = stage.rotations(self.bones)
        self._alignments = segments.alignments[[segments.index[name] for name in mapped.values()]]

        heads = dict(zip(mapped, stage.heads(list(mapped.values())), strict=True))
        hip_centre = (heads["left_hip"] + heads["right_hip"]) / 2
        heads["pelvis"] = hip_centre - quaternions.rotate(stage.facing, self.offsets[HIPS].mean(0))
        self._from_bones = np.array(list(heads.values())) - stage.heads(self.bones)
        for joint in heads:
            if joint.endswith(("hip", "knee", "ankle", "foot")):
                parent = JOINTS[PARENTS[JOINT[joint]]]
                alignment = self._alignments[self._joints.index(parent)]
                self.offsets[JOINT[joint]] = quaternions.rotate(alignment, heads[joint] - heads[parent])

    def motion(self, matrices: Array, fps: float) -> Motion:
        """From the (T, B, 4, 4) matrices of `bones` in the armature's space."""
        axes = matrices[..., :3, :3] / np.linalg.norm(matrices[..., :3, :3], axis=-2, keepdims=True)
        posed = quaternions.multiply(self._stage.turn, quaternions.from_matrix(axes))
        turns = quaternions.multiply(posed, quaternions.inverse(self._rest))
        world = quaternions.multiply(turns, quaternions.inverse(self._alignments))
        known = dict(zip(self._joints, world.swapaxes(0, 1), strict=True))
        _complete(known)
        hip = self._joints.index("left_hip")
        left_hip = self._stage.points(matrices[:, hip, :3, 3]) - self._lift
        translation = left_hip - quaternions.rotate(known["pelvis"], self.offsets[JOINT["left_hip"]])
        return Motion(fps, local_rotations(np.stack([known[joint] for joint in JOINTS], 1)), translation, self.offsets)

    def bone_of(self, joint: int) -> str | None:
        return dict(zip(self._joints, self.bones, strict=True)).get(JOINTS[joint])

    def to_bone(self, joint: int, point: Array) -> Array:
        """A point in a joint's frame, in metres, as a point in the space of `bone_of(joint)`."""
        index = self._joints.index(JOINTS[joint])
        from_head = quaternions.rotate(quaternions.inverse(self._alignments[index]), point) + self._from_bones[index]
        return quaternions.rotate(quaternions.inverse(self._rest[index]), from_head) / self._stage.scale

    def from_bone(self, joint: int, point: Array) -> Array:
        """The reverse of `to_bone`."""
        index = self._joints.index(JOINTS[joint])
        from_joint = quaternions.rotate(self._rest[index], point * self._stage.scale) - self._from_bones[index]
        return quaternions.rotate(self._alignments[index], from_joint)


def _shown_by(rig: Rig, joint: str) -> str:
    """The bone that shows where a joint really is. On Rigify any of several controls may have put it there."""
    name = rig.bone_map[joint]
    if not rig.is_rigify:
        return name
    carried = rig.bone_map.get({"pelvis": "left_hip", "spine3": "left_collar"}.get(joint, ""))
    copies = (other for other, bone in rig.bones.items() if bone.parent == name and bone.head == rig.bones[name].head)
    return next((other for other in (rig.ancestors(carried) if carried else copies) if other.startswith("ORG-")), name)


def _complete(world: dict[str, Array]) -> None:
    """Fill in the (T, 4) world rotations of joints that have no bone, and put each hand's twist in its forearm."""
    chest = world.setdefault("spine3", world.get("spine2", world.get("spine1", world["pelvis"])))
    if "spine2" not in world:
        world["spine1"], world["spine2"] = (
            quaternions.slerp(world["pelvis"], chest, share) for share in (1 / 3, 2 / 3)
        )
    for joint, parent in zip(JOINTS[1:], PARENTS[1:], strict=True):
        world.setdefault(joint, world[JOINTS[parent]])
    for side in SIDES:
        forearm = world[f"{side}_elbow"]
        world[f"{side}_elbow"] = quaternions.multiply(forearm, arm_twist(forearm, world[f"{side}_wrist"]))
