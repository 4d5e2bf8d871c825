"""From a motion to the curves of a rig, at a scene's frame rate."""

from dataclasses import replace

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.motion import Motion
from ..body.skeleton import FOOT_POINTS, sole_heights
from ..errors import InputError
from ..reporting import SILENT, Reporter
from .bake_options import BakeOptions
from .bone_map import SIDES
from .contacts import landings
from .curves import Channel, Curves
from .reduction import needed_keys
from .retargeter import Retargeter
from .rig import Rig
from .rotation_modes import in_mode

LAST_FRAME = 1_048_574  # Blender's
_PIECE = 1024  # frames retargeted at once: few enough to stay in the processor's cache
_TRAVEL_SMOOTHING_S = 0.3  # leaves each step's sway on the hips
# The most that a rotation can change for each unit by which its values do. An IK limb bends when it is scaled.
_RADIANS_PER_UNIT = {"rotation_quaternion": 2.01, "rotation_euler": 3**0.5, "rotation_axis_angle": 3.0, "scale": 6.0}


def bake(
    motion: Motion, rig: Rig, options: BakeOptions, fps: float, start_frame: int = 1, reporter: Reporter = SILENT
) -> Curves:
    """The take starts at `start_frame` and lasts as long as it did."""
    retargeter = Retargeter(rig, motion.offsets, options)
    if not retargeter.rotated:
        raise InputError("No body part is chosen. Choose at least one under Bake > Body Parts.")
    if overridden := [name for name in retargeter.rotated if rig.bones[name].constrained]:
        reporter.note(
            f"Constraints on {', '.join(overridden)} may override the keys. Mute them to see the take as it is."
        )
    first, last = _frame_range(start_frame, start_frame + round(motion.duration * fps), options)
    frames = np.arange(first, last + 1)
    motion = _sampled(_smoothed(motion, options.smoothing), frames - start_frame, fps)
    travel = motion.translation * (1, 1, 0)
    if options.root_motion != "hips":
        travel = _blurred(travel, _TRAVEL_SMOOTHING_S * fps)

    rotations = np.empty((len(retargeter.rotated), len(frames), 4), np.float32)
    locations = np.empty((len(retargeter.moved), len(frames), 3), np.float32)
    scales = np.empty((len(retargeter.scaled), len(frames), 3), np.float32)
    for start in range(0, len(frames), _PIECE):
        reporter.progress("Retargeting", start / len(frames))
        piece = slice(start, start + _PIECE)
        for whole, values in zip(
            (rotations, locations, scales), retargeter.step(motion[piece], travel[piece]), strict=True
        ):
            whole[:, piece] = values.swapaxes(0, 1)

    def channel(bone: str, name: str, values: Array) -> Channel:
        keys: slice | Array = slice(None)
        if options.max_angle_error and name == "location":
            keys = needed_keys(values, options.max_distance_error / retargeter.stage.metres_per_unit)
        elif options.max_angle_error:
            keys = needed_keys(values, np.radians(options.max_angle_error) / _RADIANS_PER_UNIT[name])
        return Channel(bone, name, frames[keys], values[keys].astype(np.float32, copy=False))

    channels = [channel(bone, "location", values) for bone, values in zip(retargeter.moved, locations, strict=True)]
    channels += [channel(bone, "scale", values) for bone, values in zip(retargeter.scaled, scales, strict=True)]
    for index, (bone, values) in enumerate(zip(retargeter.rotated, rotations, strict=True)):
        reporter.progress("Making curves", index / len(rotations))
        channels.append(channel(bone, *in_mode(values, rig.bones[bone].rotation_mode)))
    channels += [Channel(bone, name, frames[:1], values) for bone, name, values in retargeter.constants]
    return Curves(channels, _markers(motion, frames) if options.contact_markers else [], (first, last))


def _frame_range(start: int, end: int, options: BakeOptions) -> tuple[int, int]:
    first, last = options.frames or (start, end)
    if max(first, start) > min(last, end):
        raise InputError(f"Frames {first} to {last} are not in the take, which covers {start} to {end}.")
    if min(last, end) > LAST_FRAME:
        raise InputError(f"The take would end after Blender's last frame, {LAST_FRAME}. Bake a range of frames.")
    return max(first, start), min(last, end)


def _sampled(motion: Motion, frames: Array, fps: float) -> Motion:
    motion = Motion(motion.fps, motion.rotations, motion.translation, motion.offsets, motion.contacts)
    step = motion.fps / fps
    if step.is_integer() and frames[-1] * step < len(motion):
        return replace(motion[frames[0] * int(step) : frames[-1] * int(step) + 1 : int(step)], fps=fps)
    return motion.sampled(np.minimum(frames / fps, motion.duration), fps) if len(motion) > 1 else motion


def _smoothed(motion: Motion, seconds: float) -> Motion:
    if not seconds:
        return motion
    rotations = quaternions.normalize(_blurred(quaternions.continuous(motion.rotations), seconds * motion.fps))
    return replace(motion, rotations=rotations, translation=_blurred(motion.translation, seconds * motion.fps))


def _blurred(values: Array, frames: float) -> Array:
    """A Gaussian filter along time. Each end is continued by its own reflection, so that a steady walk is kept."""
    from scipy.ndimage import gaussian_filter1d

    margin = int(4 * frames) + 1
    padded = np.pad(values, [(margin, margin)] + [(0, 0)] * (values.ndim - 1), "reflect", reflect_type="odd")
    return gaussian_filter1d(padded, frames, axis=0)[margin:-margin]


def _markers(motion: Motion, frames: Array) -> list[tuple[str, int]]:
    points = motion.world()[1][:, FOOT_POINTS]
    found = landings(points, points[..., 2] - sole_heights(motion.offsets), motion.fps, motion.contacts)
    return [(f"{side} foot", int(frame)) for side, rows in zip(SIDES, found, strict=True) for frame in frames[rows]]
