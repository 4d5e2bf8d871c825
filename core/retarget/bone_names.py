"""Finding a rig's limbs by their names, whatever prefix, case and separators they have."""

import re

from .rig import Rig

# What each joint's bone is called, least ambiguous first: "shoulder" is a collar to Mixamo and an upper arm to SMPL.
_LEG = {
    "hip": ("thigh", "upleg", "upperleg", "femur", "hip", "leg"),
    "knee": ("shin", "calf", "lowerleg", "knee", "tibia", "leg"),
    "ankle": ("ankle", "foot"),
    "foot": ("toebase", "toe", "toes", "ball", "foot"),
}
_ARM = {
    "shoulder": ("upperarm", "uparm", "humerus", "shldr", "arm", "shoulder"),
    "elbow": ("forearm", "lowerarm", "elbow", "radius"),
    "wrist": ("wrist", "hand"),
}
_SIDES = {"l": "left", "left": "left", "r": "right", "right": "right"}
_FILLERS = {"fk", "bend", "jnt", "joint", "bone"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def words(name: str) -> list[str]:
    """`mixamorig:LeftUpLeg` gives left, up, leg."""
    return [word for word in map(str.lower, _WORD.findall(name.rpartition(":")[2])) if word not in _FILLERS]


def limbs_by_name(rig: Rig) -> dict[str, str]:
    """The bones of the limbs' joints, as far as each limb could be followed."""
    readings = {name: _readings(name) for name in sorted(rig.children, key=lambda name: len(rig.ancestors(name)))}
    found = {}
    for side in ("left", "right"):
        for limb in (_LEG, _ARM):
            candidates = list(readings)
            for joint, stems in limb.items():
                bone = next((name for stem in stems for name in candidates if (side, stem) in readings[name]), None)
                if bone is None:
                    break
                found[f"{side}_{joint}"] = bone
                candidates = rig.descendants(bone)
    return found


def _readings(name: str) -> set[tuple[str, str]]:
    """Each (side, stem) that the name may mean. Before a trailing side, any words may be a prefix."""
    parts = words(name)
    at = max((index for index, word in enumerate(parts) if word in _SIDES), default=None)
    if at is None:
        return set()
    stems = [parts[at + 1 :]] if parts[at + 1 :] else [parts[start:at] for start in range(at)]
    return {(_SIDES[parts[at]], "".join(stem)) for stem in stems}
