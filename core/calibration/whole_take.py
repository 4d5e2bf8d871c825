"""Calibrating a whole log."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..body.skeleton import FPS
from ..checks.problems import WARNING, Problem, enforce
from ..errors import InputError
from ..logs.recording import AlignedSensors
from ..options import Options
from ..reporting import SILENT, Reporter
from .features import Sampler, Samples
from .histories import History, causal_history, constant_history, smoothed_history
from .mounting import Calibration, is_arm, manual_turns, to_bones
from .reading import read_pose, stray_problems
from .search import Fit, Stance, search
from .still_pose import around, find_hold, given_hold, seconds
from .stillness import held_orientation
from .take import CalibratedTake

_CHUNK_FRAMES = 60 * FPS
_UNKNOWN_FACING = np.radians(35)


@dataclass(frozen=True)
class Examination:
    """What calibration finds in a log."""

    window: tuple[float, float] | None
    """When the pose was held, in the log's seconds. None, like `pose`, where the mountings are known."""
    pose: str | None
    problems: tuple[Problem, ...] = ()


def examine(sensors: AlignedSensors, options: Options) -> Examination:
    """The pose and the faults that only the body's motion shows. Raises InputError if there is no pose to go by."""
    return _analyse(_live_sensors(sensors), options, causal=False)[0]


def calibrate(
    sensors: AlignedSensors, options: Options, reporter: Reporter = SILENT, causal: bool = False
) -> CalibratedTake:
    """The whole log in bone frames, facing -Y in the still pose, or at the start if it needs none.

    With `causal`, headings are found as in live capture: each frame's come from the frames before it, and those of
    the first steps also serve the frames up to then.
    """
    reporter.progress("Calibrating", 0)
    sites, sensors = sensors.sites, _live_sensors(sensors)
    found, stance, history = _analyse(sensors, options, causal)
    if found.window and found.pose:
        told = " (told from the motion)" if options.calibration == "auto" and is_arm(sites).any() else ""
        reporter.note(
            "Calibrated on the {}{} held at {:.1f} to {:.1f} s.".format(found.pose.capitalize(), told, *found.window)
        )
    enforce(found.problems, options, reporter)

    turns = manual_turns(stance.sites, options.heading_corrections)
    raw = (sensors.orientation, sensors.acceleration, sensors.angular_velocity)
    signals = [np.empty(each.shape) for each in raw]
    for start in range(0, len(sensors.orientation), _CHUNK_FRAMES):
        chunk = slice(start, min(start + _CHUNK_FRAMES, len(sensors.orientation)))
        in_pose, heading = history.at(np.arange(chunk.start, chunk.stop))
        parts = to_bones([each[chunk] for each in raw], stance.mounting(in_pose + turns), heading + turns)
        for signal, part in zip(signals, parts, strict=True):
            signal[chunk] = part
    if options.save_calibration:
        mounting = stance.mounting(history.headings[-1, 0] + turns)
        Calibration(sensors.sites, stance.sites, mounting).save(Path(options.save_calibration))
    reporter.progress("Calibrating", 1)
    take = CalibratedTake(FPS, stance.sites, signals[0], signals[1], signals[2], options.height)
    return take if take.sensors == sites else take.at_sites(sites)


def _live_sensors(sensors: AlignedSensors) -> AlignedSensors:
    """Without those that never give an orientation."""
    live = ~np.isnan(sensors.orientation[..., 0]).all(0)
    if not live.any():
        raise InputError("No sensor in the log gives an orientation, so it cannot be calibrated.")
    if live.all():
        return sensors
    mounting = None if sensors.mounting is None else sensors.mounting[live]
    return AlignedSensors(
        tuple(np.compress(live, sensors.sites).tolist()),
        sensors.start_time,
        sensors.orientation[:, live],
        sensors.acceleration[:, live],
        sensors.angular_velocity[:, live],
        mounting,
    )


def _analyse(sensors: AlignedSensors, options: Options, causal: bool) -> tuple[Examination, Stance, History]:
    if sensors.mounting is not None and not (options.calibration_file or options.calibration_time):
        stance = Stance.mounted(sensors.sites, sensors.mounting)
        return Examination(None, None), stance, _facing_front(sensors, stance, constant_history(len(stance.sites)))

    samples = Sampler()(sensors.orientation, sensors.acceleration)
    if options.calibration_file:
        saved = Calibration.load(Path(options.calibration_file), sensors.sites)
        found, frame = Examination(None, None), 0
        fit = search(Stance.mounted(saved.worn_on, saved.mounting), around(samples, frame))
    else:
        found, fit, frame = _read_still_pose(sensors, samples, options)

    history = (causal_history if causal else smoothed_history)(fit, sensors, samples, frame)
    found = replace(found, problems=(*found.problems, *stray_problems(fit.stance.sites, history.strays)))
    return found, fit.stance, history if fit.stance.posed else _facing_front(sensors, fit.stance, history)


def _read_still_pose(sensors: AlignedSensors, samples: Samples, options: Options) -> tuple[Examination, Fit, int]:
    if options.calibration_time:
        hold, problems = given_hold(sensors, options.calibration_time)
    else:
        hold, problems = find_hold(sensors, samples, options.calibration)
    held = held_orientation(sensors.orientation[hold])
    reading = read_pose(sensors.sites, held, options.calibration, around(samples, hold.stop))
    if np.diag(reading.fit.covariance).min() > _UNKNOWN_FACING**2:
        message = (
            "There is too little motion to tell which way the performer faces, so limbs may bend the wrong way. "
            "Take a step forward after the pose."
        )
        problems.append(Problem(None, "facing", message, WARNING))
    found = Examination(seconds(sensors, hold), reading.fit.stance.pose, (*problems, *reading.problems))
    return found, reading.fit, hold.stop - 1


def _facing_front(sensors: AlignedSensors, stance: Stance, history: History) -> History:
    """The history turned so that a body with known mountings starts out facing -Y."""
    sensor = stance.front_sensor
    frame = np.isnan(sensors.orientation[:, sensor, 0]).argmin(0, keepdims=True)
    return history.turned(-stance.facings(sensors.orientation[frame], history.at(frame))[0, sensor])
