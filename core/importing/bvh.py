"""The motion in a BVH file of any humanoid, whose bones are found as those of a rig in Blender are."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.motion import Motion
from ..body.skeleton import DEFAULT_HEIGHT, LEG_SHARE
from ..body.smpl import Y_UP_TO_Z_UP
from ..errors import InputError
from ..limits import MAX_HEIGHT_M, MIN_HEIGHT_M
from ..physics.footing import blocks
from ..retarget.bone_map import LABELS, LIMBS, REQUIRED, detect
from ..retarget.capture import Capture
from ..retarget.rig import Bone, Rig
from .bvh_file import BvhFile, read_bvh_file

_SAMPLED_FRAMES = 200
_METRES_PER_UNIT = (1, 0.01, 0.001)


def read_bvh(path: Path, height: float | None = None) -> Motion:
    """The stature is `height`, else the file's own if its unit seems to be metric, else the default."""
    file = read_bvh_file(path)
    resting = file.rows[:1].copy()
    for joint in file.joints:
        resting[:, [column for name, column in joint.columns.items() if name.endswith("rotation")]] = 0
    # Some files run every bone along one axis, and hold the rest pose in their first frame.
    for row in (resting, file.rows[:1]):
        rig = _rig(file, row)
        rig = replace(rig, bone_map=detect(rig))
        if missing := [LABELS[joint] for joint in REQUIRED if joint not in rig.bone_map]:
            problem = f"no bone was found for: {', '.join(missing)}"
            continue
        index = {name: index for index, name in enumerate(rig.bones)}
        limbs = np.array([[index[rig.bone_map[joint]] for joint in joints] for joints in LIMBS.values()])
        rest = file.posed(row)[1][0, limbs]
        if _stands(rest):
            break
        problem = "neither its rest pose nor its first frame is a standing body"
    else:
        raise InputError(f"In {path.name} {problem}. Import it into Blender, and use Virtual Sensors there.")

    leg = float(quaternions.length(np.diff(rest[:2], axis=1)).sum(1).mean())
    sampled = file.posed(file.rows[:: len(file.rows) // _SAMPLED_FRAMES + 1])[1][:, limbs]
    to_z_up = np.eye(4)
    if _fit_as_up(1, rest, sampled, leg) >= _fit_as_up(2, rest, sampled, leg):
        to_z_up[:3, :3] = quaternions.to_matrix(Y_UP_TO_Z_UP)
    statures = (leg / LEG_SHARE * unit for unit in _METRES_PER_UNIT)
    height = height or next((own for own in statures if MIN_HEIGHT_M <= own <= MAX_HEIGHT_M), DEFAULT_HEIGHT)
    capture = Capture(replace(rig, matrix=tuple(map(tuple, to_z_up))), height)
    bones = [index[name] for name in capture.bones]
    parts = [capture.motion(_matrices(file, file.rows[block], bones), file.fps) for block in blocks(len(file.rows))]
    rotations, translation = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("rotations", "translation")
    )
    return Motion(file.fps, rotations, translation, capture.offsets)


def _rig(file: BvhFile, row: Array) -> Rig:
    """The file's skeleton, at rest in the pose of one (1, channels) row."""
    rotations, heads = (values[0] for values in file.posed(row))
    names: list[str] = []
    tails = heads.copy()
    for index, joint in enumerate(file.joints):
        names.append(f"{joint.name} {index}" if joint.name in names else joint.name)
        if joint.end is not None:
            tails[index] += quaternions.rotate(rotations[index], joint.end)
        if joint.parent == index - 1:
            tails[index - 1] = heads[index]
    parents = (None if joint.parent is None else names[joint.parent] for joint in file.joints)
    bones = map(Bone, parents, map(tuple, heads), map(tuple, tails), map(tuple, rotations))
    return Rig(dict(zip(names, bones, strict=True)))


def _stands(limbs: Array) -> bool:
    """Whether the (4, 3, 3) joints of LIMBS have legs that point away from the trunk, and a left and a right."""
    legs, trunk = limbs[:2, 2] - limbs[:2, 0], limbs[2:, 0].mean(0) - limbs[:2, 0].mean(0)
    shoulders = limbs[2, 0] - limbs[3, 0]
    sizes = quaternions.length(legs) * quaternions.length(trunk)
    return bool((legs @ trunk < -0.8 * sizes).all() and np.cross(shoulders, trunk).any())


def _fit_as_up(axis: int, rest: Array, sampled: Array, leg: float) -> float:
    """How well an axis serves as the vertical: the body is upright along it, and its lowest joint is at zero."""

    def upright(limbs: Array) -> float:
        rising = limbs[..., 2:, 0, :].mean(-2) - limbs[..., :2, 2, :].mean(-2)
        return float((rising[..., axis] / (quaternions.length(rising) + 1e-9 * leg)).mean())

    off_the_floor = np.median(np.abs(sampled[..., axis].min((1, 2)))) / leg
    return upright(sampled) + upright(rest) / 2 - min(float(off_the_floor), 1)


def _matrices(file: BvhFile, rows: Array, bones: list[int]) -> Array:
    rotations, positions = file.posed(rows)
    return np.concatenate([quaternions.to_matrix(rotations[:, bones]), positions[:, bones, :, None]], -1)
