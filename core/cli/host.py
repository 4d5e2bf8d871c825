"""What the program that runs a command adds to it."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ..jobs.host import HostWriter


class Host(HostWriter):
    """Plain Python, which adds nothing."""

    program = "pnp-mocap"

    def add_arguments(self, parser: ArgumentParser) -> None:
        """Add the host's own options to `convert` and `demo`."""

    def prepare(self, args: Namespace) -> dict[str, Any]:
        """Check those options before anything is solved. Returns, as JSON values, whatever shapes the outputs."""
        return {}
