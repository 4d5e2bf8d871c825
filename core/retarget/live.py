"""Retargeting one frame at a time."""

from typing import Any

from ..arrays import Array
from ..body.motion import Motion
from ..body.skeleton import FPS
from .bake_options import BakeOptions
from .retargeter import Retargeter
from .rig import Rig
from .rotation_modes import in_mode


class LiveRetargeter:
    def __init__(self, rig: Rig, offsets: Array, lock_feet: bool = True, in_place: bool = False) -> None:
        options = BakeOptions(lock_feet=lock_feet, root_motion="in-place" if in_place else "hips")
        self._retargeter = Retargeter(rig, offsets, options)
        self._modes = [rig.bones[name].rotation_mode for name in self._retargeter.rotated]
        self._offsets = offsets
        self._constants = [[bone, name, values[0].tolist()] for bone, name, values in self._retargeter.constants]

    def step(
        self, rotations: Array, translation: Array, contacts: Array | None = None, dt: float = 1 / FPS
    ) -> list[list[Any]]:
        """[bone, property, values] for each control, from (22, 4) rotations, (3,) translation and (4,) contacts."""
        retargeter = self._retargeter
        frame = Motion(
            1 / dt, rotations[None], translation[None], self._offsets, None if contacts is None else contacts[None]
        )
        turned, moved, scaled = retargeter.step(frame, frame.translation * (1, 1, 0))
        pose = [[bone, "location", values] for bone, values in zip(retargeter.moved, moved[0].tolist(), strict=True)]
        pose += [[bone, "scale", values] for bone, values in zip(retargeter.scaled, scaled[0].tolist(), strict=True)]
        for index, (bone, mode) in enumerate(zip(retargeter.rotated, self._modes, strict=True)):
            name, values = in_mode(turned[:, index], mode)
            pose.append([bone, name, values[0].tolist()])
        return pose + self._constants
