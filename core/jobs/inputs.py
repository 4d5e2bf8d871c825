"""Which logs the files and folders that a user names hold.

The readers are imported only where they are needed, which keeps them out of a batch's own process if they are not.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ..options import Options

if TYPE_CHECKING:
    from ..logs.column_map import ColumnMap


def absolute(path: Path | str) -> Path:
    """Links are kept where they can be, since their names are the ones that the user knows."""
    path = Path(path).expanduser().absolute()
    return path.resolve() if ".." in path.parts else path


def gather(inputs: Iterable[Path | str], options: Options) -> dict[Path, Path]:
    """Each log once, with the folder that it was found in, relative to its input. An empty folder stands for itself."""
    paths = [absolute(given) for given in inputs]
    logs: dict[Path, Path] = {}
    brought_along: set[Path] = set()
    for path in paths:
        if path in brought_along:
            continue
        found = _logs_in(path, options) if path.is_dir() else []
        for log in found or [path]:
            logs.setdefault(log, log.relative_to(path).parent)
        # A wildcard names every file of a log that has one for each sensor.
        if len(paths) > 1 and path.is_file() and path.suffix.lower() != ".npz":
            brought_along |= _files_of_take(path, options)
    return logs


def _logs_in(folder: Path, options: Options) -> list[Path]:
    from ..logs.discovery import find_logs

    return [log for log in find_logs(folder, _column_map(options)) if not log.name.lower().endswith(".truth.npz")]


def _files_of_take(path: Path, options: Options) -> set[Path]:
    from ..logs.reading import find_take

    try:
        return {Path(part.file.path) for part in find_take(path, _column_map(options), alone=False)}
    except Exception:  # its own job will say what is wrong with it
        return set()


def _column_map(options: Options) -> "ColumnMap | None":
    from ..logs.column_map import ColumnMap

    return ColumnMap.load(Path(options.column_map)) if options.column_map else None
