"""What the Joint Angles panel asks of a worker process. Every argument is a JSON value."""

from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from ..export.formats import export
from ..files import write_arrays
from ..options import Options
from ..pipeline import convert
from ..reporting import Reporter
from .projection import named_angles

_FORMATS = ("mot", "sto", "csv", "html")  # the .osim comes with the .mot


def save_angles(path: str, options: dict[str, Any], fps: float, output: str, reporter: Reporter) -> None:
    """Save each angle of a log or a motion under its name in an `.npz`, in degrees at `fps`."""
    motion = convert(path, Options(**options), reporter)
    times, known = np.arange(round(motion.duration * fps) + 1) / fps, np.arange(len(motion)) / motion.fps
    angles = named_angles(motion)
    write_arrays(Path(output), {name: np.degrees(np.interp(times, known, angles[name])) for name in angles})


def export_angles(path: str, options: dict[str, Any], folder: str, reporter: Reporter) -> str:
    """Write the OpenSim files, the table and the report into a new folder inside `folder`, and return its path."""
    motion, name = convert(path, Options(**options), reporter), Path(path).stem
    candidates = (Path(folder, f"{name}-angles" + (f"-{number}" if number > 1 else "")) for number in count(1))
    destination = next(candidate for candidate in candidates if not candidate.exists())
    destination.mkdir(parents=True)
    for index, extension in enumerate(_FORMATS):
        reporter.progress("Writing", index / len(_FORMATS))
        export(motion, destination / f"{name}.{extension}")
    return str(destination)
