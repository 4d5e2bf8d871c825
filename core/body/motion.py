"""A motion: what solvers give, and what synthesis, training, retargeting and exports take."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..errors import InputError
from ..files import ArrayFile, write_arrays
from ..limits import MAX_DURATION_S, MAX_FPS
from .sites import ALL_SITES
from .skeleton import FOOT_POINTS, JOINT, JOINTS, OPPOSITE, check_height, forward_kinematics, stature

# The joints through which the ground or a seat can push on the body.
SUPPORT_POINTS = FOOT_POINTS + [
    JOINT[name] for name in ("left_knee", "right_knee", "left_wrist", "right_wrist", "pelvis")
]
OPPOSITE_SUPPORTS = [SUPPORT_POINTS.index(OPPOSITE[point]) for point in SUPPORT_POINTS]

_CHANNEL_SHAPES: dict[str, tuple[int | None, ...]] = {
    "contacts": (len(FOOT_POINTS),),
    "forces": (len(SUPPORT_POINTS), 3),
    "torques": (len(JOINTS), 3),
    "angle_spread": (None,),
    "residuals": (len(ALL_SITES),),
}


@dataclass(frozen=True, eq=False)
class Motion:
    fps: float
    rotations: Array
    """(T, 22, 4) relative to the parent; the pelvis relative to the world."""
    translation: Array
    """(T, 3) pelvis position, metres."""
    offsets: Array
    """(22, 3) rest position of each joint relative to its parent, metres."""
    contacts: Array | None = None
    """(T, 4) probability that each of the FOOT_POINTS is planted."""
    forces: Array | None = None
    """(T, 9, 3) estimated force on each of the SUPPORT_POINTS, world frame, newtons."""
    torques: Array | None = None
    """(T, 22, 3) estimated torque at each joint, in the frame of its bone, newton metres."""
    angle_spread: Array | None = None
    """(T, 26) standard deviation of each joint angle over an ensemble, radians."""
    residuals: Array | None = None
    """(T, 17) angle between each of ALL_SITES' sensors and its solved bone, radians; NaN without a sensor."""

    def __len__(self) -> int:
        return len(self.rotations)

    def __getitem__(self, frames: slice) -> "Motion":
        cut: dict[str, Any] = {name: values[frames] for name, values in self._channels().items()}
        return replace(self, rotations=self.rotations[frames], translation=self.translation[frames], **cut)

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the last."""
        return (len(self) - 1) / self.fps

    def world(self) -> tuple[Array, Array]:
        """World rotations (T, 22, 4) and world positions (T, 22, 3) of the joints."""
        rotations, places = forward_kinematics(self.rotations, self.offsets)
        return rotations, places + self.translation[:, None]

    def resampled(self, fps: float) -> "Motion":
        """The same motion, lasting as long, at another frame rate."""
        if fps == self.fps or len(self) == 1:
            return replace(self, fps=fps)
        return self.sampled(np.arange(int(self.duration * fps + 1e-6) + 1) / fps, fps)

    def sampled(self, times: Array, fps: float) -> "Motion":
        """The poses at `times` (seconds from the first frame), as the frames of a motion at `fps`."""
        from scipy.interpolate import CubicSpline, make_interp_spline  # slow to import, and often not needed

        known = np.arange(len(self)) / self.fps
        # One joint at a time, because a spline holds four times its data.
        joints = [CubicSpline(known, quaternions.continuous(q))(times) for q in np.moveaxis(self.rotations, 1, 0)]
        channels = {
            name: make_interp_spline(known, values, k=1, check_finite=False)(times)
            for name, values in self._channels().items()
        }
        rotations = quaternions.normalize(np.stack(joints, 1))
        return Motion(fps, rotations, CubicSpline(known, self.translation)(times), self.offsets, **channels)

    def save(self, path: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        write_arrays(path, {k: v.astype(np.float32) if isinstance(v, np.ndarray) else v for k, v in arrays.items()})

    @classmethod
    def load(cls, path: Path, needs_translation: bool = True) -> "Motion":
        file = ArrayFile(path)
        fps = float(file.numbers("fps", ()))
        rotations = file.numbers("rotations", (None, len(JOINTS), 4))
        check_timing(path, fps, len(rotations))
        if (quaternions.length(rotations) < 0.5).any():
            raise InputError(f"{path.name}: 'rotations' must be unit quaternions.")
        offsets = file.numbers("offsets", (len(JOINTS), 3))
        check_height(stature(offsets))
        channels = {
            name: file.numbers(name, (len(rotations), *shape), gaps=name == "residuals")
            for name, shape in _CHANNEL_SHAPES.items()
            if name in file
        }
        shape = (len(rotations), 3)
        translation = (
            file.numbers("translation", shape) if needs_translation or "translation" in file else np.zeros(shape)
        )
        return cls(fps, quaternions.normalize(rotations), translation, offsets, **channels)

    def _channels(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in _CHANNEL_SHAPES if getattr(self, name) is not None}


def mirrored(motion: Motion) -> Motion:
    """With left and right exchanged."""
    return Motion(
        motion.fps,
        quaternions.mirrored(motion.rotations[:, OPPOSITE]),
        motion.translation * (-1, 1, 1),
        motion.offsets[OPPOSITE] * (-1, 1, 1),
    )


def check_timing(path: Path, fps: float, frames: int) -> None:
    """Refuse a file with no frames, an impossible rate or an excessive length."""
    if not 1 <= fps <= MAX_FPS:
        raise InputError(f"{path.name}: 'fps' is {fps:g}, and must be between 1 and {MAX_FPS}.")
    if not frames:
        raise InputError(f"{path.name} has no frames.")
    if frames / fps > MAX_DURATION_S:
        raise InputError(f"{path.name} lasts over {MAX_DURATION_S // 3600} hours. Split the take.")
