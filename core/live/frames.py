"""Resamples the sensors to 60 Hz frames, each as soon as its last sample is in."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.skeleton import FPS
from ..devices.sample import Floats, Sample
from ..logs.signals import BRIDGED_GAP_S
from .clocks import LONGEST_STALL_S
from .fusion import LiveFusion

_ON_TIME_S = 0.001  # a sample this close to a frame's time is that frame's
_LONGEST_CATCH_UP_S = 2.0
_MAX_HELD_SAMPLES = 4096
_NOTHING = (math.nan,) * 10


class Frame(NamedTuple):
    """NaN marks a silent sensor."""

    orientation: Array
    """(S, 4) sensor to a Z-up world."""
    acceleration: Array
    """(S, 3) specific force in the sensor's frame, m/s²."""
    angular_velocity: Array
    """(S, 3) sensor frame, rad/s."""


class Track:
    """One sensor's recent samples, in order of time."""

    def __init__(self) -> None:
        self.newest = -math.inf
        self._times: list[float] = []
        self._rows: list[Floats] = []
        self._seen: list[tuple[float, Floats | None]] = [(-math.inf, None)] * 2
        self._reports_orientation = False
        self._fusion = LiveFusion()

    def add(self, sample: Sample, time: float) -> None:
        self._reports_orientation |= bool(sample.orientation)
        if not (sample.orientation and sample.acceleration and sample.angular_velocity):
            sample = self._completed(sample, time)
        if sample.orientation:
            if time < self.newest - _LONGEST_CATCH_UP_S:  # what is held is from a clock that has been set back
                self._times, self._rows = [], []
            place = bisect_left(self._times, time)
            self._times.insert(place, time)
            self._rows.insert(place, sample.row()[:10])
            self.newest = self._times[-1]
            if len(self._times) > _MAX_HELD_SAMPLES:
                del self._times[0], self._rows[0]

    def take(self, time: float) -> tuple[Floats, Floats, float]:
        """The rows on each side of `time`, and how far it is from one to the other. Forgets what lies before them."""
        times, rows = self._times, self._rows
        after = bisect_left(times, time - _ON_TIME_S)
        if after == len(times):
            return _NOTHING, _NOTHING, 0.0
        before, later = max(after - 1, 0), rows[after]
        span = times[after] - times[before]
        if times[after] - time <= _ON_TIME_S or (not after and times[0] - time < 1 / FPS):
            pair = later, later, 0.0
        elif 0 < span <= BRIDGED_GAP_S:
            pair = rows[before], later, (time - times[before]) / span
        else:
            pair = _NOTHING, _NOTHING, 0.0
        if span < 0.4 / FPS and after > 1:  # vibration that is too fast for the frames would pass for slow motion
            first = bisect_left(times, times[after] - 1 / FPS)
            means = tuple(np.mean(rows[first : after + 1], 0)[4:].tolist())
            pair = pair[0][:4] + means, pair[1][:4] + means, pair[2]
        del times[:before], rows[:before]
        return pair

    def _completed(self, sample: Sample, time: float) -> Sample:
        """Some devices send each quantity at its own rate, and some send no orientation at all."""
        sent = sample.acceleration, sample.angular_velocity
        self._seen = [(time, value) if value else seen for value, seen in zip(sent, self._seen, strict=True)]
        force, turning = (value if time - when < BRIDGED_GAP_S else None for when, value in self._seen)
        whole = Sample(sample.sensor, time, sample.orientation, force, turning, sample.magnetic_field)
        if not self._reports_orientation and force and sample.angular_velocity:
            return whole._replace(orientation=self._fusion.orientation(whole, time))
        return whole


class FrameMaker:
    """Waits for a late sensor only for so long, and by the others' samples, so it needs no clock of its own."""

    def __init__(self) -> None:
        self.time = -math.inf
        """Session time of the next frame."""
        self._previous: Array | None = None

    def next_frame(self, tracks: Sequence[Track]) -> Frame | None:
        newest = max(track.newest for track in tracks)
        if newest == -math.inf:
            return None
        if abs(newest - self.time) > _LONGEST_CATCH_UP_S:
            self.time, self._previous = newest, None
        due = self.time - _ON_TIME_S
        if newest < due or any(newest - LONGEST_STALL_S < track.newest < due for track in tracks):
            return None
        before, after, fraction = map(np.array, zip(*[track.take(self.time) for track in tracks], strict=True))
        self.time += 1 / FPS

        after[np.einsum("si,si->s", before[:, :4], after[:, :4]) < 0, :4] *= -1
        values = before + (after - before) * fraction[:, None]
        orientation, turning = quaternions.normalize(values[:, :4]), values[:, 7:]
        lacks_gyroscope = np.isnan(turning)
        if self._previous is not None and lacks_gyroscope.any():
            step = quaternions.to_rotvec(quaternions.multiply(quaternions.inverse(self._previous), orientation))
            turning = np.where(lacks_gyroscope, step * FPS, turning)
        self._previous = orientation
        return Frame(orientation, values[:, 4:7], turning)
