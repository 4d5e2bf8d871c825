"""The ground under a live body, found frame by frame as `levels` finds it for a whole take."""

from collections import deque
from itertools import islice

from ..body.skeleton import FOOT_POINTS, FPS
from .estimate import Estimate
from .levels import ON_FEET_M, STEP_FRAMES, is_climbing, is_same_level

_FEET = len(FOOT_POINTS)
_STILL, _NEAR_M = 0.6, 0.05
_PULL, _LOOSE_PULL = 5.0, 3.0  # a second
_FASTEST_SETTLING_M_S = 0.15  # or else a jump would be pulled short
_FOOTING_RATE, _SEEN_MEMORY = 0.02, 0.98  # a frame
_RISE_FRAMES = 30


class Ground:
    """The level follows the ankles while the network sees a climb. Any other miss of it is drift, and is pulled out."""

    def __init__(self, flat: bool) -> None:
        self.level = 0.0
        self._stairs = None if flat else _Stairs()

    def pull(self, heights: list[float], estimate: Estimate) -> float:
        """The upward speed in m/s that settles the body. Call it once a frame.

        `heights` are those of the SUPPORT_POINTS' undersides.
        """
        lowest, stillness, clearance = min(heights), estimate.stillness.tolist(), estimate.clearance.item()
        if self._stairs:
            footing = max(stillness[:_FEET]) * (min(heights[_FEET:]) > lowest + ON_FEET_M)
            self.level = self._stairs.step((heights[0] + heights[1]) / 2 - lowest + clearance, footing, estimate)
        wanted = self.level + clearance
        if self._stairs and self._stairs.is_stepping:
            return _LOOSE_PULL * (wanted - lowest)
        still = [height for height, chance in zip(heights, stillness, strict=True) if chance > _STILL]
        if still and min(still) < lowest + _NEAR_M:
            return _PULL * (wanted - min(still))
        return max(_LOOSE_PULL * (wanted - lowest), -_FASTEST_SETTLING_M_S)


class _Stairs:
    def __init__(self) -> None:
        self._level = 0.0
        self._path = 0.0
        """Metres up and down since the floor was left."""
        self._rises: deque[float] = deque(maxlen=_RISE_FRAMES)
        """Of the ground, by the ankles' speed, in the last frames. A step is seen only when it is under way."""
        self._over_ground: float | None = None
        self._footing, self._seen = 1.0, 0.0
        self._level_frames = _RISE_FRAMES + FPS

    @property
    def is_stepping(self) -> bool:
        return self._level_frames < STEP_FRAMES

    def step(self, over_ground: float, footing: float, estimate: Estimate) -> float:
        """The ground's level, given how far the pose has the ankles `over_ground`, and the feet's stillness."""
        lifted = 0.0 if self._over_ground is None else over_ground - self._over_ground
        self._over_ground = over_ground
        self._rises.append(sum(estimate.velocities[:2, 2].tolist()) / (2 * FPS) - lifted)
        self._footing += _FOOTING_RATE * (footing - self._footing)
        self._level_frames += 1
        if self.is_stepping:
            self._climb(self._rises[-1])
        self._seen = max(abs(estimate.climb.item()), _SEEN_MEMORY * self._seen)
        if is_climbing(self._seen, sum(self._rises), self._footing):
            uncounted = self._level_frames - STEP_FRAMES + 1
            self._climb(sum(islice(reversed(self._rises), max(uncounted, 0))))
            self._level_frames = 0
        if self._level_frames == FPS and is_same_level(self._level, self._path):
            self._level = self._path = 0.0
        return self._level

    def _climb(self, rise: float) -> None:
        self._level, self._path = self._level + rise, self._path + abs(rise)
