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
