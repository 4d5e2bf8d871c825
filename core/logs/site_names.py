"""Telling where a sensor is worn from what it is called."""

import re

from ..body.sites import SITE_JOINT

_PARTS = {
    "forearm": "forearm lowerarm lowarm wrist radius ulna elbow",
    "lower_leg": "lowerleg lowleg shank shin tibia calf ankle",
    "upper_arm": "upperarm uparm humerus",
    "upper_leg": "upperleg upleg thigh femur",
    "shoulder": "shoulder collar clavicle scapula",
    "hand": "hand",
    "foot": "foot calcn",
    "head": "head forehead",
    "pelvis": "pelvis hips hip waist lumbar sacrum lowerback",
    "chest": "chest torso sternum thorax trunk t8",
}
_PART_OF = {word: part for part, words in _PARTS.items() for word in words.split()}
_SIDE_OF = {"left": "left", "l": "left", "right": "right", "r": "right"}
_WORDS = re.compile(r"[Tt]8\b|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_HEXADECIMAL = re.compile(r"(?<![0-9a-z])(?=[a-f]*\d)[0-9a-f]{6,}(?![0-9a-z])", re.IGNORECASE)
_NAME = re.compile(rf"(left|right|l|r)?({'|'.join(_PART_OF)})(left|right|l|r)?(?:imu)?")


def site_of(name: str) -> str | None:
    """The site that `name` spells out, as "LeftForeArm", "tibia_l_imu" and "Lumbar" do; None if none or several."""
    words = [word.lower() for word in _WORDS.findall(_HEXADECIMAL.sub(" ", name[:200]))]
    phrases = ("".join(words[start : start + count]) for start in range(len(words)) for count in (1, 2, 3))
    found = list(filter(None, map(_NAME.fullmatch, phrases)))
    parts = {_PART_OF[match[2]] for match in found}
    marks = [*words, *(side for match in found for side in (match[1], match[3]))]
    sides = {_SIDE_OF[mark] for mark in marks if mark in _SIDE_OF}
    if len(parts) != 1 or len(sides) > 1:
        return None
    site = "_".join([*sides, *parts])
    return site if site in SITE_JOINT else None
