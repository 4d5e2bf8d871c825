"""Calibration's processor time and, given a folder of motion files, its accuracy on simulated sensors.

The baseline for time, from the same run, is applying a calibration that is already known.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from pnp_mocap.core import quaternions
from pnp_mocap.core.arrays import Array
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.motion import Motion
from pnp_mocap.core.body.sites import ALL_SITES, SITES
from pnp_mocap.core.body.skeleton import FPS, GRAVITY, JOINT, forward_kinematics
from pnp_mocap.core.body.splicing import spliced
from pnp_mocap.core.calibration.mounting import POSES, to_bones
from pnp_mocap.core.calibration.streaming import LiveCalibrator
from pnp_mocap.core.calibration.take import CalibratedTake
from pnp_mocap.core.calibration.whole_take import calibrate, examine
from pnp_mocap.core.logs.recording import AlignedSensors
from pnp_mocap.core.options import Options
from pnp_mocap.core.reporting import SILENT
from pnp_mocap.core.solvers.dispatch import solve
from pnp_mocap.core.synthesis.lead_in import with_lead_in
from pnp_mocap.core.synthesis.profiles import PROFILES
from pnp_mocap.core.synthesis.take import synthesize_take
from timing import cpu_seconds

LONG_TAKES, SHORT_TAKES = 3, 40
SIP_JOINTS = [JOINT[name] for name in ("left_hip", "right_hip", "left_shoulder", "right_shoulder")]
GO_ON = Options(skip_checks=True)


def uncalibrated(take: CalibratedTake, degrees: Array, rng: np.random.Generator) -> AlignedSensors:
    """With random mountings, and each sensor's world turned by (S,) or (T, S) degrees."""
    orientation = quaternions.multiply(take.orientation, quaternions.normalize(rng.normal(size=(len(take.sensors), 4))))
    vectors = (take.acceleration - GRAVITY, take.angular_velocity)
    force, turning = (quaternions.rotate(quaternions.inverse(orientation), each) for each in vectors)
    turn = quaternions.about("z", np.radians(degrees))
    return AlignedSensors(take.sensors, 0.0, quaternions.multiply(turn, orientation), force, turning)


def stream(sensors: AlignedSensors) -> None:
    calibrator = LiveCalibrator(sensors.sites)
    calibrator.start(0)
    for frame in zip(sensors.orientation, sensors.acceleration, sensors.angular_velocity, strict=True):
        calibrator.step(*frame)


def report_speed(rng: np.random.Generator) -> None:
    print(f"{'sensors':>7} {'minutes':>7}  {'way':<8} {'x real time':>11} {'ms a frame':>10} {'x baseline':>10}")
    for sites, minutes in ((SITES, 1), (SITES, 6), (SITES, 60), (ALL_SITES, 6)):
        take = synthesize_take(stroll(54), sites=sites)
        frames = np.arange(minutes * 60 * FPS) % len(take)
        sensors = uncalibrated(take[frames], rng.uniform(0, 360, len(sites)), rng)
        raw = (sensors.orientation, sensors.acceleration, sensors.angular_velocity)
        baseline = cpu_seconds(partial(to_bones, raw, sensors.orientation[0], np.zeros(len(sites))))
        ways = {way: partial(calibrate, sensors, GO_ON, causal=way == "causal") for way in ("offline", "causal")}
        for way, function in (ways | ({"live": partial(stream, sensors)} if minutes == 1 else {})).items():
            spent = cpu_seconds(function)
            figures = f"{minutes * 60 / spent:11.0f} {1000 * spent / len(frames):10.3f} {spent / baseline:10.1f}"
            print(f"{len(sites):7} {minutes:7}  {way:<8} {figures}")


def session(paths: Sequence[Path], seconds: int, pose: str, rng: np.random.Generator) -> tuple[Motion, CalibratedTake]:
    """A pose, some steps and random clips; and their sensors, perfectly calibrated."""
    clips: list[Motion] = []
    while sum(clip.duration - 0.5 for clip in clips) < seconds:
        clip = Motion.load(paths[rng.integers(len(paths))]).resampled(FPS)
        clips += [clip] * (clip.duration > 2)
    motion, _ = with_lead_in(spliced(clips, FPS // 2)[: seconds * FPS], pose)
    return motion, synthesize_take(motion, PROFILES["consumer"], int(rng.integers(2**31)), calibration_error=0)


def sip_degrees(take: CalibratedTake, truth: Motion, solver: str) -> float:
    solved = solve(take, Options(solver=solver), SILENT)
    bones = [forward_kinematics(each.rotations, truth.offsets)[0] for each in (solved, truth)]
    first, second = (quaternions.multiply(quaternions.inverse(each[:, :1]), each[:, SIP_JOINTS]) for each in bones)
    return float(np.degrees(quaternions.angle_between(first, second)).mean())


def report_drift(paths: Sequence[Path], rng: np.random.Generator) -> None:
    scores: dict[tuple[str, str], list[float]] = {}
    for index in range(LONG_TAKES):
        motion, perfect = session(paths, 600, POSES[index % 2], rng)
        drift = np.outer(np.arange(len(perfect)) / FPS / 60, rng.choice([-3, 3], len(SITES)))
        logs = {"shared heading": np.zeros(len(SITES)), "own headings, 3°/min": rng.uniform(0, 360, len(SITES)) + drift}
        for solver in ("offline", "live"):
            scores.setdefault(("perfect", solver), []).append(sip_degrees(perfect, motion, solver))
            for name, degrees in logs.items():
                take = calibrate(uncalibrated(perfect, degrees, rng), GO_ON, causal=solver == "live")
                scores.setdefault((name, solver), []).append(sip_degrees(take, motion, solver))
    print(f"\nSIP error in degrees on {LONG_TAKES} takes of ten minutes")
    for (name, solver), values in scores.items():
        print(f"{name:<22} {solver:<8} {np.mean(values):5.1f}   each: {np.round(values, 1)}")


def report_findings(paths: Sequence[Path], rng: np.random.Generator) -> None:
    counts: dict[str, list[tuple[bool, bool]]] = {}
    for index in range(SHORT_TAKES):
        pose = POSES[index % 2]
        take = session(paths, 25, pose, rng)[1]
        shared, own = (uncalibrated(take, each, rng) for each in (np.zeros(6), rng.uniform(0, 360, 6)))
        cases = {
            "shared heading": (shared, []),
            "own headings": (own, []),
            "orientation alone": (replace(shared, acceleration=shared.acceleration * np.nan), []),
            "left lower leg 60° off": (uncalibrated(take, 60 * np.eye(6)[2], rng), [("heading", SITES[2])]),
            "arms swapped": (replace(own, sites=(SITES[1], SITES[0], *SITES[2:])), [("swapped", SITES[1])]),
            "legs swapped": (replace(own, sites=(*SITES[:2], SITES[3], SITES[2], *SITES[4:])), [("swapped", SITES[3])]),
        }
        for name, (sensors, faults) in cases.items():
            found = examine(sensors, Options())
            named = [(problem.fault, (problem.sensor or "").partition("_")[2]) for problem in found.problems]
            expected = [(fault, site.partition("_")[2]) for fault, site in faults]
            counts.setdefault(name, []).append((found.pose == pose, named == expected))
    print(f"\nOf {SHORT_TAKES} takes: the pose told rightly, and exactly the planted faults named")
    for name, outcomes in counts.items():
        print(f"{name:<24}", *np.sum(outcomes, 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("motions", type=Path, nargs="?", help="motion files that the prior was not fitted on")
    motions = parser.parse_args().motions
    report_speed(np.random.default_rng(0))
    if motions:
        paths = sorted(motions.glob("*.npz"))
        report_findings(paths, np.random.default_rng(1))
        report_drift(paths, np.random.default_rng(2))


if __name__ == "__main__":
    main()
