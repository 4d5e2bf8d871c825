"""Remembers where each sensor is worn. That belongs to the user's hardware, so it is kept outside any .blend file."""

import json
from pathlib import Path

import bpy

from ..core.errors import InputError
from ..core.files import atomic_path
from .registration import PACKAGE

_VERSION = 1


def load_sites(hardware: str) -> dict[str, str]:
    """The site of each sensor id, for the set-up that `hardware` names."""
    return _load().get(hardware, {})


def save_sites(hardware: str, sites: dict[str, str]) -> None:
    with atomic_path(_path()) as scratch:
        scratch.write_text(json.dumps({"version": _VERSION, "sites": _load() | {hardware: sites}}, indent=2), "utf-8")


def _path() -> Path:
    return Path(bpy.utils.extension_path_user(PACKAGE, create=True)) / "pairings.json"


def _load() -> dict[str, dict[str, str]]:
    path = _path()
    if not path.exists():
        return {}
    try:
        saved = json.loads(path.read_text("utf-8"))
        if saved["version"] > _VERSION:
            raise InputError(f"{path} is of version {saved['version']}, from a newer PNP Mocap. Update the add-on.")
        return {hardware: dict(sites) for hardware, sites in saved["sites"].items()}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged. Delete it, and assign the sensors again.") from error
