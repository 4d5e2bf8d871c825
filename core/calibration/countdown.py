"""Waiting, frame by frame, for a performer to take up a pose, hold it, and leave it."""

from collections import deque

import numpy as np

from ..arrays import Array
from ..body.skeleton import FPS
from .stillness import HOLD_FRAMES, LONGEST_HOLD_FRAMES, SWAY_FRAMES, TOLERANCES, held_orientation, sway

_PATIENCE_FRAMES = 10 * FPS


class Countdown:
    """Its last second runs only while every sensor is still. Sensors that it has never heard do not count."""

    def __init__(self, count: int, seconds: float) -> None:
        self.heard = np.zeros(count, bool)
        self.restless: int | None = None
        """The sensor that is holding up the countdown."""
        self._recent: deque[Array] = deque(maxlen=LONGEST_HOLD_FRAMES)
        self._frames_left = round(seconds * FPS)
        self._held_frames = 0

    @property
    def seconds_left(self) -> float:
        return max(self._frames_left, HOLD_FRAMES - self._held_frames, 0) / FPS

    def step(self, orientation: Array) -> Array | None:
        """Take in the (S, 4) sensors. Once the pose has been held and is left, gives those `heard`, as they were."""
        sending = ~np.isnan(orientation[:, 0])
        if (sending & ~self.heard).any():
            self.heard, self._held_frames = self.heard | sending, 0
        self._frames_left -= 1
        if len(self._recent) >= SWAY_FRAMES and self.heard.any():
            swayed = np.where(self.heard, sway(self._recent[-SWAY_FRAMES], orientation), 0)
            if swayed.max() < TOLERANCES[self._frames_left < -_PATIENCE_FRAMES]:
                self._held_frames, self.restless = max(self._held_frames, SWAY_FRAMES) + 1, None
            elif self._frames_left < 0 and self._held_frames >= HOLD_FRAMES:
                return held_orientation(np.array(self._recent)[-self._held_frames :, self.heard])
            else:
                self._held_frames, self.restless = 0, int(swayed.argmax())
        self._recent.append(orientation)
        return None
