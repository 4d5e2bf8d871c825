"""A motion as a CSV, one row a frame. Each column's name ends in its unit."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..biomechanics.model import NAMES
from ..biomechanics.projection import named_angles
from ..body.motion import SUPPORT_POINTS, Motion
from ..body.sites import ALL_SITES
from ..body.skeleton import FOOT_POINTS, JOINTS
from .text import text_file, write_rows

_DECIMALS_OF_UNIT = {"s": 6, "m": 5, "probability": 3, "N": 2, "Nm": 2, "deg": 3}


def write_csv(motion: Motion, path: Path) -> None:
    columns = _columns(motion)
    decimals = [_DECIMALS_OF_UNIT[name.rpartition("_")[2]] for name in columns]
    with text_file(path) as file:
        file.write(",".join(columns) + "\n")
        write_rows(file, np.stack(list(columns.values()), 1), decimals, ",")


def _columns(motion: Motion) -> dict[str, Array]:
    """(T,) values by column name. What the motion does not hold gets no column."""
    columns = {"time_s": np.arange(len(motion)) / motion.fps}
    columns |= _vectors("{}_{}_m", range(len(JOINTS)), motion.world()[1])
    columns |= {f"{name}_deg": np.degrees(angles) for name, angles in named_angles(motion).items()}
    if motion.angle_spread is not None:
        columns |= zip((f"{name}_spread_deg" for name in NAMES), np.degrees(motion.angle_spread.T), strict=False)
    if motion.contacts is not None:
        names = (f"{JOINTS[joint]}_contact_probability" for joint in FOOT_POINTS)
        columns |= zip(names, motion.contacts.T, strict=True)
    if motion.forces is not None:
        columns |= _vectors("{}_estimated_force_{}_N", SUPPORT_POINTS, motion.forces)
    if motion.torques is not None:
        columns |= _vectors("{}_estimated_torque_{}_Nm", range(len(JOINTS)), motion.torques)
    if motion.residuals is not None:
        worn = zip(ALL_SITES, np.degrees(motion.residuals.T), strict=True)
        columns |= {f"{site}_residual_deg": angles for site, angles in worn if not np.isnan(angles).all()}
    return columns


def _vectors(name: str, joints: Iterable[int], values: Array) -> dict[str, Array]:
    return {
        name.format(JOINTS[joint], axis): values[:, index, component]
        for index, joint in enumerate(joints)
        for component, axis in enumerate("xyz")
    }
