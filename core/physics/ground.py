"""Where the ground is: the floor, or the stair or platform that the body has stepped onto."""

import numpy as np

from ..arrays import Array
from ..body.skeleton import DEFAULT_HEIGHT, FOOT_POINTS, FPS, sole_heights, stature

_KNEE_WRIST_PELVIS_M = np.array([0.05, 0.05, 0.03, 0.03, 0.13])
_FEET = len(FOOT_POINTS)
_STILL = 0.6
# The least change of level that is believed: on foot, downwards with no sign of height, and after a flight.
_STEP_M, _UNEXPECTED_STEP_M, _JUMP_M = 0.11, 0.2, 0.3
_ELEVATED_M, _ELEVATION_MEMORY = 0.08, 0.99
_PULL_MEMORY = 0.97
_ON_GROUND_M = 0.05
_FLIGHT_FRAMES, _SETTLING_FRAMES = 6, 4
_PULL, _AIRBORNE_PULL = 6.0, 1.5  # a second


def resting_heights(offsets: Array) -> Array:
    """(9,) height of each of the SUPPORT_POINTS when it rests on the ground."""
    return np.concatenate([sole_heights(offsets), _KNEE_WRIST_PELVIS_M * stature(offsets) / DEFAULT_HEIGHT])


class Ground:
    """Small misses of the ground are drift, and are pulled out. A foot that settles a step higher or lower moves it."""

    def __init__(self, offsets: Array, flat: bool) -> None:
        self.level = 0.0
        self._flat = flat
        self._toe_height = float(sole_heights(offsets).min())
        self._airborne_frames = self._elsewhere_frames = 0
        self._elevation = 0.0
        """The most that the network has lately thought the feet to be over the floor."""
        self._pulled = 0.0
        """Metres that the body has lately been pulled up. A slow step would otherwise be pulled out as it is taken."""

    def pull(self, heights: list[float], stillness: list[float], clearance: float) -> float:
        """The upward speed in m/s that settles the body. Call it once a frame.

        `heights` are those of the SUPPORT_POINTS' undersides; `stillness` and `clearance` are an Estimate's.
        """
        self._elevation = max(clearance, _ELEVATION_MEMORY * self._elevation)
        speed = self._speed(heights, stillness, clearance)
        self._pulled = _PULL_MEMORY * self._pulled + speed / FPS
        return speed

    def _speed(self, heights: list[float], stillness: list[float], clearance: float) -> float:
        lowest, lowest_foot = min(heights), min(heights[:_FEET])
        on_feet = lowest_foot < lowest + _STEP_M and heights[-1] > lowest_foot + 2 * _STEP_M
        candidates = heights[:_FEET] if on_feet else heights
        support = min((h for h, still in zip(candidates, stillness, strict=False) if still > _STILL), default=np.inf)
        if support > lowest + _JUMP_M:
            self._airborne_frames += 1
            self._elsewhere_frames = 0
            expected = max(0.0, clearance - self._toe_height - max(self.level, 0))
            return _AIRBORNE_PULL * (self.level + expected - lowest_foot)

        miss = (support if on_feet else lowest) - self.level
        level = self._level_under(support - self._pulled) if on_feet and not self._flat else self.level
        if level == self.level:
            self._elsewhere_frames = 0
            if abs(miss) < _ON_GROUND_M:
                self._airborne_frames = 0
            return -_PULL * miss
        self._elsewhere_frames += 1
        if self._elsewhere_frames >= _SETTLING_FRAMES:
            self.level, self._airborne_frames, self._pulled = level, 0, 0.0
        return 0.0

    def _level_under(self, support: float) -> float:
        """People mostly come back to the floor, so that takes less proof than a new level does."""
        step = abs(support - self.level)
        if step > _ON_GROUND_M and abs(support) < _STEP_M:
            return 0.0
        # A long stride that is solved too wide looks like a step down.
        least = _UNEXPECTED_STEP_M if support < 0 == self.level and self._elevation < _ELEVATED_M else _STEP_M
        return support if step > (_JUMP_M if self._airborne_frames > _FLIGHT_FRAMES else least) else self.level
