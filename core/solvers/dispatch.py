"""Choosing a solver, and checking that a take has what it needs."""

from importlib import import_module
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..body.motion import Motion
from ..body.sites import SITES
from ..body.skeleton import FPS
from ..calibration.take import CalibratedTake
from ..errors import InputError
from ..networks.model_file import open_model
from ..options import Options
from ..reporting import SILENT, Reporter
from .resampling import resampled_take


def solve(take: CalibratedTake, options: Options, reporter: Reporter = SILENT) -> Motion:
    """The 60 Hz motion of a take at any rate."""
    solver = _chosen(take, options, reporter)
    if solver in ("live", "offline"):
        _check_sensors(take, reporter)
        take = take.at_sites(SITES)
    elif solver == "orientation" and options.solver == "auto":
        _check_sensors(take, SILENT)
    motion = import_module(f".{solver}", __package__).solve(resampled_take(take, FPS), options, reporter)

    if options.joint_limits:
        from ..biomechanics.projection import within_limits

        motion = within_limits(motion)
    if options.dynamics and motion.forces is None:
        from ..physics.dynamics import with_dynamics

        motion = with_dynamics(motion, reporter)
    return motion


def _chosen(take: CalibratedTake, options: Options, reporter: Reporter) -> str:
    if options.solver != "auto":
        return options.solver
    if options.model:
        return open_model(Path(options.model)).solver
    if not _measuring(take, take.acceleration):
        reporter.note("The log has no acceleration, so the orientation solver is used.")
        return "orientation"
    return "offline"


def _check_sensors(take: CalibratedTake, reporter: Reporter) -> None:
    worn = _measuring(take, take.orientation)
    if missing := [site for site in SITES if site not in worn and site != "head"]:
        raise InputError(
            f"There is no sensor on: {', '.join(missing)}. The take has: {', '.join(worn) or 'none'}. If one was worn "
            "there, give it its site (--sensor ID=SITE, or in the sidebar). If not, record again with it, or use the "
            "dense solver, which takes any set of sensors."
        )
    if "head" not in worn:
        reporter.note("There is no sensor on the head, so its pose is estimated from the others.")


def _measuring(take: CalibratedTake, signal: Array) -> list[str]:
    """The sites that measured the (T, S, ...) signal at some time."""
    return np.compress(~np.isnan(signal).any(2).all(0), take.sensors).tolist()
