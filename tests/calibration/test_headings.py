from dataclasses import replace

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.skeleton import FPS
from pnp_mocap.core.calibration.mounting import POSES
from pnp_mocap.core.calibration.take import CalibratedTake
from pnp_mocap.core.calibration.whole_take import calibrate, examine
from pnp_mocap.core.checks.problems import CORRECTED
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.options import Options
from pnp_mocap.core.pipeline import load_take
from pnp_mocap.core.reporting import SILENT

both_ways = pytest.mark.parametrize("causal", [False, True])


@both_ways
@pytest.mark.parametrize("pose", POSES)
def test_random_headings_come_within_five_degrees_of_shared_ones(perform, pose, causal):
    session = perform(pose)
    shared, own = (calibrate(each.sensors, Options(), causal=causal) for each in (session, session.own_headings()))
    assert replace(session, truth=shared).errors(own.orientation).mean() < 5
    assert not examine(session.own_headings().sensors, Options()).problems


@both_ways
def test_shared_headings_are_left_exactly_alike(perform, causal):
    sensors = perform(walk_s=120.0).sensors
    take = calibrate(sensors, Options(), causal=causal)
    raw = quaternions.rotate(sensors.orientation, sensors.angular_velocity)
    turns = np.angle((take.angular_velocity[..., :2] @ (1, 1j)) / (raw[..., :2] @ (1, 1j)))
    assert np.abs(turns - turns[:, :1]).max() < 1e-6


@both_ways
def test_drift_is_corrected(perform, causal):
    session = perform(walk_s=120.0).own_headings(degrees_a_minute=15)
    errors = session.errors(calibrate(session.sensors, Options(), causal=causal).orientation)
    assert errors.mean() < 4 and errors[-20 * FPS : -5 * FPS].mean() < 5  # left alone, 60° apart by then


def test_causal_headings_do_not_depend_on_later_frames(perform):
    session = perform(walk_s=120.0).own_headings(degrees_a_minute=15)
    whole, cut = (calibrate(s.sensors, Options(), causal=True) for s in (session, session.edited(lambda x: x[:1000])))
    np.testing.assert_allclose(cut.orientation, whole.orientation[:1000], atol=1e-4)


@both_ways
def test_a_sensor_that_restarts_gets_its_heading_back(perform, causal):
    def lose(signal):
        signal[50 * FPS : 53 * FPS, 3] = np.nan
        return signal

    session = perform(walk_s=120.0).own_headings()
    restart = np.outer(np.arange(len(session.truth)) > 51 * FPS, [0, 0, 0, 130, 0, 0])
    errors = session.errors(
        calibrate(session.turned(restart).edited(lose).sensors, Options(), causal=causal).orientation
    )
    assert errors[: 50 * FPS, 3].mean() < 5 and errors[(62 if causal else 53) * FPS :, 3].max() < 12


def test_one_heading_far_off_is_named_and_corrected(perform, notes):
    session = perform().turned([0, 0, 60, 0, 0, 0])
    (problem,) = examine(session.sensors, Options()).problems
    assert (problem.sensor, problem.fault, problem.severity) == ("left_lower_leg", "heading", CORRECTED)
    assert session.errors(calibrate(session.sensors, Options(), notes).orientation).mean(0).max() < 5
    assert problem.message in notes.text


@pytest.mark.parametrize("pose", POSES)
@pytest.mark.parametrize(
    ("order", "named"),
    [
        ([1, 0, 2, 3, 4, 5], ["left_forearm"]),
        ([0, 1, 3, 2, 4, 5], ["left_lower_leg"]),
        ([1, 0, 3, 2, 4, 5], ["left_forearm", "left_lower_leg"]),
    ],
)
def test_swapped_sensors_are_named_and_swapped_back(perform, pose, order, named):
    session = perform(pose).edited(lambda signal: signal[:, order])
    found = examine(session.sensors, Options())
    assert [(p.sensor, p.fault, p.severity) for p in found.problems] == [(site, "swapped", CORRECTED) for site in named]
    assert session.errors(calibrate(session.sensors, Options()).orientation).mean() < 3


@pytest.mark.parametrize("pose", POSES)
def test_orientation_alone_is_enough(perform, pose):
    session = perform(pose)
    nothing = np.full_like(session.sensors.acceleration, np.nan)
    session = session.with_signals(acceleration=nothing, angular_velocity=nothing)
    for each, limit in ((session, 3), (session.own_headings(), 8)):
        take = calibrate(each.sensors, Options())
        assert each.errors(take.orientation).mean() < limit and np.isnan(take.acceleration).all()


def test_a_manual_correction_turns_one_sensor_and_keeps_the_pose(perform):
    sensors = perform().sensors
    plain, turned = (calibrate(sensors, Options(heading_corrections=each)) for each in ({}, {"head": 30}))
    expected = plain.acceleration.copy()
    expected[:, 4] = quaternions.rotate(quaternions.about("z", np.radians(30)), expected[:, 4])
    np.testing.assert_allclose(turned.acceleration, expected, atol=1e-9)
    assert np.degrees(quaternions.angle_between(plain.orientation[90], turned.orientation[90])).max() < 1
    with pytest.raises(InputError, match="no chest sensor"):
        calibrate(sensors, Options(heading_corrections={"chest": 30}))


@pytest.mark.parametrize("name", ["palermo", "qmt"])
def test_real_recordings_agree_with_their_reference_calibration(reference_data, notes, name):
    take = load_take(reference_data / "real" / f"{name}.raw.csv", Options(), notes)
    reference = load_take(reference_data / "real" / f"{name}.imu.npz", Options(), SILENT).at_sites(take.sensors)
    frames = min(len(take), len(reference))

    def bone_directions(each: CalibratedTake):
        along = [(1, 0, 0) if "forearm" in site else (0, 0, 1) if "leg" in site else (0, 1, 0) for site in each.sensors]
        return quaternions.rotate(each.orientation[:frames], np.array(along))

    assert "N-pose" in notes.text and "swapped" not in notes.text
    assert np.degrees(quaternions.length(bone_directions(take) - bone_directions(reference))).mean(0).max() < 8
