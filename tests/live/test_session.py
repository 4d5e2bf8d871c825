"""Whole sessions on a simulated clock."""

from dataclasses import replace

import numpy as np
import pytest
from pnp_mocap.core import pipeline, quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.sites import SITES
from pnp_mocap.core.body.skeleton import JOINT, forward_kinematics, rest_offsets
from pnp_mocap.core.emulation.emulator import Emulator
from pnp_mocap.core.live.links import Arrival
from pnp_mocap.core.live.simulation import simulate, simulated_links
from pnp_mocap.core.logs.reading import read_recording
from pnp_mocap.core.logs.recording import Recording
from pnp_mocap.core.logs.recording_csv import write_recording
from pnp_mocap.core.options import Options
from pnp_mocap.core.synthesis.profiles import PROFILES
from pnp_mocap.core.synthesis.recording import synthesize_recording

LIVE = Options(solver="live")
THIGHS_AND_UPPER_ARMS = [JOINT[f"{side}_{joint}"] for side in ("left", "right") for joint in ("hip", "shoulder")]


def limbs(rotations):
    upright = np.concatenate([np.broadcast_to(quaternions.IDENTITY, rotations[:, :1].shape), rotations[:, 1:]], 1)
    return forward_kinematics(upright, rest_offsets())[0][:, THIGHS_AND_UPPER_ARMS]


def sip_degrees(poses, motion):
    """The session's last frame is the log's last, but for the few that the devices had not yet sent."""
    live, whole = limbs(np.array([pose.rotations for pose in poses[:-2]])), limbs(motion.rotations)
    assert len(live) > 5 * 60
    starts = range(len(whole) - len(live) - 14, len(whole) - len(live) + 1)
    return min(np.degrees(quaternions.angle_between(live, whole[start : start + len(live)])).mean() for start in starts)


def calibrated(rehearsal):
    rehearsal.session.calibrate()
    status = rehearsal.until()
    assert (status["calibration"]["phase"], status["problems"]) == ("ready", [])
    return rehearsal.poses


def changed(log, site, **quantities):
    return Recording(tuple(replace(each, **quantities) if each.site == site else each for each in log.streams))


def anonymous(log):
    return Recording(tuple(replace(each, id=f"imu{index}", site=None) for index, each in enumerate(log.streams)))


@pytest.fixture(scope="module")
def converted(walk_file):
    return pipeline.convert(walk_file, LIVE)


@pytest.mark.parametrize(
    ("device", "url", "faults"),
    [
        ("text", "udp://", ["loss", "reorder", "skew"]),
        ("text", "serial:///dev/hub", ["mid-packet", "stalls"]),
        ("slimevr", "slimevr://", ["loss", "reorder"]),
        ("witmotion", "witmotion:///dev/{}", ["mid-packet"]),
        ("witmotion-ble", "witmotion:///dev/{}", ["mid-packet", "stalls"]),
        ("witmotion-wifi", "witmotion://?site={}", ["loss", "reorder", "skew"]),
        ("ximu3", "ximu3:///dev/{}", ["mid-packet", "skew"]),
        ("xsens", "xsens:///dev/{}", ["mid-packet", "skew", "wrap"]),
        ("bno08x", "bno08x:///dev/{}", ["mid-packet", "loss"]),
        ("dot", "dot://", ["skew", "wrap", "weak-link"]),
    ],
)
def test_each_device_with_its_faults_gives_the_converted_pose(rehearse, walk, converted, device, url, faults):
    assert sip_degrees(calibrated(rehearse(walk, device, url, faults=faults)), converted) < 2


@pytest.mark.parametrize("profile", ["six-axis", "six-axis-raw"])
def test_boards_with_their_own_headings_or_no_orientation(rehearse, profile, tmp_path):
    log = synthesize_recording(stroll(), PROFILES[profile], rate=100)
    write_recording(log, tmp_path / "log.csv")
    assert sip_degrees(calibrated(rehearse(log)), pipeline.convert(tmp_path / "log.csv", LIVE)) < 2


def test_the_head_sensor_can_be_left_off(rehearse, walk):
    rehearsal = rehearse(Recording(tuple(stream for stream in walk.streams if stream.site != "head")))
    assert np.isfinite([pose.rotations for pose in calibrated(rehearsal)]).all()


def test_slimevr_acceleration_offsets_give_the_same_path_and_take(rehearse, walk, tmp_path):
    paths, forces = [], []
    for offset in (0, 90, 180, 270):
        rehearsal = rehearse(walk, "slimevr", "slimevr://", acceleration_offset=offset)
        rehearsal.session.record(tmp_path / f"{offset}.csv")
        path = np.array([pose.translation for pose in calibrated(rehearsal)[-480:]])
        paths.append(path - path[0])
        rehearsal.session.stop_recording()
        forces.append(np.vstack([stream.acceleration for stream in read_recording(tmp_path / f"{offset}.csv").streams]))
    assert np.linalg.norm(paths[0][-1]) > 2
    assert np.abs(np.subtract(paths, paths[0])).max() < 0.05
    assert np.nanmax(np.abs(np.subtract(forces, forces[0]))) < 0.02


def test_slimevr_trackers_that_are_silent_in_the_still_pose_calibrate(rehearse, walk, converted):
    frozen = [
        replace(each, orientation=each.orientation[np.maximum(np.arange(len(each.time)), 180)]) for each in walk.streams
    ]
    rehearsal = rehearse(Recording(tuple(frozen)), "slimevr", "slimevr://")
    assert sip_degrees(calibrated(rehearsal), converted) < 2


def test_a_wrong_kind_of_device_is_pointed_out(rehearse, walk):
    problems = rehearse(walk, "xsens", "witmotion:///dev/{}").until(1)["problems"]
    assert [problem.startswith(site) and "baud" in problem for site, problem in zip(SITES, problems, strict=True)] == [
        True
    ] * 6


def test_moving_extends_the_countdown(rehearse):
    log = synthesize_recording(stroll(4, still_s=0, wave_s=0))
    rehearsal = rehearse(log)
    rehearsal.session.calibrate(countdown_s=1, pose="n-pose")
    calibration = rehearsal.until(3)["calibration"]
    assert calibration["phase"] == "countdown"
    assert "moving" in calibration["message"]


def test_one_sensors_heading_is_reset_in_mid_take(rehearse):
    log = synthesize_recording(stroll(6, wave_s=0))
    log = Recording(tuple(_held(stream, 180) for stream in log.streams))
    shank = log.streams[2]
    slip = quaternions.about("z", np.where(shank.time > 9.2, 1.0, 0))
    errors = []
    for resets in (False, True):
        rehearsal = rehearse(changed(log, shank.site, orientation=quaternions.multiply(slip, shank.orientation)))
        rehearsal.session.calibrate()
        rehearsal.until(9.1)
        before = rehearsal.poses[-1].rotations
        rehearsal.until(9.5)
        if resets:
            rehearsal.session.reset_heading(shank.site)
        rehearsal.until(10.5)
        knees = [
            forward_kinematics(each, rest_offsets())[0][JOINT["left_knee"]]
            for each in (before, rehearsal.poses[-1].rotations)
        ]
        errors.append(np.degrees(quaternions.angle_between(*knees)))
    assert errors[1] < 12 < 25 < errors[0]


def _held(stream, frames):
    def extended(values):
        return np.concatenate([values, np.repeat(values[-1:], frames, 0)])

    quantities = {name: extended(getattr(stream, name)) for name in ("orientation", "acceleration", "angular_velocity")}
    return replace(stream, time=np.arange(len(stream.time) + frames) / 60, magnetic_field=None, **quantities)


def test_a_take_recorded_after_the_pose_converts_with_no_settings(rehearse, walk, tmp_path):
    rehearsal = rehearse(anonymous(walk), sensors={f"imu{index}": site for index, site in enumerate(SITES)})
    rehearsal.session.calibrate()
    rehearsal.until(7.5)
    rehearsal.poses.clear()
    rehearsal.session.record(tmp_path / "take.csv")
    rehearsal.until()
    rehearsal.session.stop_recording()
    assert sip_degrees(rehearsal.poses[20:], pipeline.convert(tmp_path / "take.csv")) < 12


def test_the_take_holds_every_row_as_it_was_sent(rehearse, walk, walk_file, tmp_path):
    rehearsal = rehearse(walk, faults=["reorder", "stalls"])
    rehearsal.session.record(tmp_path / "take.csv")
    rehearsal.until()
    rehearsal.session.stop_recording()
    assert sorted((tmp_path / "take.csv").read_text().split()) == sorted(walk_file.read_text().split())


def test_recording_outlives_a_failure_of_the_pose(rehearse, walk, tmp_path):
    rehearsal = rehearse(walk)
    rehearsal.session.outputs.append(lambda pose: 1 / 0)
    rehearsal.session.record(tmp_path / "take.csv")
    rehearsal.session.calibrate()
    status = rehearsal.until()
    rehearsal.session.stop_recording()
    assert "ZeroDivisionError" in status["problems"][0]
    assert status["take"]["rows"] == sum(len(stream.time) for stream in walk.streams)


def test_an_overloaded_computer_skips_poses_and_loses_no_rows(rehearse, walk, tmp_path):
    rehearsal = rehearse(walk)
    rehearsal.session.record(tmp_path / "take.csv")
    rehearsal.session.calibrate()
    for packet in rehearsal.emulator.packets():
        rehearsal.session.receive(rehearsal.links[0].arrival(packet), max(packet.time, 14.5))
    assert len(rehearsal.poses) == pytest.approx(60, abs=2)
    assert rehearsal.session.take.rows == sum(len(stream.time) for stream in walk.streams)
    rehearsal.session.stop_recording()


def test_sensors_are_assigned_by_shaking_them_in_turn(rehearse):
    still = anonymous(synthesize_recording(stroll(0.1, still_s=13, wave_s=0)))
    order = [3, 0, 5, 1, 4, 2]
    streams = list(still.streams)
    for turn, index in enumerate(order):
        time = streams[index].time
        shaking = (np.abs(time - 2 * turn - 1) < 0.6) * 20 * np.sin(30 * time)
        streams[index] = replace(streams[index], acceleration=streams[index].acceleration + shaking[:, None])
    rehearsal = rehearse(Recording(tuple(streams)))
    rehearsal.session.roster.await_shake(SITES[0])
    status = rehearsal.until()
    assert status["sites"] == {f"imu{index}": site for index, site in zip(order, SITES, strict=True)}
    assert status["awaiting_shake"] is None


def test_once_paired_only_known_trackers_are_answered_and_a_reboot_keeps_the_sites(rehearse, walk):
    first = rehearse(walk, "slimevr", "slimevr://").until(2)["sites"]
    paired = rehearse(anonymous(walk), "slimevr", "slimevr://", sensors=first, faults=["reboot"])
    neighbour = Emulator("slimevr", Recording(walk.streams[:1]))
    neighbour.boards[0].number, heard = 77, []
    neighbour.boards[0].hear = heard.append
    sets = (paired.emulator, paired.links), (neighbour, simulated_links(neighbour, "slimevr://"))
    list(simulate(paired.session, *sets))
    status = paired.session.status()
    assert (heard, status["sites"]) == ([], first)
    assert status["strays"] > 10
    assert [(sensor["health"], sensor["battery"]) for sensor in status["sensors"]] == [("", pytest.approx(0.8))] * 6


def test_strays_and_noise_are_counted_and_stay_out_of_the_take(rehearse, walk, tmp_path):
    rehearsal = rehearse(walk)
    rehearsal.session.record(tmp_path / "take.csv")
    before = rehearsal.until(3)
    for data in (b"1,pelvis,1,0,0,0", b"1,intruder,1,0,0,0", b"\x00\xff noise"):
        rehearsal.session.receive(Arrival(rehearsal.links[0], ("127.0.0.2", 5), data, 3.0), 3.0)
    status = rehearsal.session.status()
    rehearsal.session.stop_recording()
    assert (status["strays"], status["malformed"], status["take"]) == (2, 1, before["take"])


@pytest.mark.parametrize(
    ("word", "spoil"),
    [
        ("Gravity", lambda stream: {"acceleration": stream.acceleration / 9.81}),
        ("rad/s", lambda stream: {"angular_velocity": np.degrees(stream.angular_velocity)}),
        ("No orientation", lambda stream: {"orientation": None, "angular_velocity": None}),
        ("Silent", lambda stream: {"time": np.minimum(stream.time, 2)}),
    ],
)
def test_health_names_the_fault_and_the_sensor(rehearse, walk, word, spoil):
    shank = walk.streams[2]
    rehearsal = rehearse(changed(walk, shank.site, **spoil(shank)))
    status = [rehearsal.until(tenths / 10) for tenths in range(60)][-1]
    assert {each["id"]: word in each["health"] for each in status["sensors"] if each["health"]} == {shank.site: True}


def test_witmotions_factory_rate_is_called_too_slow(rehearse, walk):
    sensor, *_ = rehearse(walk, "witmotion", "witmotion:///dev/{}", faults=["factory-rate"]).until(4)["sensors"]
    assert sensor["rate"] == 10
    assert "Too slow" in sensor["health"]
