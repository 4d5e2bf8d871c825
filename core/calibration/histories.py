"""Every sensor's heading over a whole take: smoothed, or as live capture would have known it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..arrays import Array
from ..body.skeleton import FPS
from ..curves import interpolated
from ..logs.recording import AlignedSensors
from .agreement import reconcile
from .drift import Belief, DriftFilter, Jump
from .features import Samples
from .following import BLOCK_FRAMES, Follower
from .search import Fit, search

_KNOT_FRAMES = 3 * FPS


@dataclass(frozen=True, eq=False)
class History:
    frames: Array
    """(K,) rising. Headings run straight between these, and are constant outside."""
    headings: Array
    """(K, 2, S) radians that turn each sensor's world into the take's: in the pose, and at that frame."""
    strays: Array
    """(S,) radians by which each sensor is off a heading that the others share."""
    jumps: tuple[Jump, ...] = ()

    def at(self, frames: Array) -> Array:
        """(2, T, S) headings."""
        headings = interpolated(self.frames, self.headings, frames).swapaxes(0, 1)
        for jump in self.jumps:
            headings[1, frames >= jump.frame, jump.sensor] += jump.radians
        return headings

    def turned(self, radians: float) -> "History":
        return replace(self, headings=self.headings + radians)


def constant_history(count: int) -> History:
    return History(np.zeros(1), np.zeros((1, 2, count)), np.zeros(count))


def smoothed_history(fit: Fit, sensors: AlignedSensors, samples: Samples, pose_frame: int) -> History:
    """With all of the take bearing on every frame."""
    after = np.arange(pose_frame + _KNOT_FRAMES // 2, len(sensors.orientation) + _KNOT_FRAMES // 2, _KNOT_FRAMES)
    before = np.arange(pose_frame - _KNOT_FRAMES // 2, -_KNOT_FRAMES // 2, -_KNOT_FRAMES)

    def blocks(knots: Array) -> list[tuple[int, Samples]]:
        edges = np.searchsorted(samples.frames, knots[:, None] + (-_KNOT_FRAMES // 2, _KNOT_FRAMES // 2))
        return [(knot, samples[start:end]) for knot, (start, end) in zip(knots.tolist(), edges, strict=True)]

    forwards = DriftFilter(fit, pose_frame)
    later = forwards.smooth(blocks(after))
    # What came before the pose is corrected too, but has no say in the pose: the sensors may not have been on yet.
    backwards = DriftFilter(fit, pose_frame)
    settled = np.arange(len(later[0].mean)) >= len(fit.heading)
    backwards.belief = Belief(later[0].mean, later[0].covariance * np.outer(settled, settled))
    earlier = backwards.smooth(blocks(before))[1:]

    estimates = [belief.headings() for belief in (*later, *earlier)]
    headings, covariances = (np.array(each)[:, 1] for each in zip(*estimates, strict=True))
    covariances[len(later) :] += covariances[0]
    agreement = reconcile(headings, covariances, fit.lasting_error)
    frames = np.concatenate([[pose_frame], after, before])
    both = np.stack(np.broadcast_arrays(agreement.headings[0], agreement.headings), 1)[frames.argsort()]
    jumps = tuple(_dated(jump, sensors) for jump in forwards.jumps)
    return History(np.sort(frames), np.unwrap(both, axis=0), agreement.strays, jumps)


def causal_history(fit: Fit, sensors: AlignedSensors, samples: Samples, pose_frame: int) -> History:
    """Each estimate fades in over the second after it is made. Only the fit's stance is used."""
    follower = Follower(partial(search, fit.stance), pose_frame)
    ends = np.arange(pose_frame + BLOCK_FRAMES, len(sensors.orientation) + BLOCK_FRAMES, BLOCK_FRAMES)
    edges = np.searchsorted(samples.frames, [pose_frame, *ends], "right")
    frames, headings = [], []
    for end, first, last in zip(ends.tolist(), edges, edges[1:], strict=False):
        follower.advance(samples[first:last], end, hurry=not fit.stance.posed)
        if follower.filter:
            frames.append(end + BLOCK_FRAMES)
            headings.append(follower.headings)
    if not frames:
        return smoothed_history(fit, sensors, samples, pose_frame)
    return History(np.array(frames), np.array(headings), follower.strays)


def _dated(jump: Jump, sensors: AlignedSensors) -> Jump:
    """Moved back into the gap in which it happened."""
    gap = np.flatnonzero(np.isnan(sensors.orientation[: jump.frame, jump.sensor, 0]))
    return jump._replace(frame=int(gap[-1])) if len(gap) else jump
