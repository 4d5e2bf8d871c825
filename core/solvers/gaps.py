"""Doing without sensors that were not worn, or were silent for a while."""

from collections.abc import Sequence

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.sites import SITE_JOINT
from ..calibration.take import CalibratedTake
from ..curves import interpolated
from ..errors import InputError
from ..reporting import Reporter

_ARM_WORDS = ("arm", "hand")


def worn_sites(take: CalibratedTake, usable: Sequence[str], needed: Sequence[str], reporter: Reporter) -> list[str]:
    """The `usable` sites whose sensors gave an orientation. Notes which of the `needed` ones are not among them."""
    heard = np.array(take.sensors)[~np.isnan(take.orientation).any(2).all(0)]
    sites = [site for site in usable if site in heard]
    if not sites:
        raise InputError(f"No sensor gives an orientation at any of: {', '.join(usable)}. Assign the sensors' sites.")
    if unknown := [site for site in take.sensors if site not in SITE_JOINT]:
        reporter.note(f"Left out, because these are not sites: {', '.join(unknown)}.")
    if bare := [site for site in needed if site not in sites]:
        reporter.note(f"Estimated, because they have no sensor: {', '.join(bare)}.")
    return sites


def filled(sensor: Array, guess: Array) -> Array:
    """The (T, 4) sensor where it is not NaN. Elsewhere the (T, 4) guess, turned to meet the sensor at both ends."""
    silent = np.isnan(sensor).any(1)
    if not silent.any():
        return sensor
    known = np.flatnonzero(~silent)
    if not len(known):
        return guess
    misses = quaternions.continuous(quaternions.multiply(quaternions.inverse(guess[known]), sensor[known]))
    return quaternions.multiply(guess, quaternions.normalize(interpolated(known, misses, np.arange(len(sensor)))))


def pelvis_orientation(take: CalibratedTake) -> Array:
    """(T, 4) with no gaps: the pelvis sensor, else the chest's, else upright and facing as the other sensors do."""
    pelvis, chest = take.at_sites(("pelvis", "chest")).orientation.swapaxes(0, 1)
    if not np.isnan(pelvis).any():
        return pelvis
    left = np.zeros((len(take), 3))
    for site, sensor in zip(take.sensors, take.orientation.swapaxes(0, 1), strict=True):
        if site in SITE_JOINT and site != "pelvis":
            # Limbs swing about the axis that points left, which for a hanging arm is its own Z. Arms stray most.
            axis = (0, 0, 0.1 if "left" in site else -0.1) if site.endswith(_ARM_WORDS) else (1, 0, 0)
            left += np.nan_to_num(quaternions.rotate(sensor, np.array(axis)))
    upright = quaternions.about("z", np.where(left.any(1), np.arctan2(left[:, 1], left[:, 0]), np.nan))
    return filled(pelvis, filled(chest, filled(upright, np.tile(quaternions.IDENTITY, (len(take), 1)))))
