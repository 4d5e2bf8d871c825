"""Finds how a SlimeVR tracker's acceleration is turned against its orientation: by quarter turns about Z.

The firmware knows the angle and does not send it. A body does not keep rising or speeding up, so of the four
candidates the right one is that whose acceleration, turned into the world, adds up to the least velocity. A limb shows
that within a few steps. A head hardly turns enough, so boards of one build pool their evidence.
"""

from collections.abc import Hashable

import numpy as np
from scipy.signal import lfilter

from .. import quaternions
from ..arrays import Array
from ..devices.sample import Floats, Sample, specific_force

_TURNS = quaternions.about("z", np.arange(4) * np.pi / 2)
_BATCH_S = 0.25
_GRID_HZ = 100
_KEEP = 1 - 1 / (0.5 * _GRID_HZ)  # velocity is forgotten, and smoothed, over half a second
_VELOCITY_FILTER = ([(1 - _KEEP) / _GRID_HZ], [1, -2 * _KEEP, _KEEP**2])
_AXIS_WEIGHTS = np.array([0.03, 0.03, 1])  # walking off is a real horizontal velocity
# How much worse than the best a candidate must be to be given up: as a ratio, and in m²/s.
_POOLED_PROOF = (1.5, 0.1)
_OWN_PROOF = (5.0, 0.5)


def turned(sample: Sample, quarter_turns: int) -> Sample:
    """With the part of its acceleration that is not gravity turned about the sensor's Z."""
    if not (sample.orientation and sample.acceleration and quarter_turns):
        return sample
    x, y, z = _free(sample.orientation, sample.acceleration)
    for _ in range(quarter_turns % 4):
        x, y = -y, x
    return sample._replace(acceleration=specific_force(sample.orientation, own=(x, y, z)))


def _free(orientation: Floats, force: Floats) -> Floats:
    return tuple([total - gravity for total, gravity in zip(force, specific_force(orientation), strict=True)])


class _Evidence:
    def __init__(self, build: Hashable, turns: int) -> None:
        self.build = build
        self.turns = turns
        self.costs = np.zeros(4)
        self.rows: list[Floats] = []
        self._state = np.zeros((2, 4, 3))

    def weigh(self) -> None:
        rows, self.rows = np.array(self.rows), self.rows[-1:]
        steps = min(round((rows[-1, 0] - rows[0, 0]) * _GRID_HZ), _GRID_HZ)
        rows = rows[
            np.searchsorted(rows[:, 0], np.linspace(rows[0, 0], rows[-1, 0], steps + 1)[1:]).clip(0, len(rows) - 1)
        ]
        orientation, free = quaternions.normalize(rows[:, None, 1:5]), rows[:, None, 5:]
        world = quaternions.rotate(orientation, quaternions.rotate(_TURNS, free))
        velocity, self._state = lfilter(*_VELOCITY_FILTER, world, axis=0, zi=self._state)
        self.costs += (velocity**2).sum(0) @ _AXIS_WEIGHTS / _GRID_HZ


class AccelerationAxes:
    def __init__(self) -> None:
        self._is_reviewed = True
        self._sensors: dict[str, _Evidence] = {}

    def corrected(self, sample: Sample, time: float, build: Hashable, first_guess: int) -> Sample:
        if not (sample.orientation and sample.acceleration):
            return sample
        evidence = self._sensors.get(sample.sensor)
        if evidence is None:
            twins = (other.turns for other in self._sensors.values() if other.build == build)
            evidence = self._sensors[sample.sensor] = _Evidence(build, next(twins, first_guess))
        evidence.rows.append((time, *sample.orientation, *_free(sample.orientation, sample.acceleration)))
        if time - evidence.rows[0][0] > _BATCH_S:
            evidence.weigh()
            self._is_reviewed = False
        return turned(sample, evidence.turns)

    def review(self) -> dict[str, int]:
        """The sensors that now turn out to be wrong, and how many more quarter turns their samples so far need."""
        if self._is_reviewed:
            return {}
        self._is_reviewed, changes = True, {}
        for sensor, evidence in self._sensors.items():
            pooled = np.sum([other.costs for other in self._sensors.values() if other.build == evidence.build], 0)
            choices = _winner(evidence.costs, *_OWN_PROOF), _winner(pooled, *_POOLED_PROOF), evidence.turns
            turns = next(each for each in choices if each is not None)
            if turns != evidence.turns:
                changes[sensor], evidence.turns = turns - evidence.turns, turns
        return changes


def _winner(costs: Array, ratio: float, margin: float) -> int | None:
    best, second, *_ = sorted(costs.tolist())
    return int(costs.argmin()) if second > max(ratio * best, best + margin) else None
