"""One take, saved in every maker's format, reads back as the same take."""

import gzip
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.sites import SITE_JOINT, SITES
from pnp_mocap.core.body.skeleton import GRAVITY
from pnp_mocap.core.checks.recording import examine_recording
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.logs.alignment import align
from pnp_mocap.core.logs.discovery import find_logs
from pnp_mocap.core.logs.reading import read_recording
from pnp_mocap.core.logs.site_names import site_of
from pnp_mocap.core.options import Options

FORMATS = {
    "csv": "recording",
    "dot": "Movella DOT",
    "dot_onboard": "Movella DOT",
    "dot_sdk": "Movella DOT SDK",
    "mt_manager": "Xsens MT Manager",
    "ximu3": "x-IMU3",
    "ximu3_earth": "x-IMU3",
    "witmotion_app": "WitMotion",
    "witmotion_pc": "WitMotion",
    "witmotion_old": "WitMotion",
    "witmotion_card": "WitMotion binary log",
    "apdm": "APDM",
    "apdm_7": "APDM",
    "opensense": "OpenSense",
    "mvnx": "MVNX",
    "sensor_logger": "Sensor Logger",
    "sensor_logger_json": "Sensor Logger",
    "phyphox": "phyphox",
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_sensors(name, writers, recording, edit, tmp_path):
    read = read_recording(writers[name](recording, tmp_path))
    assert read.format == FORMATS[name]
    assert examine_recording(read, Options())[1] == []
    source = edit(recording, lambda stream: replace(stream, orientation=None)) if name == "phyphox" else recording
    found, expected = align(read), align(source)
    assert found.sites == SITES
    assert found.orientation.shape == expected.orientation.shape
    assert np.degrees(quaternions.angle_between(found.orientation, expected.orientation)).max() < 0.3
    assert np.abs(found.angular_velocity - expected.angular_velocity).mean() < 0.03
    if name == "opensense":
        assert np.isnan(found.acceleration).all()
    else:
        assert np.abs(found.acceleration - expected.acceleration).mean() < 0.02


@pytest.mark.parametrize("name", [name for name in FORMATS if name not in ("opensense", "phyphox")])
def test_still_sensors_feel_no_acceleration_whichever_way_they_lie(name, writers, brief, edit, tmp_path):
    random = np.random.default_rng(1)

    def laid_down(stream):
        orientation = quaternions.normalize(random.normal(size=(30, 4)))
        force = quaternions.rotate(quaternions.inverse(orientation), -GRAVITY)
        return replace(stream, orientation=orientation, acceleration=force)

    for stream in read_recording(writers[name](edit(brief, laid_down), tmp_path)).streams:
        assert quaternions.length(quaternions.rotate(stream.orientation, stream.acceleration) + GRAVITY).max() < 0.02


@pytest.mark.parametrize("arm", [(1, 0, 0, 0), (0.5, 0.5, 0.5, -0.5)], ids=["arms rest level", "arms rest hanging"])
def test_mvnx_knows_how_its_sensors_are_mounted(writers, recording, motion, edit, tmp_path, arm):
    t_pose = np.array([arm, np.multiply(arm, (1, -1, 1, -1)), *[(1, 0, 0, 0)] * 4], float)
    bones = motion.world()[0][:, [SITE_JOINT[site] for site in SITES]]
    mountings = quaternions.normalize(np.random.default_rng(0).normal(size=(6, 4)))
    to_mvn = quaternions.about("z", np.pi / 2)  # its world and its segments both face +X
    segments = quaternions.multiply(quaternions.multiply(to_mvn, bones), quaternions.inverse(to_mvn))
    segments = quaternions.multiply(segments, t_pose)
    worn = dict(zip(SITES, np.moveaxis(quaternions.multiply(segments, mountings), 1, 0), strict=True))
    source = edit(recording, lambda stream: replace(stream, orientation=worn[stream.site]))
    sensors = align(read_recording(writers["mvnx"](source, tmp_path, segments, t_pose)))
    found = quaternions.multiply(sensors.orientation, sensors.mounting)
    assert quaternions.angle_between(found, quaternions.multiply(to_mvn, bones)).max() < 1e-3


def test_a_missing_rate_is_asked_for(writers, brief, tmp_path):
    folder = writers["mt_manager"](brief, tmp_path, "// MT Manager version: 2022.2.0")
    with pytest.raises(InputError, match="--rate"):
        read_recording(folder)
    assert np.diff(read_recording(folder, Options(rate=80)).streams[0].time) == pytest.approx(1 / 80)


def test_a_world_that_points_down_is_turned_up(writers, brief, edit, tmp_path):
    flip = quaternions.about("x", np.pi)
    flipped = edit(brief, lambda stream: replace(stream, orientation=quaternions.multiply(flip, stream.orientation)))
    folder = writers["mt_manager"](flipped, tmp_path, "// Update Rate: 60Hz\n// Coordinate system: NED")
    assert quaternions.angle_between(align(read_recording(folder)).orientation, align(brief).orientation).max() < 1e-4


def test_a_gzip_is_read_like_its_content(writers, brief, tmp_path):
    packed = tmp_path / "take.mvnx.gz"
    packed.write_bytes(gzip.compress(writers["mvnx"](brief, tmp_path).read_bytes()))
    assert [len(stream.time) for stream in read_recording(packed).streams] == [30] * 6


@pytest.mark.parametrize(
    ("name", "site"),
    {
        "LeftForeArm": "left_forearm",
        "L_LowLeg": "left_lower_leg",
        "tibia_r_imu": "right_lower_leg",
        "RFEMUR_20210820": "right_upper_leg",
        "Right Foot 64F619FB": "right_foot",
        "leftwrist": "left_forearm",
        "Lumbar": "pelvis",
        "T8": "chest",
        "Forehead": "head",
        "tibia": None,
        "left": None,
        "left_right_hand": None,
        "overhead_reach": None,
        "LeftHip": None,
    }.items(),
)
def test_sites_come_from_names_that_tell(name, site):
    assert site_of(name) == site


def test_sites_can_be_given_by_id_or_serial_number(writers, brief, tmp_path):
    chosen = {
        "64f0edb0": "right_forearm",
        "Right Forearm 64F0EDB1": "left_forearm",
        "64F0EDB4": "none",
        "other": "head",
    }
    read = read_recording(writers["ximu3"](brief, tmp_path), Options(sensors=chosen))
    assert {stream.id[-1]: stream.site for stream in read.streams if stream.id[-1] in "014"} == {
        "0": "right_forearm",
        "1": "left_forearm",
        "4": None,
    }
    with pytest.raises(InputError, match="Two sensors"):
        read_recording(tmp_path, Options(sensors={"64F0EDB0": "head", "64F0EDB1": "head"}))


def test_a_folder_of_logs_is_told_from_a_log_of_many_files(writers, brief, tmp_path):
    expected = []
    for name in ("dot", "ximu3", "witmotion_pc", "witmotion_card", "sensor_logger_json"):
        (tmp_path / name).mkdir()
        expected.append(writers[name](brief, tmp_path / name))
        assert find_logs(tmp_path / name) == [tmp_path / name]
    expected += [writers["csv"](brief, tmp_path), shutil.copy(tmp_path / "take.csv", tmp_path / "copy.csv")]
    for name in ("README.txt", ".hidden.csv", "map.json", "broken.csv"):
        (tmp_path / name).write_text("words")
    assert find_logs(tmp_path) == sorted([*expected, tmp_path / "broken.csv"])


def test_files_that_differ_only_by_name_are_different_sensors(writers, brief, tmp_path):
    for file in writers["witmotion_pc"](brief, tmp_path / "wit").iterdir():
        file.write_text(file.read_text("utf-8").replace(file.stem, "WT901BLE68"), "utf-8")
    (tmp_path / "phones").mkdir()
    columns = [
        f"{name} {axis} ({unit})"
        for name, unit in (("Acceleration", "m/s^2"), ("Gyroscope", "rad/s"))
        for axis in "xyz"
    ]
    for s in brief.streams:
        rows = np.column_stack([s.time, s.acceleration, s.angular_velocity])
        np.savetxt(tmp_path / "phones" / f"{s.site}.csv", rows, delimiter=",", header=",".join(["Time (s)", *columns]))
    for name in ("wit", "phones"):
        assert {stream.site for stream in read_recording(tmp_path / name).streams} == set(SITES)


def test_trials_in_one_folder_are_kept_apart(writers, brief, recording, tmp_path):
    (tmp_path / "all").mkdir()
    for trial, take in (("001", brief), ("002", recording)):
        for file in writers["mt_manager"](take, tmp_path / trial).iterdir():
            file.rename(tmp_path / "all" / f"MT_0120_{trial}_{file.name[-12:]}")
    takes = [read_recording(log) for log in find_logs(tmp_path / "all")]
    assert [[len(s.time) for s in take.streams] for take in takes] == [[30] * 6, [len(recording.streams[0].time)] * 6]
    with pytest.raises(InputError, match="holds 2 logs"):
        read_recording(tmp_path / "all")


@pytest.mark.parametrize("name", ["dot", "ximu3", "sensor_logger"])
def test_one_file_brings_the_rest_of_its_take(name, writers, brief, tmp_path):
    file = min(path for path in writers[name](brief, tmp_path).rglob("*.*") if "HighG" not in path.name)
    assert {stream.site for stream in read_recording(file).streams} == set(SITES)
    assert len(read_recording(file, alone=True).streams) == 1


_EDITS = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 30),
        st.one_of(
            st.binary(max_size=6), st.sampled_from(b'\n , ; " \t e99 1e308 - nan inf < \0 99999999999'.split(b" "))
        ),
    ),
    max_size=4,
)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FORMATS)
def test_damage_gives_a_recording_or_a_message(name, writers, brief, tmp_path):
    log = writers[name](brief, tmp_path)
    victim: Path = log if log.is_file() else max(log.rglob("*.*"), key=lambda path: path.stat().st_size)
    original = victim.read_bytes()

    @settings(max_examples=25)
    @given(_EDITS, st.one_of(st.just(1), st.floats(0, 1)))
    def survives(edits, kept):
        data = original[: int(len(original) * kept)]
        for place, removed, added in edits:
            at = int(len(data) * place**2)
            data = data[:at] + added + data[at + removed :]
        victim.write_bytes(data)
        try:
            read = read_recording(victim, alone=True)
            for stream in read.streams:
                assert np.isfinite(stream.time).all() and (np.diff(stream.time) > 0).all()
            assert len(align(examine_recording(read, Options())[0]).orientation) < 60 * 30
        except InputError as error:
            assert str(error).endswith(".")

    survives()
