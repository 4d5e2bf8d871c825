"""Showing live poses on an armature, without keys."""

from typing import Any

from bpy.types import Object


class RigPoser:
    def __init__(self, armature: Object) -> None:
        self._armature = armature
        self._before: list[list[Any]] | None = None

    def apply(self, pose: list[list[Any]]) -> None:
        """`pose` is what `LiveRetargeter.step` returns."""
        bones = self._armature.pose.bones
        if self._before is None:
            self._before = [[bone, name, tuple(getattr(bones[bone], name))] for bone, name, _ in pose]
        for bone, name, values in pose:
            setattr(bones[bone], name, values)

    def restore(self) -> None:
        """Put back the pose from before the first `apply`."""
        if self._before is not None:
            self.apply(self._before)
            self._before = None
