"""One quantity of one sensor on its own time grid, and moving it to another grid."""

from dataclasses import dataclass

import numpy as np

from .. import quaternions
from ..arrays import Array

BRIDGED_GAP_S = 0.15
_BLOCK = 2**15  # samples whose temporaries stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Signal:
    time: Array
    """(N,) seconds, strictly rising."""
    values: Array
    """(N, 3) vectors or (N, 4) quaternions, all finite."""

    @classmethod
    def of(cls, time: Array, values: Array | None) -> "Signal | None":
        """The rows of `values` that were measured, or None if there are none."""
        if values is None:
            return None
        measured = np.isfinite(values @ np.ones(values.shape[1]))
        if not measured.any():
            return None
        return cls(time, values) if measured.all() else cls(time[measured], values[measured])

    def at(self, times: Array) -> Array:
        """Values at `times`, on a cubic through the nearest samples. Gaps are bridged and the ends held."""
        is_rotation = self.values.shape[1] == 4
        values = quaternions.continuous(self.values) if is_rotation else self.values
        if len(values) == 1:
            return np.repeat(values, len(times), 0)
        blocks = np.split(times, range(_BLOCK, len(times), _BLOCK))
        result = np.concatenate([_cubic(self.time, values, block) for block in blocks])
        return quaternions.normalize(result) if is_rotation else result

    def covers(self, times: Array) -> Array:
        """Which of `times` lie neither in a real gap nor well beyond the ends."""
        longest = longest_bridged_gap(self.time)
        edges = np.concatenate([[-np.inf], self.time, [np.inf]])
        after = np.searchsorted(self.time, times) + 1
        since, until = times - edges[after - 1], edges[after] - times
        reach = np.where(np.isinf(since + until), longest / 2, 1e-4)
        return (since + until <= longest) | (np.minimum(since, until) <= reach)

    def measured_at(self, times: Array) -> Array:
        """As `at`, but NaN where nothing was measured."""
        return np.where(self.covers(times)[:, None], self.at(times), np.nan)


def sample_period(time: Array) -> float:
    """Seconds between the samples that a sensor took, those that were lost included. NaN for a single sample."""
    steps = np.diff(time)
    if not len(steps):
        return np.nan
    shortest = np.quantile(steps, 0.1)
    multiples = np.round(
        steps / np.mean(steps[(steps > 0.85 * shortest) & (steps < 1.15 * shortest)] if len(steps) > 9 else shortest)
    )
    on_grid = (multiples >= 1) & (multiples <= 4) & (np.abs(steps / shortest - multiples) < 0.15 * multiples)
    usual = steps <= 2.5 * np.median(steps)
    if on_grid[usual].mean() > 0.95:
        return float(steps[on_grid].sum() / multiples[on_grid].sum())
    return float(steps[usual].mean())


def longest_bridged_gap(time: Array) -> float:
    """Seconds between two samples beyond which what happened in between is unknown."""
    return max(BRIDGED_GAP_S, min(2.5 * float(np.median(np.diff(time))), 0.5)) if len(time) > 1 else BRIDGED_GAP_S


def turn_rates(time: Array, orientation: Array) -> Array:
    """(N, 3) angular velocity in the sensor's frame, rad/s, from (N, 4) orientations by central differences."""
    index = np.arange(len(time))
    before, after = np.maximum(index - 1, 0), np.minimum(index + 1, len(time) - 1)
    turn = quaternions.to_rotvec(quaternions.multiply(quaternions.inverse(orientation[before]), orientation[after]))
    return turn / np.maximum(time[after] - time[before], 1e-9)[:, None]


def _cubic(time: Array, values: Array, times: Array) -> Array:
    left = np.clip(np.searchsorted(time, times, "right") - 1, 0, len(time) - 2)
    before, right, after = np.maximum(left - 1, 0), left + 1, np.minimum(left + 2, len(time) - 1)
    span = time[right] - time[left]
    u = np.clip((times - time[left]) / span, 0, 1)
    # Hermite weights, with slopes from each end's two neighbours: unlike a spline, that cannot ring across a gap.
    rise = u * u * (3 - 2 * u)
    leave = u * (1 - u) ** 2 * span / (time[right] - time[before])
    arrive = u * u * (u - 1) * span / (time[after] - time[left])
    weights = np.stack([-leave, 1 - rise - arrive, rise + leave, arrive])
    return np.einsum("kn,knc->nc", weights, values.take([before, left, right, after], axis=0))
