"""One log's conversion: the unit of work that runs here, in a worker or on a cluster."""

import hashlib
import os
import shutil
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import InputError
from ..export.formats import FORMATS, ExportSettings, export
from ..failures import describe
from ..options import Options
from ..reporting import SILENT, Reporter

TAKE_FORMAT = "imu.npz"


@dataclass(frozen=True)
class Job:
    source: Path
    outputs: dict[str, Path]
    """By format, all in one folder."""
    options: Options
    settings: ExportSettings

    @property
    def folder(self) -> Path:
        return next(iter(self.outputs.values())).parent

    @property
    def staging(self) -> Path:
        """Where outputs wait until all are written. It is the same in every run, which clears a killed one's."""
        name = os.fsencode(next(iter(self.outputs.values())).name)
        return self.folder / f".partial-{hashlib.sha256(name).hexdigest()[:12]}"

    @property
    def handover(self) -> Path:
        """The motion, for formats that only the batch's own process can write."""
        return self.staging / ".motion.npz"

    @property
    def host_outputs(self) -> list[Path]:
        return [path for name, path in self.outputs.items() if name not in (*FORMATS, TAKE_FORMAT)]

    def outcome(self, status: str = "done") -> "Outcome":
        return Outcome(self.source, list(self.outputs.values()), status)

    def clear_staging(self) -> None:
        shutil.rmtree(self.staging, ignore_errors=True)


@dataclass
class Outcome:
    source: Path
    outputs: list[Path]
    status: str
    """One of "done", "failed", and "skipped" if an earlier run made the outputs."""
    error: str | None = None
    notes: list[str] = field(default_factory=list)
    duration_s: float | None = None
    """Of the take."""
    seconds: float = 0.0
    """That the conversion took."""

    def fail(self, error: Exception) -> "Outcome":
        self.status, self.error = "failed", describe(error)
        return self


class NoteKeeper(Reporter):
    """Keeps the notes in an outcome, and passes everything on."""

    def __init__(self, outcome: Outcome, reporter: Reporter) -> None:
        self._outcome = outcome
        self._reporter = reporter

    def progress(self, stage: str, fraction: float) -> None:
        self._reporter.progress(stage, fraction)

    def note(self, message: str) -> None:
        self._outcome.notes.append(message)
        self._reporter.note(message)


def run_job(job: Job, reporter: Reporter = SILENT) -> Outcome:
    """Solve once and write every format into the staging folder. A failure is returned, not raised."""
    outcome = job.outcome()
    start = time.perf_counter()
    try:
        outcome.duration_s = _write_staged(job, NoteKeeper(outcome, reporter))
    except Exception as error:
        outcome.fail(error)
    outcome.seconds = time.perf_counter() - start
    return outcome


def _write_staged(job: Job, reporter: Reporter) -> float:
    from .. import pipeline  # a batch's own process needs none of the numerical libraries

    job.clear_staging()
    try:
        job.staging.mkdir(parents=True)
    except OSError as error:
        raise InputError(f"Cannot write in {job.folder}: {error.strerror}. Choose another output.") from error
    staged = {name: job.staging / path.name for name, path in job.outputs.items()}
    exported = [name for name in staged if name in FORMATS]
    options = replace(job.options, dynamics=job.options.dynamics or any(FORMATS[name].dynamics for name in exported))
    if TAKE_FORMAT in staged:
        take = pipeline.load_take(job.source, options, reporter)
        replace(take, height=options.height or take.height).save(staged[TAKE_FORMAT])
        if len(staged) == 1:
            return (len(take) - 1) / take.fps
        motion = pipeline.solve_take(take, options, reporter)
    else:
        motion = pipeline.convert(job.source, options, reporter)
    for index, name in enumerate(exported):
        reporter.progress("Writing", index / len(exported))
        export(motion, staged[name], job.settings)
    if job.host_outputs:
        motion.save(job.handover)
    return motion.duration
