"""What Rigify needs beyond its FK controls: IK controls that give the same pose, and the switches between the two."""

from typing import NamedTuple

import numpy as np

from .. import quaternions
from ..arrays import Array
from .bone_map import LIMBS
from .rig import Rig

# They bend what the keyed controls hang from, so a bake holds them at rest.
_TRUNK_HELPERS = {"hips": "hips", "chest": "spine"}
_STRAIGHT = 0.004  # of a limb's length: a knee nearer than this to the hip-ankle line does not show its plane
# Measured: the solver scales a limb by (rest bend / bend) to these powers, at these bends.
_STRETCH_BENDS = np.radians([0, 40, 60, 90])
_STRETCH_POWERS = (0.0096, 0.011, 0.0155, 0.017)
_LEAST_BEND = np.radians(1)


class IkLimb(NamedTuple):
    """The names of one limb's controls."""

    part: str
    fk: list[str]
    switch: str
    upper: str
    pole: str
    end: str
    toe: str | None
    helpers: list[str]


def ik_limbs(rig: Rig) -> list[IkLimb]:
    """Rigify names them after the FK controls: `thigh_fk.L` has `thigh_ik.L` and `thigh_parent.L`."""
    limbs = []
    for part, joints in LIMBS.items() if rig.is_rigify else ():
        fk = [rig.bone_map[joint] for joint in joints]
        own = [*(fk[0].replace("_fk", kind) for kind in ("_parent", "_ik", "_ik_target")), fk[2].replace("_fk", "_ik")]
        if "_fk" in fk[0] and "_fk" in fk[2] and rig.bones.keys() >= set(own):
            toe = rig.bone_map.get(part.replace("_leg", "_foot"), "")
            ik_toe = toe.replace("_fk", "_ik") if "_fk" in toe and toe.replace("_fk", "_ik") in rig.bones else None
            helpers = [name for kind in ("_spin_ik", "_heel_ik") if (name := fk[2].replace("_fk", kind)) in rig.bones]
            limbs.append(IkLimb(part, fk, own[0], own[1], own[2], own[3], ik_toe, helpers))
    return limbs


def trunk_helpers(rig: Rig) -> dict[str, str]:
    """The body part of each."""
    return {name: part for name, part in _TRUNK_HELPERS.items() if rig.is_rigify and name in rig.bones}


def limb_planes(rest: Array, joints: Array, uppers: Array, parents: Array) -> tuple[Array, Array, Array]:
    """What makes Rigify's IK bend L limbs as the (T, L, 3, 3) `joints` are bent, with or without pole targets.

    `rest` is (L, 3, 3); `uppers` and `parents` (T, L, 4) are the turns of the upper bones and of what they hang from.
    Returns the turns of the mechanisms that aim at the limbs' ends, the turns of the upper controls, and the poles.
    """
    rest_line, line = rest[:, 2] - rest[:, 0], joints[:, :, 2] - joints[:, :, 0]
    aims = quaternions.multiply(quaternions.between(quaternions.rotate(parents, rest_line), line), parents)
    planes = quaternions.multiply(quaternions.between(quaternions.rotate(uppers, rest_line), line), uppers)

    length = quaternions.length(np.diff(rest, axis=1)).sum(1)[:, None]
    natural = quaternions.rotate(planes, quaternions.normalize(_across(rest[:, 1] - rest[:, 0], rest_line) + 1e-12))
    outward = _across(joints[:, :, 1] - joints[:, :, 0], line) / length
    # IK cannot bend a limb backwards, and turning it over would be worse than a slight bend the right way.
    ahead = (outward * natural).sum(-1, keepdims=True)
    outward = quaternions.normalize(outward + (np.abs(ahead) - ahead + _STRAIGHT) * natural)
    planes = quaternions.multiply(quaternions.between(natural, outward), planes)
    return aims, planes, joints[:, :, 1] + outward * length


def stretch_corrections(rest: Array, joints: Array) -> Array:
    """(T, L) scales of the upper controls that undo the stretch of Blender's IK solver.

    Rigify lets its limbs stretch, and the solver then does some of every change of length that way, even well within
    reach. Left alone, that puts a straight leg 4° off.
    """
    rest_bend, bend = (np.maximum(_bend(points), _LEAST_BEND) for points in (rest, joints))
    return (np.minimum(bend, _STRETCH_BENDS[-1]) / rest_bend) ** np.interp(bend, _STRETCH_BENDS, _STRETCH_POWERS)


def _bend(joints: Array) -> Array:
    bones = quaternions.normalize(np.diff(joints, axis=-2))
    return np.arccos(np.clip(bones.prod(-2).sum(-1), -1, 1))


def _across(vectors: Array, lines: Array) -> Array:
    along = quaternions.normalize(lines)
    return vectors - along * (vectors * along).sum(-1, keepdims=True)
