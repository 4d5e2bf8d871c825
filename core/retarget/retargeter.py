"""From a motion's frames to the local rotations and locations of a rig's controls. Live and bake both use it."""

from typing import NamedTuple

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.motion import Motion
from ..body.skeleton import FOOT_POINTS
from ..errors import InputError
from . import rigify
from .bake_options import BakeOptions
from .bone_map import check
from .foot_lock import FootLock
from .rig import Rig
from .rotation_modes import in_mode
from .segments import Pose, Segments, blend
from .stage import Stage


class Constant(NamedTuple):
    """A property of a bone that is held at one value."""

    bone: str
    name: str
    values: Array
    """(1, N)"""


class Retargeter:
    """Each control copies a node: a segment, the fixed armature, the travelling root or a part of Rigify's IK.

    `rotated`, `moved` and `scaled` name the controls in the order of `step`'s results; `constants` completes the pose.
    """

    def __init__(self, rig: Rig, offsets: Array, options: BakeOptions) -> None:
        self._rig, self._options = check(rig), options
        self.stage = Stage(rig, offsets, options.use_rig_facing)
        self._segments = segments = Segments(rig, self.stage, offsets)
        self._lock = FootLock(segments, self.stage, offsets) if options.lock_feet else None
        self._fixed = len(segments.names)
        self._node = dict(segments.index)
        parts = dict(zip(segments.names, segments.parts, strict=True))
        rotated = list(segments.names)
        moved = [name for name in rotated if self._carrier(name) == self._fixed]
        if options.root_motion == "root":
            root = rig.bone_map.get("root")
            if root is None or root in self._node:
                raise InputError("The rig has no root bone that its hips can move under. Put root motion on the hips.")
            self._node[root], parts[root] = self._fixed + 1, "hips"
            moved.append(root)

        limbs = rigify.ik_limbs(rig)
        self._limbs = [] if options.rigify == "fk" else limbs
        self._limb_joints = np.array([[self._node[name] for name in limb.fk] for limb in self._limbs], int).reshape(
            -1, 3
        )
        aims = {}
        for index, limb in enumerate(self._limbs):
            aim = self._fixed + 2 + index
            if "_ik_swing" in (rig.bones[limb.upper].parent or ""):
                aims[limb.upper] = aim
            ik = {limb.upper: aim + len(limbs), limb.end: self._node[limb.fk[2]]}
            if limb.toe:
                ik[limb.toe] = self._node[limb.toe.replace("_ik", "_fk")]
            if options.rigify == "ik":
                rotated = [name for name in rotated if parts[name] != limb.part or "_fk" not in name]
            self._node |= ik | {limb.pole: ik[limb.upper]}
            parts |= dict.fromkeys([*ik, limb.pole], limb.part)
            rotated += ik
            moved += [limb.end, limb.pole]

        self.rotated, self.moved = (
            [name for name in names if parts[name] in options.parts] for names in (rotated, moved)
        )
        self._scaled_limbs = [index for index, limb in enumerate(self._limbs) if limb.part in options.parts]
        self.scaled = [self._limbs[index].upper for index in self._scaled_limbs]
        self.constants = self._constants(parts, limbs)
        self._prepare(aims)

    def step(self, motion: Motion, travel: Array) -> tuple[Array, Array, Array]:
        """Local rotations (T, R, 4), locations (T, M, 3) and scales (T, S, 3) for the next frames of a take.

        `travel` (T, 3) is the path over the floor that a root bone takes, or that is left out of a take in place.
        """
        rotations, positions = motion.world()
        pose = self._segments.pose(rotations, positions)
        if self._lock:
            pose = self._lock.apply(pose, positions[:, FOOT_POINTS], motion.contacts, 1 / motion.fps)
        if self._options.root_motion == "in-place":
            pose.places -= travel[:, None]
        nodes = self._all_nodes(pose, travel)

        parents = blend(nodes.turns, self._rotation_parents, self._rotation_shares)
        relative = quaternions.multiply(quaternions.inverse(parents), nodes.turns[:, self._rotated_nodes])
        local = quaternions.multiply(quaternions.multiply(quaternions.inverse(self._rest), relative), self._rest)

        own, carriers = self._moved_nodes
        places = nodes.places[:, own] + quaternions.rotate(nodes.turns[:, own], self._from_own)
        carried = quaternions.rotate(quaternions.inverse(nodes.turns[:, carriers]), places - nodes.places[:, carriers])
        locations = quaternions.rotate(self._to_location_axes, carried - self._from_carrier) / self.stage.scale

        if not self.scaled:
            return local, locations, np.empty((len(local), 0, 3))
        joints = self._limb_joints[self._scaled_limbs]
        scales = rigify.stretch_corrections(self._segments.heads[joints], pose.places[:, joints])
        return local, locations, scales[..., None].repeat(3, -1)

    def _all_nodes(self, pose: Pose, travel: Array) -> Pose:
        turns = np.concatenate([pose.turns, np.tile(quaternions.IDENTITY, (len(travel), 2, 1))], 1)
        places = np.concatenate([pose.places, np.stack([0 * travel, travel], 1)], 1)
        if not self._limbs:
            return Pose(turns, places)
        joints = self._limb_joints
        aims, planes, poles = rigify.limb_planes(
            self._segments.heads[joints], places[:, joints], turns[:, joints[:, 0]], blend(turns, *self._limb_parents)
        )
        return Pose(np.concatenate([turns, aims, planes], 1), np.concatenate([places, poles, poles], 1))

    def _carrier(self, name: str) -> int:
        """The node that moves a bone."""
        return next((self._node[above] for above in self._rig.ancestors(name) if above in self._node), self._fixed)

    def _turned_by(self, names: list[str]) -> tuple[Array, Array]:
        """For `blend`: the nodes from which the bones inherit their rotations."""
        pairs, shares = (
            np.array([[self._carrier(name)] * 2 for name in names], int).reshape(-1, 2),
            np.zeros(len(names)),
        )
        for row, name in enumerate(names):
            for bone in (name, *self._rig.ancestors(name)):
                if bone != name and bone in self._node:
                    break
                if follows := self._rig.bones[bone].follows:
                    leader, shares[row] = follows
                    pairs[row, 1] = self._node.get(leader, self._carrier(leader)) if leader else self._fixed
                    break
        return pairs, shares

    def _prepare(self, aims: dict[str, int]) -> None:
        self._rotated_nodes = [self._node[name] for name in self.rotated]
        self._rest = self.stage.rotations(self.rotated)
        self._rotation_parents, self._rotation_shares = self._turned_by(self.rotated)
        self._limb_parents = self._turned_by([limb.upper for limb in self._limbs])
        for row, name in enumerate(self.rotated):
            if name in aims:
                self._rotation_parents[row], self._rotation_shares[row] = aims[name], 0

        poles = self.stage.heads([limb.pole for limb in self._limbs])
        node_heads = np.concatenate([self._segments.heads, np.zeros((2, 3)), poles, poles])
        self._moved_nodes = [self._node[name] for name in self.moved], [self._carrier(name) for name in self.moved]
        self._from_own, self._from_carrier = (self.stage.heads(self.moved) - node_heads[n] for n in self._moved_nodes)
        self._to_location_axes = quaternions.inverse(self.stage.rotations(self.moved, of_location=True))

    def _constants(self, parts: dict[str, str], limbs: list[rigify.IkLimb]) -> list[Constant]:
        """Whatever lies between the keyed controls is held at rest, so that no earlier pose bends the result."""
        rig, options = self._rig, self._options
        held = rigify.trunk_helpers(rig) | {name: limb.part for limb in self._limbs for name in limb.helpers}
        for name in self._node:
            part = "hips"
            for above in rig.lineage(name):
                part = parts.get(above, part)
                held.setdefault(above, part)
        resting = [name for name, part in held.items() if part in options.parts and name not in self._node]
        unturned = resting + [name for name in self.moved if name not in self.rotated]
        constants = [
            Constant(name, *in_mode(quaternions.IDENTITY[None], rig.bones[name].rotation_mode)) for name in unturned
        ]
        constants += [Constant(name, "location", np.zeros((1, 3))) for name in resting if not rig.bones[name].connected]
        if options.rigify != "both":
            switch = np.full((1, 1), float(options.rigify == "fk"))
            constants += [Constant(limb.switch, '["IK_FK"]', switch) for limb in limbs if limb.part in options.parts]
        return constants
