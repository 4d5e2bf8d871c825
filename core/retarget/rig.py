"""An armature as plain values, so that it can be retargeted to without Blender, or in another process."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

Vector = tuple[float, ...]

_RIGIFY_MECHANISMS = ("ORG-", "MCH-", "DEF-", "VIS")


@dataclass(frozen=True)
class Bone:
    """At rest, in the armature's own space and units."""

    parent: str | None
    """The bone that carries it, whether as a parent or through a constraint."""
    head: Vector
    tail: Vector
    rotation: Vector = (1, 0, 0, 0)
    location_axes: Vector | None = None
    """The rotation of the axes along which its location counts, if they are not its own."""
    rotation_mode: str = "QUATERNION"
    connected: bool = False
    follows: tuple[str | None, float] | None = None
    """The bone (None: the armature) from which it takes its rotation in place of its parent, and how much of it."""
    constrained: bool = False


@dataclass(frozen=True)
class Rig:
    bones: dict[str, Bone]
    matrix: tuple[Vector, ...] = ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))
    """From the armature's space to the world."""
    is_rigify: bool = False
    bone_map: dict[str, str] = field(default_factory=dict)
    """The bone of each joint that has one, and of "root"."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Rig":
        return replace(cls(**values), bones={name: Bone(**bone) for name, bone in values["bones"].items()})

    def is_control(self, name: str) -> bool:
        """Whether a bake may key it. Rigify's tweaks are left for the animator's own corrections."""
        return not (self.is_rigify and (name.startswith(_RIGIFY_MECHANISMS) or "tweak" in name))

    def ancestors(self, name: str) -> list[str]:
        """Nearest first."""
        found: dict[str, None] = {}
        parent = self.bones[name].parent
        while parent is not None and parent != name and parent not in found:  # constraints can form a loop
            found[parent] = None
            parent = self.bones[parent].parent
        return list(found)

    def lineage(self, name: str) -> list[str]:
        """The controls from the top of the hierarchy down to `name`."""
        return [*filter(self.is_control, reversed(self.ancestors(name))), name]

    def chain(self, above: str | None, last: str) -> list[str]:
        """The controls below `above`, down to `last`. All of its lineage, if `above` is not in it."""
        lineage = self.lineage(last)
        return lineage[lineage.index(above) + 1 :] if above in lineage else lineage

    def common_ancestor(self, names: Iterable[str]) -> str | None:
        shared = [level[0] for level in zip(*map(self.lineage, names), strict=False) if len(set(level)) == 1]
        return shared[-1] if shared else None

    @cached_property
    def children(self) -> dict[str, list[str]]:
        """The controls directly under each control."""
        children: dict[str, list[str]] = {name: [] for name in filter(self.is_control, self.bones)}
        for name in children:
            for parent in self.lineage(name)[-2:-1]:
                children[parent].append(name)
        return children

    def descendants(self, name: str) -> list[str]:
        """The controls under a control, shallowest first."""
        found = dict.fromkeys(level := self.children[name])
        while level := [child for bone in level for child in self.children[bone] if child not in found]:
            found |= dict.fromkeys(level)
        return list(found)
