"""How a typical adult's mass is spread over the bones."""

import numpy as np

from .. import quaternions
from ..arrays import Array
from .skeleton import JOINTS, PARENTS, stature, tip_offsets

_BODY_MASS_INDEX = 23.0
_PERCENT = {
    "pelvis": 12.0,
    "spine1": 10.0,
    "spine2": 9.0,
    "spine3": 10.0,
    "neck": 1.5,
    "head": 6.3,
    "collar": 1.5,
    "shoulder": 2.7,
    "elbow": 1.6,
    "wrist": 0.6,
    "hip": 13.4,
    "knee": 4.4,
    "ankle": 1.2,
    "foot": 0.2,
}
MASS_SHARES = np.array([_PERCENT[name.split("_")[-1]] for name in JOINTS]) / 100


def body_mass(height: float) -> float:
    """Kilograms, for a stature in metres."""
    return _BODY_MASS_INDEX * height**2


def bone_vectors(offsets: Array) -> Array:
    """(22, 3) from each joint to the far end of its bone, at rest."""
    vectors = tip_offsets(stature(offsets))
    for joint in set(PARENTS[1:]):
        vectors[joint] = offsets[np.equal(PARENTS, joint)].mean(0)
    return vectors


def centre_of_mass(rotations: Array, positions: Array, offsets: Array) -> Array:
    """(..., 3) from the joints' world rotations (..., 22, 4) and positions (..., 22, 3)."""
    return MASS_SHARES @ (positions + quaternions.rotate(rotations, bone_vectors(offsets) / 2))
