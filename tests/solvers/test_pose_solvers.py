"""The shipped networks with their physics, on motion that they were not trained on."""

from dataclasses import replace
from itertools import chain, repeat

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.legs import ANKLES, reach_ankles
from pnp_mocap.core.body.motion import Motion
from pnp_mocap.core.body.sites import SITES
from pnp_mocap.core.body.skeleton import FOOT_POINTS, sole_heights
from pnp_mocap.core.curves import ease
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.options import Options
from pnp_mocap.core.pipeline import convert
from pnp_mocap.core.solvers import offline
from pnp_mocap.core.solvers.dispatch import solve
from pnp_mocap.core.solvers.live import LiveSolver
from pnp_mocap.core.solvers.resampling import resampled_take
from pnp_mocap.core.synthesis.take import synthesize_take
from pnp_mocap.core.training.metrics import Truth, score
from pnp_mocap.core.training.terrain import on_stairs

WALK = stroll()
TAKE = synthesize_take(WALK, calibration_error=0.5)
both_solvers = pytest.mark.parametrize("options", [Options(solver="live"), Options()], ids=["live", "offline"])


def scores(motion, truth=WALK):
    return score(Truth(truth, np.ones(len(truth), bool)), motion)


def silenced(take, site, frames):
    orientation = take.orientation.copy()
    orientation[frames, SITES.index(site)] = np.nan
    return replace(take, orientation=orientation)


@both_solvers
def test_a_walk_is_recovered(options):
    errors = scores(solve(TAKE, options))
    assert errors["position_cm"] < 4.5
    assert errors["drift_percent"] < 12
    assert errors["slide_cm_s"] < 3
    assert errors["floor_cm"] < 1.5
    assert abs(errors["lag_frames"]) <= (2 if options.solver == "live" else 0)


def test_the_live_solver_is_causal_and_the_same_frame_by_frame():
    whole, solver = solve(TAKE, Options(solver="live")), LiveSolver(TAKE.height)
    assert np.array_equal(solve(TAKE[:400], Options(solver="live")).rotations, whole.rotations[:400])
    poses = list(map(solver.step, TAKE.orientation[:400], TAKE.acceleration, TAKE.angular_velocity))
    assert np.array_equal([pose.translation for pose in poses], whole.translation[:400])


@both_solvers
def test_the_heading_changes_nothing_but_the_heading(options):
    turn, take = quaternions.about("z", 2.0), TAKE[150:400]
    turned = replace(
        take,
        orientation=quaternions.multiply(turn, take.orientation),
        acceleration=quaternions.rotate(turn, take.acceleration),
        angular_velocity=quaternions.rotate(turn, take.angular_velocity),
    )
    expected = quaternions.rotate(turn, solve(take, options).world()[1])
    assert np.allclose(solve(turned, options).world()[1], expected, atol=0.01)


@pytest.mark.parametrize("known", [False, True])
def test_the_live_solver_starts_well_in_mid_stride(known):
    motion = LiveSolver(first_pose=WALK.rotations[400] if known else None).play(TAKE[400:520])
    assert scores(motion, WALK[400:520])["position_cm"] < 5.5


@both_solvers
@pytest.mark.parametrize("height", [1.2, 2.1])
def test_stature_scales_the_stride_and_the_body(options, height):
    walk = stroll(height=height)
    motion = solve(synthesize_take(walk, calibration_error=0.5), options)
    assert scores(motion, walk)["drift_percent"] < 12
    assert motion.translation[60, 2] == pytest.approx(walk.translation[60, 2], rel=0.02)


@both_solvers
@pytest.mark.parametrize("rise", [0.17, -0.17])
def test_stairs_get_their_height_unless_the_floor_is_flat(options, rise):
    flight = on_stairs(stroll(turn_rate=0), chain([0] * 3, [rise] * 8, repeat(0)), stride=0.6)
    take = synthesize_take(flight, calibration_error=0.5)
    for flat_floor, climbed in ((False, pytest.approx(8 * rise, rel=0.2)), (True, pytest.approx(0, abs=0.03))):
        height = solve(take, replace(options, flat_floor=flat_floor)).translation[:, 2]
        assert height[-1] - height[60] == climbed


@both_solvers
@pytest.mark.parametrize("site", ["left_forearm", "right_lower_leg", "pelvis"])
def test_a_silent_sensor_is_bridged(options, site):
    error = scores(solve(silenced(TAKE, site, slice(400, 520)), options))["position_cm"]
    assert error < 1.2 * scores(solve(TAKE, options))["position_cm"]


@both_solvers
def test_only_the_head_sensor_may_be_missing(options):
    assert scores(solve(TAKE.at_sites([site for site in SITES if site != "head"]), options))["position_cm"] < 5
    with pytest.raises(InputError, match=r"no sensor on: left_lower_leg.*--sensor"):
        solve(silenced(TAKE, "left_lower_leg", slice(None)), options)


@both_solvers
def test_a_gyroscope_is_not_needed(options):
    take = replace(TAKE, angular_velocity=TAKE.angular_velocity * np.nan)
    assert scores(solve(take, options), solve(TAKE, options))["position_cm"] < 0.5


@pytest.mark.parametrize("fps", [50, 128])
def test_other_rates_give_the_same_motion(fps):
    motion = solve(resampled_take(TAKE, fps), Options())
    assert scores(motion, solve(TAKE, Options()))["sip_deg"] < 1


@both_solvers
@pytest.mark.parametrize("frames", [1, 2, 4, 70])
def test_every_frame_of_a_short_take_is_solved(options, frames):
    motion = solve(TAKE[:frames], replace(options, dynamics=True))
    assert len(motion) == len(motion.forces) == frames
    assert np.isfinite(motion.world()[1]).all()


def test_offline_windows_leave_no_seam(monkeypatch):
    walk = stroll(50)
    take = synthesize_take(walk, calibration_error=0.5)
    windowed = solve(take, Options())
    monkeypatch.setattr(offline, "_WINDOW", 10**6)
    difference = windowed.world()[1] - solve(take, Options()).world()[1]
    assert np.abs(difference - difference[:, :1]).max() < 0.03
    assert np.abs(np.diff(difference, axis=0)).max() < 0.002
    assert (windowed.world()[1][:, FOOT_POINTS, 2] > sole_heights(walk.offsets) - 0.002).all()


@both_solvers
@pytest.mark.parametrize("seat_drop", [0, 0.42], ids=["standing", "sitting"])
def test_staying_put_neither_creeps_nor_collapses(options, seat_drop):
    standing = stroll(0, still_s=600, wave_s=0)
    world, places = standing.world()
    sat = ease((np.arange(len(standing)) / 60 - 3) / 1.5)
    moved = Motion(
        60, standing.rotations, standing.translation + np.outer(sat, (0, 1, -1)) * seat_drop, standing.offsets
    )
    truth = replace(moved, rotations=reach_ankles(moved, places[:, ANKLES], world[:, ANKLES]))
    path = solve(synthesize_take(truth, calibration_error=0.5), options).translation[600:]
    assert np.ptp(path[:, :2], axis=0).max() < 0.1
    assert np.abs(path[:, 2] - truth.translation[-1, 2]).max() < 0.12


@both_solvers
def test_a_real_log_solves_like_its_calibrated_take_and_walks_the_way_it_faces(reference_data, options):
    raw, calibrated = (convert(reference_data / "real" / f"palermo.{end}", options) for end in ("raw.csv", "imu.npz"))
    assert scores(raw, calibrated)["position_cm"] < 4
    steps = np.diff(raw.translation[::30, :2], axis=0)
    forward = quaternions.rotate(raw.rotations[15::30, 0], np.array([0, -1.0, 0]))[: len(steps), :2]
    assert (steps * forward).sum() > 0.9 * quaternions.length(steps).sum() > 4
