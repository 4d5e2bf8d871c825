"""The hierarchy and the channels of a BVH file, in its own axes and units."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.motion import check_timing
from ..errors import InputError
from ..limits import MAX_BVH_BYTES, MAX_BVH_JOINTS

_CHANNELS = [axis + kind for kind in ("position", "rotation") for axis in "xyz"]


@dataclass
class BvhJoint:
    name: str
    parent: int | None
    offset: Array = field(default_factory=lambda: np.zeros(3))
    end: Array | None = None
    """The offset of its End Site."""
    columns: dict[str, int] = field(default_factory=dict)
    """Of each channel, such as "zrotation", in the file's order."""


@dataclass(frozen=True, eq=False)
class BvhFile:
    joints: list[BvhJoint]
    """Parents come first."""
    fps: float
    rows: Array
    """(T, channels)."""

    def posed(self, rows: Array) -> tuple[Array, Array]:
        """World rotations (T, J, 4) and positions (T, J, 3) for some of the rows."""
        rotations, positions = np.empty((len(self.joints), len(rows), 4)), np.empty((len(self.joints), len(rows), 3))
        for index, joint in enumerate(self.joints):
            above = quaternions.IDENTITY if joint.parent is None else rotations[joint.parent]
            rotations[index], offset = above, np.tile(joint.offset, (len(rows), 1))
            for channel, column in joint.columns.items():
                if channel.endswith("position"):
                    offset[:, "xyz".index(channel[0])] = rows[:, column]
                else:
                    turn = quaternions.about(channel[0], np.radians(rows[:, column]))
                    rotations[index] = quaternions.multiply(rotations[index], turn)
            positions[index] = quaternions.rotate(above, offset) + (
                0 if joint.parent is None else positions[joint.parent]
            )
        return rotations.swapaxes(0, 1), positions.swapaxes(0, 1)


def read_bvh_file(path: Path) -> BvhFile:
    if path.stat().st_size > MAX_BVH_BYTES:
        raise InputError(f"{path.name} is over {MAX_BVH_BYTES >> 30} GB. Split the take.")
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file, warnings.catch_warnings(action="ignore"):
            joints, frame_time = _header(file)
            rows = np.loadtxt(file, ndmin=2)
    except ValueError as error:
        raise InputError(f"{path.name} is not a readable BVH file: {error}") from error
    fps = 1 / frame_time if frame_time > 0 else 0
    check_timing(path, fps, len(rows))
    channels = sum(len(joint.columns) for joint in joints)
    if rows.shape[1] != channels or not np.abs(rows).max() < 1e9:
        raise InputError(f"{path.name}: each frame must be {channels} ordinary numbers, one for each channel.")
    # Files round the frame time.
    return BvhFile(joints, round(fps) if abs(fps - round(fps)) < 0.02 else fps, rows)


def _header(lines: Iterator[str]) -> tuple[list[BvhJoint], float]:
    joints: list[BvhJoint] = []
    inside: list[int] = []
    at_end_site, channels = False, 0
    for line in lines:
        text = line.replace("{", " ").replace("}", " ")
        match text.lower().split():
            case ["root" | "joint", _, *_]:
                if len(joints) == MAX_BVH_JOINTS:
                    raise ValueError(f"it has over {MAX_BVH_JOINTS} joints.")
                joints.append(BvhJoint(text.split(maxsplit=1)[1].strip(), inside[-1] if inside else None))
                inside.append(len(joints) - 1)
            case ["end", *_] if inside:
                at_end_site = True
                inside.append(inside[-1])
            case ["offset", x, y, z] if inside and np.abs(offset := np.array([x, y, z], float)).max() < 1e9:
                setattr(joints[inside[-1]], "end" if at_end_site else "offset", offset)
            case ["channels", _, *names] if inside and set(names) <= set(_CHANNELS):
                joints[inside[-1]].columns = {name: column for column, name in enumerate(names, channels)}
                channels += len(names)
            case ["frame", *_] if joints:
                return joints, float(line.rpartition(":")[2])
            case ["offset" | "channels", *_]:
                raise ValueError(f"'{line.strip()[:80]}' is not understood.")
        if "}" in line:
            del inside[-line.count("}") :]
            at_end_site = False
    raise ValueError("it needs a ROOT joint, and a Frame Time before the frames.")
