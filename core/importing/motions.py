"""Any file that shows how a whole body moved: a motion file, BVH, AMASS, or a recording with dense sensors."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import quaternions
from ..body.motion import SUPPORT_POINTS, Motion
from ..body.skeleton import stature
from ..errors import InputError
from ..files import ArrayFile
from ..logs.discovery import find_logs
from ..options import Options
from ..physics.levels import resting_heights
from ..pipeline import holds_motion, load_take, solve_take
from ..reporting import SILENT, Reporter
from .amass import read_amass
from .bvh import read_bvh

_DENSE_SITES = [f"{side}_upper_{limb}" for limb in ("arm", "leg") for side in ("left", "right")]
_SAMPLED_FRAMES = 5000
_JUMP_RAD, _JUMP_RATIO = 0.3, 5


class NoMotionError(InputError):
    """A sound file that holds something else."""


def read_motion(path: Path, height: float | None = None) -> Motion:
    """For a performer of `height`, or of the file's own stature."""
    suffix = path.suffix.lower()
    if holds_motion(path):
        motion = Motion.load(path)
        scale = height / stature(motion.offsets) if height else 1
        return Motion(motion.fps, motion.rotations, motion.translation * scale, motion.offsets * scale)
    if suffix == ".bvh":
        return _on_floor(_without_reference_pose(read_bvh(path, height)))
    if suffix == ".npz" and "poses" in ArrayFile(path):
        return _on_floor(read_amass(path, height))
    if suffix == ".npz" and "orientation" not in ArrayFile(path):
        raise NoMotionError(f"{path.name} holds no motion: it has neither 'rotations' nor 'poses'.")
    options = Options(solver="dense", height=height)
    take = load_take(path, options)
    if missing := [site for site in _DENSE_SITES if site not in take.sensors]:
        raise NoMotionError(f"{path.name} does not show the whole body: it has no sensor on {', '.join(missing)}.")
    return solve_take(take, options)


def read_motions(inputs: Iterable[Path], reporter: Reporter = SILENT) -> Iterator[tuple[Path, Motion]]:
    """Those of the files, and of every file in or below the folders. What else the folders hold is passed over."""
    files = {file: path.is_dir() for path in inputs for file in (_files_in(path) if path.is_dir() else [path])}
    passed_over = []
    for done, (file, in_folder) in enumerate(files.items()):
        reporter.progress("Reading motions", done / len(files))
        try:
            yield file, read_motion(file)
        except InputError as error:
            if not in_folder or (file.suffix.lower() in (".npz", ".bvh") and not isinstance(error, NoMotionError)):
                raise
            passed_over.append(str(error))
    if passed_over:
        reporter.note(f"Passed over {len(passed_over)} of {len(files)} files. The first: {passed_over[0]}")


def _files_in(folder: Path) -> list[Path]:
    """Truths are for scoring, so they are never gathered."""
    found = [*find_logs(folder), *folder.rglob("[!.]*.[bB][vV][hH]")]
    return sorted(path for path in found if not path.name.lower().endswith(".truth.npz"))


def _without_reference_pose(motion: Motion) -> Motion:
    """Many BVH files start with one frame of T-pose, from which the body would leap."""
    steps = quaternions.angle_between(motion.rotations[:-1][:2], motion.rotations[1:3]).max(1)
    return motion[1:] if len(steps) == 2 and steps[0] > max(_JUMP_RAD, _JUMP_RATIO * steps[1]) else motion


def _on_floor(motion: Motion) -> Motion:
    points = motion[:: len(motion) // _SAMPLED_FRAMES + 1].world()[1][:, SUPPORT_POINTS, 2]
    floor = np.percentile((points - resting_heights(motion.offsets)).min(1), 10)
    return replace(motion, translation=motion.translation - (0, 0, floor))
