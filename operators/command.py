"""Registers `blender -c pnp_mocap`."""

import bpy

_handles: list[object] = []


def _run(argv: list[str]) -> int:
    from ..pnp_addon.command_line import main

    return main(argv)


def register() -> None:
    _handles.append(bpy.utils.register_cli_command("pnp_mocap", _run))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_handles.pop())
