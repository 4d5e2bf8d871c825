"""What the sidebar asks of a worker process. Every argument is a JSON value."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..options import Options
from ..pipeline import convert, load_take
from ..reporting import Reporter
from .bake import bake
from .bake_options import BakeOptions
from .rig import Rig


def bake_file(
    path: str,
    options: dict[str, Any],
    rig: dict[str, Any],
    bake_options: dict[str, Any],
    fps: float,
    start_frame: int,
    output: str,
    reporter: Reporter,
) -> None:
    """Save the `Curves` of a log or a motion at `output`."""
    motion = convert(path, Options(**options), reporter)
    bake(motion, Rig.from_json(rig), BakeOptions(**bake_options), fps, start_frame, reporter).save(Path(output))


def save_calibration(path: str, options: dict[str, Any], output: str, reporter: Reporter) -> None:
    """Save the calibration that a bake of the log would use."""
    if Path(path).suffix.lower() == ".npz":
        raise InputError(f"{Path(path).name} is already calibrated. Pick the log that it came from.")
    load_take(path, replace(Options(**options), save_calibration=output), reporter)
