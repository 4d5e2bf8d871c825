"""What the program that runs a command adds to it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..options import Options
from ..reporting import Reporter

if TYPE_CHECKING:
    from ..body.motion import Motion

BLENDER_FORMATS = ("blend", "fbx", "glb")


class Host:
    """Plain Python, which adds nothing. The add-on's subclass writes the formats that need Blender."""

    program = "pnp-mocap"
    formats: tuple[str, ...] = ()
    """Extensions that `write` handles, with no dot. The first is the default for a folder."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        """Add the host's own options to `convert` and `demo`."""

    def prepare(self, args: Namespace) -> dict[str, Any]:
        """Check those options before anything is solved. Returns, as JSON values, whatever shapes the outputs."""
        return {}

    def write(self, motion: "Motion", path: Path, source: Path, options: Options, reporter: Reporter) -> None:
        """Write `motion`, solved from `source`, in the format of `path`'s suffix. Runs on the main thread."""
        raise NotImplementedError
