"""The motions to train on, ready to be played at any speed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.interpolate import BSpline, make_interp_spline

from .. import quaternions
from ..arrays import Array
from ..body.motion import Motion
from ..body.skeleton import DEFAULT_HEIGHT, FPS, JOINTS, stature
from ..errors import InputError
from ..reporting import SILENT, Reporter

MIN_CLIP_S = 1.5
_LENGTH_PREFERENCE = 0.7  # under 1, because a long clip mostly repeats itself
_FULL_WEIGHT_FPS = 18  # slower clips have poor accelerations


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
            raise InputError(f"There is no motion of {MIN_CLIP_S} s or longer to train on.")
        self._cumulative_weight = np.cumsum([clip.weight for clip in self.clips])

    def pick(self, rng: np.random.Generator) -> Clip:
        return self.clips[np.searchsorted(self._cumulative_weight, rng.uniform(0, self._cumulative_weight[-1]))]


def load_corpus(folders: Iterable[Path], reporter: Reporter = SILENT) -> Corpus:
    """Every motion file in or below the folders."""
    files = []
    for folder in folders:
        found = sorted(path for path in folder.rglob("*.npz") if not path.name.endswith(".imu.npz"))
        if not found:
            raise InputError(f"{folder} is not a folder with motion files (.npz) in it.")
        files += found

    def motions() -> Iterator[Motion]:
        for done, file in enumerate(files):
            reporter.progress("Reading motions", done / len(files))
            yield Motion.load(file)

    return Corpus(motions())
