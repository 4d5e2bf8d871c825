"""Calibrating a whole log."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .. import quaternions
from ..body.skeleton import FPS
from ..errors import InputError
from ..logs.recording import AlignedSensors
from ..options import Options
from ..reporting import SILENT, Reporter
from .mounting import Calibration, posed_bones, to_bones
from .stillness import LONGEST_HOLD_FRAMES, held_orientation, still_spells
from .take import CalibratedTake


@dataclass(frozen=True)
class BodyFault:
    kind: str
    sites: tuple[str, ...]
    message: str
    corrected: bool


@dataclass(frozen=True)
class Examination:
    window: tuple[float, float] | None
    pose: str | None
    faults: tuple[BodyFault, ...] = ()


def examine(sensors: AlignedSensors, options: Options) -> Examination:
    """Find the still pose."""
    if sensors.mounting is not None or options.calibration_file:
        return Examination(None, None)
    window = options.calibration_time
    if window is None:
        spells = still_spells(sensors.orientation)
        if not spells:
            raise InputError("The log has no still pose. Hold a T- or N-pose for two seconds, then step forward.")
        start = max(spells[0].start, spells[0].stop - LONGEST_HOLD_FRAMES)
        window = (sensors.start_time + start / FPS, sensors.start_time + spells[0].stop / FPS)
    pose = options.calibration
    if pose == "auto":
        arms = ["arm" in site for site in sensors.sites]
        turn = quaternions.multiply(sensors.orientation, quaternions.inverse(_held(sensors, window)))[:, arms]
        pose = "t-pose" if any(arms) and np.nanmean(quaternions.to_matrix(turn)[..., 2, 2]) < 0.5 else "n-pose"
    return Examination(window, pose)


def calibrate(
    sensors: AlignedSensors, options: Options, reporter: Reporter = SILENT, causal: bool = False
) -> CalibratedTake:
    """The whole log in bone frames, facing -Y in the still pose."""
    found = examine(sensors, options)
    heading = np.radians([options.heading_corrections.get(site, 0) for site in sensors.sites])
    if found.window and found.pose:
        held = _held(sensors, found.window)
        legs = ["lower_leg" in site for site in sensors.sites]
        turn = quaternions.to_matrix(quaternions.multiply(held, quaternions.inverse(sensors.orientation)))[:, legs]
        lean = -(turn[..., 0, 2] + 1j * turn[..., 1, 2])
        axis = np.exp(0.5j * np.angle(np.nansum(np.diff(lean, axis=0) ** 2)))
        heading = heading - np.pi / 2 - np.angle(axis * np.sign(np.nansum((lean / axis).real ** 3)))
        posed = quaternions.multiply(quaternions.about("z", heading), held)
        mounting = quaternions.multiply(quaternions.inverse(posed), posed_bones(sensors.sites, found.pose))
        reporter.note(f"Calibrated on the {found.pose} at {found.window[0]:.1f} to {found.window[1]:.1f} s.")
    elif options.calibration_file:
        mounting = Calibration.load(Path(options.calibration_file), sensors.sites).mounting
    else:
        mounting = np.asarray(sensors.mounting)
    if options.save_calibration:
        Calibration(sensors.sites, mounting).save(Path(options.save_calibration))
    signals = to_bones(sensors.orientation, sensors.acceleration, sensors.angular_velocity, mounting, heading)
    return CalibratedTake(FPS, sensors.sites, *signals, options.height)


def _held(sensors: AlignedSensors, window: tuple[float, float]) -> np.ndarray:
    start, end = (max(round((time - sensors.start_time) * FPS), 0) for time in window)
    return held_orientation(sensors.orientation[start:end])
