"""The whole chain, from a synthesised log."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from pnp_mocap.core import pipeline, quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.motion import Motion
from pnp_mocap.core.body.skeleton import stature
from pnp_mocap.core.calibration.take import CalibratedTake
from pnp_mocap.core.cli import main
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.logs.recording_csv import write_recording
from pnp_mocap.core.options import Options
from pnp_mocap.core.synthesis.recording import synthesize_recording

TRUTH = stroll(6, wave_s=1)


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "walk.csv"
    write_recording(synthesize_recording(TRUTH, start_time=-3), path)
    return path


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def convert(source, arguments):
    return main(["convert", str(source), *arguments.split()])


def travel(motion):
    return np.linalg.norm(motion.translation[-1, :2] - motion.translation[0, :2])


@pytest.mark.parametrize("solver", ["auto", "live"])
def test_a_log_becomes_a_motion_that_covers_all_of_it(log, solver):
    assert convert(log, f"-o walk.npz --solver {solver}") == 0
    motion = Motion.load(Path("walk.npz"))
    assert (motion.fps, len(motion)) == (60, len(TRUTH))
    assert travel(motion) == pytest.approx(travel(TRUTH), rel=0.4)


def test_options_reach_their_stages(log):
    options = "--fps 24 --height 1.6 --calibration n-pose --calibration-time -2.5:-0.5"
    assert convert(log, f"-o out --format npz,csv {options}") == 0
    motion = Motion.load(Path("out/walk.npz"))
    assert (motion.fps, motion.duration, stature(motion.offsets)) == pytest.approx((24, TRUTH.duration, 1.6), abs=0.02)
    with Path("out/walk.csv").open() as file:
        standing = list(csv.DictReader(file))[48]
    weight = sum(float(cell) for name, cell in standing.items() if name.endswith("estimated_force_z_N"))
    assert 400 < weight < 900


def test_stopping_after_calibration_and_going_on_gives_the_same_motion(log):
    assert convert(log, "-o walk.imu.npz") == convert("walk.imu.npz", "-o out") == 0
    assert len(CalibratedTake.load(Path("walk.imu.npz")).sensors) == 6
    in_two_steps, at_once = Motion.load(Path("out/walk.npz")), pipeline.convert(log)
    assert np.degrees(quaternions.angle_between(in_two_steps.rotations, at_once.rotations)).mean() < 0.1


def test_a_calibration_beside_a_log_stands_in_for_its_still_pose(log, capsys):
    assert convert(log, "-o whole.imu.npz --save-calibration late.calibration.json") == 0
    header, *rows = log.read_text().splitlines(keepends=True)
    Path("late.csv").write_text("".join([header, *(row for row in rows if 0.999 < float(row.split(",")[0]) < 5)]))
    assert convert("late.csv", "-o late.imu.npz") == 0
    assert "late.calibration.json" in capsys.readouterr().err
    late, whole = (CalibratedTake.load(Path(f"{name}.imu.npz")) for name in ("late", "whole"))
    # Each take starts out facing -Y, so they differ by one turn about the vertical.
    turns = quaternions.multiply(late.orientation, quaternions.inverse(whole[240 : 240 + len(late)].orientation))
    shared = quaternions.about("z", quaternions.heading(turns).mean())
    assert np.degrees(quaternions.angle_between(turns, shared)).mean() < 3
    assert convert(log, "-o again.imu.npz --save-calibration late.calibration.json") == 1


def test_a_motion_passes_through_and_unused_settings_are_named(capsys):
    TRUTH.save(Path("walk.npz"))
    assert convert("walk.npz", "-o slow.npz --fps 30 --height 1.5") == 0
    np.testing.assert_allclose(Motion.load(Path("slow.npz")).translation, TRUTH.translation[::2], atol=1e-5)
    assert "do nothing: height" in capsys.readouterr().err
    with pytest.raises(InputError, match="holds a motion"):
        pipeline.load_take("walk.npz")


@pytest.mark.parametrize("fps", [24, 60, 100])
def test_a_motion_at_any_rate_gets_forces_and_keeps_its_poses(fps):
    TRUTH[:100].resampled(fps).save(Path("stand.npz"))
    plain, dynamic = (pipeline.convert("stand.npz", Options(dynamics=asked)) for asked in (False, True))
    np.testing.assert_array_equal(dynamic.rotations, plain.rotations)
    assert len(dynamic.forces) == len(plain) and 500 < dynamic.forces[-1, :, 2].sum() < 900


def test_the_python_interface_checks_options_too(log):
    with pytest.raises(InputError, match="offline, live"):
        pipeline.convert(log, Options(solver="best"))


@pytest.mark.parametrize("inputs", ["{}", "{}/*.txt"])
def test_a_file_for_each_sensor_is_one_log(reference_data, inputs, capsys):
    shutil.copytree(reference_data / "opensense" / "IMUData", "trial")
    assert convert(inputs.format("trial"), "-o out") == 1  # the files do not say where the sensors were worn
    assert "0 converted, 0 already done, 1 failed" in capsys.readouterr().out


def test_the_demo_runs_twice_and_keeps_the_first_runs_files(capsys):
    assert main(["demo"]) == 0
    assert float(capsys.readouterr().out.split("The joints are ")[1].split()[0]) < 10
    Path("pnp-demo/walk.bvh").write_text("edited")
    first = {path: path.read_bytes() for path in Path("pnp-demo").iterdir()}
    assert {path.suffix for path in first} == {".csv", ".npz", ".bvh", ".png"}
    assert main(["demo"]) == 0
    assert {path: path.read_bytes() for path in first} == first
    assert Path("pnp-demo/walk-2.png").read_bytes() == first[Path("pnp-demo/walk.png")]
