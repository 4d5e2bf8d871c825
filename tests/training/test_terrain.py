from itertools import chain, repeat

import numpy as np
import pytest
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.skeleton import FOOT_POINTS
from pnp_mocap.core.physics.dynamics import exact_estimate
from pnp_mocap.core.training.terrain import is_a_walk, on_other_ground, on_stairs

WALK = stroll()


def slide_m_s(motion):
    return 60 * quaternions.length(np.diff(motion.world()[1][:, FOOT_POINTS], axis=0)).min(1).mean()


@pytest.mark.parametrize("rise", [0.18, -0.18])
def test_made_up_stairs_rise_as_asked_and_are_taught_as_that_climb(rise):
    flight = on_stairs(WALK, chain([0, 0], [rise] * 5, repeat(0)), stride=0.6)
    assert flight.translation[-1, 2] - flight.translation[0, 2] == pytest.approx(5 * rise, abs=0.02)
    assert exact_estimate(flight).climb.sum() / 60 == pytest.approx(5 * rise, abs=0.03)
    assert is_a_walk(WALK) and not is_a_walk(flight)


def test_level_ground_is_taught_as_no_climb():
    assert not exact_estimate(WALK).climb.any()


@pytest.mark.parametrize("seed", range(8))
def test_feet_stay_planted_on_any_other_ground(seed):
    assert slide_m_s(on_other_ground(WALK, np.random.default_rng(seed))) < 0.04
