"""Keeping planted feet still on a body of other proportions. It is causal, so live and baked results are the same."""

import math

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.legs import KNEES, bend_to_reach
from ..body.skeleton import FOOT_POINTS, sole_heights
from .contacts import planted_weights
from .segments import Pose, Segments
from .stage import Stage

_RELEASE_S = 0.1
_MAX_PELVIS_DROP = 0.08  # metres


class _Hold:
    """A correction for each foot that cancels its movement while it is planted, and fades once it lifts.

    It never passes `limit`, and shrinks by `creep` a second, so that a foot caught early still settles.
    """

    def __init__(self, limit: float, creep: float) -> None:
        self._limit, self._creep = limit, creep
        self._last = np.zeros((2, 3))

    def __call__(self, moves: Array, weights: Array, dt: float) -> Array:
        """(T, 2, 3) corrections, from each frame's (T, 2, 3) movement and (T, 2) weights."""
        kept = np.exp((weights - 1) * dt / _RELEASE_S)
        steps = np.concatenate([moves * weights[..., None], kept[..., None]], -1)
        corrections = np.stack([self._run(self._last[foot], steps[:, foot].tolist(), dt) for foot in (0, 1)], 1)
        self._last = corrections[-1]
        return corrections

    def _run(self, start: Array, steps: list[list[float]], dt: float) -> Array:
        # The limit makes this recurrence nonlinear, so it is a loop over plain floats.
        (x, y, z), limit, creep = start.tolist(), self._limit, self._creep * dt
        corrections = []
        for dx, dy, dz, kept in steps:
            x, y, z = x * kept - dx, y * kept - dy, z * kept - dz
            size = math.hypot(x, y, z)
            scale = min(size - creep, limit) / size if size > creep else 0.0
            x, y, z = x * scale, y * scale, z * scale
            corrections.append((x, y, z))
        return np.array(corrections)


class FootLock:
    """Remembers the last frame that it saw, so a take can be given in pieces of any length."""

    def __init__(self, segments: Segments, stage: Stage, offsets: Array) -> None:
        self._segments = segments
        self._thighs, self._shins, self._feet, toes = map(segments.of_both, ("hip", "knee", "ankle", "foot"))
        self._toe_segments = toes if len(toes) == 2 else []
        self._source_soles = sole_heights(offsets)
        usual_toes = quaternions.rotate(stage.facing, offsets[FOOT_POINTS[2:]])
        self._toes = segments.heads[toes] - segments.heads[self._feet] if self._toe_segments else usual_toes
        self._ankle_height = stage.ankle_height
        self._toe_drop = quaternions.rotate(quaternions.inverse(stage.facing), self._toes)[:, 2]
        self._hinges = quaternions.normalize(np.cross((0, -1, 0), offsets[KNEES]))
        self._tilt = _Hold(limit=np.radians(8), creep=np.radians(1))
        self._slide = _Hold(limit=0.12, creep=0.0)
        self._rise = _Hold(limit=0.012, creep=0.003)
        self._previous: dict[str, Array] = {}

    def apply(self, pose: Pose, source_points: Array, contacts: Array | None, dt: float) -> Pose:
        """`pose` with its feet held. `source_points` are the motion's (T, 4, 3) FOOT_POINTS."""
        clearances = source_points[..., 2] - self._source_soles
        speeds = quaternions.length(source_points - self._before("source", source_points)) / dt
        # From here on, axes are time, ankle or toe, and side.
        weights = planted_weights(clearances, speeds, contacts).reshape(-1, 2, 2)
        flat = planted_weights(clearances, speeds).reshape(-1, 2, 2).min(1)

        turns = pose.turns.copy()
        feet = turns[:, self._feet]
        wobble = quaternions.to_rotvec(quaternions.multiply(feet, quaternions.inverse(self._before("feet", feet))))
        steady = quaternions.from_rotvec(self._tilt(wobble, flat, dt))
        for bones in filter(None, (self._feet, self._toe_segments)):
            turns[:, bones] = quaternions.multiply(steady, turns[:, bones])

        # Whatever its size, the foot's lowest point clears the floor by as much as the performer's does.
        ankles = pose.places[:, self._feet]
        toes = quaternions.rotate(turns[:, self._feet], self._toes)
        lowest = np.minimum(toes[..., 2] - self._toe_drop, 0)
        ankles[..., 2] = clearances.reshape(-1, 2, 2).min(1) + self._ankle_height - lowest

        # The foot pivots about whichever of its ankle and toe is the stiller.
        points = np.stack([ankles, ankles + toes], 1)
        shares = (speeds.reshape(-1, 2, 2)[:, ::-1] + 1e-6) ** 4
        shares /= shares.sum(1, keepdims=True)
        moves = ((points - self._before("points", points)) * shares[..., None]).sum(1)
        planted = weights.max(1)
        ankles += self._slide(moves * (1, 1, 0), planted, dt) + self._rise(moves * (0, 0, 1), planted, dt)
        return self._reach(pose, turns, ankles)

    def _before(self, name: str, values: Array) -> Array:
        """`values` one frame earlier."""
        earlier = np.concatenate([self._previous.get(name, values[:1]), values[:-1]])
        self._previous[name] = values[-1:].copy()
        return earlier

    def _reach(self, pose: Pose, turns: Array, ankles: Array) -> Pose:
        hips, knees, present = (pose.places[:, bones] for bones in (self._thighs, self._shins, self._feet))
        upper, lower = knees - hips, present - knees
        hips[..., 2] -= _pelvis_drop(upper, lower, ankles - hips)[:, None]
        thighs = quaternions.multiply(
            turns[:, self._thighs], quaternions.inverse(self._segments.alignments[self._thighs])
        )
        bends = bend_to_reach(upper, lower, quaternions.rotate(thighs, self._hinges), ankles - hips)
        for bones, bend in zip((self._thighs, self._shins), bends, strict=True):
            turns[:, bones] = quaternions.multiply(bend, turns[:, bones])
        return Pose(turns, self._segments.places(turns, hips.mean(1)))


def _pelvis_drop(upper: Array, lower: Array, targets: Array) -> Array:
    """(T,) metres that let both legs reach their (T, 2, 3) targets without snapping straight."""
    allowed = (quaternions.length(upper + lower) + quaternions.length(upper) + quaternions.length(lower)) / 2
    depth = -targets[..., 2]
    reachable = np.sqrt(np.maximum(allowed**2 - (targets[..., :2] ** 2).sum(-1), 0))
    under_the_body = np.clip(4 * depth / allowed - 2, 0, 1)
    return np.clip((depth - reachable) * under_the_body, 0, _MAX_PELVIS_DROP).max(1)
