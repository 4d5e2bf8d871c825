"""The bones of a rig that follow the motion, and their places and turns in the motion's world.

A turn is a bone's rotation away from its own rest pose, so that its roll and axes do not matter here.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.legs import HIPS
from ..body.skeleton import JOINT, JOINTS, sole_heights
from .bone_map import LIMBS, SIDES, SPINE
from .bone_names import words
from .rig import Rig
from .stage import Stage

_ELBOWS = [JOINT[f"{side}_elbow"] for side in SIDES]
_SHOULDERS = [JOINT[f"{side}_shoulder"] for side in SIDES]
# Beyond the joints, bones can follow each forearm as it would be without its pronation.
_SOURCE = JOINT | {f"{side}_unpronated": len(JOINTS) + index for index, side in enumerate(SIDES)}
_HINGES = {"left_leg": (1, 0, 0), "right_leg": (1, 0, 0), "left_arm": (0, 0, -1), "right_arm": (0, 0, 1)}
_CLEAR_BEND = np.radians(12)
_MAX_HINGE_TWIST = np.radians(60)


class _Drive(NamedTuple):
    """A bone turns `fraction` of the way from one source to another, after `alignment` has put it in the T-pose."""

    part: str
    alignment: Array
    first: str
    second: str
    fraction: float = 0.0


@dataclass
class Pose:
    turns: Array
    """(T, N, 4)"""
    places: Array
    """(T, N, 3) of the bones' heads."""


class Segments:
    def __init__(self, rig: Rig, stage: Stage, offsets: Array) -> None:
        drives = _trunk_drives(rig, stage)
        for limb in LIMBS:
            drives |= _limb_drives(rig, stage, offsets, limb)
        self.names = list(drives)
        self.parts = [drive.part for drive in drives.values()]
        self.index = {name: index for index, name in enumerate(self.names)}
        self.heads = stage.heads(self.names)
        self._of_joint = {joint: self.index[name] for joint, name in rig.bone_map.items() if joint != "root"}
        self.alignments = np.array([drive.alignment for drive in drives.values()])
        self._sources = np.array([(_SOURCE[drive.first], _SOURCE[drive.second]) for drive in drives.values()])
        self._fractions = np.array([drive.fraction for drive in drives.values()])

        # Each head is a sum of links from the point between the hips, and each link turns with one bone.
        lineages = [[self.index[up] for up in rig.ancestors(name) if up in drives] for name in self.names]
        centre = self.heads[self.of_both("hip")].mean(0)
        self._carriers = [lineage[0] if lineage else self._of_joint["pelvis"] for lineage in lineages]
        self._links = self.heads - [self.heads[lineage[0]] if lineage else centre for lineage in lineages]
        self._sums = np.eye(len(drives))
        for row, lineage in zip(self._sums, lineages, strict=True):
            row[lineage] = 1
        self.lift = np.array([0, 0, stage.ankle_height - sole_heights(offsets)[0]])
        """By how much the rig's hips stand higher than the skeleton's."""

    def of_both(self, joint: str) -> list[int]:
        """The segments of a left and a right joint, as far as they are mapped."""
        return [self._of_joint[f"{side}_{joint}"] for side in SIDES if f"{side}_{joint}" in self._of_joint]

    def pose(self, rotations: Array, positions: Array) -> Pose:
        """From the joints' world rotations (T, 22, 4) and positions (T, 22, 3)."""
        sources = np.concatenate([rotations, _unpronated(rotations)], 1)
        turns = quaternions.multiply(blend(sources, self._sources, self._fractions), self.alignments)
        return Pose(turns, self.places(turns, positions[:, HIPS].mean(1) + self.lift))

    def places(self, turns: Array, hip_centre: Array) -> Array:
        return hip_centre[:, None] + self._sums @ quaternions.rotate(turns[:, self._carriers], self._links)


def blend(turns: Array, pairs: Array, fractions: Array) -> Array:
    """(T, N, 4) of (T, M, 4) `turns`: each lies `fractions` (N,) of the way between the columns in `pairs` (N, 2)."""
    blended = turns[:, pairs[:, 0]]
    if (mixed := np.flatnonzero(fractions)).size:
        blended[:, mixed] = quaternions.slerp(blended[:, mixed], turns[:, pairs[mixed, 1]], fractions[mixed])
    return blended


def arm_twist(upper: Array, lower: Array) -> Array:
    """The part of the turn from one (..., 4) bone of an arm to the next that is about the arm's own axis."""
    return quaternions.normalize(
        quaternions.multiply(quaternions.inverse(upper), lower) * (1, 1, 0, 0) + (1e-9, 0, 0, 0)
    )


def _unpronated(rotations: Array) -> Array:
    forearms = rotations[:, _ELBOWS]
    return quaternions.multiply(forearms, quaternions.inverse(arm_twist(rotations[:, _SHOULDERS], forearms)))


def _trunk_drives(rig: Rig, stage: Stage) -> dict[str, _Drive]:
    """The trunk keeps the character's own posture: it is only stood upright."""
    bones, upright = rig.bone_map, quaternions.inverse(stage.facing)

    def along(part: str, joints: tuple[str, ...], position: float) -> _Drive:
        index = int(position)
        return _Drive(part, upright, joints[index], joints[min(index + 1, len(joints) - 1)], position - index)

    def span(joints: tuple[str, ...]) -> list[str]:
        """The mapped bones, with any between them."""
        mapped = [bones[joint] for joint in joints if joint in bones]
        if mapped and mapped[0] in (lineage := rig.lineage(mapped[-1])):
            return lineage[lineage.index(mapped[0]) :]
        return mapped

    drives = {}
    # A connected bone cannot move, so its parent has to carry it.
    for name in reversed(rig.lineage(bones["pelvis"])):
        drives[name] = along("hips", ("pelvis",), 0)
        if not rig.bones[name].connected:
            break
    spine = span(SPINE)
    drives |= {name: along("spine", ("pelvis", *SPINE), 3 * n / len(spine)) for n, name in enumerate(spine, 1)}
    neck = span(("neck", "head"))
    if "head" in bones:
        drives |= {name: along("head", ("spine3", "neck", "head"), 2 * n / len(neck)) for n, name in enumerate(neck, 1)}
    for joint, name in bones.items():
        side, _, kind = joint.partition("_")
        if name not in drives and joint != "root":
            part = {"collar": f"{side}_arm", "ankle": f"{side}_leg", "foot": f"{side}_leg"}.get(kind)
            drives[name] = along(part or ("spine" if joint in SPINE else "head"), (joint,), 0)
    return drives


def _limb_drives(rig: Rig, stage: Stage, offsets: Array, limb: str) -> dict[str, _Drive]:
    """Limbs point as the motion's do, whatever their rest pose. Feet rest flat, so they are left as the trunk is."""
    joints = LIMBS[limb]
    names = [rig.bone_map[joint] for joint in joints]
    heads = stage.heads(names)
    bones = np.diff(heads, axis=0)
    wanted = offsets[[JOINT[joint] for joint in joints[1:]]]
    upper = _aimed(quaternions.inverse(stage.facing), bones[0], wanted[0])
    upper = _hinged(upper, bones, wanted[0], np.array(_HINGES[limb], float))
    lower = _aimed(upper, bones[1], wanted[1])
    drives = {names[0]: _Drive(limb, upper, joints[0], joints[0]), names[1]: _Drive(limb, lower, joints[1], joints[1])}
    if limb.endswith("leg"):
        return drives

    # Where a forearm has twist bones, they share out the pronation and the elbow only hinges.
    drives[names[2]] = _Drive(limb, lower, joints[2], joints[2])
    in_hand = {names[2], *rig.descendants(names[2])}
    twists = [name for name in rig.descendants(names[1]) if name not in in_hand and _is_twist(name)]
    if twists or rig.is_rigify:
        straight = limb.replace("arm", "unpronated")
        drives[names[1]] = _Drive(limb, lower, straight, straight)
        for name, head in zip(twists, stage.heads(twists), strict=True):
            along = (head - heads[1]) @ bones[1] / (bones[1] @ bones[1])
            if not rig.bones[name].constrained:
                drives[name] = _Drive(limb, lower, straight, joints[1], float(np.clip(along, 0.25, 1)))
    return drives


def _is_twist(name: str) -> bool:
    return not {"twist", "roll"}.isdisjoint(words(name))


def _aimed(alignment: Array, bone: Array, wanted: Array) -> Array:
    return quaternions.multiply(quaternions.between(quaternions.rotate(alignment, bone), wanted), alignment)


def _hinged(alignment: Array, bones: Array, axis: Array, hinge: Array) -> Array:
    """A limb that rests clearly bent shows which way its hinge lies: twist that onto the skeleton's."""
    axis = quaternions.normalize(axis)
    normal = quaternions.rotate(alignment, np.cross(*quaternions.normalize(bones)))
    twist = np.arctan2(np.cross(normal, hinge) @ axis, normal @ hinge)
    if quaternions.length(normal) < np.sin(_CLEAR_BEND) or abs(twist) > _MAX_HINGE_TWIST:
        return alignment
    return quaternions.multiply(quaternions.from_rotvec(axis * twist), alignment)
