"""Where the ground is: the floor, or the stair or platform that the body has stepped onto."""

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Array
from ..body.skeleton import DEFAULT_HEIGHT, FOOT_POINTS, FPS, sole_heights, stature

_KNEE_WRIST_PELVIS_M = np.array([0.05, 0.05, 0.03, 0.03, 0.13])
_FEET = len(FOOT_POINTS)
_STILL, _SURE = 0.6, 0.7
_ON_GROUND_M, _STEP_M, _HIGH_STEP_M = 0.02, 0.11, 0.3
_ELEVATED_M = 0.16  # it is stairs where the clearance and the step that is being taken add up to this
# A level this near the floor is the floor again. The further that one has come back, the more it may be off.
_FLOOR_M, _CLIMB_ERROR, _MAX_ERROR_M = 0.11, 0.5, 1.0
_PULL, _AIRBORNE_PULL = 6.0, 1.5  # a second
_ELEVATION_MEMORY, _PULL_MEMORY = 0.98, 0.98  # a frame
_STANDING_FRAMES, _HOP_FRAMES, _STEPPING_FRAMES, _LONGEST_FLIGHT_FRAMES = 8, 10, 20, FPS
_LEAST_STAIR_M = 0.04


def resting_heights(offsets: Array) -> Array:
    """(9,) height of each of the SUPPORT_POINTS when it rests on the ground."""
    return np.concatenate([sole_heights(offsets), _KNEE_WRIST_PELVIS_M * stature(offsets) / DEFAULT_HEIGHT])


def lowest_floor(levels: Array) -> float:
    """The lowest of a Ground's (T,) `levels` that is a whole step down and that lasts, or else zero."""
    lowest = min(maximum_filter1d(levels, FPS, mode="nearest").min(), levels[-1])
    return float(lowest) if lowest < -_FLOOR_M else 0.0


class Ground:
    """Where the network sees a performer on the floor, a miss of it is drift, and is pulled out. Where it sees one
    standing high, the ground follows the feet.
    """

    def __init__(self, offsets: Array, flat: bool) -> None:
        self.level = 0.0
        self._flat = flat
        self._toe_height = float(sole_heights(offsets).min())
        self._airborne_frames = self._standing_frames = self._stepping_frames = 0
        self._is_settled = False
        """Whether the feet have found the ground since the last landing, so that a new miss of it may be a step."""
        self._furthest = 0.0
        """How far the level has been from the floor since it left it."""
        self._elevation = 0.0
        """The greatest recent sign of stairs, metres."""
        self._pulled = 0.0
        """Metres that the body has lately been pulled up. The first stair is not known as one until it is climbed."""

    def pull(self, heights: list[float], stillness: list[float], clearance: float) -> float:
        """The upward speed in m/s that settles the body. Call it once a frame.

        `heights` are those of the SUPPORT_POINTS' undersides; `stillness` and `clearance` are an Estimate's.
        """
        lowest, lowest_foot = min(heights), min(heights[:_FEET])
        on_feet = lowest_foot < lowest + _STEP_M and heights[-1] > lowest_foot + 2 * _STEP_M
        candidates = heights[:_FEET] if on_feet else heights
        support = min((h for h, still in zip(candidates, stillness, strict=False) if still > _STILL), default=np.inf)
        if support > lowest + _HIGH_STEP_M:
            return self._in_flight(lowest_foot, clearance)

        miss = (support if on_feet else lowest) - self.level
        # The feet also stand still for a moment at the top of a hop.
        self._standing_frames = (self._standing_frames + 1) * (on_feet and max(stillness[:_FEET]) > _SURE)
        is_standing = self._standing_frames > _STANDING_FRAMES and not self._flat
        self._is_settled &= on_feet and self._airborne_frames < _HOP_FRAMES
        self._is_settled |= is_standing and abs(miss) < _ON_GROUND_M
        self._airborne_frames = 0
        step = abs(miss - self._pulled) * self._is_settled
        self._elevation = max((clearance + step) * is_standing, _ELEVATION_MEMORY * self._elevation)
        if on_feet and self._elevation > _ELEVATED_M:
            return self._on_stairs(support)
        if abs(self.level) < min(_FLOOR_M + _CLIMB_ERROR * (self._furthest - abs(self.level)), _MAX_ERROR_M):
            self._is_settled &= not self.level
            self.level = self._furthest = 0.0
        self._pulled = (_PULL_MEMORY * self._pulled - _PULL * miss / FPS) * self._is_settled
        return -_PULL * miss

    def _in_flight(self, lowest_foot: float, clearance: float) -> float:
        self._airborne_frames, self._standing_frames = self._airborne_frames + 1, 0
        if self._elevation > _ELEVATED_M and self._airborne_frames < _LONGEST_FLIGHT_FRAMES:
            return 0.0
        expected = max(0.0, clearance - self._toe_height - max(self.level, 0))
        return _AIRBORNE_PULL * (self.level + expected - lowest_foot)

    def _on_stairs(self, support: float) -> float:
        """Between flights of stairs the ground is level, so small misses are still drift."""
        is_step = abs(support - self.level - self._pulled) > _LEAST_STAIR_M
        self._stepping_frames = _STEPPING_FRAMES if is_step else self._stepping_frames - 1
        if self._stepping_frames <= 0:
            return _AIRBORNE_PULL * (self.level - support)
        self.level = support
        self._furthest = max(self._furthest, abs(self.level))
        giving_back = -_PULL * self._pulled
        self._pulled += giving_back / FPS
        return giving_back
