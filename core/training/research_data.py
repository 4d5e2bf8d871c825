"""Test sets in the `.pt` layout of the PNP paper's program, such as its DIP-IMU and TotalCapture files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch

from .. import quaternions
from ..arrays import Array
from ..body.sites import SITES
from ..body.skeleton import FPS
from ..body.smpl import Y_UP_TO_Z_UP, from_smpl
from ..calibration.take import CalibratedTake
from ..errors import InputError
from .metrics import Truth

_POSE_KEYS = ("pose", "AMASS_pose", "DIP_pose")
_GRAVITY = np.array([0, 0, -9.8])  # the value that those files were made with


def read_test_set(path: Path) -> Iterator[tuple[str, CalibratedTake, Truth]]:
    """Each sequence that has a true pose, with its name."""
    try:
        data = torch.load(path, "cpu", weights_only=True)
    except OSError:
        raise
    except Exception as error:  # torch's loader raises many kinds
        raise InputError(f"{path.name} is not a file of plain tensors, the only kind that is safe to load.") from error
    try:
        for index in range(len(data["RIS"])):
            sequence = {key: values[index] for key, values in data.items() if len(values) > index}
            poses = next((sequence[key] for key in _POSE_KEYS if sequence.get(key) is not None), None)
            if poses is not None:
                yield str(sequence.get("name", index)), _take(sequence), _truth(_array(poses), sequence.get("tran"))
    except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
        raise InputError(
            f"{path.name} must hold lists named RIS, aS, wS, RIM, RSB and pose, an entry a sequence ({error!r})."
        ) from error


def _take(sequence: dict[str, Any]) -> CalibratedTake:
    sensor, model_world, bone = (quaternions.from_matrix(_array(sequence[key])) for key in ("RIS", "RIM", "RSB"))
    to_world = quaternions.multiply(quaternions.multiply(Y_UP_TO_Z_UP, quaternions.inverse(model_world)), sensor)
    orientation = quaternions.multiply(to_world, quaternions.multiply(bone, quaternions.inverse(Y_UP_TO_Z_UP)))
    force, spin = (quaternions.rotate(to_world, _array(sequence[key])) for key in ("aS", "wS"))
    return CalibratedTake(FPS, SITES, orientation.reshape(len(sensor), len(SITES), 4), force + _GRAVITY, spin)


def _truth(poses: Array, travel: Any) -> Truth:
    translation = np.zeros((len(poses), 3)) if travel is None else _array(travel).reshape(len(poses), 3)
    poses = poses.reshape(len(poses), -1)
    motion = from_smpl(FPS, np.nan_to_num(poses), translation, world_is_y_up=True)
    return Truth(motion, np.isfinite(poses.sum(1)), has_path=bool(translation.any()), has_floor=False)


def _array(tensor: Any) -> Array:
    return tensor.detach().double().numpy()
