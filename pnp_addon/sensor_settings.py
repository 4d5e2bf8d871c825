"""The scene's choices about a log's sensors and columns, and what the last check found."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty
from bpy.types import Context, Scene

from ..core.errors import InputError
from ..core.logs.column_map import COMPONENTS, UNITS, VERSION, ColumnMap
from .registration import PACKAGE

if TYPE_CHECKING:
    from ..core.options import Options

Items = list[tuple[str, str, str]]

# A .blend stores the position of each choice, so new ones go at the end of these lists.
QUANTITIES = [
    ("quaternion", "Quaternion", "Orientation, from the sensor to the world"),
    ("matrix", "Rotation Matrix", "Orientation, from the sensor to the world, row by row"),
    ("euler", "Euler Angles", "Orientation as roll about X, then pitch about Y, then yaw about Z"),
    ("acceleration", "Accelerometer", "With gravity, in the sensor's frame"),
    ("free_acceleration", "Free Acceleration", "Gravity removed, in the sensor's frame"),
    ("world_acceleration", "World Acceleration", "Gravity removed, in the world's frame"),
    ("gravity", "Gravity", "What was removed from the free acceleration, in the sensor's frame"),
    ("angular_velocity", "Gyroscope", "Angular velocity in the sensor's frame"),
    ("magnetic_field", "Magnetometer", "In the sensor's frame, in any unit"),
]
_TIME_UNITS = [
    ("s", "Seconds", "One second is 1"),
    ("ms", "Milliseconds", "One second is 1,000"),
    ("100us", "100 Microseconds", "One second is 10,000, as on Xsens sensors"),
    ("us", "Microseconds", "One second is a million"),
    ("ns", "Nanoseconds", "One second is a thousand million"),
    ("date", "Time of Day", "Text such as 14:41:01.793, with or without a date"),
    ("count", "Sample Number", "Needs the rate"),
]
_WORLDS = [
    ("z-up", "Z Up", "As in Blender"),
    ("y-up", "Y Up", "As in many game engines"),
    ("z-down", "Z Down", "North, east, down"),
]


def site_label(site: str) -> str:
    return site.replace("_", " ").title()


@cache  # Blender does not keep the strings alive
def _site_items() -> Items:
    from ..core.body.sites import ALL_SITES

    special = [("auto", "From Its Name", "Tell the site from the sensor's name"), ("none", "Unused", "Leave it out")]
    return [*special, *((site, site_label(site), "The sensor is worn here") for site in ALL_SITES)]


@cache
def _unit_items(quantity: str) -> Items:
    return [(unit, unit.replace("s2", "s²"), "") for unit in UNITS[quantity] if unit] or [("any", "Any", "")]


def _suggest_columns(self: Any, context: Context, text: str) -> Iterator[tuple[str, str]]:
    return ((column.name, column.values) for column in context.scene.pnp_sensors.table)


def _column_property(name: str, description: str) -> Any:
    return StringProperty(name=name, description=description, search=_suggest_columns, search_options={"SUGGESTION"})


class PNP_Sensor(bpy.types.PropertyGroup):
    """Its name is the sensor's id. The choice of site outlives the log, for the next one from the same sensors."""

    site: EnumProperty(name="Site", description="Where the sensor is worn", items=lambda self, context: _site_items())
    summary: StringProperty(description="What the last check found of it; empty if it was not in that log")


class PNP_Finding(bpy.types.PropertyGroup):
    text: StringProperty(description="What the last check found")
    severity: StringProperty(description="Whether it is a note, was corrected, is a warning, or stops the bake")


class PNP_TableColumn(bpy.types.PropertyGroup):
    values: StringProperty(description="The first cells of the column")


class PNP_Component(bpy.types.PropertyGroup):
    column: _column_property("Column", "The column that holds it. Put * for the sensor's id, if each has its own")


class PNP_Channel(bpy.types.PropertyGroup):
    """Its name is the quantity."""

    components: CollectionProperty(type=PNP_Component, description="Its columns")
    unit: EnumProperty(name="Unit", description="The unit of its columns", items=lambda self, _: _unit_items(self.name))


class PNP_SensorSettings(bpy.types.PropertyGroup):
    rate: FloatProperty(
        name="Rate (Hz)",
        description="Samples a second, for a log that does not say. Else leave it at 0",
        min=0,
        max=10000,
    )
    skip_checks: BoolProperty(name="Ignore Faults", description="Bake although the sensor check finds a fault")
    sensors: CollectionProperty(type=PNP_Sensor, description="The sensors that have been seen")
    checked_path: StringProperty(description="The log that was checked last")
    findings: CollectionProperty(type=PNP_Finding, description="What the last check found")

    use_column_map: BoolProperty(name="Use Column Map", description="Read tables in no known format through this map")
    table: CollectionProperty(type=PNP_TableColumn, description="A preview of the log's columns")
    time_column: _column_property("Time", "The column of time stamps. Without one, set the rate")
    time_unit: EnumProperty(name="Unit", description="The unit of the time stamps", items=_TIME_UNITS)
    sensor_column: _column_property("Sensor", "The column that names each row's sensor, if there is one")
    world: EnumProperty(name="World", description="Which way is up for the orientations", items=_WORLDS)
    channels: CollectionProperty(type=PNP_Channel, description="The measured quantities")

    def add_channel(self, quantity: str) -> PNP_Channel:
        if quantity not in self.channels:
            channel = self.channels.add()
            channel.name = quantity
            for name in COMPONENTS[quantity]:
                channel.components.add().name = name
        return self.channels[quantity]

    def column_map(self) -> ColumnMap:
        time = {"column": self.time_column, "unit": self.time_unit}
        stored = {"version": VERSION, "time": time, "sensor": self.sensor_column, "world": self.world}
        for channel in self.channels:
            stored[channel.name] = {"columns": [part.column for part in channel.components], "unit": channel.unit}
        try:
            return ColumnMap.from_json(stored)
        except ValueError as error:
            raise InputError(f"The column map is not complete: {error}.") from error

    def show_column_map(self, stored: dict[str, Any]) -> None:
        """`stored` is from `ColumnMap.to_json`."""
        self.time_column, self.time_unit = stored["time"]["column"], stored["time"]["unit"]
        self.sensor_column, self.world = stored["sensor"], stored["world"]
        self.channels.clear()
        for quantity in (quantity for quantity in UNITS if quantity in stored):
            channel = self.add_channel(quantity)
            channel.unit = stored[quantity]["unit"] or "any"
            for component, column in zip(channel.components, stored[quantity]["columns"], strict=True):
                component.column = column
        self.use_column_map = True

    def sensor(self, name: str) -> PNP_Sensor:
        if name not in self.sensors:
            self.sensors.add().name = name
        return self.sensors[name]


def option_fields(scene: Scene) -> dict[str, Any]:
    """The fields of `Options` that the Sensors panel sets."""
    settings = scene.pnp_sensors
    # Of two sensors that were given one site, the one in the log at hand keeps it.
    taken = {sensor.site for sensor in settings.sensors if sensor.summary}
    absent = {sensor.site: sensor for sensor in settings.sensors if sensor.site not in taken}
    chosen = [*(sensor for sensor in settings.sensors if sensor.summary), *absent.values()]
    return {
        "rate": round(settings.rate, 4) or None,
        "sensors": {sensor.name: sensor.site for sensor in chosen if sensor.site != "auto"},
        "column_map": str(_as_file(settings.column_map())) if settings.use_column_map else None,
        "skip_checks": settings.skip_checks,
    }


def restore(scene: Scene, options: "Options") -> None:
    """The reverse of `option_fields`."""
    settings = scene.pnp_sensors
    settings.rate, settings.skip_checks = options.rate or 0, options.skip_checks
    settings.sensors.clear()
    for name, site in options.sensors.items():
        sensor = settings.sensor(name)
        sensor.site, sensor.summary = site, "Not checked yet"
    settings.use_column_map = bool(options.column_map)
    if options.column_map:
        with suppress(InputError):  # baked on another computer: the scene's own map is the best that there is
            settings.show_column_map(ColumnMap.load(Path(options.column_map)).to_json())


def _as_file(column_map: ColumnMap) -> Path:
    """Named by its content, so that it is still there when an older action is baked again."""
    from hashlib import sha256

    folder = Path(bpy.utils.extension_path_user(PACKAGE, path="column-maps", create=True))
    path = folder / f"{sha256(json.dumps(column_map.to_json()).encode()).hexdigest()[:16]}.json"
    if not path.exists():
        column_map.save(path)
    return path


classes = (PNP_Sensor, PNP_Finding, PNP_TableColumn, PNP_Component, PNP_Channel, PNP_SensorSettings)


def register() -> None:
    Scene.pnp_sensors = PointerProperty(type=PNP_SensorSettings)


def unregister() -> None:
    del Scene.pnp_sensors
