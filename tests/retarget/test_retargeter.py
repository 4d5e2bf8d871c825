import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pnp_mocap.core import quaternions
from pnp_mocap.core.body.choreography import stroll
from pnp_mocap.core.body.motion import Motion
from pnp_mocap.core.body.skeleton import JOINTS, PARENTS, rest_offsets
from pnp_mocap.core.errors import InputError
from pnp_mocap.core.retarget import bone_map, mannequin
from pnp_mocap.core.retarget.bake import bake
from pnp_mocap.core.retarget.bake_options import BakeOptions
from pnp_mocap.core.retarget.bone_names import words
from pnp_mocap.core.retarget.retargeter import Retargeter
from pnp_mocap.core.retarget.rig import Bone, Rig

WALK = stroll(3, still_s=0.2, wave_s=0)
seeds = st.integers(0, 2**32 - 1)


def random_rig(seed):
    rng = np.random.default_rng(seed)
    heads, tails = mannequin.bones(rest_offsets() * rng.uniform(0.6, 1.4, (22, 1)))
    rotations = quaternions.normalize(rng.normal(size=(22, 4)))
    rows = zip(JOINTS, PARENTS, heads.tolist(), tails.tolist(), rotations.tolist(), strict=True)
    rig = Rig({name: Bone(JOINTS[parent] if parent >= 0 else None, *rest) for name, parent, *rest in rows})
    return replace(rig, bone_map=bone_map.detect(rig))


@settings(max_examples=10)
@given(seeds, st.lists(st.integers(1, len(WALK) - 1), unique=True, max_size=4))
def test_a_take_in_pieces_equals_the_take_at_once(seed, cuts):
    rig = random_rig(seed)
    travel = WALK.translation * (1, 1, 0)
    whole = Retargeter(rig, WALK.offsets, BakeOptions()).step(WALK, travel)
    retargeter = Retargeter(Rig.from_json(json.loads(json.dumps(rig.to_json()))), WALK.offsets, BakeOptions())
    edges = [0, *sorted(cuts), len(WALK)]
    pieces = [retargeter.step(WALK[piece], travel[piece]) for piece in map(slice, edges, edges[1:])]
    for expected, parts in zip(whole, zip(*pieces, strict=True), strict=True):
        np.testing.assert_allclose(np.concatenate(parts), expected, atol=1e-6)


@settings(max_examples=20)
@given(seeds, st.integers(1, 40), st.sampled_from([1, 24, 29.97, 60]))
def test_any_motion_however_wild_or_short_gives_finite_keys(seed, frames, fps):
    rng = np.random.default_rng(seed)
    rotations = quaternions.normalize(rng.normal(size=(frames, 22, 4)))
    motion = Motion(60, rotations, rng.normal(size=(frames, 3)), WALK.offsets, rng.random((frames, 4)))
    options = BakeOptions(
        root_motion="in-place", smoothing=rng.choice([0, 0.5]), max_angle_error=1, contact_markers=True
    )
    curves = bake(motion, random_rig(seed), options, fps)
    assert curves.frame_range == (1, 1 + round(motion.duration * fps))
    assert all(np.isfinite(channel.values).all() for channel in curves.channels)


@given(seeds, st.integers(1, 40))
def test_any_tree_of_bones_is_mapped_or_refused_in_words(seed, count):
    rng = np.random.default_rng(seed)
    points = rng.integers(-2, 3, (count, 2, 3)).tolist()
    parents = [str(rng.integers(max(n - 3, 0), n)) if n and rng.random() < 0.95 else None for n in range(count)]
    rig = Rig({str(n): Bone(parents[n], *points[n]) for n in range(count)})
    try:
        curves = bake(WALK[:5], replace(rig, bone_map=bone_map.detect(rig)), BakeOptions(), 60)
    except InputError as error:
        assert "map" in str(error).lower()
    else:
        assert all(np.isfinite(channel.values).all() for channel in curves.channels)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mixamorig1:LeftUpLeg", "left up leg"),
        ("CC_Base_L_Thigh", "cc base l thigh"),
        ("lThighBend", "l thigh"),
        ("LHipJoint", "l hip"),
        ("upper_arm_fk.R.001", "upper arm r"),
    ],
)
def test_names_split_into_words(name, expected):
    assert words(name) == expected.split()


def test_the_mannequin_stands_on_the_floor_at_its_height_and_is_fully_skinned():
    mesh = mannequin.mesh(rest_offsets(1.6))
    assert (mesh.vertices[:, 2].min(), mesh.vertices[:, 2].max()) == pytest.approx((0, 1.6), abs=0.02)
    np.testing.assert_allclose(mesh.weights.sum(1), 1)
    corners = mesh.vertices[mesh.faces]
    assert np.linalg.det(corners[:, :3]).sum() > 0  # the faces point outwards
