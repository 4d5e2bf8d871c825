"""Finding a rig's limbs and head by its shape, when its names say nothing."""

from itertools import combinations

import numpy as np

from .. import quaternions
from ..arrays import Array
from .rig import Rig

# Where a human's joints lie: down the leg from its top to the sole, and along the arm from the spine to the fingertips.
_LEG_SHARES = (0.05, 0.48, 0.88)
_ARM_SHARES = (0.2, 0.52, 0.8)
_OWN_AXES = (np.eye(3), np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]))
_LONGEST_LIMB = 24  # bones; the search is cubic in it


def limbs_by_shape(rig: Rig) -> dict[str, str]:
    """The bones of the limbs' joints, or nothing. The rig stands upright in the world, or along its own Z or Y."""
    return next(filter(None, (_upright_limbs(rig, axes) for axes in (np.array(rig.matrix)[:3, :3], *_OWN_AXES))), {})


def _upright_limbs(rig: Rig, axes: Array) -> dict[str, str]:
    heads, tails = _ends(rig, axes)
    leaves = sorted((name for name, children in rig.children.items() if not children), key=lambda name: heads[name][2])
    legs = next(filter(None, (_branches(rig, pair) for pair in combinations(leaves[:_LONGEST_LIMB], 2))), None)
    if legs is None:
        return {}
    legs = [_to_the_toe(rig, chain, heads, tails) for chain in legs]
    leg_bones = [_leg_bones(chain, heads, tails) for chain in legs]
    for hip, _, ankle, *_ in leg_bones:
        if heads[hip][2] - heads[ankle][2] <= 0.8 * np.linalg.norm(heads[hip] - heads[ankle]):
            return {}
    left = quaternions.normalize(heads[leg_bones[0][1]] - heads[leg_bones[1][1]] + 1e-12)
    toes = sum(tails[chain[-1]] - heads[bones[2]] for chain, bones in zip(legs, leg_bones, strict=True))
    if np.cross(left, (0, 0, 1)) @ (toes + np.array([0, -1e-6, 0])) < 0:
        left, leg_bones = -left, leg_bones[::-1]

    pelvis = rig.common_ancestor(chain[-1] for chain in legs)
    trunk = rig.lineage(pelvis)[0] if pelvis else None
    hip_level = heads[leg_bones[0][0]][2]
    upper = [name for name in leaves if _rises(rig.chain(trunk, name), heads, hip_level)]
    upper.sort(key=lambda name: -left @ heads[name])
    arms = _branches(rig, (upper[0], upper[-1])) if upper else None
    if arms is None:
        return {}
    middle = (heads[arms[0][0]] + heads[arms[1][0]]) / 2
    arm_bones = [_arm_bones(rig, chain, heads, tails, middle) for chain in arms]

    found: dict[str, str] = {}
    for side, leg, arm in zip(("left", "right"), leg_bones, arm_bones, strict=True):
        found |= {f"{side}_{joint}": bone for joint, bone in zip(("hip", "knee", "ankle", "foot"), leg, strict=False)}
        found |= {f"{side}_{joint}": bone for joint, bone in zip(("shoulder", "elbow", "wrist"), arm, strict=True)}
    return found


def head_by_shape(rig: Rig, chest: str, candidates: list[str]) -> str:
    """On the way from the chest to the highest candidate: the bone that carries the face, or else the longest."""
    heads, tails = _ends(rig, np.eye(3))
    up = heads[chest] - heads[rig.bone_map["left_hip"]] / 2 - heads[rig.bone_map["right_hip"]] / 2
    chain = rig.chain(chest, max(candidates, key=lambda name: (up @ tails[name], len(rig.ancestors(name)))))
    forks = [name for name in chain[1:] if len(rig.children[name]) > 1]
    if forks or len(chain) == 1:
        return (forks or chain)[0]
    lengths = quaternions.length(np.diff([*(heads[name] for name in chain), tails[chain[-1]]], axis=0))
    lengths[-1] *= 0.9  # importers give an end bone the length of its parent
    return chain[1 + int(lengths[1:].argmax())]


def _ends(rig: Rig, axes: Array) -> tuple[dict[str, Array], dict[str, Array]]:
    bones = rig.bones.items()
    return {name: axes @ bone.head for name, bone in bones}, {name: axes @ bone.tail for name, bone in bones}


def _branches(rig: Rig, ends: tuple[str, str]) -> list[list[str]] | None:
    """The chains from where two bones' lineages part, if both are long enough for a limb and about alike."""
    fork = rig.common_ancestor(ends)
    chains = [rig.chain(fork, end)[:_LONGEST_LIMB] for end in ends]
    short, long = sorted(map(len, chains))
    return chains if short >= 3 and long - short <= 1 else None


def _rises(chain: list[str], heads: dict[str, Array], hip_level: float) -> bool:
    """Whether a chain climbs the trunk, unlike a leg, a tail or a loose IK target."""
    return sum(heads[name][2] > hip_level for name in chain) >= 4


def _to_the_toe(rig: Rig, chain: list[str], heads: dict[str, Array], tails: dict[str, Array]) -> list[str]:
    """The lowest bone of a foot may be its heel. The toe is the one that reaches farthest."""
    ankle = _leg_bones(chain, heads, tails)[2]
    toe = max([ankle, *rig.descendants(ankle)], key=lambda name: np.linalg.norm((tails[name] - heads[ankle])[:2]))
    return chain[: chain.index(ankle) + 1] + rig.chain(ankle, toe)[:2]


def _leg_bones(chain: list[str], heads: dict[str, Array], tails: dict[str, Array]) -> list[str]:
    heights = np.array([heads[name][2] for name in chain])
    drop = heights.max() - heights
    # A hip helper starts on the body's midline, at about the hip's height; of bones at one height, take the last.
    hip, knee, ankle = _nearest(drop / max(heights.max() - min(heights[-1], tails[chain[-1]][2]), 1e-9), _LEG_SHARES)
    hip = max(index for index in range(hip, knee) if drop[index] - drop[hip] <= 0.3 * abs(drop[knee] - drop[hip]))
    return [chain[hip], chain[knee], *chain[ankle : ankle + 2]]


def _arm_bones(
    rig: Rig, chain: list[str], heads: dict[str, Array], tails: dict[str, Array], middle: Array
) -> list[str]:
    points = [middle, *(heads[name] for name in chain), tails[chain[-1]]]
    reach = quaternions.length(np.diff(points, axis=0)).cumsum()
    shares = reach[:-1] / max(reach[-1], 1e-9)
    hands = [index for index, name in enumerate(chain) if index >= 2 and len(rig.children[name]) >= 4]
    if hands:
        shares = shares[: hands[-1] + 1] * _ARM_SHARES[2] / shares[hands[-1]]
    return [chain[index] for index in _nearest(shares, _ARM_SHARES)]


def _nearest(shares: Array, expected: tuple[float, ...]) -> tuple[int, ...]:
    """The three rising indices whose shares are closest to those expected."""
    return min(combinations(range(len(shares)), 3), key=lambda indices: np.abs(shares[list(indices)] - expected).sum())
