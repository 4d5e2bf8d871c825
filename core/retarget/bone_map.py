"""Which bone of a rig each joint drives: detecting, checking and saving that."""

import json
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from ..errors import InputError
from ..files import atomic_path
from .bone_names import limbs_by_name, words
from .bone_shapes import head_by_shape, limbs_by_shape
from .rig import Rig

FORMAT_VERSION = 1
_MAX_PRESET_BYTES = 2**20

SIDES = ("left", "right")
SPINE = ("spine1", "spine2", "spine3")
LIMBS = {
    f"{side}_{limb}": tuple(f"{side}_{joint}" for joint in joints)
    for limb, joints in {"leg": ("hip", "knee", "ankle"), "arm": ("shoulder", "elbow", "wrist")}.items()
    for side in SIDES
}
REQUIRED = ("pelvis", *(joint for joints in LIMBS.values() for joint in joints))

_LIMB_LABELS = {
    "collar": "Collar", "shoulder": "Upper Arm", "elbow": "Forearm", "wrist": "Hand",
    "hip": "Thigh", "knee": "Lower Leg", "ankle": "Foot", "foot": "Toes",
}  # fmt: skip
# Every place in a map, by what an animator calls its bone.
LABELS = {
    "root": "Root", "pelvis": "Hips", "spine1": "Lower Spine", "spine2": "Mid Spine", "spine3": "Chest",
    "neck": "Neck", "head": "Head",
    **{f"{side}_{joint}": f"{side.title()} {label}" for side in SIDES for joint, label in _LIMB_LABELS.items()},
}  # fmt: skip


def detect(rig: Rig) -> dict[str, str]:
    """The limbs by name or else by shape, and the trunk from how they are joined."""
    found = limbs_by_name(rig)
    if not found.keys() >= set(REQUIRED[1:]):
        found = limbs_by_shape(rig) or found
    if found.keys() >= set(REQUIRED[1:]):
        found |= _trunk(replace(rig, bone_map=found))
    return {joint: found[joint] for joint in LABELS if joint in found}


def _trunk(rig: Rig) -> dict[str, str]:
    hips, arms = ([rig.bone_map[f"{side}_{joint}"] for side in SIDES] for joint in ("hip", "shoulder"))
    pelvis = rig.common_ancestor(hips + arms) or rig.common_ancestor(hips)
    chest = rig.common_ancestor(arms)
    if pelvis is None or chest is None:
        return {}
    found = {"pelvis": pelvis}
    if len(rig.lineage(pelvis)) > 1:
        found["root"] = rig.lineage(pelvis)[0]

    branches = [rig.chain(chest, arm) for arm in arms]
    found |= {f"{side}_collar": branch[-2] for side, branch in zip(SIDES, branches, strict=True) if len(branch) > 1}
    limb_roots = {*hips, *(branch[0] for branch in branches)}
    above = [name for name in rig.descendants(chest) if limb_roots.isdisjoint(rig.lineage(name))]
    head = next((name for name in above if words(name)[-1:] == ["head"]), None)
    head = head or (head_by_shape(rig, chest, above) if above else None)

    spine = rig.chain(pelvis, chest)
    if len(spine) > 1 and "neck" in words(chest):  # some rigs hang the collars from the neck
        spine.pop()
    if head:
        neck = rig.chain(spine[-1] if spine else pelvis, head)[:-1]
        found |= {"head": head} | ({"neck": neck[0]} if neck else {})
    if len(spine) > 2:
        found["spine2"] = spine[len(spine) // 2]
    if len(spine) > 1:
        found["spine1"] = spine[0]
    return found | ({"spine3": spine[-1]} if spine else {})


def check(rig: Rig) -> Rig:
    """`rig` itself, if its bone map can be used."""
    for joint, name in rig.bone_map.items():
        if name not in rig.bones:
            raise InputError(f"The bone map names '{name}' as {LABELS[joint]}, and the rig has no such bone. Edit it.")
        if not rig.is_control(name):
            raise InputError(f"'{name}' is not one of Rigify's controls. Map a control as {LABELS[joint]}.")
    if missing := [LABELS[joint] for joint in REQUIRED if joint not in rig.bone_map]:
        raise InputError(f"No bone is mapped as {', '.join(missing)}. Set them under Character > Bone Map.")
    for name, count in Counter(rig.bone_map.values()).items():
        if count > 1:
            raise InputError(f"'{name}' is in the bone map {count} times. Give each bone one place.")
    pairs = [pair for joints in LIMBS.values() for pair in pairwise(joints)]
    for upper, lower in [*pairs, ("root", "pelvis")]:
        if upper in rig.bone_map and rig.bone_map[upper] not in rig.ancestors(rig.bone_map[lower]):
            raise InputError(
                f"'{rig.bone_map[lower]}' ({LABELS[lower]}) is not under '{rig.bone_map[upper]}' ({LABELS[upper]}). "
                "Correct the bone map."
            )
    return rig


def save_preset(bone_map: dict[str, str], path: Path) -> None:
    preset = {"format": "pnp-mocap bone map", "version": FORMAT_VERSION, "bones": bone_map}
    with atomic_path(path) as scratch:
        scratch.write_text(json.dumps(preset, indent=2, ensure_ascii=False) + "\n", "utf-8")


def load_preset(path: Path) -> dict[str, str]:
    try:
        with path.open("rb") as file:
            preset = json.loads(file.read(_MAX_PRESET_BYTES))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not a bone map ({error}). Save one from the Bone Map panel.") from error
    match preset:
        case {"version": int(version)} if version > FORMAT_VERSION:
            raise InputError(f"{path.name} is a bone map of version {version}. Update PNP Mocap to read it.")
        case {"bones": dict(bones)} if all(isinstance(name, str) for name in bones.values()):
            return {joint: name for joint, name in bones.items() if joint in LABELS and name}
    raise InputError(f"{path.name} is not a bone map: it has no 'bones' table. Save one from the Bone Map panel.")
