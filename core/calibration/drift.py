"""Following each sensor's heading as it drifts: a Kalman filter, and the smoother that goes with it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..body.skeleton import FPS
from .features import SAMPLES_A_SECOND, Samples
from .prior import IMPLAUSIBLE
from .search import Fit, best_turn, slope_and_curvature

_RATE_SPREAD = np.radians(5) / 60  # a gyroscope's bias, rad/s
_RATE_WALK = np.radians(1.2) / 60**1.5  # how that wanders, after a second
_HEADING_WALK = np.radians(0.18)  # from scale errors and magnetic disturbance, after a second

# A sensor that comes back from a gap may have restarted with any heading, and is watched for a while.
_WATCH_SAMPLES = (2 * SAMPLES_A_SECOND, 10 * SAMPLES_A_SECOND)
_JUMP_RADIANS = np.radians(35)


class Jump(NamedTuple):
    sensor: int
    frame: int
    """Soon after the gap in which it happened."""
    radians: float
    """The turn that undoes it."""


class Belief(NamedTuple):
    mean: Array
    """(4 S,) the headings in the pose, the drifts since, the limbs' twists in the pose, and the rates of drift."""
    covariance: Array

    def headings(self) -> tuple[Array, Array]:
        """The (2, S) headings in the pose and at present, and their (2, S, S) covariances."""
        count = len(self.mean) // 4
        blocks = self.covariance.reshape(4, count, 4, count)[:2, :, :2]
        return self.mean.reshape(4, count)[:2].cumsum(0), np.array([blocks[0, :, 0], blocks.sum((0, 2))])


class DriftFilter:
    """Starts at the pose's `frame`, and runs forwards or backwards in time."""

    def __init__(self, fit: Fit, frame: int) -> None:
        self.stance, self.lasting_error, self.frame = fit.stance, fit.lasting_error, frame
        self.jumps: list[Jump] = []
        count = len(fit.heading)
        self.turned = np.zeros(count)
        """Radians of sudden correction to each sensor, which the belief leaves out."""
        self._maps = fit.stance.phase_maps()
        self._phase_map = np.hstack(self._maps)
        spread = np.concatenate([np.zeros(2 * count), fit.stance.twist_spread, np.full(count, _RATE_SPREAD)])
        self.belief = Belief(np.append(fit.heading, np.zeros(3 * count)), np.diag(spread**2))
        # The search saw the first samples too: widened, it only keeps the filter from setting out the wrong way.
        self.belief.covariance[:count, :count] = 4 * fit.covariance
        self._coasting = np.eye(4 * count, k=2 * count) * (np.arange(4 * count) >= 3 * count)
        self._noise = np.diag(np.repeat([0, _HEADING_WALK, 0, _RATE_WALK], count) ** 2)
        self._absent = np.zeros(count, bool)
        self._watched: dict[int, Samples] = {}

    def advance(self, samples: Samples, frame: int) -> None:
        """Move on to `frame`, and take in the samples from around then."""
        mean, covariance = self._predict(self.belief, frame - self.frame)[0]
        self.frame = frame
        if len(samples):
            self._watch(samples)
            phases, seen = self._phases(mean), self._phase_map.shape[1]
            evidence = self.stance.evidence(self.stance.aligned(samples.features), phases)
            if np.median(evidence.surprise) < IMPLAUSIBLE:
                slope, curvature = np.zeros_like(mean), np.zeros_like(covariance)
                slope[:seen], curvature[:seen, :seen] = slope_and_curvature(evidence.coupling, phases, self._phase_map)
                covariance = np.linalg.solve(np.eye(len(mean)) + covariance @ curvature, covariance)
                mean = mean - covariance @ slope
        self.belief = Belief(mean, (covariance + covariance.T) / 2)

    def smooth(self, blocks: Sequence[tuple[int, Samples]]) -> list[Belief]:
        """Advance through (frame, samples) blocks. The belief at the start and at each, in the light of them all."""
        history = [(self.frame, self.belief)]
        for frame, samples in blocks:
            self.advance(samples, frame)
            history.append((frame, self.belief))
        later_frame, later = history.pop()
        smoothed = [later]
        while history:
            frame, belief = history.pop()
            expected, transition = self._predict(belief, later_frame - frame)
            steady = expected.covariance + 1e-12 * np.eye(len(transition))
            gain = np.linalg.solve(steady, transition @ belief.covariance).T
            later_frame, later = (
                frame,
                Belief(
                    belief.mean + gain @ (later.mean - expected.mean),
                    belief.covariance + gain @ (later.covariance - expected.covariance) @ gain.T,
                ),
            )
            smoothed.append(later)
        return smoothed[::-1]

    def _predict(self, belief: Belief, frames: int) -> tuple[Belief, Array]:
        transition = np.eye(len(belief.mean)) + frames / FPS * self._coasting
        covariance = transition @ belief.covariance @ transition.T + abs(frames) / FPS * self._noise
        return Belief(transition @ belief.mean, covariance), transition

    def _phases(self, mean: Array) -> Array:
        return self._phase_map @ mean[: self._phase_map.shape[1]] + self._maps[1] @ self.turned

    def _watch(self, samples: Samples) -> None:
        """Look for a new heading in each sensor that has come back from a gap."""
        absent = np.isnan(samples.features[:, :, -1, 0])
        for sensor in np.flatnonzero(self._absent | absent.any(0)).tolist():
            self._watched[sensor] = samples[:0]
        self._absent = absent[-1]
        for sensor, watched in list(self._watched.items()):
            back = ~np.logical_or.accumulate(absent[::-1, sensor])[::-1]
            watched = self._watched[sensor] = Samples.joined([watched, samples[back]])
            if len(watched) >= _WATCH_SAMPLES[0]:
                phases = self._phases(self.belief.mean)
                coupling = self.stance.evidence(self.stance.aligned(watched.features), phases).coupling
                turn = best_turn(coupling, phases, self._maps[1][:, sensor])[0]
                if abs(turn) > _JUMP_RADIANS:
                    self.jumps.append(Jump(sensor, int(watched.frames[0]), turn))
                    self.turned[sensor] += turn
            if len(watched) >= _WATCH_SAMPLES[1]:
                del self._watched[sensor]
