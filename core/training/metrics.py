"""How far a solved motion is from the truth. Pose errors are defined as in the PNP paper."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.motion import Motion
from ..body.skeleton import FOOT_POINTS, FPS, JOINT, JOINTS, PARENTS, forward_kinematics
from ..errors import InputError
from ..files import ArrayFile

_AT_REST = [joint for joint, name in enumerate(JOINTS) if name.endswith(("pelvis", "ankle", "foot", "wrist"))]
_LIMBS = [JOINT[f"{side}_{name}"] for name in ("hip", "shoulder") for side in ("left", "right")]
_LIMB_ENDS = [PARENTS.index(joint) for joint in _LIMBS]
_DRIFT_PATH_M, _PLANTED_M_S, _MAX_LAG = 2.0, 0.15, 8


@dataclass(frozen=True, eq=False)
class Truth:
    motion: Motion
    valid: Array
    """(T,) the frames that count."""
    has_path: bool = True
    has_floor: bool = True

    @classmethod
    def load(cls, path: Path) -> "Truth":
        file = ArrayFile(path)
        motion, has_path = Motion.load(path, needs_translation=False), "translation" in file
        valid = file.numbers("valid", (len(motion),)) > 0 if "valid" in file else np.ones(len(motion), bool)
        return cls(motion, valid, has_path, has_path)


def score(truth: Truth, solved: Motion) -> dict[str, float]:
    """Errors by name and unit. One that the take cannot show, such as drift without travel, is left out."""
    true, valid = truth.motion, truth.valid
    if abs(len(solved) - len(true)) > 1:
        raise InputError(f"The truth has {len(true)} frames, but the sensors give {len(solved)} at its rate.")
    count = min(len(solved), len(true))
    true, solved, valid = true[:count], solved[:count], valid[:count]
    if valid.sum() <= 2 * _MAX_LAG + 1:
        raise InputError(f"A take needs over {2 * _MAX_LAG + 1} valid frames to be scored.")

    (true_bones, true_places), (bones, places) = (_about_pelvis(motion, true.offsets) for motion in (true, solved))
    angles = np.degrees(quaternions.angle_between(true_bones, bones))[valid]
    limbs = (each[valid][:, _LIMB_ENDS] - each[valid][:, _LIMBS] for each in (true_places, places))
    world = solved.world()[1]
    scores = {
        "sip_deg": angles[:, _LIMBS].mean(),
        "limb_deg": np.degrees(quaternions.angle_between(quaternions.IDENTITY, quaternions.between(*limbs))).mean(),
        "angle_deg": angles.mean(),
        "position_cm": 100 * quaternions.length(places - true_places)[valid].mean(),
        "pelvis_deg": np.degrees(quaternions.angle_between(true.rotations[:, 0], solved.rotations[:, 0]))[valid].mean(),
        "jitter_km_s3": quaternions.length(np.diff(world, 3, axis=0)).mean() * true.fps**3 / 1000,
        "lag_frames": _lag(true_places[valid], places[valid]) * FPS / true.fps,
    }
    if truth.has_path:
        true_feet, feet = true.world()[1][:, FOOT_POINTS], world[:, FOOT_POINTS]
        true_slowest, slowest = (quaternions.length(np.diff(f, axis=0)).min(1) * true.fps for f in (true_feet, feet))
        optional = {
            "drift_percent": _drifts(true.translation[valid], solved.translation[valid]),
            "floor_cm": np.abs(true_feet[..., 2].min(1) - feet[..., 2].min(1))[valid & truth.has_floor],
            "slide_cm_s": slowest[valid[1:] & (true_slowest < _PLANTED_M_S)],
        }
        scores |= {name: 100 * values.mean() for name, values in optional.items() if len(values)}
    return {name: float(value) for name, value in scores.items()}


def mean_scores(takes: list[dict[str, float]]) -> dict[str, float]:
    """Every take counts equally."""
    names = dict.fromkeys(name for scores in takes for name in scores)
    return {name: float(np.mean([scores[name] for scores in takes if name in scores])) for name in names}


def _about_pelvis(motion: Motion, offsets: Array) -> tuple[Array, Array]:
    rotations = motion.rotations.astype(float)
    rotations[:, _AT_REST] = quaternions.IDENTITY
    return forward_kinematics(rotations, offsets)


def _lag(true_places: Array, places: Array) -> int:
    """The delay in frames at which the joints' velocities agree best."""
    true_steps, steps = np.diff(true_places, axis=0)[_MAX_LAG:-_MAX_LAG], np.diff(places, axis=0)
    agreement = [np.vdot(true_steps, steps[start : start + len(true_steps)]) for start in range(2 * _MAX_LAG + 1)]
    return int(np.argmax(agreement)) - _MAX_LAG


def _drifts(true_path: Array, path: Array) -> Array:
    """The error that each stretch of the true path adds, as a share of its length."""
    walked = np.append(0, quaternions.length(np.diff(true_path, axis=0)).cumsum())
    ends = np.searchsorted(walked, walked + _DRIFT_PATH_M)
    ends = ends[ends < len(walked)]
    error = path - true_path
    return quaternions.length(error[ends] - error[: len(ends)]) / (walked[ends] - walked[: len(ends)])
