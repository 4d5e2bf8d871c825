"""Where a batch writes: what is there already, what may be replaced, and moving finished outputs in."""

import filecmp
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..options import Options
from ..reporting import Reporter
from ..sidecar import calibration_beside
from .job import Job, Outcome
from .summary import SUMMARY_NAME, Entry, Summary


class Destination:
    """Guards `inputs` always, and replaces "none", "outdated" or "all" of the other files, as `replacing` says."""

    def __init__(
        self, summary: Summary | None, inputs: Iterable[Path], replacing: str, host_settings: dict[str, Any]
    ) -> None:
        self._summary = summary
        self._inputs = {_identity(path) for path in inputs if path.exists()}
        self._replacing = replacing
        self._host_settings = host_settings
        self._recipes: dict[Path, Entry] = {}

    def remainder(self, job: Job) -> Job:
        """The job without the outputs that an earlier run made. Raises if a file is in the way of the rest."""
        if not job.source.exists():
            return job  # whose failure then names that cause
        recipe = self._recipes[job.source] = self._recipe(job)
        wanted = {
            name: path
            for name, path in job.outputs.items()
            if self._replacing == "all" or self._maker_of(path).get("recipe") != recipe
        }
        calibration = job.options.save_calibration
        for path in (*wanted.values(), *([Path(calibration)] if wanted and calibration else [])):
            self._check_free(path)
        return replace(job, outputs=wanted)

    def accept(self, job: Job, outcome: Outcome, reporter: Reporter) -> None:
        """Move all that the job staged into place, with the companion files that writers added."""
        moves = {job.folder / file.name: file for file in sorted(job.staging.iterdir()) if file != job.handover}
        for path, staged in list(moves.items()):
            if path in job.outputs.values():
                self._check_free(path)
            elif os.path.lexists(path) and not (self._maker_of(path) and self._replacing != "none"):
                # Nobody named a companion, so not even "all" lets it replace a file of the user's.
                del moves[path]
                if not (path.is_file() and filecmp.cmp(path, staged, shallow=False)):
                    reporter.note(f"{path.name} was there already and is kept, though it may not match the new files.")
        outcome.outputs = list(moves)
        # The record comes first: a run killed in between finds a file missing, not one that it cannot account for.
        self._record(outcome, {path: staged.stat().st_size for path, staged in moves.items()})
        for path, staged in moves.items():
            staged.replace(path)

    def refuse(self, outcome: Outcome) -> Outcome:
        """Record a failure."""
        self._record(outcome, {})
        return outcome

    def _record(self, outcome: Outcome, sizes: dict[Path, int]) -> None:
        if self._summary:
            self._summary.add(outcome, self._recipes.get(outcome.source, {}), sizes)

    def _check_free(self, path: Path) -> None:
        if not os.path.lexists(path):
            return
        ours = bool(self._maker_of(path))
        if path.is_dir():
            raise InputError(f"{path} is a folder. Choose another output.")
        # A folder among the inputs is one log, of which any file that we did not write may be a part.
        if path.exists() and (_identity(path) in self._inputs or (_identity(path.parent) in self._inputs and not ours)):
            raise InputError(f"{path} is an input, and is never overwritten. Choose another output.")
        if ours and self._replacing == "none":
            raise InputError(f"{path} was made from another input or with other settings. Add --update to replace it.")
        if not ours and self._replacing != "all":
            raise InputError(f"{path} exists. Choose another output, or add --overwrite to replace it.")

    def _maker_of(self, path: Path) -> Entry:
        return self._summary.maker_of(path) if self._summary else {}

    def _recipe(self, job: Job) -> Entry:
        """All that shapes the job's outputs, as it reads back from JSON."""
        files = [*self._files_of(job.source), calibration_beside(job.source), *option_files(job.options)]
        stamps = {file.name: [file.stat().st_size, file.stat().st_mtime_ns] for file in files if file.is_file()}
        settings = asdict(job.options) | asdict(job.settings) | self._host_settings
        return json.loads(json.dumps({"files": stamps, "settings": settings}))

    def _files_of(self, log: Path) -> list[Path]:
        if not log.is_dir():
            return [log]
        visible = (file for file in sorted(log.iterdir()) if not file.name.startswith((".", SUMMARY_NAME)))
        return [file for file in visible if not self._maker_of(file)]


def option_files(options: Options) -> list[Path]:
    return [Path(name) for name in (options.model, options.calibration_file, options.column_map) if name]


def _identity(path: Path) -> tuple[int, int] | Path:
    """The same for every name and link of one file. Some network drives give no file numbers."""
    status = path.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
