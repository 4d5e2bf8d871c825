"""Trying out a sensor set-up on an animation: its log, and what the solver makes of that log."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import quaternions
from ..body.motion import Motion
from ..body.skeleton import FPS, stature
from ..body.splicing import turned
from ..logs.recording_csv import write_recording
from ..options import Options
from ..pipeline import convert
from ..reporting import Reporter
from ..synthesis.lead_in import with_lead_in
from ..synthesis.profiles import PROFILES
from ..synthesis.recording import synthesize_recording


def write_log(
    motion: str, places: dict[str, list[float]], profile: str, rate: float, seed: int, log: str, reporter: Reporter
) -> float:
    """Simulate sensors at `places` in their joints' frames. Returns the seconds of the calibration's lead-in."""
    reporter.progress("Simulating sensors", 0)
    performed, lead_in = with_lead_in(Motion.load(Path(motion)))
    points = np.array(list(places.values()))
    recording = synthesize_recording(performed, PROFILES[profile], seed, rate, list(places), -lead_in, points)
    write_recording(recording, Path(log))
    return lead_in


def solve_back(solving: dict[str, Any], output: str, reporter: Reporter, **simulation: Any) -> dict[str, float]:
    """Solve the log that `write_log` makes of `simulation`, save that motion, and return its errors in metres."""
    lead_in = write_log(**simulation, reporter=reporter)
    truth = Motion.load(Path(simulation["motion"])).resampled(FPS)
    options = Options(**solving, height=stature(truth.offsets), calibration="n-pose")
    solved = convert(simulation["log"], options, reporter)[round(lead_in * FPS) :][: len(truth)]
    solved = _laid_over(solved, truth[: len(solved)])
    solved.save(Path(output))

    # On the true skeleton, so that only the pose is judged.
    misses = replace(solved, offsets=truth.offsets).world()[1] - truth[: len(solved)].world()[1]
    return {
        "joints": float(quaternions.length(misses - misses[:, :1]).mean()),
        "drift": float(quaternions.length(misses[-1, 0, :2])),
        "path": float(quaternions.length(np.diff(truth.translation[:: FPS // 4, :2], axis=0)).sum()),
    }


def _laid_over(motion: Motion, truth: Motion) -> Motion:
    """Sensors know neither where the take began nor which way is north."""
    apart = quaternions.heading(
        quaternions.multiply(truth.rotations[:, 0], quaternions.inverse(motion.rotations[:, 0]))
    )
    motion = turned(motion, float(np.angle(np.exp(1j * apart).sum())))
    return replace(motion, translation=motion.translation + (truth.translation[0] - motion.translation[0]) * (1, 1, 0))
