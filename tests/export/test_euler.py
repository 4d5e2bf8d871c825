from functools import reduce
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pnp_mocap.core import quaternions
from pnp_mocap.core.euler import continuous_euler

ORDERS = ["".join(axes) for axes in permutations("xyz")]


def composed(angles, axes):
    return reduce(quaternions.multiply, (quaternions.about(axis, angles[..., i]) for i, axis in enumerate(axes)))


@given(st.sampled_from(ORDERS), st.integers(0, 2**32 - 1))
def test_angles_give_back_their_rotation_also_in_gimbal_lock(axes, seed):
    angles = np.random.default_rng(seed).uniform(-4, 4, (40, 2, 3))
    angles[::3, :, 1] = np.pi / 2, -np.pi / 2
    rotations = composed(angles, axes)
    assert quaternions.angle_between(composed(continuous_euler(rotations, axes), axes), rotations).max() < 1e-5


@pytest.mark.parametrize("axes", ORDERS)
@pytest.mark.parametrize("turning", range(3))
def test_three_full_turns_about_any_axis_are_one_straight_curve(axes, turning):
    angles = np.tile([0.3, 0.0, -0.2], (361, 1))
    angles[:, turning] = np.linspace(0, 6 * np.pi, 361)
    signs = np.random.default_rng(0).choice([-1, 1], (361, 1))
    np.testing.assert_allclose(continuous_euler(composed(angles, axes) * signs, axes), angles, atol=1e-6)
