"""A different output name for each log."""

import unicodedata
from collections import defaultdict
from itertools import chain, repeat, takewhile
from pathlib import Path

_DOUBLE_SUFFIXES = (".imu.npz", ".csv.gz", ".txt.gz", ".tsv.gz")


def output_stems(logs: dict[Path, Path]) -> dict[Path, Path]:
    """Each log's output path, relative and with no extension. Logs that would share one get longer names."""
    stems = {log: folder / _stem(log) for log, folder in logs.items()}
    for rename in chain([_with_folders, _with_extension], repeat(_numbered)):
        if not (collisions := _collisions(stems)):
            break
        for rivals in collisions:
            stems |= {log: stems[log].with_name(name) for log, name in zip(rivals, rename(rivals), strict=True)}
    return stems


def _stem(log: Path) -> str:
    if log.is_dir():
        return log.name
    return Path(log.stem).stem if log.name.lower().endswith(_DOUBLE_SUFFIXES) else log.stem


def _collisions(stems: dict[Path, Path]) -> list[dict[Path, str]]:
    alike: dict[str, dict[Path, str]] = defaultdict(dict)
    for log, stem in sorted(stems.items()):
        # Windows and macOS ignore letter case, and macOS the way that accents are encoded.
        alike[unicodedata.normalize("NFC", str(stem)).casefold()][log] = stem.name
    return [rivals for rivals in alike.values() if len(rivals) > 1]


def _with_folders(rivals: dict[Path, str]) -> list[str]:
    levels = zip(*(log.parent.parts[1:] for log in rivals), strict=False)
    shared = 1 + len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return ["-".join([*log.parent.parts[shared:], name]) for log, name in rivals.items()]


def _with_extension(rivals: dict[Path, str]) -> list[str]:
    return [name + log.name.removeprefix(_stem(log)).replace(".", "-") for log, name in rivals.items()]


def _numbered(rivals: dict[Path, str]) -> list[str]:
    return [f"{name}-{number}" for number, name in enumerate(rivals.values(), 1)]
