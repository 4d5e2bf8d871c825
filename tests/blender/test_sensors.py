"""The Sensors panel: sites, rate, the column map, and the check before a bake."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from bl_ext.user_default.pnp_mocap.core.body.choreography import stroll
from bl_ext.user_default.pnp_mocap.core.body.sites import SITES
from bl_ext.user_default.pnp_mocap.core.logs.column_map import TIME_UNITS, UNITS, WORLDS
from bl_ext.user_default.pnp_mocap.core.logs.recording_csv import write_recording
from bl_ext.user_default.pnp_mocap.core.synthesis.recording import synthesize_recording


@pytest.fixture(scope="module")
def recording():
    return synthesize_recording(stroll(4, still_s=2.5, wave_s=0))


def checked(log):
    bpy.context.scene.pnp.log_path = str(log)
    assert bpy.ops.pnp.check_sensors() == {"FINISHED"}
    return [(finding.severity, finding.text) for finding in bpy.context.scene.pnp_sensors.findings]


def test_sensors_with_serial_numbers_are_placed_in_the_panel(recording, tmp_path):
    streams = tuple(replace(stream, id=f"00B4{index}", site=None) for index, stream in enumerate(recording.streams))
    write_recording(replace(recording, streams=streams), tmp_path / "take.csv")
    assert checked(tmp_path / "take.csv")[0][0] == "stop"
    sensors = bpy.context.scene.pnp_sensors.sensors
    assert sensors["00B40"].summary.startswith("No Site, 60 Hz")
    for sensor, site in zip(sensors, SITES, strict=True):
        sensor.site = site
    assert checked(tmp_path / "take.csv")[0] == ("note", "No faults found.")

    bpy.ops.pnp.add_armature()
    assert bpy.ops.pnp.bake() == {"FINISHED"}
    sensors.clear()
    bpy.ops.pnp.recall_settings()
    assert [sensor.site for sensor in sensors] == list(SITES)


def test_a_fault_stops_the_bake_until_it_is_ignored(recording, tmp_path):
    *good, pelvis = recording.streams
    faulty = replace(pelvis, angular_velocity=pelvis.angular_velocity * 2)
    write_recording(replace(recording, streams=(*good, faulty)), tmp_path / "take.csv")
    bpy.ops.pnp.add_armature()
    with pytest.raises(RuntimeError, match="pelvis: the gyroscope reads"):
        bpy.ops.pnp.bake(filepath=str(tmp_path / "take.csv"))
    assert not bpy.data.actions
    bpy.context.scene.pnp_sensors.skip_checks = True
    assert bpy.ops.pnp.bake(filepath=str(tmp_path / "take.csv")) == {"FINISHED"}


def test_an_unknown_table_opens_a_map_that_can_be_edited_saved_and_baked(recording, tmp_path):
    log = tmp_path / "diy.csv"
    rows = [
        ",".join(
            [stream.site, *map(str, np.concatenate([stream.orientation[row], stream.acceleration[row] / 9.80665]))]
        )
        for row in range(len(recording.streams[0].time))
        for stream in recording.streams
    ]
    log.write_text("\n".join(["device,quat_w,quat_x,quat_y,quat_z,fx,fy,fz", *rows]))
    settings = bpy.context.scene.pnp_sensors
    assert "guess" in checked(log)[0][1]
    assert (settings.sensor_column, settings.channels.keys()) == ("device", ["quaternion"])
    assert settings.table["device"].values.split() == list(SITES[:3])
    assert "sample rate" in checked(log)[0][1]

    settings.rate = 60
    bpy.ops.pnp.add_channel(quantity="acceleration")
    with pytest.raises(RuntimeError, match="needs a column for each of x, y, z"):
        bpy.ops.pnp.check_sensors()
    for component in settings.channels["acceleration"].components:
        component.column = "f" + component.name
    assert checked(log)[0] == ("corrected", "left_forearm: the acceleration is in g, not m/s². Corrected.")
    settings.channels["acceleration"].unit = "g"

    edited = settings.column_map()
    bpy.ops.pnp.save_column_map(filepath=str(tmp_path / "columns"))
    bpy.ops.pnp.guess_columns()
    assert settings.column_map() != edited
    bpy.ops.pnp.load_column_map(filepath=str(tmp_path / "columns.json"))
    assert settings.column_map() == edited
    bpy.ops.pnp.add_armature()
    assert bpy.ops.pnp.bake() == {"FINISHED"}


def test_saving_a_map_replaces_no_other_kind_of_file(tmp_path):
    (tmp_path / "phone.json").write_text("[]")
    with pytest.raises(RuntimeError, match="another kind of file"):
        bpy.ops.pnp.save_column_map(filepath=str(tmp_path / "phone.json"))
    assert (tmp_path / "phone.json").read_text() == "[]"


def test_the_panel_offers_all_that_a_map_can_say():
    properties = bpy.context.scene.pnp_sensors.bl_rna.properties
    assert properties["time_unit"].enum_items.keys() == list(TIME_UNITS)
    assert properties["world"].enum_items.keys() == list(WORLDS)
    assert bpy.ops.pnp.add_channel.get_rna_type().properties["quantity"].enum_items.keys() == list(UNITS)
