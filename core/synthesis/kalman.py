"""Step 4: an error-state Kalman filter with zero-velocity updates, for many sensors at once.

The error state is attitude (world frame), velocity and gyroscope bias. Samples are integrated at their own rate, in
blocks of a tenth of a second; only the filter's correction after each block is sequential.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import minimum_filter1d

from .. import quaternions
from ..arrays import Array
from ..body.skeleton import GRAVITY
from .signals import RawSignals

_BLOCK_S = 0.1
_ATTITUDE, _VELOCITY, _BIAS = slice(0, 3), slice(3, 6), slice(6, 9)
_OBSERVED = slice(2, 9)  # heading, velocity and bias

_START_SIGMA = np.repeat([0.02, 1.5, 0.003], 3)
_WALK = np.repeat([0.001, 0.02, 0.0001], 3)  # in a second
_TURN_ERROR = 0.001  # more attitude walk for each rad/s
_REST_BLOCKS = 10
_REST_SPIN, _REST_SHAKE = 0.03, 0.25  # rad/s, m/s²
_HEADING_SIGMA, _FIELD_TOLERANCE = 0.15, 0.03
# A worn sensor never gets fast, so its velocity is loosely zero even in motion. That is what holds the tilt.
_MOVING_SIGMA = np.array([_HEADING_SIGMA, 3, 3, 3, 1e3, 1e3, 1e3])
_RESTING_SIGMA = np.array([_HEADING_SIGMA, 0.05, 0.05, 0.05, 0.01, 0.01, 0.01])


@dataclass(frozen=True, eq=False)
class _Blocks:
    """(B, N, ...) summaries, with vectors in the sensor's frame at the block's start."""

    turns: Array
    """(B, samples, N, 4) from the block's start to each sample."""
    force: Array
    spin: Array
    field: Array | None
    resting: Array


def fuse(raw: RawSignals, rate: float, start: Array | None = None) -> Array:
    """(K, ..., 4) orientation of each sensor, causally. It starts at `start` (..., 4), else level and facing north."""
    samples = round(rate * _BLOCK_S)
    blocks = _integrate(raw, rate, samples)
    seconds = samples / rate
    attitude = _level(blocks) if start is None else start.reshape(-1, 4).astype(float)
    velocity, bias = np.zeros((2, len(attitude), 3))
    covariance = np.tile(np.diag(_START_SIGMA**2), (len(attitude), 1, 1))
    transition = np.tile(np.eye(9), (len(attitude), 1, 1))
    clean_field = None if blocks.field is None else _level_field(quaternions.rotate(attitude, blocks.field[0]))
    starts = np.empty((len(blocks.turns), *attitude.shape), np.float32)
    halfway = quaternions.to_matrix(blocks.turns[:, samples // 2])

    for block, resting in enumerate(blocks.resting):
        starts[block] = attitude
        to_world = quaternions.to_matrix(attitude)
        push = _apply(to_world, blocks.force[block]) * seconds
        velocity += push + GRAVITY * seconds
        transition[:, _VELOCITY, _ATTITUDE] = np.cross(push[:, None], np.eye(3))
        transition[:, _ATTITUDE, _BIAS] = -seconds * to_world @ halfway[block]
        walk = np.tile(_WALK, (len(attitude), 1))
        walk[:, _ATTITUDE] += _TURN_ERROR * quaternions.length(blocks.spin[block])[:, None]
        covariance = transition @ covariance @ transition.transpose(0, 2, 1) + _diagonal(walk**2 * seconds)

        sigma = np.where(resting[:, None], _RESTING_SIGMA, _MOVING_SIGMA)
        innovation = np.concatenate([np.zeros_like(bias[:, :1]), -velocity, blocks.spin[block] - bias], 1)
        if blocks.field is None:
            sigma[:, 0] = 1e3
        else:
            field = _apply(to_world, blocks.field[block])
            innovation[:, 0] = -np.arctan2(field[:, 1], field[:, 0])
            # A field of another strength or dip than at the start is disturbed.
            change = quaternions.length(_level_field(field) - clean_field) / quaternions.length(field)
            sigma[:, 0] *= 1 + (change / _FIELD_TOLERANCE) ** 2
        seen = covariance[:, _OBSERVED]
        gain = np.linalg.solve(seen[:, :, _OBSERVED] + _diagonal(sigma**2), seen).transpose(0, 2, 1)
        error = _apply(gain, innovation)
        covariance -= gain @ seen
        covariance = (covariance + covariance.transpose(0, 2, 1)) / 2

        correction = quaternions.from_rotvec(error[:, _ATTITUDE] + _apply(transition[:, _ATTITUDE, _BIAS], bias))
        turned = quaternions.multiply(attitude, blocks.turns[block, -1])
        attitude = quaternions.normalize(quaternions.multiply(correction, turned))
        velocity += error[:, _VELOCITY]
        bias += error[:, _BIAS]

    orientation = quaternions.multiply(starts[:, None], blocks.turns)
    return orientation.reshape(-1, *raw.acceleration.shape[1:-1], 4)[: len(raw.acceleration)]


def _integrate(raw: RawSignals, rate: float, samples: int) -> _Blocks:
    def in_blocks(signal: Array) -> Array:
        whole = np.concatenate([signal, signal[-1:].repeat(-len(signal) % samples, 0)], dtype=np.float32)
        return whole.reshape(len(whole) // samples, samples, -1, 3)

    spin, force = in_blocks(raw.angular_velocity), in_blocks(raw.acceleration)
    turns = quaternions.from_rotvec(spin / np.float32(rate))
    turns[0, 0] = quaternions.IDENTITY  # the first sample is the start itself
    for sample in range(1, samples):
        turns[:, sample] = quaternions.multiply(turns[:, sample - 1], turns[:, sample])
    mean_spin = spin.mean(1)
    calm = (quaternions.length(mean_spin) < _REST_SPIN) & (force.std(1).max(-1) < _REST_SHAKE)
    resting = minimum_filter1d(calm, _REST_BLOCKS, axis=0, mode="constant", origin=(_REST_BLOCKS - 1) // 2)
    field = None if raw.magnetic_field is None else quaternions.rotate(turns, in_blocks(raw.magnetic_field)).mean(1)
    return _Blocks(turns, quaternions.rotate(turns, force).mean(1), mean_spin, field, resting)


def _level(blocks: _Blocks) -> Array:
    attitude = quaternions.between(blocks.force[0].astype(float), -GRAVITY)
    if blocks.field is None:
        return attitude
    field = quaternions.rotate(attitude, blocks.field[0])
    return quaternions.multiply(quaternions.about("z", -np.arctan2(field[:, 1], field[:, 0])), attitude)


def _level_field(field: Array) -> Array:
    """(N, 2) horizontal and vertical strength, which do not depend on the heading."""
    return np.stack([quaternions.length(field[:, :2]), field[:, 2]], -1)


def _apply(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]


def _diagonal(values: Array) -> Array:
    return values[..., None] * np.eye(values.shape[-1])
