"""The files of a log, whether it is one file, a folder or a zip. Nothing is unpacked to disk."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path, PurePath
from typing import IO, Any

from ..errors import InputError
from ..limits import MAX_UNPACKED_BYTES
from .limits import MAX_FILES, MAX_WHOLE_FILE_BYTES, MAX_ZIP_DEPTH

_HEAD_BYTES = 2**16
_DAMAGED = (EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
_ZIPS_OF_ANOTHER_KIND = (".npz", ".xlsx", ".ods", ".docx", ".pt")


@dataclass(frozen=True)
class LogFile:
    path: PurePath
    """Where the file is. The members of a zip lie under the zip's own path."""
    size: int
    opener: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return self.path.name

    @cached_property
    def head(self) -> bytes:
        """Enough of the start to recognise the format by."""
        with self.open() as stream:
            return stream.read(_HEAD_BYTES)

    @cached_property
    def tail(self) -> bytes:
        with self.open() as stream:
            stream.seek(max(0, self.size - 4096))
            return stream.read()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _explained(self.path), self.opener() as stream:
            yield stream

    def whole(self) -> bytes:
        if self.size > MAX_WHOLE_FILE_BYTES:
            raise InputError(f"{self.name} is over {MAX_WHOLE_FILE_BYTES >> 30} GB. Split the take.")
        with self.open() as stream:
            return stream.read()


def log_files(path: Path) -> list[LogFile]:
    """Every file at or under `path`, zips and gzips opened, hidden files left out."""
    with _explained(path):
        paths = sorted(islice(_walk(path), MAX_FILES + 1)) if path.is_dir() else [path]
        on_disk = [LogFile(found.absolute(), found.stat().st_size, partial(_open, found)) for found in paths]
    files = list(islice((member for file in on_disk for member in _unpacked(file, 0)), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise InputError(f"{path.name} holds over {MAX_FILES} files. Give the folder of one take.")
    return files


def is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX", "~$"))


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _walk(folder: Path) -> Iterator[Path]:
    found = folder.rglob("*")
    return (path for path in found if path.is_file() and not any(map(is_hidden, path.relative_to(folder).parts)))


def _unpacked(file: LogFile, depth: int) -> Iterator[LogFile]:
    is_zip = file.head.startswith(b"PK\x03\x04") and file.path.suffix.lower() not in _ZIPS_OF_ANOTHER_KIND
    if not is_zip and not file.head.startswith(b"\x1f\x8b\x08"):
        yield file
        return
    if depth == MAX_ZIP_DEPTH:
        raise InputError(f"{file.name} lies inside {MAX_ZIP_DEPTH} other archives. Unpack them.")
    for member in _zip_members(file, depth) if is_zip else [_gunzipped(file)]:
        yield from _unpacked(member, depth + 1)


def _zip_members(file: LogFile, depth: int) -> list[LogFile]:
    with _explained(file.path):
        # Seeking backwards in a compressed member unpacks it again, so an inner zip is held in memory.
        archive = zipfile.ZipFile(io.BytesIO(file.whole()) if depth else file.path)
    entries = [entry for entry in archive.infolist() if not any(map(is_hidden, entry.filename.split("/")))]
    _check_unpacked_size(file, sum(entry.file_size for entry in entries))
    return [
        LogFile(
            file.path / entry.filename.replace("\\", "/").lstrip("/"), entry.file_size, partial(archive.open, entry)
        )
        for entry in sorted(entries, key=lambda entry: entry.filename)
        if entry.file_size
    ]


def _gunzipped(file: LogFile) -> LogFile:
    @contextmanager
    def opener() -> Iterator[Any]:
        with file.opener() as packed, gzip.open(packed) as stream:
            yield stream

    # A gzip states its size only modulo 4 GB, so it has to be counted.
    size = 0
    with _explained(file.path), opener() as stream:
        while block := stream.read(2**20):
            size += len(block)
            _check_unpacked_size(file, size)
    return LogFile(file.path.with_name(file.name.removesuffix(".gz")), size, opener)  # type: ignore[arg-type]


def _check_unpacked_size(file: LogFile, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{file.name} unpacks to over {MAX_UNPACKED_BYTES >> 30} GB. Split the take.")


@contextmanager
def _explained(path: PurePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from error
    except _DAMAGED as error:
        raise InputError(f"{path.name} is damaged or locked ({error}). Copy or export it again.") from error
