"""`pnp-mocap inspect`, on our own takes and on files as their owners saved them."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.sites import SITES
from pnp_mocap.core.body.skeleton import JOINT
from pnp_mocap.core.checks.inspection import inspect_log
from pnp_mocap.core.cli import main
from pnp_mocap.core.options import Options
from pnp_mocap.core.pipeline import convert
from pnp_mocap.core.synthesis.take import synthesize_take

# Sensors, the most samples of any, the rate, and the longest duration.
SAMPLES = {
    "real/palermo.raw.csv": (6, 1253, 60, 20.87),
    "real/qmt.raw.csv": (6, 10000, 100, 99.99),
    "real/palermo.dense.imu.npz": (17, 1253, 60, 20.87),
    "opensense/IMUData": (8, 2505, 100, 25.04),
    "samples/apdm/apdm_format7.csv": (6, 3, 128, 0.016),
    "samples/apdm/imuData01.csv": (4, 338, 128, 2.63),
    "samples/movella_dot/onboard_euler_120hz": (2, 1200, 120, 9.99),
    "samples/movella_dot/stream_quat_2021": (5, 382, 60, 6.35),
    "samples/movella_dot/stream_rate_quantities_2024": (2, 1200, 60, 19.98),
    "samples/mvnx/full_body_kick.mvnx.gz": (17, 540, 240, 2.25),
    "samples/mvnx/upper_body_v4.mvnx": (11, 37, 60, 0.6),
    "samples/opensense/MT_012005D6_009-quaternions_calibration_trial_Facing_negX.sto": (8, 401, 100, 4),
    "samples/opensense/imuOrientations.sto": (8, 2, 100, 0.01),
    "samples/opensense/myComplexTasksTrial_orientations.sto": (7, 6, 100, 0.05),
    "samples/witmotion/ble_notifications_100hz.jsonl": (1, 288, 100, 3),
    "samples/witmotion/diy_sdk_multi_device.csv": (2, 256, 100, 2.6),
    "samples/ximu3/logged_lower_body": (7, 921, 50, 18.6),
    "samples/xsens_mt_manager/walk_8_sensors": (8, 2000, 100, 19.99),
    "samples/xsens_xbus/output.bin": (1, 96, 100, 0.95),
}
KNOWN_FAULTS = {"stream_quat_2021": {"gaps"}, "diy_sdk_multi_device.csv": {"unknown_columns"}}


def inspected(capsys, *arguments):
    assert main(["inspect", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def assert_gravity_is_up(recording):
    for stream in recording.streams:
        if stream.orientation is not None and stream.acceleration is not None:
            force = np.nanmean(quaternions.rotate(stream.orientation, stream.acceleration), axis=0)
            # In a short log the body's own change of speed does not average out.
            assert force == pytest.approx([0, 0, 9.81], abs=min(0.3 + 1 / np.ptp(stream.time), 3.5))


@pytest.mark.parametrize("name", SAMPLES)
def test_real_files_open_and_raise_no_false_alarm(name, reference_data):
    count, samples, rate, duration = SAMPLES[name]
    inspection = inspect_log(reference_data / name, Options())
    sensors = inspection.to_json()["sensors"]
    assert (len(sensors), max(sensor["samples"] for sensor in sensors)) == (count, samples)
    assert [sensor["rate_hz"] for sensor in sensors] == pytest.approx([rate] * count, rel=0.02)
    assert max(sensor["duration_s"] for sensor in sensors) == pytest.approx(duration, rel=0.03)
    if "ble_notifications" not in name:  # whose angles are known to contradict its accelerometer
        faults = {problem.fault for problem in inspection.problems} - {"missing"}
        assert faults == KNOWN_FAULTS.get(name.split("/")[-1], set())
        assert_gravity_is_up(inspection.recording)


def test_every_version_of_mt_manager_is_read(reference_data):
    for file in (reference_data / "samples/xsens_mt_manager/variants").iterdir():
        recording = inspect_log(file, Options(rate=100), alone=True).recording
        rows = [line for line in file.read_text().splitlines() if line[:1].isdigit()]
        assert [len(stream.time) for stream in recording.streams] == [len(rows)]
        assert_gravity_is_up(recording)


def test_a_clean_take(writers, recording, tmp_path, capsys):
    found = inspected(capsys, writers["csv"](recording, tmp_path))
    assert (found["format"], found["problems"], found["calibration"]["pose"]) == ("recording", [], "n-pose")
    summary = {"id": "head", "site": "head", "samples": 571, "rate_hz": 60, "duration_s": 9.5}
    assert summary.items() <= found["sensors"][4].items()


def test_calibrated_sensors(motion, tmp_path, capsys):
    synthesize_take(motion).save(tmp_path / "take.imu.npz")
    found = inspected(capsys, tmp_path / "take.imu.npz")
    assert ([sensor["site"] for sensor in found["sensors"]], found["problems"]) == (list(SITES), [])


def test_one_sample_of_one_sensor(tmp_path, capsys):
    (tmp_path / "one.csv").write_text("time,sensor,qw,qx,qy,qz\n0,a,1,0,0,0\n")
    found = inspected(capsys, tmp_path / "one.csv", "--plot", tmp_path / "one.svg")
    assert (found["sensors"][0]["rate_hz"], found["problems"][0]["fault"]) == (None, "missing")


def test_a_take_with_no_still_pose_is_told_so(writers, recording, edit, cut, tmp_path, capsys):
    walking = edit(recording, lambda stream: cut(stream, slice(200, 420)))
    (problem,) = inspected(capsys, writers["csv"](walking, tmp_path))["problems"]
    assert (problem["fault"], problem["severity"]) == ("calibration", "stop")


def test_the_plot_shows_the_gap_and_the_still_pose(writers, recording, edit, cut, tmp_path, capsys, monkeypatch):
    gapped = edit(recording, lambda stream: cut(stream, (stream.time < 5) | (stream.time > 6)), "pelvis")
    spare = replace(recording.streams[0], id="<spare>", site=None)
    log = writers["csv"](replace(gapped, streams=(*gapped.streams, spare)), tmp_path)
    monkeypatch.chdir(tmp_path)
    assert main(["inspect", str(log), "--plot"]) == 0
    assert "warning: pelvis has a gap of 1.0 s, from 5.0 s" in capsys.readouterr().out
    fills = [element.get("fill") for element in ElementTree.parse("take.inspect.svg").iter()]
    assert (fills.count("#fdf0c2"), fills.count("#f8c8c8")) == (7 * 3, 3)
    assert main(["inspect", str(log), "--plot", str(log)]) == 2


def test_a_proposed_map_replaces_no_file(tmp_path, capsys):
    (tmp_path / "diy.csv").write_text("t,w,x,y,z\n" + "".join(f"{ms},1,0,0,0\n" for ms in range(0, 200, 10)))
    arguments = ["inspect", str(tmp_path / "diy.csv"), "--save-column-map", str(tmp_path / "map.json")]
    assert (main(arguments), main(arguments)) == (0, 1)
    found = inspected(capsys, tmp_path / "diy.csv", "--column-map", tmp_path / "map.json")
    assert found["sensors"][0]["rate_hz"] == 100


@pytest.mark.parametrize("solver", ["dense", "offline"])
def test_an_older_mvnx_starts_with_its_arms_hanging(reference_data, solver):
    motion = convert(reference_data / "samples" / "mvnx" / "full_body_kick.mvnx.gz", Options(solver=solver))
    places = motion.world()[1][0]
    for side in ("left", "right"):
        assert places[JOINT[f"{side}_shoulder"], 2] - places[JOINT[f"{side}_wrist"], 2] > 0.4
