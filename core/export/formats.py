"""The table of output formats that need no Blender. A writer's module is imported only when it is used."""

from dataclasses import dataclass
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError

if TYPE_CHECKING:
    from ..body.motion import Motion

UNITS_PER_METRE = {"m": 1, "cm": 100}
UP_AXES = ("y", "z")


@dataclass(frozen=True)
class ExportSettings:
    unit: str = "m"
    """Of the lengths in a BVH: a key of UNITS_PER_METRE."""
    up: str = "y"
    """The vertical axis in a BVH. Blender's importer, like most, assumes "y"."""


@dataclass(frozen=True)
class Format:
    module: str
    """Relative to `core`."""
    writer: str
    """A function in it that takes the motion, the path and the `settings`, and writes whole or not at all."""
    settings: tuple[str, ...] = ()
    """The fields of ExportSettings that the writer takes, by keyword."""
    dynamics: bool = False
    """Whether the format holds forces or torques, which the solver must then estimate."""


# By extension, with no leading dot.
FORMATS = {
    "npz": Format("body.motion", "Motion.save"),
    "bvh": Format("export.bvh", "write_bvh", settings=("unit", "up")),
    "csv": Format("export.table", "write_csv", dynamics=True),
    "png": Format("export.picture", "write_png"),
    "mot": Format("biomechanics.opensim_tables", "write_mot"),
    "sto": Format("biomechanics.opensim_tables", "write_sto"),
    "osim": Format("biomechanics.opensim_model", "write_osim"),
    "html": Format("biomechanics.report", "write_report"),
}
_DEFAULTS = ExportSettings()


def export(motion: "Motion", path: Path | str, settings: ExportSettings = _DEFAULTS) -> None:
    """Write `motion` in the format of `path`'s extension, replacing a file that is there."""
    path = Path(path)
    name = extension_of(path, tuple(FORMATS))
    if name is None:
        raise InputError(f"{path.name} must end in one of: {', '.join(f'.{name}' for name in FORMATS)}.")
    kind = FORMATS[name]
    write = attrgetter(kind.writer)(import_module(f"..{kind.module}", __package__))
    write(motion, path, **{field: getattr(settings, field) for field in kind.settings})


def extension_of(path: Path, extensions: tuple[str, ...]) -> str | None:
    """The longest of `extensions` that `path` ends in, whatever the letter case."""
    return max((name for name in extensions if path.name.lower().endswith(f".{name}")), key=len, default=None)
