"""The orientation-only network's inputs and outputs, the same in training and in use."""

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..biomechanics.model import NAMES
from ..body.motion import SUPPORT_POINTS
from ..body.sites import SITES
from ..body.skeleton import FPS
from .signals import PELVIS, STRIDE

WINDOW_FRAMES = 300
FEATURES = 9 * (len(SITES) - 1) + 9 * len(SITES)
# The joint angles; the turn from the pelvis sensor to the pelvis and the pelvis's velocity, along that sensor's axes;
# the probability that each support point stands still; and an Estimate's clearance and climb.
OUTPUTS = {
    "angles": len(NAMES),
    "pelvis_turn": 3,
    "velocity": 3,
    "stillness": len(SUPPORT_POINTS),
    "clearance": 1,
    "climb": 1,
}
_SPIN_UNIT = 3.0  # rad/s


def orientation_features(orientation: Array) -> Array:
    """(steps, ..., FEATURES) from (steps, ..., 6, 4) orientations STRIDE frames apart. Any but the pelvis may be NaN.

    They are each sensor's axes and angular velocity as the pelvis sensor sees them, and the way up and its own angular
    velocity as it sees them itself. So heading plays no part, and a silent sensor is all zeros.
    """
    orientation = orientation.astype(np.float32)
    backwards = quaternions.inverse(orientation)
    relative = quaternions.multiply(backwards[..., PELVIS, None, :], orientation)
    padded = np.concatenate([orientation[:1], orientation, orientation[-1:]])
    turned = quaternions.to_rotvec(quaternions.multiply(quaternions.inverse(padded[:-1]), padded[1:]))
    spin = (turned[:-1] + turned[1:]) * (FPS / STRIDE / 2 / _SPIN_UNIT)
    parts = (
        quaternions.to_matrix(np.delete(relative, PELVIS, -2)),
        quaternions.rotate(backwards, np.array([0, 0, 1], np.float32)),
        spin,
        quaternions.rotate(relative, spin),
    )
    return np.nan_to_num(np.concatenate([part.reshape(*orientation.shape[:-2], -1) for part in parts], -1), copy=False)
