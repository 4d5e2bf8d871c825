"""How each sensor sits on its bone: the part of a calibration that lasts, and its file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.sites import SITE_JOINT
from ..body.skeleton import GRAVITY, forward_kinematics, n_pose, rest_offsets, t_pose
from ..errors import InputError
from ..files import atomic_path

POSES = ("n-pose", "t-pose")
_VERSION = 1
_MAX_FILE_BYTES = 2**20
_BONES = {
    name: forward_kinematics(pose(), rest_offsets())[0] for name, pose in zip(POSES, (n_pose, t_pose), strict=True)
}


def posed_bones(sites: Sequence[str], pose: str) -> Array:
    """(S, 4) bone to world in one of the POSES, facing -Y."""
    return _BONES[pose][[SITE_JOINT[site] for site in sites]]


def is_arm(sites: Sequence[str]) -> Array:
    """(S,) whether each site moves between the T- and the N-pose."""
    return np.array([site.endswith(("arm", "hand")) for site in sites])


def to_bones(signals: Sequence[Array], mounting: Array, heading: Array) -> tuple[Array, Array, Array]:
    """A take's three signals from the sensors' (..., S, 4 or 3), each turned by its (..., S) `heading` in radians."""
    orientation, acceleration, angular_velocity = signals
    to_world = quaternions.multiply(quaternions.about("z", heading), orientation)
    return (
        quaternions.multiply(to_world, mounting),
        quaternions.rotate(to_world, acceleration) + GRAVITY,
        quaternions.rotate(to_world, angular_velocity),
    )


def manual_turns(sites: Sequence[str], corrections: Mapping[str, float]) -> Array:
    """(S,) radians from the degrees that the user gave for some of the sites."""
    if unknown := [site for site in corrections if site not in sites]:
        raise InputError(f"There is no {unknown[0]} sensor whose heading to correct. Choose from: {', '.join(sites)}.")
    return np.radians([corrections.get(site, 0.0) for site in sites])


def wrapped(radians: Array) -> Array:
    """The same angles, between -pi and pi."""
    return (radians + np.pi) % (2 * np.pi) - np.pi


@dataclass(frozen=True, eq=False)
class Calibration:
    """Holds no headings, so it stays true when the sensors restart, for as long as the straps stay put."""

    sites: tuple[str, ...]
    """As the log names its sensors."""
    worn_on: tuple[str, ...]
    """Where each really is: the same, unless left and right were swapped."""
    mounting: Array
    """(S, 4) bone to sensor."""

    def save(self, path: Path) -> None:
        rows = zip(self.sites, self.worn_on, self.mounting.tolist(), strict=True)
        sensors = {site: {"worn_on": worn_on, "mounting": mounting} for site, worn_on, mounting in rows}
        with atomic_path(path) as scratch:
            scratch.write_text(json.dumps({"version": _VERSION, "sensors": sensors}, indent=1), encoding="utf-8")

    @classmethod
    def load(cls, path: Path, sites: Sequence[str]) -> "Calibration":
        """The saved calibration of just these sites, in this order."""
        try:
            with path.open("rb") as file:
                content = json.loads(file.read(_MAX_FILE_BYTES))
            if content["version"] > _VERSION:
                raise InputError(f"{path.name} is a version {content['version']} calibration. Update PNP Mocap.")
            saved = dict(content["sensors"])
            if missing := [site for site in sites if site not in saved]:
                raise InputError(f"{path.name} has no {', '.join(missing)}. Calibrate again with every sensor on.")
            worn_on = tuple(saved[site]["worn_on"] for site in sites)
            mounting = np.array([saved[site]["mounting"] for site in sites], float).reshape(len(sites), 4)
            if len(set(worn_on) & set(SITE_JOINT)) < len(sites):
                raise ValueError("each sensor must be worn on a site of its own")
            if not np.allclose(quaternions.length(mounting), 1, atol=0.05):
                raise ValueError("its mountings are not unit quaternions")
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from error
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
            raise InputError(f"{path.name} is not a saved calibration ({error}). Save it again.") from error
        return cls(tuple(sites), worn_on, quaternions.normalize(mounting))
