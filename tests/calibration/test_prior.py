import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.sites import SITES
from pnp_mocap.core.body.skeleton import FPS
from pnp_mocap.core.calibration.features import Sampler, Samples
from pnp_mocap.core.calibration.prior import SAMPLE_WORTH
from pnp_mocap.core.calibration.search import Stance, slope_and_curvature

angles = st.lists(st.floats(-3, 3), min_size=6, max_size=6).map(np.array)


def likelihood(sensors, heading):
    stance = Stance(SITES, "n-pose", sensors.orientation[0])
    features = Sampler()(sensors.orientation[: 6 * FPS], sensors.acceleration[: 6 * FPS]).features
    return stance.evidence(stance.aligned(features), stance.phase_maps()[0] @ heading)


def test_samples_are_the_same_a_second_at_a_time(perform):
    sensors = perform().edited(lambda signal: signal[: 12 * FPS]).sensors
    sensors.orientation[400:430, 1] = np.nan
    whole, sampler = Sampler()(sensors.orientation, sensors.acceleration), Sampler()
    seconds = zip(np.split(sensors.orientation, 12), np.split(sensors.acceleration, 12), strict=True)
    pieces = Samples.joined([sampler(*second) for second in seconds])
    assert whole.frames.tolist() == pieces.frames.tolist()
    np.testing.assert_allclose(whole.features, pieces.features, atol=1e-5)


@given(angles)
def test_a_phase_factor_is_a_turn_of_the_sensors_world(perform, heading):
    session = perform()
    turned = likelihood(session.turned(np.degrees(heading)).sensors, np.zeros(6))
    np.testing.assert_allclose(turned.log_likelihood, likelihood(session.sensors, heading).log_likelihood, atol=0.02)


@given(angles, angles)
def test_the_couplings_slope_is_the_likelihoods(perform, heading, direction):
    sensors = perform().sensors
    heading_map = Stance(SITES, "n-pose", np.tile(quaternions.IDENTITY, (6, 1))).phase_maps()[0]
    slope, curvature = slope_and_curvature(likelihood(sensors, heading).coupling, heading_map @ heading, heading_map)
    behind, ahead = (likelihood(sensors, heading + step * direction).log_likelihood.sum() for step in (-1e-3, 1e-3))
    np.testing.assert_allclose(slope @ direction, SAMPLE_WORTH * (behind - ahead) / 2e-3, rtol=0.02, atol=0.5)
    assert np.linalg.eigvalsh(curvature).min() > -1e-6
