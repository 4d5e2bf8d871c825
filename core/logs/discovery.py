"""Which files make up one log, and which logs a folder holds."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from ..errors import InputError
from .column_map import ColumnMap
from .formats import LogPart, identify
from .sources import is_hidden, log_files

_LOG_SUFFIXES = (".csv", ".tsv", ".sto", ".mvnx", ".ximu3", ".zip", ".gz", ".npz")
_SAME_START_S = 5.0


def takes_of(parts: Sequence[LogPart]) -> list[list[LogPart]]:
    """`parts` sorted into the takes that they make up."""
    by_folder: dict[tuple[PurePath, str], list[LogPart]] = defaultdict(list)
    for part in parts:
        if part.device is not None:
            by_folder[part.origin.parent, part.format].append(part)
    takes = [[part] for part in parts if part.device is None]
    for siblings in by_folder.values():
        takes += [siblings] if _has_each_sensor_once(siblings) else _split_trials(siblings)
    return sorted(takes, key=lambda take: take[0].file.path)


def find_logs(folder: Path, column_map: ColumnMap | None = None) -> list[Path]:
    """One path for each log at or under `folder`, each of which `read_recording` takes.

    A folder that is one log stands for itself; where it holds several takes of many files, one file stands for each.
    A file that looks like a log and cannot be read is listed too, so that it fails where the user sees it.
    """
    logs: list[Path] = []
    parts: list[LogPart] = []
    unknown: list[Path] = []
    for entry in sorted(entry for entry in folder.iterdir() if not is_hidden(entry.name)):
        found = _parts_in(entry, column_map)
        origins = {part.origin for part in found}
        if len(origins) == 1 and folder.absolute() in (found[0].origin, found[0].origin.parent):
            parts += found
        elif entry.is_dir():
            logs += [] if entry.is_symlink() else find_logs(entry, column_map)
        elif found or entry.suffix.lower() == ".npz":
            logs.append(entry)
        elif entry.suffix.lower() in _LOG_SUFFIXES:
            unknown.append(entry)
    if any(part.home == folder.absolute() for part in parts):
        return [folder]
    takes = takes_of(parts)
    spread = [take for take in takes if len({part.origin for part in take}) > 1]
    if len(spread) == 1 == len(takes):
        return [folder, *logs]
    return sorted([*logs, *unknown, *(_on_disk(take[0], folder) for take in takes)])


def siblings_of(part: LogPart, path: Path, column_map: ColumnMap | None) -> list[LogPart]:
    """The whole take that the one sensor at `path` belongs to."""
    folder = Path(part.origin.parent)
    if part.device is None or not folder.is_dir():
        return [part]
    is_alike = (lambda entry: entry.is_dir()) if Path(part.origin).is_dir() else (lambda e: e.suffix == path.suffix)
    entries = sorted(entry for entry in folder.iterdir() if is_alike(entry) and not is_hidden(entry.name))
    near = [found for entry in entries for found in _parts_in(entry, column_map) if found.origin.parent == folder]
    return next((take for take in takes_of(near) if any(found.origin == part.origin for found in take)), [part])


def _parts_in(entry: Path, column_map: ColumnMap | None) -> list[LogPart]:
    """The readable files of a file or archive, or those directly in a folder that may be one device's."""
    if entry.is_dir():
        files = (child for child in sorted(entry.glob("*")) if child.suffix.lower() == ".csv" and child.is_file())
        found = []
        for child in files:
            found += _parts_in(child, column_map)
            if not all(part.home for part in found):
                return []
        return found
    with suppress(InputError):
        if entry.is_file() and entry.suffix.lower() != ".npz":
            return list(filter(None, (identify(file, column_map) for file in log_files(entry))))
    return []


def _on_disk(part: LogPart, folder: Path) -> Path:
    """The entry of `folder` that holds `part`."""
    entry = folder / part.origin.relative_to(folder.absolute()).parts[0]
    return entry if entry.exists() else entry.with_name(entry.name + ".gz")


def _has_each_sensor_once(parts: Sequence[LogPart]) -> bool:
    return len({part.device for part in parts}) == len({part.origin for part in parts})


def _split_trials(parts: Sequence[LogPart]) -> list[list[LogPart]]:
    trials: dict[object, list[LogPart]] = defaultdict(list)
    began = -float("inf")
    for part in sorted(parts, key=lambda part: part.started or 0):
        if part.started is not None and part.started > began + _SAME_START_S:
            began = part.started
        trials[part.origin if part.may_be_whole else part.trial if part.started is None else began].append(part)
    return [
        take
        for trial in trials.values()
        for take in ([trial] if _has_each_sensor_once(trial) else [[part] for part in trial])
    ]
