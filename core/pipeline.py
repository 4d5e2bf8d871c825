"""From a file to a motion: read, check, align, calibrate, solve, resample. A file enters at the stage that it holds.

Each stage is imported when it is reached, so that an input pays only for the stages that it needs.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from .body.motion import Motion
from .body.skeleton import FPS
from .calibration.take import CalibratedTake
from .errors import InputError
from .files import ArrayFile
from .option_checks import check_options
from .options import Options
from .reporting import SILENT, Reporter
from .sidecar import calibration_beside

_DEFAULTS = Options()
_CALIBRATING = ("calibration", "calibration_time", "calibration_file", "save_calibration", "heading_corrections")
_SOLVING = ("solver", "model", "height", "flat_floor")


def convert(path: Path | str, options: Options = _DEFAULTS, reporter: Reporter = SILENT) -> Motion:
    """The motion in a log, in calibrated sensors or in a motion file."""
    path = Path(path)
    if holds_motion(path):
        return _pass_through(path, check_options(options), reporter)
    return solve_take(load_take(path, options, reporter), options, reporter)


def load_take(path: Path | str, options: Options = _DEFAULTS, reporter: Reporter = SILENT) -> CalibratedTake:
    """The calibrated sensors of a log or of an `.imu.npz`."""
    path = Path(path)
    check_options(options)
    if not path.exists():
        raise InputError(f"There is no file or folder at {path}. Check the path.")
    if holds_motion(path):
        raise InputError(f"{path.name} holds a motion, not sensors. Use `synthesize` to simulate sensors from it.")
    if _is_array_file(path):
        return _load_calibrated(path, options, reporter)

    from .calibration.whole_take import calibrate
    from .checks.recording import check_recording
    from .logs.alignment import align
    from .logs.reading import read_recording

    causal = options.solver == "live"
    sensors = align(check_recording(read_recording(path, options, reporter), options, reporter), reporter, causal)
    saved = calibration_beside(path)
    if options.calibration_file is None and options.calibration_time is None and saved.is_file():
        reporter.note(f"Used the calibration in {saved.name}.")
        options = replace(options, calibration_file=str(saved))
    return calibrate(sensors, options, reporter, causal)


def solve_take(take: CalibratedTake, options: Options = _DEFAULTS, reporter: Reporter = SILENT) -> Motion:
    from .solvers.dispatch import solve

    return _at_frame_rate(solve(take, options, reporter), options)


def holds_motion(path: Path) -> bool:
    """Told by the content, since a renamed `.imu.npz` is still sensors."""
    return _is_array_file(path) and "rotations" in ArrayFile(path)


def _is_array_file(path: Path) -> bool:
    return path.suffix.lower() == ".npz" and path.is_file()


def _load_calibrated(path: Path, options: Options, reporter: Reporter) -> CalibratedTake:
    from .checks.problems import enforce
    from .checks.take import correct_take

    _note_unused(path, "calibrated sensors", _CALIBRATING, options, reporter)
    take, problems = correct_take(CalibratedTake.load(path))
    enforce(problems, options, reporter)
    return take


def _pass_through(path: Path, options: Options, reporter: Reporter) -> Motion:
    _note_unused(path, "a motion", _CALIBRATING + _SOLVING, options, reporter)
    motion = Motion.load(path)
    if options.joint_limits:
        motion = _within_limits(motion)
    if options.dynamics and motion.forces is None and motion.duration >= 1 / FPS:
        from .physics.dynamics import with_dynamics

        followed = with_dynamics(motion.resampled(FPS), reporter)
        if motion.fps != FPS:
            followed = followed.sampled(np.arange(len(motion)) / motion.fps, motion.fps)
        motion = replace(motion, forces=followed.forces, torques=followed.torques)
    return _at_frame_rate(motion, options)


def _note_unused(path: Path, content: str, names: tuple[str, ...], options: Options, reporter: Reporter) -> None:
    if unused := [name.replace("_", " ") for name in names if getattr(options, name) != getattr(_DEFAULTS, name)]:
        reporter.note(f"{path.name} already holds {content}, so these settings do nothing: {', '.join(unused)}.")


def _at_frame_rate(motion: Motion, options: Options) -> Motion:
    if options.fps is None or options.fps == motion.fps:
        return motion
    # Splines overshoot, which would bend a straight knee backwards in a motion that was within the joints' limits.
    limited = options.joint_limits or motion.residuals is not None or motion.angle_spread is not None
    resampled = motion.resampled(options.fps)
    return _within_limits(resampled) if limited else resampled


def _within_limits(motion: Motion) -> Motion:
    from .biomechanics.projection import within_limits

    return within_limits(motion)
