"""Hurrying through the spells in which nothing moves.

Sitting and standing can read the same on every sensor, and a network's memory of which it is fades within a minute.
"""

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from .. import quaternions
from ..arrays import Array
from ..body.skeleton import FPS
from ..calibration.take import CalibratedTake
from ..curves import interpolated
from ..networks.signals import SPEED_CHANGES, Inputs
from ..physics.estimate import Estimate
from ..physics.footing import blocks

_STILL_RAD, _STILL_M_S2 = np.radians(2), 0.25
_SPAN_FRAMES, _MARGIN_FRAMES, _HURRY = FPS // 2, 4 * FPS, 30


def telling_frames(take: CalibratedTake) -> Array:
    """(K,) the frames of a 60 Hz take that are near its ends or near any movement, and a few of the others."""
    frames = np.arange(len(take))
    moving = (frames == 0) | (frames == len(take) - 1)
    for block in blocks(len(take)):
        earlier, now = take[np.maximum(frames[block] - _SPAN_FRAMES, 0)], take[block]
        change = uniform_filter1d(np.nan_to_num(now.acceleration - earlier.acceleration), _SPAN_FRAMES // 3, axis=0)
        turned = quaternions.angle_between(earlier.orientation, now.orientation)
        moving[block] |= ((turned > _STILL_RAD) | (quaternions.length(change) > _STILL_M_S2)).any(1)
    return frames[maximum_filter1d(moving, 2 * _MARGIN_FRAMES + 1) | (frames % _HURRY == 0)]


class LullWatch:
    """As `telling_frames`, but one frame at a time."""

    def __init__(self) -> None:
        self._earlier: Array | float = np.inf
        self._frames = self._still_frames = 0

    def is_telling(self, inputs: Inputs) -> bool:
        turns, pushes = inputs.orientation / (_STILL_RAD / 2), inputs.vectors[:, SPEED_CHANGES] / (0.3 * _STILL_M_S2)
        now = np.concatenate([turns, pushes], -1)
        self._still_frames = self._still_frames + 1 if np.abs(now - self._earlier).max() < 1 else 0
        if not self._frames % _SPAN_FRAMES:
            self._earlier = now
        self._frames += 1
        return self._still_frames < _MARGIN_FRAMES or not self._frames % _HURRY


def at_every_frame(estimate: Estimate, frames: Array) -> Estimate:
    """From an estimate for the rising (K,) `frames` alone, interpolated."""
    if len(frames) == frames[-1] + 1:
        return estimate
    known = estimate._replace(rotations=quaternions.continuous(estimate.rotations))
    rotations, *rest = (interpolated(frames, each, np.arange(frames[-1] + 1)) for each in known)
    return Estimate(quaternions.normalize(rotations), *rest)
