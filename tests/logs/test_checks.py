"""Each fault, planted in a good take, is named; a clean take raises no alarm."""

from dataclasses import replace

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.sites import SITES
from pnp_mocap.core.body.skeleton import GRAVITY
from pnp_mocap.core.checks.problems import CORRECTED, STOP, WARNING, SensorFault
from pnp_mocap.core.checks.recording import check_recording, examine_recording
from pnp_mocap.core.checks.take import correct_take
from pnp_mocap.core.logs.alignment import align
from pnp_mocap.core.options import Options
from pnp_mocap.core.synthesis.profiles import PROFILES
from pnp_mocap.core.synthesis.recording import synthesize_recording
from pnp_mocap.core.synthesis.take import synthesize_take


def changed(**changes):
    return lambda stream: replace(stream, **{name: change(getattr(stream, name)) for name, change in changes.items()})


def in_world(stream):
    return replace(stream, acceleration=quaternions.rotate(stream.orientation, stream.acceleration))


def without_gravity(stream):
    gravity = quaternions.rotate(quaternions.inverse(stream.orientation), GRAVITY)
    return replace(stream, acceleration=stream.acceleration + gravity)


def held(start, end):
    def hold(values):
        values = values.copy()
        values[start:end] = values[start]
        return values

    return changed(orientation=hold, acceleration=hold, angular_velocity=hold)


def clipped(values):
    limit = np.quantile(np.abs(values), 0.97)
    return values.clip(-limit, limit)


def found(recording, options=None):
    return [(p.sensor, p.fault, p.severity) for p in examine_recording(recording, options or Options())[1]]


CERTAIN = [
    ("acceleration_unit", changed(acceleration=lambda a: a / 9.80665)),
    ("acceleration_unit", changed(acceleration=lambda a: a / 9.80665 * 1000)),
    ("degrees", changed(angular_velocity=np.degrees)),
    ("xyzw", changed(orientation=lambda q: np.roll(q, -1, 1))),
    ("inverse", changed(orientation=quaternions.inverse)),
    ("y_up", changed(orientation=lambda q: quaternions.multiply(quaternions.about("x", -np.pi / 2), q))),
    ("gravity_sign", changed(acceleration=np.negative)),
    ("world_frame", in_world),
]
UNCERTAIN = [
    ("gravity_missing", without_gravity),
    ("acceleration_unit", changed(acceleration=lambda a: a / 9.81 * 16384)),
    ("gyroscope_scale", changed(angular_velocity=lambda w: w * 2)),
    ("mirrored", changed(acceleration=lambda a: a * [-1, 1, 1], angular_velocity=lambda w: w * [-1, 1, 1])),
    ("mirrored", changed(orientation=lambda q: q * [1, 1, -1, -1])),
    ("frozen", held(0, None)),
    ("frozen", held(240, None)),
    ("saturated", changed(angular_velocity=clipped)),
]


@pytest.mark.parametrize("profile", PROFILES)
def test_a_clean_take_raises_no_alarm(profile, motion):
    assert found(synthesize_recording(motion, PROFILES[profile], seed=5, rate=100)) == []


@pytest.mark.parametrize(
    "flaw",
    [
        changed(orientation=lambda q: quaternions.normalize(q.round(2)), angular_velocity=lambda w: w.round(2)),
        changed(orientation=lambda q: np.concatenate([q[:1].repeat(4, 0), q[:-4]])),
        changed(acceleration=lambda a: a * 1.05 + 0.4, angular_velocity=lambda w: w * 1.04 + 0.05),
    ],
    ids=["two decimals", "late orientation", "bias"],
)
def test_a_cheap_sensors_flaws_are_not_faults(flaw, recording, edit):
    assert found(edit(recording, flaw)) == []


@pytest.mark.parametrize(("fault", "plant"), CERTAIN)
def test_what_is_certain_is_corrected_and_reported(fault, plant, recording, edit, heard):
    assert found(edit(recording, plant)) == [(site, fault, CORRECTED) for site in SITES]
    corrected, expected = align(check_recording(edit(recording, plant, "head"), Options(), heard)), align(recording)
    assert quaternions.angle_between(corrected.orientation, expected.orientation).max() < 1e-5
    np.testing.assert_allclose(corrected.acceleration, expected.acceleration, atol=1e-4)
    np.testing.assert_allclose(corrected.angular_velocity, expected.angular_velocity, atol=1e-4)
    assert len(heard) == 1 and heard[0].startswith("head: ")


def test_several_faults_at_once_are_all_corrected(recording, edit):
    plant = changed(
        acceleration=lambda a: a / -9.8, angular_velocity=np.degrees, orientation=lambda q: np.roll(q, -1, 1)
    )
    faults = {fault for _, fault, _ in found(edit(recording, plant, "pelvis"))}
    assert faults == {"acceleration_unit", "degrees", "xyzw", "gravity_sign"}


@pytest.mark.parametrize("site", ["right_forearm", "left_lower_leg", "pelvis"])
@pytest.mark.parametrize(("fault", "plant"), UNCERTAIN)
def test_what_is_not_certain_stops_the_bake(fault, plant, site, recording, edit, heard):
    faulty = edit(recording, plant, site)
    with pytest.raises(SensorFault, match=site) as stop:
        check_recording(faulty, Options())
    assert [(problem.sensor, problem.fault) for problem in stop.value.problems] == [(site, fault)]
    check_recording(faulty, Options(skip_checks=True), heard)
    assert heard == [stop.value.problems[0].message]


def test_sensors_with_no_orientation_are_checked_too(recording, edit):
    raw = edit(recording, changed(orientation=lambda _: None))
    in_other_units = changed(acceleration=lambda a: a / 9.81, angular_velocity=np.degrees)
    faults = ("acceleration_unit", "degrees")
    assert found(edit(raw, in_other_units)) == [(site, fault, CORRECTED) for site in SITES for fault in faults]
    mirrored = changed(acceleration=lambda a: a * [1, -1, 1], angular_velocity=lambda w: w * [1, -1, 1])
    assert ("right_forearm", "mirrored", STOP) in found(edit(raw, mirrored))
    assert found(edit(raw, changed(angular_velocity=lambda _: None), "pelvis")) == [("pelvis", "no_orientation", STOP)]


def test_bare_orientations_in_xyzw_order_are_caught_when_the_performer_turns(edit):
    bare = synthesize_recording(stroll(), PROFILES["orientation-only"])
    assert found(bare) == []
    assert found(edit(bare, changed(orientation=lambda q: np.roll(q, -1, 1)))) == [(None, "xyzw", STOP)]


def test_a_slow_sensor_is_named_even_if_it_is_polled_quickly(recording, edit, cut):
    assert found(edit(recording, lambda s: cut(s, slice(None, None, 2)), "pelvis")) == [("pelvis", "slow", WARNING)]
    assert found(edit(recording, lambda s: cut(s, slice(None, None, 6)), "pelvis")) == [("pelvis", "slow", STOP)]
    polled = edit(recording, lambda s: replace(cut(s, np.arange(len(s.time)) // 6 * 6), time=s.time), "pelvis")
    assert found(polled) == [("pelvis", "slow", STOP)]


def test_short_dropouts_are_bridged_and_long_ones_stop(recording, edit, cut):
    def silent(start, end, site):
        return found(edit(recording, lambda s: cut(s, (s.time < start) | (s.time > end)), site))

    assert silent(4, 5, "pelvis") == [("pelvis", "gaps", WARNING)]
    assert silent(4, 99, "pelvis") == [("pelvis", "gaps", STOP)]
    assert silent(4, 99, "head") == [("head", "gaps", WARNING)]
    assert silent(3, 8, None) == [(site, "gaps", WARNING) for site in SITES]


def test_a_short_freeze_becomes_a_gap(recording, edit, heard):
    sensors = align(check_recording(edit(recording, held(270, 330), "left_lower_leg"), Options(), heard))
    assert np.flatnonzero(np.isnan(sensors.orientation[:, 2, 0])).tolist() == list(range(271, 330))
    assert "left_lower_leg is frozen" in heard[0]


def test_a_resting_limb_whose_gyroscope_reads_zero_is_not_frozen(recording, edit):
    def resting(stream):
        still = held(240, None)(stream)
        return replace(still, acceleration=still.acceleration + np.random.default_rng(0).normal(0, 0.02, (571, 3)))

    assert "frozen" not in [fault for _, fault, _ in found(edit(recording, resting, "left_lower_leg"))]


def test_only_the_head_sensor_may_be_missing(recording, edit):
    assert found(edit(recording, lambda _: None, "head")) == [("head", "missing", WARNING)]
    unplaced = edit(recording, lambda stream: replace(stream, id="00B4", site=None), "left_forearm")
    with pytest.raises(SensorFault, match=r"left_forearm.*00B4.*--sensor"):
        check_recording(unplaced, Options())
    assert found(unplaced, Options(solver="dense")) == []


def test_calibrated_sensors_lose_gravity_and_degrees(motion):
    take = synthesize_take(motion)
    assert correct_take(take) == (take, [])
    slipped = replace(
        take, acceleration=take.acceleration - GRAVITY, angular_velocity=np.degrees(take.angular_velocity)
    )
    corrected, problems = correct_take(slipped)
    assert [problem.fault for problem in problems] == ["gravity_included", "degrees"]
    np.testing.assert_allclose(corrected.acceleration, take.acceleration, atol=1e-4)
    np.testing.assert_allclose(corrected.angular_velocity, take.angular_velocity, atol=1e-4)
