"""The solver for any set of up to 17 sensors: inverse kinematics on the constrained body."""

from dataclasses import replace

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..biomechanics.inverse_kinematics import fit
from ..biomechanics.model import pose
from ..biomechanics.projection import joint_angles
from ..body.motion import Motion
from ..body.sites import ALL_SITES, SITE_JOINT
from ..body.skeleton import JOINT, PARENTS, forward_kinematics, local_rotations, rest_offsets
from ..calibration.take import CalibratedTake
from ..networks.orientation_inputs import WINDOW_FRAMES
from ..options import Options
from ..reporting import SILENT, Reporter
from .gaps import filled, worn_sites
from .orientation import estimate_angles, travelling

_BLOCK_FRAMES = 1024
_NEEDED = [site for site in ALL_SITES if not site.endswith(("hand", "shoulder"))]
_LEGS = {site for site in ALL_SITES if site.endswith("leg")}
# The model cannot bend its wrists, shrug or tilt its head sideways, so these must not drag a measured bone along.
_WEIGHTS = {"hand": 0.01, "shoulder": 0.01, "head": 0.1}
_LARGE_RESIDUAL_DEG = 20


def solve(take: CalibratedTake, options: Options, reporter: Reporter = SILENT) -> Motion:
    """The motion of a 60 Hz take, within the joint limits, with each sensor's `residuals`.

    The orientation-only network poses the bones that have no sensor, and tells which feet are planted.
    """
    sites = worn_sites(take, ALL_SITES, _NEEDED, reporter)
    bones = [SITE_JOINT[site] for site in sites]
    weights = np.array([_WEIGHTS.get(site.split("_")[-1], 1.0) for site in sites])
    measured = take.at_sites(sites).orientation
    pelvis, outputs = estimate_angles(take, options, reporter, [WINDOW_FRAMES])
    angles = outputs.angles

    sensors = measured
    if np.isnan(measured).any():
        guessed = forward_kinematics(pose(pelvis, angles), rest_offsets())[0]
        sensors = np.stack([filled(measured[:, index], guessed[:, bone]) for index, bone in enumerate(bones)], 1)
    for start in range(0, len(take), _BLOCK_FRAMES):
        reporter.progress("Fitting the sensors", start / len(take))
        block = slice(start, start + _BLOCK_FRAMES)
        first = _following(
            pose(pelvis[block], angles[block]), dict(zip(bones, sensors[block].swapaxes(0, 1), strict=True))
        )
        pelvis[block], angles[block] = fit(first[:, 0], joint_angles(first), sensors[block], bones, weights)

    motion = travelling(pelvis, outputs._replace(angles=angles), take, options, legs_measured=set(sites) >= _LEGS)
    residuals = np.full((len(take), len(ALL_SITES)), np.nan)
    world = motion.world()[0]
    for index, site in enumerate(sites):
        residuals[:, ALL_SITES.index(site)] = quaternions.angle_between(measured[:, index], world[:, bones[index]])
    _note_residuals(residuals, sites, weights, reporter)
    return replace(motion, residuals=residuals)


def _following(rotations: Array, sensors: dict[int, Array]) -> Array:
    """(T, 22, 4) local rotations, changed so that the bones with (T, 4) `sensors` follow them, whatever the limits."""
    if (chest := sensors.get(JOINT["spine3"])) is not None:
        # This leaves a quarter of the back's flexion to the thorax, as in recorded motion.
        waist = quaternions.slerp(sensors.get(0, rotations[:, 0]), chest, 0.5)
        sensors = sensors | {JOINT["spine1"]: waist, JOINT["spine2"]: chest}
    world = [sensors.get(0, rotations[:, 0])]
    for joint, parent in enumerate(PARENTS[1:], 1):
        world.append(sensors[joint] if joint in sensors else quaternions.multiply(world[parent], rotations[:, joint]))
    return local_rotations(np.stack(world, 1))


def _note_residuals(residuals: Array, sites: list[str], weights: Array, reporter: Reporter) -> None:
    rms = np.degrees(np.sqrt(np.nanmean(residuals[:, [ALL_SITES.index(site) for site in sites]] ** 2, 0)))
    listed = ", ".join(f"{site} {degrees:.1f}°" for site, degrees in zip(sites, rms, strict=True))
    reporter.note(f"RMS angle between each sensor and its bone: {listed}.")
    if poor := np.array(sites)[(rms > _LARGE_RESIDUAL_DEG) & (weights == 1)].tolist():
        reporter.note(f"No possible pose fits {', '.join(poor)}. Check those sensors' sites, straps and headings.")
