"""A motion written as formulas, for the demo and the tests: stand, walk a winding path, stop, wave."""

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from .. import quaternions
from ..arrays import Array
from ..curves import ease
from .legs import reach_ankles
from .motion import Motion
from .skeleton import DEFAULT_HEIGHT, FPS, JOINT, LEG_SHARE, rest_offsets, sole_heights, standing_height, t_pose

_STRIDE_S = 1.15
_STANCE_SHARE = 0.6
_SPEED = 1.0
_SIDES = (("left", 1), ("right", -1))


def stroll(
    walk_s: float = 9.0,
    *,
    still_s: float = 3.0,
    wave_s: float = 3.0,
    pose: str = "n-pose",
    turn_rate: float = 0.6,
    height: float = DEFAULT_HEIGHT,
) -> Motion:
    """Hold an exact `pose` facing -Y, walk with turns of up to `turn_rate` rad/s, stop, and wave the right hand."""
    time = np.arange(round((still_s + walk_s + wave_s) * FPS) + 1) / FPS - still_s
    walking = ease((time - 0.3) / 0.8) * ease((walk_s - 0.6 - time) / 0.8)
    facing = cumulative_trapezoid(turn_rate * walking * ease(time - 2) * np.sin(0.45 * (time - 2)), time, initial=0)
    turn = quaternions.about("z", facing)
    path = cumulative_trapezoid(quaternions.rotate(turn, np.outer(walking, (0, -_SPEED, 0))), time, axis=0, initial=0)
    phase = 2 * np.pi * time / _STRIDE_S

    offsets = rest_offsets()
    rotations = np.tile(t_pose(), (len(time), 1, 1))
    rotations[:, 0] = quaternions.about("z", facing + 0.08 * walking * np.cos(phase))
    _move_upper_body(rotations, time, walking, phase, pose, (time - walk_s) / max(wave_s, 1e-9))
    steps = [_foot_path(time, path, facing, offsets, side) for _, side in _SIDES]
    ankles, feet = (np.stack(part, 1) for part in zip(*steps, strict=True))
    sway = quaternions.rotate(turn, np.outer(-0.02 * walking * np.sin(phase), (1, 0, 0)))
    translation = path + sway
    translation[:, 2] = _pelvis_height(translation, rotations[:, 0], ankles, offsets, walking)
    rotations = reach_ankles(Motion(FPS, rotations, translation, offsets), ankles, feet)
    scale = height / DEFAULT_HEIGHT
    return Motion(FPS, rotations, translation * scale, offsets * scale)


def _move_upper_body(rotations: Array, time: Array, walking: Array, phase: Array, pose: str, wave: Array) -> None:
    relaxed = ease(time / 0.9)
    lowered = relaxed if pose == "t-pose" else np.ones_like(time)
    swing = walking * np.cos(phase)
    rotations[:, JOINT["spine2"]] = quaternions.from_rotvec(np.stack([0.04 * walking, 0 * time, -0.12 * swing], -1))
    rotations[:, JOINT["neck"]] = quaternions.about("z", 0.04 * swing)
    for name, side in _SIDES:
        waving = ease(wave / 0.3) * ease((1 - wave) / 0.3) * (name == "right")
        hanging = quaternions.about("y", side * (np.pi / 2 * lowered - 0.14 * relaxed - 0.9 * waving))
        raised = quaternions.about("x", -side * 0.3 * swing - 1.1 * waving)
        rotations[:, JOINT[f"{name}_shoulder"]] = quaternions.multiply(raised, hanging)
        bend = 0.25 * relaxed + 0.15 * (walking + side * swing) + waving * (1.2 + 0.3 * np.sin(10 * time))
        rotations[:, JOINT[f"{name}_elbow"]] = quaternions.about("z", -side * bend)


def _foot_path(time: Array, path: Array, facing: Array, offsets: Array, side: int) -> tuple[Array, Array]:
    """Ankle positions (T, 3) and foot rotations (T, 4): each footprint lies beside the path at mid-stance."""
    delay = 0 if side > 0 else 0.5
    stride, fraction = np.divmod(time / _STRIDE_S - delay, 1)
    swing_share = 1 - _STANCE_SHARE

    def footprint(index: Array) -> tuple[Array, Array]:
        when = (index + delay - _STANCE_SHARE / 2 - 0.06) * _STRIDE_S
        frame = np.clip(np.round((when - time[0]) * FPS).astype(int), 0, len(time) - 1)
        beside = offsets[JOINT["left_hip"]] * (side, 1, 0) + offsets[JOINT["left_foot"]] * (0, 1, 0)
        return path[frame] + quaternions.rotate(quaternions.about("z", facing[frame]), beside), facing[frame]

    (last, last_facing), (coming, coming_facing) = footprint(stride), footprint(stride + 1)
    swung = ease(fraction / swing_share)
    reach = np.minimum(quaternions.length(coming - last), 1)
    toe = last + (coming - last) * swung[:, None]
    toe[:, 2] = sole_heights(offsets)[2] + 0.16 * np.sqrt(reach) * swung * (1 - swung)
    # The heel peels off around the planted toe before each swing, and is down again at its end.
    coming_reach = np.minimum(quaternions.length(footprint(stride + 2)[0] - coming), 1)
    pushing = coming_reach * ease((fraction - 0.72) / 0.36)
    pitch = 0.8 * (pushing + reach * ease((fraction + 0.28) / 0.36) * (1 - ease((fraction - 0.05) / 0.33)))
    yaw = last_facing + (coming_facing - last_facing) * swung
    foot = quaternions.multiply(quaternions.about("z", yaw), quaternions.about("x", pitch))
    return toe - quaternions.rotate(foot, offsets[JOINT["left_foot"]]), foot


def _pelvis_height(translation: Array, pelvis: Array, ankles: Array, offsets: Array, walking: Array) -> Array:
    """(T,) as high as both legs can reach, smoothed."""
    hips = quaternions.rotate(pelvis[:, None], offsets[[JOINT["left_hip"], JOINT["right_hip"]]])
    spread = quaternions.length((translation[:, None] + hips - ankles)[..., :2])
    highest = (ankles[..., 2] + np.sqrt((LEG_SHARE * DEFAULT_HEIGHT) ** 2 - spread**2) - hips[..., 2]).min(1)
    highest = np.minimum(highest, standing_height(offsets))
    return gaussian_filter1d(minimum_filter1d(highest, 7), 3) - 0.006 * walking
