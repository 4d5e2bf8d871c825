"""What a table's columns mean, as data. Makers' formats are column maps, and so is one that a user saves.

Light to import: the add-on's panel is built from the tables here.
"""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError

VERSION = 1
STANDARD_GRAVITY = 9.80665

# A "date" is text such as 14:41:01.793, and a "count" is a sample number, which needs the rate.
TIME_UNITS = {"s": 1.0, "ms": 1e-3, "100us": 1e-4, "us": 1e-6, "ns": 1e-9, "date": 1.0, "count": math.nan}
ORIENTATIONS = ("quaternion", "matrix", "euler")
WORLDS = ("z-up", "y-up", "z-down")
_ACCELERATION_UNITS = {"m/s2": 1.0, "g": STANDARD_GRAVITY, "mg": STANDARD_GRAVITY / 1000, "-g": -STANDARD_GRAVITY}
UNITS: dict[str, dict[str, float]] = {
    "quaternion": {"": 1.0},
    "matrix": {"": 1.0},
    "euler": {"deg": math.pi / 180, "rad": 1.0},
    "acceleration": _ACCELERATION_UNITS,
    "free_acceleration": _ACCELERATION_UNITS,
    "world_acceleration": _ACCELERATION_UNITS,
    "gravity": _ACCELERATION_UNITS,
    "angular_velocity": {"rad/s": 1.0, "deg/s": math.pi / 180},
    "magnetic_field": {"": 1.0},
}
COMPONENTS = dict.fromkeys(UNITS, ("x", "y", "z")) | {
    "quaternion": ("w", "x", "y", "z"),
    "matrix": ("xx", "xy", "xz", "yx", "yy", "yz", "zx", "zy", "zz"),
    "euler": ("roll", "pitch", "yaw"),
}


@dataclass(frozen=True)
class Clock:
    column: str
    """Empty where the rows are all the clock that there is."""
    unit: str = "s"
    wraps_at: float | None = None
    """The count, in the column's own unit, at which it starts again from zero."""
    max_step: float | None = None
    """The count between two rows beyond which the column must be in a finer unit."""


@dataclass(frozen=True)
class Channel:
    quantity: str
    """A key of UNITS. "acceleration" is specific force in the sensor's frame; "free_acceleration" has gravity
    removed, and "world_acceleration" has that and is in the world's frame. "euler" is Rz(yaw) Ry(pitch) Rx(roll)."""
    columns: tuple[str, ...]
    """One name for each of the COMPONENTS. "*" in a name stands for the sensor's id, and "..." ends it early."""
    unit: str = ""
    file: str = ""
    """Where the meaning of the columns depends on the file, its name."""


@dataclass(frozen=True)
class ColumnMap:
    """Of several clocks, sensor columns or channels for one thing, the first that a table has is used."""

    clocks: tuple[Clock, ...]
    channels: tuple[Channel, ...]
    sensor_columns: tuple[str, ...] = ()
    world: str = "z-up"
    name: str = "column map"

    def to_json(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "time": {"column": self.clocks[0].column, "unit": self.clocks[0].unit},
            "sensor": self.sensor_columns[0] if self.sensor_columns else "",
            "world": self.world,
        } | {channel.quantity: {"columns": list(channel.columns), "unit": channel.unit} for channel in self.channels}

    @classmethod
    def from_json(cls, stored: Any) -> "ColumnMap":
        """Raises ValueError, with the reason, for anything but a complete map."""
        if not isinstance(stored, dict) or not isinstance(stored.get("version"), int):
            raise ValueError("it has no version")
        if stored["version"] > VERSION:
            raise ValueError(f"it is of version {stored['version']}, and needs a newer PNP Mocap")
        time = _entry(stored, "time")
        column = str(time.get("column") or "")
        clock = Clock(column, _choice(time.get("unit", "s"), TIME_UNITS, "the time's unit") if column else "count")
        channels = tuple(_channel(quantity, _entry(stored, quantity)) for quantity in UNITS if quantity in stored)
        if not channels:
            raise ValueError("it names no measured columns")
        sensor_columns = (str(stored["sensor"]),) if stored.get("sensor") else ()
        return cls((clock,), channels, sensor_columns, _choice(stored.get("world", "z-up"), WORLDS, "the world"))

    def save(self, path: Path) -> None:
        from ..files import atomic_path

        with atomic_path(path) as scratch:
            scratch.write_text(json.dumps(self.to_json(), indent=2, ensure_ascii=False) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "ColumnMap":
        try:
            with path.open("rb") as file:
                return cls.from_json(json.loads(file.read(2**20)))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path.name} is not a usable column map: {error}.") from error


def _entry(stored: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(entry := stored.get(key, {}), dict):
        raise ValueError(f"'{key}' must be an object")
    return entry


def _choice(value: Any, choices: Any, what: str) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{what} must be one of {', '.join(choices)}, not {value!r}")
    return value


def _channel(quantity: str, entry: dict[str, Any]) -> Channel:
    columns, components = entry.get("columns"), COMPONENTS[quantity]
    if not isinstance(columns, list) or len(columns) != len(components) or not all(columns):
        raise ValueError(f"'{quantity}' needs a column for each of {', '.join(components)}")
    unit = "" if "" in UNITS[quantity] else _choice(entry.get("unit"), UNITS[quantity], f"the unit of '{quantity}'")
    return Channel(quantity, tuple(map(str, columns)), unit)
