"""A picture of a motion, drawn without Blender: a row of poses, and beside it the path seen from above."""

import struct
import zlib
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from .. import quaternions
from ..arrays import Array
from ..body.motion import Motion
from ..body.skeleton import JOINT, JOINTS, PARENTS, stature, tip_offsets
from ..files import atomic_path

_POSES = 9
_CELL, _SIDE = 150, 340  # pixels: the width of a pose, and the height of the picture
_MARGIN = 20
_PATH_POINTS = 1500
_VIEW_TURN = np.radians(55)  # from face-on towards the profile
_PAPER, _FLOOR, _INK = (250, 250, 247), (205, 205, 200), (70, 74, 82)
_SIDE_COLOURS = {"left": (222, 92, 60), "right": (48, 122, 200)}


def write_png(motion: Motion, path: Path) -> None:
    canvas = np.full((_SIDE, _POSES * _CELL + _SIDE, 3), _PAPER, float)
    frames = np.linspace(0, len(motion) - 1, _POSES).round().astype(int)
    _line(canvas, (_MARGIN, _SIDE - _MARGIN), (_POSES * _CELL, _SIDE - _MARGIN), 1, _FLOOR)
    for cell, frame in enumerate(frames):
        _draw_pose(canvas, motion[frame : frame + 1], _MARGIN + (cell + 0.5) * _CELL)
    _draw_path(canvas[:, -_SIDE:], motion.translation[:, :2], frames)
    with atomic_path(path) as scratch:
        scratch.write_bytes(_encode(canvas.round().astype(np.uint8)))


def _draw_pose(canvas: Array, pose: Motion, centre: float) -> None:
    rotations, places = (values[0] for values in pose.world())
    height = stature(pose.offsets)
    tips = places + quaternions.rotate(rotations, tip_offsets(height))
    bones = [(name, places[PARENTS[joint]], places[joint]) for joint, name in enumerate(JOINTS) if joint]
    bones += zip(JOINTS, places, tips, strict=True)
    ends = np.array([bone[1:] for bone in bones]) - places[0] * (1, 1, 0)
    ends[..., 2] -= max(places[:, 2].min() - 0.3 * height, 0)  # upstairs, the figure stays in the picture
    ends = quaternions.rotate(quaternions.about("z", _VIEW_TURN - quaternions.heading(rotations[0])), ends)
    scale = (_SIDE - 2 * _MARGIN) / (1.2 * height)
    pixels = ends[..., [0, 2]] * (scale, -scale) + (centre, _SIDE - _MARGIN)
    for bone in np.argsort(-ends[..., 1].mean(1)):  # the far ones first
        start, end = pixels[bone]
        _line(canvas, start, end, 4, _SIDE_COLOURS.get(bones[bone][0].partition("_")[0], _INK))
    neck, crown = pixels[len(JOINTS) - 1 + JOINT["head"]]
    _line(canvas, 0.58 * neck + 0.42 * crown, 0.35 * neck + 0.65 * crown, 0.048 * height * scale, _INK)


def _draw_path(canvas: Array, path: Array, marked: Array) -> None:
    """The (T, 2) path, with a dot for each pose and a larger one for the first."""
    low, high = path.min(0), path.max(0)
    scale = (_SIDE - 4 * _MARGIN) / max((high - low).max(), 2)
    pixels = (path - (low + high) / 2) * (scale, -scale) + _SIDE / 2
    drawn = pixels[np.linspace(0, len(path) - 1, min(len(path), _PATH_POINTS)).astype(int)]
    for start, end in pairwise(drawn):
        _line(canvas, start, end, 1.5, _FLOOR)
    for frame in marked:
        _line(canvas, pixels[frame], pixels[frame], 4 if frame else 7, _INK)


def _line(canvas: Array, start: ArrayLike, end: ArrayLike, radius: float, colour: tuple[int, int, int]) -> None:
    """A smooth line with round ends between two (x, y) pixel positions."""
    start, end = np.asarray(start, float), np.asarray(end, float)
    corners = [np.minimum(start, end) - radius - 1, np.maximum(start, end) + radius + 2]
    (left, top), (right, bottom) = np.clip(corners, 0, canvas.shape[1::-1]).astype(int)
    points = np.stack(np.meshgrid(np.arange(left, right), np.arange(top, bottom)), -1) - start
    span = end - start
    along = np.clip(points @ span / max(span @ span, 1e-9), 0, 1)
    cover = np.clip(radius + 0.5 - quaternions.length(points - along[..., None] * span), 0, 1)
    patch = canvas[top:bottom, left:right]
    patch += cover[..., None] * (colour - patch)


def _encode(pixels: Array) -> bytes:
    """(H, W, 3) bytes as a PNG, which is too little to bundle an imaging library for."""
    height, width, _ = pixels.shape
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # each starts with its filter type, 0
    header = struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
