"""A live session in Blender. The worker does the work; a timer here only puts its newest pose on the rig."""

import itertools
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..core.errors import InputError
from .bake_settings import bake_options
from .live_overlay import Overlay
from .live_settings import KINDS
from .posing import RigPoser
from .settings import absolute_path, preferred_model, solve_options

_TICK_S = 0.005


class Connection:
    active: "Connection | None" = None
    farewell = ""
    """Why the last connection ended, unless the user ended it."""

    def __init__(self, scene: Scene, armature: Object | None) -> None:
        from .live_process import LiveProcess
        from .pairings import load_sites
        from .rigs import read_rig

        sources = scene.pnp_live.sources
        if unknown := [source.kind for source in sources if source.kind not in KINDS]:
            raise InputError(f"The source {unknown[0]} is from a newer PNP Mocap. Remove it, or update the add-on.")
        rig = armature and read_rig(armature)
        self.is_replay = any(source.kind == "REPLAY" for source in sources)
        self.armature_uid = armature.session_uid if armature else None
        self.take: Path | None = None
        self._hardware = "+".join(sorted({source.kind for source in sources}))
        self._sites = {} if self.is_replay else load_sites(self._hardware)
        self._poser: RigPoser | None = None
        self._pose: list[Any] | None = None
        self.worker = LiveProcess(_arguments(scene, self._sites))
        if rig:
            baking = bake_options(scene)
            self.worker.send("drive", rig.to_json(), baking.lock_feet, baking.root_motion == "in-place")
        if self.is_replay:
            self.calibrate(scene)
        self._overlay = Overlay(self.is_replay)

    def calibrate(self, scene: Scene) -> None:
        self.worker.send("calibrate", scene.pnp_live.countdown, "auto" if self.is_replay else scene.pnp_live.pose)

    def start_recording(self, scene: Scene) -> None:
        path = _new_take_path(scene.pnp_live.folder)
        self.worker.send("record", str(path))
        self.worker.wait()
        if not self.worker.status["take"]:
            raise InputError(self.worker.status["problems"][-1])
        self.take = path
        scene.pnp_live.last_take, scene.pnp_live.last_take_frame = str(path), scene.frame_current

    def stop_recording(self) -> Path | None:
        """The take, complete on disk."""
        self.worker.send("stop_recording")
        self.worker.wait()
        take, self.take = self.take, None
        return take

    def poll(self) -> None:
        if self.worker.refresh():
            self._remember_sites()
            _redraw(self._overlay.show(self.worker.status))
        if pose := self.worker.take_pose():
            self._pose = pose
            self.show_pose()

    def armature(self) -> Object | None:
        """Looked up afresh, because undo frees what Python points to."""
        return next((obj for obj in bpy.data.objects if obj.session_uid == self.armature_uid), None)

    def show_pose(self) -> None:
        if not self._pose or self.armature_uid is None:
            return
        try:
            self._poser = self._poser or RigPoser(self.armature())
            self._poser.apply(self._pose)
        except (ReferenceError, AttributeError, KeyError):  # the rig or one of its bones is gone; the take goes on
            self._poser = self.armature_uid = None

    def restore_pose(self) -> None:
        poser, self._poser = self._poser, None
        if poser and (armature := self.armature()):
            with suppress(KeyError):
                poser.restore()
            armature.update_tag(refresh={"TIME"})  # lets its action pose it again

    def close(self) -> None:
        self.worker.close()
        self._overlay.close()
        self.restore_pose()

    def _remember_sites(self) -> None:
        from .pairings import save_sites

        sites = {sensor: site for sensor, site in self.worker.status["sites"].items() if sensor != site}
        if sites != self._sites and not self.is_replay:
            self._sites = sites
            save_sites(self._hardware, sites)


def connect(scene: Scene, armature: Object | None) -> None:
    """Open the scene's sources, and drive `armature` if there is one."""
    disconnect()
    Connection.active, Connection.farewell = Connection(scene, armature), ""
    bpy.app.timers.register(poll)
    for handlers, handler in _handlers():
        handlers.append(handler)


def disconnect(*_: object) -> None:
    connection, Connection.active = Connection.active, None
    if connection is None:
        return
    if bpy.app.timers.is_registered(poll):
        bpy.app.timers.unregister(poll)
    for handlers, handler in _handlers():
        if handler in handlers:
            handlers.remove(handler)
    connection.close()
    _redraw(viewport=True)


def poll() -> float | None:
    """One tick of the timer. Blender runs no timers in the background, so a script there calls this itself."""
    connection = Connection.active
    if connection is None:
        return None
    try:
        connection.poll()
    except (InputError, OSError) as error:
        kept = f" The take is kept in {connection.take}." if connection.take else ""
        disconnect()
        Connection.farewell = f"{error}{kept}"
        return None
    return _TICK_S


def _handlers() -> list[tuple[list[Any], Any]]:
    handlers = bpy.app.handlers
    restoring = [(each, _restore_pose) for each in (handlers.save_pre, handlers.undo_pre, handlers.redo_pre)]
    return [(handlers.load_pre, disconnect), (handlers.frame_change_post, _show_pose), *restoring]


def _show_pose(*_: object) -> None:
    """While the timeline plays, the rig's own action has just posed it."""
    if Connection.active:
        Connection.active.show_pose()


def _restore_pose(*_: object) -> None:
    """The file keeps the user's pose, not the performer's."""
    if Connection.active:
        Connection.active.restore_pose()


def _arguments(scene: Scene, sites: dict[str, str]) -> list[str]:
    live, options = scene.pnp_live, solve_options(scene)
    values = {
        "height": options.height,
        "model": preferred_model("live_model"),
        "rate": options.rate,
        "column-map": options.column_map,
        "vmc": live.send_vmc and live.vmc_address,
    }
    return [
        *(f"--source={source.url()}" for source in live.sources),
        *(f"--sensor={sensor}={site}" for sensor, site in (sites or options.sensors).items()),
        *(f"--{name}={value}" for name, value in values.items() if value),
        *["--flat-floor"] * options.flat_floor,
    ]


def _new_take_path(folder: str) -> Path:
    folder = folder or "//"
    if folder.startswith("//") and not bpy.data.filepath:
        folder = str(Path.home() / "PNP Mocap" / folder[2:])
    stem = time.strftime("take_%Y-%m-%d_%H-%M-%S")
    names = itertools.chain([f"{stem}.csv"], (f"{stem}_{number}.csv" for number in itertools.count(2)))
    return next(path for name in names if not (path := absolute_path(folder) / name).exists())


def _redraw(viewport: bool) -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions if area.type == "VIEW_3D" else ():
                if viewport or region.type == "UI":
                    region.tag_redraw()
