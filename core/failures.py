"""Putting any failure into words."""

from .errors import InputError


def describe(error: BaseException) -> str:
    """One line for the user about any failure."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "Out of memory. Split the take, or run fewer jobs at once."
    return f"Unexpected {type(error).__name__}: {error}"
