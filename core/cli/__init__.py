"""The `pnp-mocap` command. Each subcommand is a module here, with `add_arguments(parser)` and `run(args) -> int`."""

from .entry import main, program

__all__ = ["main", "program"]
