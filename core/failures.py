"""Putting any failure into words."""

import traceback
from pathlib import Path

from .errors import InputError


def describe(error: BaseException) -> str:
    """One line for the user about any failure."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "Out of memory. Split the take, or run fewer jobs at once."
    place = "".join(f" at {Path(f.filename).name}:{f.lineno}" for f in traceback.extract_tb(error.__traceback__)[-1:])
    return f"Unexpected {type(error).__name__}{place}: {error}"
