"""The motions to train on, ready to be played at any speed."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline, make_interp_spline
from scipy.spatial.distance import cdist

from .. import quaternions
from ..arrays import Array
from ..body.motion import Motion
from ..body.skeleton import DEFAULT_HEIGHT, FPS, JOINT, JOINTS, forward_kinematics, rest_offsets, stature
from ..errors import InputError

MIN_CLIP_S = 1.5
_LENGTH_PREFERENCE = 0.7  # under 1, because a long clip mostly repeats itself
_FULL_WEIGHT_FPS = 18  # slower clips have poor accelerations
_MOMENT_S = 0.5
_ALIKE_M, _SAMPLED_MOMENTS = 0.12, 3000
_TELLING_JOINTS = [JOINT[name] for name in JOINTS if name.endswith(("knee", "ankle", "elbow", "wrist", "neck"))]


@dataclass(frozen=True, eq=False)
class Clip:
    """A motion scaled to the default stature."""

    curve: BSpline
    duration: float
    offsets: Array
    weight: float

    @classmethod
    def of(cls, motion: Motion) -> "Clip":
        scale = DEFAULT_HEIGHT / stature(motion.offsets)
        values = np.hstack(
            [quaternions.continuous(motion.rotations).reshape(len(motion), -1), motion.translation * scale]
        )
        weight = motion.duration**_LENGTH_PREFERENCE * min(1, motion.fps / _FULL_WEIGHT_FPS)
        curve = make_interp_spline(np.arange(len(motion)) / motion.fps, values)
        return cls(curve, motion.duration, motion.offsets * scale, weight)

    def at(self, times: Array) -> Motion:
        """The poses at `times` in seconds, as 60 Hz frames."""
        values = self.curve(times)
        rotations = quaternions.normalize(values[:, :-3].astype(np.float32).reshape(-1, len(JOINTS), 4))
        return Motion(FPS, rotations, values[:, -3:], self.offsets)


class Corpus:
    def __init__(self, motions: Iterable[Motion]) -> None:
        self.clips = [Clip.of(motion) for motion in motions if motion.duration >= MIN_CLIP_S and len(motion) > 3]
        if not self.clips:
            raise InputError(
                f"There is no motion of {MIN_CLIP_S} s or longer to train on. Give motion, BVH or AMASS files."
            )
        times = [np.arange(0, clip.duration, _MOMENT_S) for clip in self.clips]
        self._moments = [(clip, time) for clip, own in zip(self.clips, times, strict=True) for time in own.tolist()]
        weights = np.array([clip.weight / clip.duration for clip, _ in self._moments])
        poses = np.concatenate([clip.at(own).rotations for clip, own in zip(self.clips, times, strict=True)])
        self._usual, self._unusual = weights.cumsum(), (weights / np.sqrt(_commonness(poses))).cumsum()

    def pick(self, rng: np.random.Generator) -> tuple[Clip, float]:
        """A clip and a time in it."""
        return self._moments[np.searchsorted(self._usual, rng.uniform(0, self._usual[-1]))]

    def pick_unusual(self, rng: np.random.Generator) -> tuple[Clip, float]:
        """As `pick`, but favouring poses that the corpus has few of."""
        return self._moments[np.searchsorted(self._unusual, rng.uniform(0, self._unusual[-1]))]


def _commonness(poses: Array) -> Array:
    """(N,) about how many of a sample of the (N, 22, 4) poses resemble each, whichever way they face; at least 1."""
    poses = poses.copy()
    untwist = quaternions.about("z", -quaternions.heading(poses[:, 0]))
    poses[:, 0] = quaternions.multiply(untwist, poses[:, 0])
    shapes = forward_kinematics(poses, rest_offsets())[1][:, _TELLING_JOINTS].reshape(len(poses), -1)
    shapes /= _ALIKE_M * len(_TELLING_JOINTS) ** 0.5
    sample = shapes[:: len(shapes) // _SAMPLED_MOMENTS + 1]
    blocks = np.array_split(shapes, len(shapes) // 1000 + 1)
    return 1 + np.concatenate([np.exp(-cdist(block, sample, "sqeuclidean")).sum(1) for block in blocks])
