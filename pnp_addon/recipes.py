"""What an action remembers of how it was baked, so that it can be baked again."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action

from ..core.errors import InputError
from ..core.options import Options
from ..core.retarget.bake_options import BakeOptions
from .settings import absolute_path

KEY = "pnp_mocap"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Recipe:
    log: Path
    options: Options
    bake_options: BakeOptions
    start_frame: int

    @property
    def name(self) -> str:
        """For the action: `walk.raw.csv` gives `walk.raw`."""
        return self.log.stem

    def store(self, action: Action) -> None:
        values = asdict(self)
        values.update(version=FORMAT_VERSION, log=str(self.log))
        values["options"]["save_calibration"] = None  # baking again must not write files
        if bpy.data.filepath:
            with suppress(ValueError):  # on another Windows drive
                values["relative_log"] = bpy.path.relpath(str(self.log))
        action[KEY] = json.dumps(values)

    @classmethod
    def of(cls, action: Action) -> "Recipe":
        try:
            values = json.loads(action[KEY])
            if values["version"] > FORMAT_VERSION:
                raise InputError(f"'{action.name}' holds settings of version {values['version']}. Update PNP Mocap.")
            log = Path(values["log"])
            if not log.exists() and "relative_log" in values:  # the project's folder has moved
                log = absolute_path(values["relative_log"])
            options = _known(Options, values["options"]), _known(BakeOptions, values["bake_options"])
            return cls(log, *options, values["start_frame"])
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"'{action.name}' does not remember a bake. Pick its log and bake that.") from error


def _known(kind: type, values: dict[str, Any]) -> Any:
    names = {field.name for field in fields(kind)} & values.keys()
    return kind(**{name: tuple(values[name]) if isinstance(values[name], list) else values[name] for name in names})
