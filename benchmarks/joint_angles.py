"""Accuracy and speed of the joint-angle solvers.

python benchmarks/joint_angles.py [--takes FOLDER [--model FILE]] [--opensense FOLDER]
"""

import argparse
import contextlib
import tempfile
from pathlib import Path

import numpy as np
from pnp_mocap.core import quaternions
from pnp_mocap.core.arrays import Array
from pnp_mocap.core.biomechanics.model import ANGLE, NAMES
from pnp_mocap.core.biomechanics.projection import joint_angles, within_limits
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.motion import Motion
from pnp_mocap.core.body.sites import ALL_SITES, SITES
from pnp_mocap.core.body.skeleton import FPS
from pnp_mocap.core.calibration.take import CalibratedTake
from pnp_mocap.core.logs.site_names import site_of
from pnp_mocap.core.networks.ensemble import WINDOW_SIZES
from pnp_mocap.core.options import Options
from pnp_mocap.core.reporting import SILENT
from pnp_mocap.core.solvers import dense, offline, orientation
from pnp_mocap.core.synthesis.take import synthesize_take
from scipy.interpolate import make_interp_spline
from timing import cpu_seconds

FLEXIONS = [f"{name}_{side}" for name in ("hip_flexion", "knee_angle", "ankle_angle") for side in "rl"]


def print_speeds() -> None:
    motion = stroll(600)
    six, suit = (synthesize_take(motion, sites=sites) for sites in (SITES, ALL_SITES))
    baseline = cpu_seconds(motion.world)
    for name, work in {
        "projection and back": lambda: within_limits(motion),
        "orientation-only solver": lambda: orientation.solve(six, Options()),
        "dense solver, 17 sensors": lambda: dense.solve(suit, Options()),
    }.items():
        seconds = cpu_seconds(work)
        print(f"{name:26}{seconds / baseline:6.1f}x forward kinematics, {motion.duration / seconds:5.0f}x real time")


def print_accuracy(folder: Path, model: str | None) -> None:
    """On pairs of NAME.imu.npz and NAME.truth.npz. Every take counts equally."""
    paths, options = sorted(folder.glob("*.imu.npz")), Options(model=model)
    takes = [CalibratedTake.load(path) for path in paths]
    motions = [Motion.load(path.with_name(path.name.replace(".imu.", ".truth."))) for path in paths]
    truths = [joint_angles(motion.rotations) for motion in motions]

    def errors(answers: list[Array]) -> tuple[Array, Array]:
        """Each angle's mean absolute and mean squared error, in degrees."""
        misses = [np.degrees(answer - truth) for answer, truth in zip(answers, truths, strict=True)]
        return np.mean([np.abs(m).mean(0) for m in misses], 0), np.mean([(m**2).mean(0) for m in misses], 0)

    solved = [orientation.solve(take, options) for take in takes]
    suits = (synthesize_take(motion, seed=seed, sites=ALL_SITES) for seed, motion in enumerate(motions))
    exact = (synthesize_take(motion, seed=seed, calibration_error=0) for seed, motion in enumerate(motions))
    answers = {
        "the solver": [joint_angles(motion.rotations) for motion in solved],
        "the same, no calibration error": [joint_angles(orientation.solve(take, options).rotations) for take in exact],
        "offline, with acceleration": [joint_angles(offline.solve(take, Options()).rotations) for take in takes],
        "always the mean": [np.mean([truth.mean(0) for truth in truths], 0)] * len(takes),
        "dense, 17 simulated sensors": [joint_angles(dense.solve(suit, options).rotations) for suit in suits],
    }
    for sizes in (WINDOW_SIZES, *([size] for size in WINDOW_SIZES)):
        outputs = (orientation.estimate_angles(take, options, SILENT, sizes)[1] for take in takes)
        answers[f"network, windows {', '.join(map(str, sizes))}"] = [output.angles for output in outputs]
    results = {name: errors(angles) for name, angles in answers.items()}
    for name, (absolute, squared) in results.items():
        print(f"{name:38} MAE {absolute.mean():5.2f}°  RMSE {np.sqrt(squared.mean()):5.2f}°")
    spread = np.degrees(np.mean([np.mean(motion.angle_spread, 0) for motion in solved], 0))
    print(f"\n{'':20}{'MAE':>8}{'RMSE':>8}{'of mean':>8}{'spread':>8}")
    columns = results["the solver"][0], np.sqrt(results["the solver"][1]), results["always the mean"][0], spread
    for name, *values in zip(NAMES, *columns, strict=True):
        print(f"{name:20}" + "".join(f"{value:8.1f}" for value in values))


def against_opensense(folder: Path) -> tuple[dict[str, float], float]:
    """RMS degrees between our flexions and OpenSim's on its OpenSense example, and how many times faster we are."""
    times, sites, sensors, reference, their_seconds = _run_opensense(folder.resolve())
    # OpenSim's calibration: the first frame is the rest pose, and the pelvis sensor's Z axis points forward.
    forward = quaternions.rotate(sensors[0, sites.index("pelvis")], np.array([0, 0, 1.0]))
    sensors = quaternions.multiply(quaternions.about("z", -np.pi / 2 - np.arctan2(forward[1], forward[0])), sensors)
    bones = quaternions.continuous(quaternions.multiply(sensors, quaternions.inverse(sensors[0])))
    frames = np.arange(reference["time"][0], reference["time"][-1], 1 / FPS)
    bones = quaternions.normalize(make_interp_spline(times, bones)(frames))
    unmeasured = np.full((len(frames), len(sites), 3), np.nan)
    take = CalibratedTake(FPS, tuple(sites), bones, unmeasured, unmeasured)
    angles = np.degrees(joint_angles(dense.solve(take, Options()).rotations))
    misses = {name: angles[:, ANGLE[name]] - np.interp(frames, reference["time"], reference[name]) for name in FLEXIONS}
    speed = their_seconds / cpu_seconds(lambda: dense.solve(take, Options()))
    return {name: float(np.sqrt(np.mean(miss**2))) for name, miss in misses.items()}, speed


def _run_opensense(folder: Path) -> tuple[Array, list, Array, dict[str, Array], float]:
    """The sensors' times, sites and (T, S, 4) orientations; OpenSim's angles; and the CPU seconds of its solver."""
    import opensim

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, contextlib.chdir(scratch):
        opensim.Logger.removeFileSink()
        opensim.Logger.setLevelString("error")
        logs = {path.name: path.read_text().splitlines(keepends=True) for path in (folder / "IMUData").iterdir()}
        for name, lines in logs.items():  # OpenSim's reader wants them equally long
            Path(name).write_text("".join(lines[: min(map(len, logs.values()))]))
        reader = opensim.XsensDataReader(opensim.XsensDataReaderSettings(str(folder / "myIMUMappings.xml")))
        tables = reader.read("./")
        opensim.STOFileAdapterQuaternion.write(reader.getOrientationsTable(tables), "walk.sto")
        placer = opensim.IMUPlacer(str(folder / "myIMUPlacer_Setup.xml"))
        placer.set_model_file(str(folder / "Rajagopal_2015.osim"))
        placer.set_orientation_file_for_calibration("walk.sto")
        placer.run(False)
        tool = opensim.IMUInverseKinematicsTool(str(folder / "myIMUIK_Setup.xml"))
        tool.set_orientations_file("walk.sto")
        tool.set_report_errors(False)
        model = opensim.Model(placer.get_output_model_file())
        tool.setModel(model)
        seconds = cpu_seconds(lambda: tool.run(False))
        labels, rows = _read_table(Path("walk.sto"))
        names, angles = _read_table(Path("IKResults", "ik_walk.mot"))
    sites = [site_of(label) for label in labels[1:]]
    return rows[:, 0], sites, rows[:, 1:].reshape(len(rows), -1, 4), dict(zip(names, angles.T, strict=True)), seconds


def _read_table(path: Path) -> tuple[list[str], Array]:
    labels, *rows = path.read_text().partition("endheader\n")[2].replace(",", " ").splitlines()
    return labels.split(), np.loadtxt(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--takes", type=Path, help="a folder of NAME.imu.npz and NAME.truth.npz")
    parser.add_argument("--model", help="an orientation model to score in place of the shipped one")
    parser.add_argument("--opensense", type=Path, help="OpenSim's OpenSense example; needs the opensim package")
    args = parser.parse_args()
    if args.takes:
        print_accuracy(args.takes, args.model)
    if args.opensense:
        differences, speed = against_opensense(args.opensense)
        print(", ".join(f"{name} {degrees:.2f}°" for name, degrees in differences.items()), "RMS from OpenSim")
        print(f"dense solver: {speed:.0f}x as fast as OpenSim's IMU inverse kinematics")
    if not (args.takes or args.opensense):
        print_speeds()


if __name__ == "__main__":
    main()
