"""The five sensors other than the pelvis's, as the networks locate them."""

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.sites import SITE_JOINT, SITES, site_offsets
from .signals import PELVIS

LEAVES = len(SITES) - 1
POSITION_UNIT = 0.3  # metres


def sensor_positions(rotations: Array, positions: Array, offsets: Array) -> Array:
    """(..., 6, 3) where the sensors belong, from the joints' world rotations and positions."""
    joints = [SITE_JOINT[site] for site in SITES]
    places = site_offsets(offsets, SITES).astype(np.float32)
    return positions[..., joints, :] + quaternions.rotate(rotations[..., joints, :], places)


def leaf_positions(sensors: Array, pelvis: Array) -> Array:
    """(..., 5, 3) metres from the pelvis's sensor, in the frame of the (..., 1, 4) `pelvis`."""
    return quaternions.rotate(quaternions.inverse(pelvis), sensors[..., :PELVIS, :] - sensors[..., PELVIS:, :])
