import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pnp_mocap.core import quaternions
from pnp_mocap.core.retarget.reduction import needed_keys
from pnp_mocap.core.retarget.rotation_modes import in_mode
from scipy.spatial.transform import Rotation

seeds = st.integers(0, 2**32 - 1)


def tumbling(seed):
    rng = np.random.default_rng(seed)
    steps = quaternions.from_rotvec(rng.normal(0, 0.002, (200, 3)).cumsum(0))
    turns = [quaternions.normalize(rng.normal(size=4))]
    for step in steps:
        turns.append(quaternions.multiply(turns[-1], step))
    return np.array(turns) * rng.choice([-1, 1], (len(turns), 1))


@given(seeds, st.sampled_from(["QUATERNION", "AXIS_ANGLE", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"]))
def test_each_rotation_mode_holds_the_same_rotations_with_no_flip(seed, mode):
    turns = tumbling(seed)
    _, values = in_mode(turns, mode)
    if mode == "QUATERNION":
        read = values
    elif mode == "AXIS_ANGLE":
        read = quaternions.from_rotvec(values[:, :1] * values[:, 1:])
    else:
        angles = values[:, ["XYZ".index(axis) for axis in mode]]
        read = Rotation.from_euler(mode.lower(), angles).as_quat(scalar_first=True)
    assert quaternions.angle_between(read, turns).max() < 1e-5
    assert np.abs(np.diff(values, axis=0)).max() < (0.2 if mode == "QUATERNION" else 2)


@given(seeds, st.integers(1, 1500), st.floats(1e-3, 10))
def test_reduced_keys_stay_within_their_tolerance(seed, length, tolerance):
    values = np.random.default_rng(seed).normal(size=(length, 3)).cumsum(0)
    keys = needed_keys(values, tolerance)
    rebuilt = np.stack([np.interp(np.arange(length), keys, column[keys]) for column in values.T], 1)
    assert (keys[0], keys[-1]) == (0, length - 1)
    assert quaternions.length(rebuilt - values).max() <= tolerance * (1 + 1e-9)


@pytest.mark.parametrize(("values", "keys"), [(np.zeros(2000), [0, 1999]), (np.abs(np.arange(-40, 60)), [0, 40, 99])])
def test_straight_stretches_keep_only_their_ends(values, keys):
    assert needed_keys(values[:, None].astype(float), 0.01).tolist() == keys
