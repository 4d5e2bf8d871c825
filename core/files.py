"""Reading array files safely, and writing any file whole or not at all."""

import secrets
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from .arrays import Array
from .errors import InputError
from .limits import MAX_UNPACKED_BYTES

_DAMAGED = (ValueError, EOFError, RuntimeError, MemoryError, SyntaxError, TokenError, zipfile.BadZipFile, zlib.error)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, and move it onto `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{secrets.token_hex(6)}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Write an `.npz`, leaving out values that are None."""
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez(file, **{key: value for key, value in arrays.items() if value is not None})


class ArrayFile:
    """An `.npz` whose arrays are read on demand, never unpickled, and checked as they are taken."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._archive() as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path.name} unpacks to over {MAX_UNPACKED_BYTES >> 30} GB. Split the take.")
            self._keys = {name.removesuffix(".npy") for name in archive.namelist()}

    def __contains__(self, key: str) -> bool:
        return key in self._keys

    def numbers(self, key: str, shape: tuple[int | None, ...], *, gaps: bool = False) -> Array:
        """The array as float64. None in `shape` is any length; `gaps` allows NaN."""
        array = self._read(key)
        if shape == () and array.size == 1:
            array = array.reshape(())
        fits = array.ndim == len(shape) and all(n in (None, found) for n, found in zip(shape, array.shape, strict=True))
        if not fits or array.dtype.kind not in "fiub":
            wanted = ", ".join("any" if length is None else str(length) for length in shape)
            raise InputError(
                f"{self.path.name}: '{key}' must be numbers of shape ({wanted}), not {array.dtype} {array.shape}."
            )
        if np.isinf(array).any() or (not gaps and np.isnan(array).any()):
            raise InputError(f"{self.path.name}: '{key}' holds values that are not finite numbers.")
        return array.astype(float)

    def texts(self, key: str) -> tuple[str, ...]:
        return tuple(self._read(key).astype(str).ravel().tolist())

    def _read(self, key: str) -> Array:
        if key not in self._keys:
            raise InputError(f"{self.path.name} has no '{key}' array. It holds: {', '.join(sorted(self._keys))}.")
        with self._archive() as archive, archive.open(f"{key}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    @contextmanager
    def _archive(self) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(self.path) as archive:
                yield archive
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror or error}. Check the path.") from error
        except (*_DAMAGED, KeyError) as error:
            raise InputError(f"{self.path.name} is not a readable .npz file ({error}). Save it again.") from error
