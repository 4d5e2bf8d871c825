"""Everything that can be said of a log without solving it."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..calibration.take import CalibratedTake
from ..errors import InputError
from ..files import ArrayFile
from ..logs.alignment import align
from ..logs.formats import table_part
from ..logs.layout import apply_map
from ..logs.reading import assemble, read_recording
from ..logs.recording import QUANTITY_WIDTHS, Recording, SensorStream
from ..logs.signals import sample_period
from ..logs.unknown import UnknownColumns, propose_map
from ..options import Options
from ..reporting import SILENT, Reporter
from .problems import STOP, WARNING, Problem
from .recording import examine_recording
from .take import as_recording, correct_take


@dataclass(frozen=True)
class Inspection:
    recording: Recording
    """With what is certain corrected."""
    problems: list[Problem]
    notes: list[str] = field(default_factory=list)
    """What was decided or left out while reading."""
    window: tuple[float, float] | None = None
    """When the still pose is held, in the log's seconds."""
    pose: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "format": self.recording.format,
            "sensors": [_summary(stream) for stream in self.recording.streams],
            "problems": [asdict(problem) for problem in self.problems],
            "notes": self.notes,
            "calibration": self.window and {"pose": self.pose, "start_s": self.window[0], "end_s": self.window[1]},
        }


class _Notes(Reporter):
    def __init__(self, outer: Reporter) -> None:
        self.outer = outer
        self.notes: list[str] = []

    def progress(self, stage: str, fraction: float) -> None:
        self.outer.progress(stage, fraction)

    def note(self, message: str) -> None:
        self.notes.append(message)


def inspect_log(path: Path, options: Options, reporter: Reporter = SILENT, *, alone: bool = False) -> Inspection:
    """Raises InputError only if the log cannot be read. `alone` is as for `read_recording`."""
    if path.suffix.lower() == ".npz":
        return _inspect_take(path, options)
    heard = _Notes(reporter)
    try:
        recording = read_recording(path, options, heard, alone=alone)
    except UnknownColumns as unknown:
        return _inspect_by_guess(unknown, options, heard)
    recording, problems = examine_recording(recording, options, heard)
    if any(problem.severity == STOP for problem in problems) and not options.skip_checks:
        return Inspection(recording, problems, heard.notes)

    from ..calibration.whole_take import examine

    try:
        found = examine(align(recording, heard), options)
    except InputError as error:
        return Inspection(recording, [*problems, Problem(None, "calibration", str(error))], heard.notes)
    return Inspection(recording, [*problems, *found.problems], heard.notes, found.window, found.pose)


def _inspect_take(path: Path, options: Options) -> Inspection:
    if "rotations" in ArrayFile(path):
        raise InputError(f"{path.name} holds a motion, not sensors, so there is nothing to check.")
    take, corrections = correct_take(CalibratedTake.load(path))
    recording = as_recording(take)
    # Such a file is solved as it stands, so the other findings are for its maker to act on.
    found = [
        replace(problem, message=problem.message.removesuffix(" Corrected."), severity=WARNING)
        if problem.fault != "missing"
        else problem
        for problem in examine_recording(recording, options)[1]
    ]
    return Inspection(recording, corrections + found)


def _inspect_by_guess(unknown: UnknownColumns, options: Options, heard: _Notes) -> Inspection:
    proposed = propose_map(unknown.table) if unknown.table and not options.column_map else None
    layout = apply_map(unknown.table.file, proposed) if unknown.table and proposed else None
    if not layout:
        raise unknown
    try:
        recording = assemble([table_part(layout)], options, heard)
    except InputError as error:
        raise unknown from error
    recording, problems = examine_recording(replace(recording, format="unknown table"), options, heard)
    guess = Problem(None, "unknown_columns", f"{unknown} What is shown here rests on a guess.")
    return Inspection(recording, [guess, *problems], heard.notes)


def _summary(stream: SensorStream) -> dict[str, Any]:
    period = sample_period(stream.time)
    return {
        "id": stream.id,
        "site": stream.site,
        "samples": len(stream.time),
        "rate_hz": None if np.isnan(period) else round(1 / period, 3),
        "duration_s": round(float(stream.time[-1] - stream.time[0]), 6),
        "start_s": round(float(stream.time[0]), 6),
        "measures": [name for name in QUANTITY_WIDTHS if getattr(stream, name) is not None],
    }
