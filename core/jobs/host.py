"""Formats that only the program running a batch can write."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..options import Options
from ..reporting import Reporter

if TYPE_CHECKING:
    from ..body.motion import Motion

BLENDER_FORMATS = ("blend", "fbx", "glb")


class HostWriter:
    """Plain Python has none. The add-on's subclass bakes each motion onto a rig, while workers solve the next."""

    formats: tuple[str, ...] = ()
    """Extensions that `write` handles, with no dot. The first is the default for a folder."""
    inputs: tuple[Path, ...] = ()
    """Files that the host reads, such as the open .blend. No output may replace one."""

    def write(self, motion: "Motion", path: Path, source: Path, options: Options, reporter: Reporter) -> None:
        """Write `motion`, solved from `source`, in the format of `path`'s suffix. Runs on the main thread."""
        raise NotImplementedError
