"""Biovision hierarchy files, whose rest pose is the skeleton's T-pose."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.motion import Motion
from ..body.skeleton import JOINTS, PARENTS, stature, tip_offsets
from ..euler import continuous_euler
from .formats import UNITS_PER_METRE
from .text import text_file, write_rows

# From the world to the file's axes. With Y up the body faces +Z, as in other programs' files.
_TO_FILE = {"y": quaternions.about("x", -np.pi / 2), "z": quaternions.IDENTITY}
_AXES = "zxy"  # the usual order, which some readers assume for every joint


def write_bvh(motion: Motion, path: Path, unit: str = "m", up: str = "y") -> None:
    """Lengths are in `unit`, "m" or "cm"; `up` is the vertical axis, "y" or "z"."""
    turn = _TO_FILE[up]

    def in_file(vectors: Array) -> Array:
        return quaternions.rotate(turn, vectors * UNITS_PER_METRE[unit])

    rows = np.empty((len(motion), 1 + len(JOINTS), 3))
    rows[:, 0] = in_file(motion.translation)
    for column, joint in enumerate(_depth_first(0), 1):
        rotation = motion.rotations[:, joint].copy()
        rotation[:, 1:] = quaternions.rotate(turn, rotation[:, 1:])
        rows[:, column] = np.degrees(continuous_euler(rotation, _AXES))

    offsets = in_file(motion.offsets)
    offsets[0] = 0  # importers disagree on whether the root's position adds to its offset
    hierarchy = "\n".join(_joint_lines(0, offsets, in_file(tip_offsets(stature(motion.offsets)))))
    with text_file(path) as file:
        file.write(f"HIERARCHY\n{hierarchy}\nMOTION\nFrames: {len(motion)}\nFrame Time: {1 / motion.fps:.12f}\n")
        write_rows(file, rows.reshape(len(motion), -1), [5] * 3 + [4] * 3 * len(JOINTS), " ")


def _children(joint: int) -> list[int]:
    return [child for child, parent in enumerate(PARENTS) if parent == joint]


def _depth_first(joint: int) -> Iterator[int]:
    yield joint
    for child in _children(joint):
        yield from _depth_first(child)


def _joint_lines(joint: int, offsets: Array, tips: Array) -> list[str]:
    channels = [f"{axis}position" for axis in "XYZ" if joint == 0] + [f"{axis}rotation" for axis in _AXES.upper()]
    inside = [f"CHANNELS {len(channels)} {' '.join(channels)}"]
    below = [line for child in _children(joint) for line in _joint_lines(child, offsets, tips)]
    inside += below or _block("End Site", tips[joint], [])
    return _block(f"{'JOINT' if joint else 'ROOT'} {JOINTS[joint]}", offsets[joint], inside)


def _block(title: str, offset: Array, inside: list[str]) -> list[str]:
    lines = ["OFFSET {:z.6f} {:z.6f} {:z.6f}".format(*offset), *inside]
    return [title, "{", *(f"\t{line}" for line in lines), "}"]
