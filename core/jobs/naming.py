"""Which logs the inputs hold, and a different output name for each."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import takewhile
from pathlib import Path

_DOUBLE_SUFFIXES = (".imu.npz", ".csv.gz", ".txt.gz", ".tsv.gz")


def absolute(path: Path | str) -> Path:
    """Without `..`, and without following links, whose own names are the ones that the user knows."""
    return Path(os.path.normpath(Path(path).expanduser().absolute()))


def gather(inputs: Iterable[Path | str]) -> dict[Path, Path]:
    """Each log once, with the folder that it was found in, relative to its input. An empty folder stands for itself."""
    logs: dict[Path, Path] = {}
    for given in map(absolute, inputs):
        for log in _logs_in(given) or [given]:
            logs.setdefault(log, log.relative_to(given).parent)
    return logs


def output_stems(logs: dict[Path, Path]) -> dict[Path, Path]:
    """Each log's output path, relative and with no extension. Logs that would share one get longer names."""
    stems = {log: folder / _stem(log) for log, folder in logs.items()}
    for rename in (_with_folders, _with_extension, _numbered):
        _separate(stems, rename)
    return stems


def _logs_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return []
    from ..logs.discovery import find_logs

    return [log for log in find_logs(path) if not log.name.lower().endswith(".truth.npz")]


def _stem(log: Path) -> str:
    if log.is_dir():
        return log.name
    return Path(log.stem).stem if log.name.lower().endswith(_DOUBLE_SUFFIXES) else log.stem


def _separate(stems: dict[Path, Path], rename: Callable[[dict[Path, str]], Iterable[str]]) -> None:
    alike: dict[str, dict[Path, str]] = defaultdict(dict)
    for log, stem in sorted(stems.items()):
        # Windows and macOS ignore letter case, and macOS the way that accents are encoded.
        alike[unicodedata.normalize("NFC", str(stem)).casefold()][log] = stem.name
    for rivals in alike.values():
        if len(rivals) > 1:
            stems |= {log: stems[log].with_name(name) for log, name in zip(rivals, rename(rivals), strict=True)}


def _with_folders(rivals: dict[Path, str]) -> list[str]:
    levels = zip(*(log.parent.parts[1:] for log in rivals), strict=False)
    shared = 1 + len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return ["-".join([*log.parent.parts[shared:], name]) for log, name in rivals.items()]


def _with_extension(rivals: dict[Path, str]) -> list[str]:
    return [name + log.name.removeprefix(_stem(log)).replace(".", "-") for log, name in rivals.items()]


def _numbered(rivals: dict[Path, str]) -> list[str]:
    return [f"{name}-{number}" for number, name in enumerate(rivals.values(), 1)]
