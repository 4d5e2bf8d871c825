import contextlib
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.motion import Motion
from pnp_mocap.core.errors import InputError

WALK = stroll(2, still_s=0, wave_s=0)


def test_a_motion_is_saved_whole(tmp_path):
    replace(WALK, contacts=np.full((len(WALK), 4), 0.25)).save(tmp_path / "walk.npz")
    loaded = Motion.load(tmp_path / "walk.npz")
    assert np.allclose(loaded.world()[1], WALK.world()[1], atol=1e-5)
    assert (loaded.contacts == 0.25).all()


@pytest.mark.parametrize("fps", [24, 29.97, 120])
def test_resampling_keeps_the_duration_and_the_poses(fps):
    other = WALK.resampled(fps)
    assert 0 <= WALK.duration - other.duration < 1 / fps
    back = other.resampled(60)
    assert np.degrees(quaternions.angle_between(back.rotations, WALK.rotations[: len(back)])).max() < 1.5


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"fps": 0}, "fps"),
        ({"rotations": np.zeros((121, 22, 4))}, "unit quaternions"),
        ({"rotations": np.ones((121, 24, 4))}, "shape"),
        ({"translation": np.full((121, 3), np.nan)}, "finite"),
        ({"offsets": WALK.offsets * 100}, "metres"),
        ({"offsets": np.array([{}], object)}, "not a readable"),
    ],
)
def test_a_bad_motion_is_refused_by_name(tmp_path, change, cause):
    np.savez(tmp_path / "bad.npz", **{key: value for key, value in vars(WALK).items() if value is not None} | change)
    with pytest.raises(InputError, match=cause):
        Motion.load(tmp_path / "bad.npz")


@given(st.floats(0, 1), st.binary(max_size=4), st.booleans())
def test_a_damaged_file_is_refused_or_read_right(tmp_path_factory, where, noise, cut):
    path = tmp_path_factory.mktemp("damaged") / "walk.npz"
    WALK[:2].save(path)
    content = path.read_bytes()
    at = int(where * len(content))
    path.write_bytes(content[:at] + noise + (b"" if cut else content[at + len(noise) :]))
    with contextlib.suppress(InputError):
        assert np.allclose(Motion.load(path).translation, WALK.translation[:2])
