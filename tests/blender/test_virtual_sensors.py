import bpy
import numpy as np
import pytest
from bl_ext.user_default.pnp_mocap.core import quaternions
from bl_ext.user_default.pnp_mocap.core.body.choreography import stroll
from bl_ext.user_default.pnp_mocap.core.body.sites import SITE_JOINT, SITES, site_offsets
from bl_ext.user_default.pnp_mocap.core.body.skeleton import JOINTS, rest_offsets
from bl_ext.user_default.pnp_mocap.core.logs.reading import read_recording
from bl_ext.user_default.pnp_mocap.core.options import Options
from bl_ext.user_default.pnp_mocap.core.reporting import SILENT
from bl_ext.user_default.pnp_mocap.core.retarget.capture import Capture
from bl_ext.user_default.pnp_mocap.core.synthesis.profiles import PROFILES
from bl_ext.user_default.pnp_mocap.pnp_addon import virtual_sensors
from bl_ext.user_default.pnp_mocap.pnp_addon.rigs import read_rig
from characters import bake, humanoid, imported_matrix, places, rigify

WALK = stroll(4, still_s=0.3, wave_s=1)


def awkward():
    return humanoid(awkward=True, matrix=imported_matrix())


@pytest.mark.parametrize("make", [awkward, rigify])
def test_a_rigs_action_gives_back_the_motion_that_was_baked(tmp_path, make):
    armature, _ = make()
    bake(WALK, tmp_path, lock_feet=False, rigify="ik")
    scene = bpy.context.scene
    scene.frame_set(7)
    motion = virtual_sensors.performed_motion(armature, scene, Capture(read_rig(armature), 1.75), range(1, 201))
    assert scene.frame_current == 7
    sites = list(SITE_JOINT.values())
    apart = quaternions.angle_between(motion.world()[0][:, sites], WALK[:200].world()[0][:, sites])
    assert np.degrees(apart).max() < 1.5
    np.testing.assert_allclose(motion.translation, WALK.translation[:200], atol=0.002)


def test_sensors_ride_their_bones_and_are_simulated_where_they_are_moved(tmp_path):
    armature, joints = awkward()
    bake(WALK, tmp_path)
    bpy.ops.pnp.add_sensors()
    bpy.ops.pnp.add_sensors()
    assert len(armature.children) == 6
    knee = places(armature, joints, [150])["left_knee"][0]
    sensor = bpy.context.view_layer.objects.active = bpy.data.objects["IMU left_lower_leg"]
    assert np.linalg.norm(knee - sensor.matrix_world.translation) == pytest.approx(0.12, abs=0.01)

    def simulated():
        found = virtual_sensors.simulation(armature, bpy.context.scene, tmp_path)["places"]
        return np.array([found[site] for site in SITES])

    usual = simulated()
    np.testing.assert_allclose(usual, site_offsets(rest_offsets(), SITES), atol=0.015)
    sensor.location.y += 20  # centimetres down the shin
    np.testing.assert_allclose(simulated()[2] - usual[2], (0, 0, -0.2), atol=0.005)


def test_an_exported_log_has_the_chosen_hardware_rate_and_seed(tmp_path):
    awkward()
    bake(WALK, tmp_path, fps=(24, 1))
    with pytest.raises(RuntimeError, match="no virtual sensors"):
        bpy.ops.pnp.export_log(filepath=str(tmp_path / "none.csv"))
    bpy.ops.pnp.add_sensors(dense=True)
    settings = bpy.context.scene.pnp_virtual
    assert settings.bl_rna.properties["profile"].enum_items.keys() == list(PROFILES)
    settings.profile, settings.rate = "six-axis-raw", 100
    for name in ("first", "second"):
        bpy.ops.pnp.export_log(filepath=str(tmp_path / f"{name}.csv"))
    assert (tmp_path / "first.csv").read_bytes() == (tmp_path / "second.csv").read_bytes()
    streams = read_recording(tmp_path / "first.csv", Options(), SILENT).streams
    assert len(streams) == 17 and streams[0].orientation is None
    assert np.diff(streams[0].time).mean() == pytest.approx(0.01, abs=1e-4)
    assert streams[0].time[0] < -3 and streams[0].time[-1] == pytest.approx(WALK.duration, abs=0.06)


def test_solving_back_makes_a_second_rig_walk_beside_the_first(tmp_path):
    armature, joints = rigify()
    armature.location, armature.rotation_euler.z = (3, 2, 0), 2
    bpy.context.scene.frame_start = 40
    bake(WALK, tmp_path, use_rig_facing=True, fps=(30, 1))
    bpy.ops.pnp.add_sensors()
    bpy.ops.pnp.solve_back()
    twin = bpy.data.objects["Solved Back"]
    frames = range(40, 190, 10)
    first, second = places(armature, joints, frames), places(twin, dict(zip(JOINTS, JOINTS, strict=True)), frames)
    assert np.linalg.norm(second["left_ankle"] - first["left_ankle"] - (1, 0, 0), axis=1).mean() < 0.4
    errors = twin.animation_data.action["errors_m"]
    assert 0.005 < errors["joints"] < 0.08 and errors["drift"] < 0.25 * errors["path"]
    assert f"{100 * errors['joints']:.1f} cm" in bpy.context.window_manager.pnp_status.messages[0].text
