import numpy as np
import pytest
import scipy.io
import vqf
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.sites import SITE_JOINT, SITES, site_offsets
from pnp_mocap.core.body.skeleton import GRAVITY
from pnp_mocap.core.cli import main
from pnp_mocap.core.logs.reading import read_recording
from pnp_mocap.core.options import Options
from pnp_mocap.core.synthesis.kalman import fuse
from pnp_mocap.core.synthesis.lead_in import with_lead_in
from pnp_mocap.core.synthesis.placement import sensor_paths
from pnp_mocap.core.synthesis.profiles import PROFILES
from pnp_mocap.core.synthesis.recording import synthesize_recording
from pnp_mocap.core.synthesis.signals import RATE, SUBSTEPS, RawSignals, ideal_signals, with_noise
from pnp_mocap.core.synthesis.take import synthesize_take

WALK = stroll()
BONES = WALK.world()[0][:, [SITE_JOINT[site] for site in SITES]]
PATHS = sensor_paths(*WALK.world(), SITES, site_offsets(WALK.offsets, SITES), np.random.default_rng(0))


def degrees(a, b):
    return np.degrees(quaternions.angle_between(a, b))


def test_signals_integrate_back_to_their_motion():
    raw, _ = ideal_signals(PATHS.position, PATHS.orientation)
    orientation = [PATHS.orientation[0]]
    for spin in raw.angular_velocity[1:].astype(float):
        orientation.append(quaternions.multiply(orientation[-1], quaternions.from_rotvec(spin / RATE)))
    orientation = np.array(orientation)
    assert degrees(orientation[::SUBSTEPS], PATHS.orientation).max() < 0.1

    acceleration = quaternions.rotate(orientation, raw.acceleration.astype(float)) + GRAVITY
    first_velocity = (PATHS.position[1] - PATHS.position[0]) * 60
    velocity = first_velocity + np.concatenate([0 * acceleration[:1], acceleration[1:-1]]).cumsum(0) / RATE
    position = PATHS.position[0] + velocity.cumsum(0) / RATE
    miss = quaternions.length(position[SUBSTEPS - 1 :: SUBSTEPS] - PATHS.position[1:])
    assert miss.max() < 0.002  # after 15 s and 8 m of dead reckoning


def test_noise_has_the_profiles_size():
    ideal, orientation = ideal_signals(PATHS.position, PATHS.orientation)
    noisy = with_noise(ideal, orientation, PROFILES["xsens"], np.random.default_rng(0))
    for name, size in (("acceleration", 0.05), ("angular_velocity", 0.005), ("magnetic_field", 0.005)):
        assert (getattr(noisy, name) - getattr(ideal, name)).std(0).mean() == pytest.approx(size, rel=0.1)


def test_sensors_start_off_their_place_and_slide_slowly():
    slide = quaternions.multiply(quaternions.inverse(BONES), PATHS.orientation)
    assert 2 < degrees(slide[0], quaternions.IDENTITY).mean() < 9
    assert 0.3 < degrees(slide[60:], slide[:-60]).mean() < 0.8


def test_zero_velocity_updates_find_the_gyroscopes_bias():
    count = 60 * RATE
    still = RawSignals(np.tile(-GRAVITY, (count, 1)), np.tile([0.01, -0.01, 0.01], (count, 1)), None)
    orientation = fuse(still, RATE)
    assert degrees(orientation[-1], orientation[count // 2]) < 0.5  # 30 degrees if the bias were left in


@pytest.mark.parametrize("trial", ["21_undisturbed_fast_combined", "29_disturbed_stationary_magnet_B"])
def test_the_filter_is_about_as_good_as_vqf_on_a_real_sensor(reference_data, trial):
    data, rate = scipy.io.loadmat(reference_data / "broad" / f"{trial}.mat"), 2000 / 7
    spin, force, field = (np.ascontiguousarray(data[f"imu_{key}"], float) for key in ("gyr", "acc", "mag"))
    ours = quaternions.multiply(quaternions.about("z", np.pi / 2), fuse(RawSignals(force, spin, field), rate))
    theirs = vqf.VQF(1 / rate).updateBatch(spin, force, field)["quat9D"]
    moving = data["movement"].ravel() > 0
    our_error, their_error = (np.nanmean(degrees(q, data["opt_quat"])[moving] ** 2) ** 0.5 for q in (ours, theirs))
    assert our_error < 1.1 * their_error


def test_calibration_error_is_about_eight_degrees_and_can_be_turned_off():
    errors = [degrees(synthesize_take(WALK[:30], seed=seed).orientation, BONES[:30]).mean() for seed in range(12)]
    assert 7 < np.mean(errors) < 10
    assert degrees(synthesize_take(WALK, calibration_error=0).orientation, BONES).mean() < 2.5


@pytest.mark.parametrize("name", PROFILES)
def test_a_recording_holds_what_its_profile_reports_at_the_rate_asked(name):
    profile = PROFILES[name]
    stream = synthesize_recording(WALK[:121], profile, rate=100).streams[0]
    assert np.allclose(stream.time, np.arange(201) / 100)
    assert (stream.orientation is not None) == profile.reports_orientation
    assert (stream.angular_velocity is not None) == profile.reports_angular_velocity
    assert (stream.acceleration is not None) == profile.reports_acceleration
    if profile.reports_orientation and profile.reports_acceleration:
        assert np.allclose(quaternions.rotate(stream.orientation, stream.acceleration).mean(0), -GRAVITY, atol=0.3)


def test_the_lead_in_starts_still_and_joins_the_unchanged_motion_smoothly():
    motion, seconds = with_lead_in(WALK[400:])
    places = motion.world()[1]
    assert np.allclose(places[round(seconds * 60) :], WALK[400:].world()[1])
    assert np.ptp(places[:150], axis=0).max() < 1e-3
    assert quaternions.length(np.diff(places, 2, axis=0)).max() * 3600 < 70


def test_the_command_is_seeded_and_replaces_nothing(tmp_path):
    WALK[:61].save(tmp_path / "walk.npz")

    def synthesize(name, seed):
        return main(["synthesize", str(tmp_path / "walk.npz"), "-o", str(tmp_path / name), "--seed", seed])

    statuses = [synthesize("a.csv", "1"), synthesize("b.csv", "1"), synthesize("c.csv", "2"), synthesize("a.csv", "2")]
    assert statuses == [0, 0, 0, 1]
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text() != (tmp_path / "c.csv").read_text()
    time = read_recording(tmp_path / "a.csv", Options()).streams[0].time
    assert time[0] < -5
    assert time[-1] == pytest.approx(1, abs=1e-4)
