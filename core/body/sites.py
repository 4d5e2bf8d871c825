"""Where sensors are worn."""

from .skeleton import JOINT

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


def opposite_site(site: str) -> str:
    """The same site on the other side of the body; one in the middle is its own."""
    return site.replace("left_", "right_") if site.startswith("left_") else site.replace("right_", "left_")
