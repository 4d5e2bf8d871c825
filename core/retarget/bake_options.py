"""Everything that a user can choose about turning a motion into keys. Light to import, and plain JSON values."""

from dataclasses import dataclass

PARTS = ("hips", "spine", "head", "left_arm", "right_arm", "left_leg", "right_leg")
ROOT_MOTIONS = ("hips", "root", "in-place")
RIGIFY_MODES = ("both", "fk", "ik")
MAX_SMOOTHING_S = 1.0


@dataclass(frozen=True)
class BakeOptions:
    lock_feet: bool = True
    """Bend the legs so that planted feet stay put."""
    root_motion: str = "hips"
    """One of ROOT_MOTIONS: what carries the travel over the floor, if anything."""
    use_rig_facing: bool = False
    """Take forward to be the way that the rig faces in the world, not -Y."""
    parts: tuple[str, ...] = PARTS
    """The body parts that get keys."""
    rigify: str = "both"
    """One of RIGIFY_MODES: the controls to key. "fk" and "ik" also key the limbs' switches."""
    frames: tuple[int, int] | None = None
    """The first and last of the scene's frames to key; else the whole take."""
    smoothing: float = 0.0
    """Standard deviation of a Gaussian filter, seconds."""
    max_angle_error: float = 0.0
    """Degrees by which dropping keys may change a bone's rotation relative to its parent; 0 keeps every key."""
    max_distance_error: float = 0.002
    """Metres by which dropping keys may move a bone."""
    contact_markers: bool = False
    """Mark each foot's landings."""
    push_to_nla: bool = False
    """Put the action on a new NLA track, and leave the active action as it is."""
