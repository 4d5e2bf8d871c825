"""Motions as OpenSim's tables: joint angles (`.mot`) and body orientations for OpenSense (`.sto`)."""

from pathlib import Path

import numpy as np

from .. import quaternions
from ..body.motion import Motion
from ..body.skeleton import forward_kinematics
from ..export.text import text_file, write_rows
from .model import OPENSIM_AXES
from .opensim_model import BODIES, TRAVEL_NAMES, ZERO_POSE, write_osim
from .projection import named_angles


def write_mot(motion: Motion, path: Path) -> None:
    """Write the angles in degrees, and beside them the model that plays them, unless that name is taken."""
    columns = {"time": np.arange(len(motion)) / motion.fps}
    columns |= zip(TRAVEL_NAMES, OPENSIM_AXES @ motion.translation.T, strict=True)
    columns |= {name: np.degrees(values) for name, values in named_angles(motion).items()}
    with text_file(path) as file:
        file.write(f"Coordinates\nversion=1\nnRows={len(motion)}\nnColumns={len(columns)}\ninDegrees=yes\nendheader\n")
        file.write("\t".join(columns) + "\n")
        write_rows(file, np.stack(list(columns.values()), 1), [6] + [4] * (len(columns) - 1), "\t")
    if not path.with_suffix(".osim").exists():
        write_osim(motion, path.with_suffix(".osim"))


def write_sto(motion: Motion, path: Path) -> None:
    """Write each body's orientation as an IMU aligned with it would give it, in a world with X forward and Z up."""
    joints = list(BODIES)
    at_zero = forward_kinematics(ZERO_POSE, motion.offsets)[0][joints]
    mountings = quaternions.multiply(quaternions.inverse(at_zero), quaternions.from_matrix(OPENSIM_AXES.T))
    sensors = quaternions.multiply(motion.world()[0][:, joints], mountings)
    sensors = quaternions.continuous(quaternions.multiply(quaternions.about("z", np.pi / 2), sensors))
    rows = np.column_stack([np.arange(len(motion)) / motion.fps, sensors.reshape(len(motion), -1)])
    with text_file(path) as file:
        file.write(f"DataRate={motion.fps:.6f}\nDataType=Quaternion\nversion=3\nendheader\n")
        file.write("\t".join(["time", *(f"{body}_imu" for body in BODIES.values())]) + "\n")
        np.savetxt(file, rows, "%.6f" + "\t%.7f,%.7f,%.7f,%.7f" * len(joints))
