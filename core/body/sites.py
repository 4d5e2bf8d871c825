"""Where sensors are worn."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from .skeleton import JOINT, PARENTS

SITES = ("left_forearm", "right_forearm", "left_lower_leg", "right_lower_leg", "head", "pelvis")

_LIMB_JOINTS = {
    "forearm": "elbow",
    "lower_leg": "knee",
    "shoulder": "collar",
    "upper_arm": "shoulder",
    "hand": "wrist",
    "upper_leg": "hip",
    "foot": "ankle",
}
# The joint whose bone carries the sensor.
SITE_JOINT = {"head": JOINT["head"], "pelvis": JOINT["pelvis"], "chest": JOINT["spine3"]} | {
    f"{side}_{site}": JOINT[f"{side}_{joint}"] for site, joint in _LIMB_JOINTS.items() for side in ("left", "right")
}
ALL_SITES = (*SITES, *(site for site in SITE_JOINT if site not in SITES))
# The share of the way along the bone, and from there to the skin in the bone's frame (metres, left side).
_PLACES = {
    "forearm": (0.78, (0, 0, 0.03)),
    "lower_leg": (0.28, (0, -0.05, 0)),
    "head": (0, (0, 0.06, 0.1)),
    "pelvis": (0, (0, 0.11, 0)),
    "chest": (0, (0, -0.11, 0.05)),
    "shoulder": (0.6, (0, 0.08, 0)),
    "upper_arm": (0.5, (0, 0, 0.05)),
    "hand": (0, (0.06, 0, 0.02)),
    "upper_leg": (0.5, (0.08, 0, 0)),
    "foot": (0.6, (0, 0, 0.03)),
}


def site_offsets(offsets: Array, sites: Sequence[str]) -> Array:
    """(..., S, 3) where each sensor belongs in its bone's frame, on skeletons with (..., 22, 3) offsets."""
    places = []
    for site in sites:
        along, to_skin = _PLACES[site.removeprefix("left_").removeprefix("right_")]
        bone = offsets[..., PARENTS.index(SITE_JOINT[site]) if along else 0, :]
        places.append(along * bone + np.multiply(to_skin, (-1 if site.startswith("right") else 1, 1, 1)))
    return np.stack(places, -2)


def opposite_site(site: str) -> str:
    """The same site on the other side of the body; one in the middle is its own."""
    return site.replace("left_", "right_") if site.startswith("left_") else site.replace("right_", "left_")
