"""Unit quaternions as (..., 4) arrays: Hamilton, wxyz. Everything broadcasts, keeps float32 and lets NaN through."""

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])
_CONJUGATE = np.array([1, -1, -1, -1], np.int8)
# With so few numbers, time goes on numpy's calls, and one matrix product beats thirty sums of components.
_FEW = 512
_LEFT_INDEX = np.array([[0, 1, 2, 3], [1, 0, 3, 2], [2, 3, 0, 1], [3, 2, 1, 0]])
_LEFT_SIGN = np.array([[1, -1, -1, -1], [1, 1, -1, 1], [1, 1, 1, -1], [1, -1, 1, 1]], np.float32)
_RIGHT_INVERSE_SIGN = np.array([[-1, 1, -1, 1], [-1, 1, 1, -1], [-1, -1, 1, 1]], np.float32)
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def length(vectors: Array) -> Array:
    """Euclidean length along the last axis."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def normalize(vectors: Array) -> Array:
    """Quaternions or vectors scaled to unit length."""
    return vectors / length(vectors)[..., None]


def cross(a: Array, b: Array) -> Array:
    """As `np.cross` for (..., 3) vectors, without its cost for each call."""
    return a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)


def mirrored(q: Array) -> Array:
    """The same turns, seen in a mirror that negates x."""
    return q * np.array([1, 1, -1, -1], np.float32)


def inverse(q: Array) -> Array:
    return q * _CONJUGATE


def multiply(a: Array, b: Array) -> Array:
    """The rotation `b` followed by `a`."""
    if a.size + b.size < _FEW:
        return ((a.take(_LEFT_INDEX, -1) * _LEFT_SIGN) @ b[..., None])[..., 0]
    aw, ax, ay, az = a[..., 0], a[..., 1], a[..., 2], a[..., 3]
    bw, bx, by, bz = b[..., 0], b[..., 1], b[..., 2], b[..., 3]
    return _join(
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
    )


def rotate(q: Array, vectors: Array) -> Array:
    """(..., 3) `vectors` turned by `q`."""
    if q.size + vectors.size < _FEW:
        spread = q.take(_LEFT_INDEX, -1)
        half_turned = (spread * _LEFT_SIGN)[..., 1:] @ vectors[..., None]
        return ((spread[..., 1:, :] * _RIGHT_INVERSE_SIGN) @ half_turned)[..., 0]
    w, x, y, z = q[..., 0], q[..., 1], q[..., 2], q[..., 3]
    vx, vy, vz = vectors[..., 0], vectors[..., 1], vectors[..., 2]
    tx, ty, tz = 2 * (y * vz - z * vy), 2 * (z * vx - x * vz), 2 * (x * vy - y * vx)
    return _join(vx + w * tx + y * tz - z * ty, vy + w * ty + z * tx - x * tz, vz + w * tz + x * ty - y * tx)


def from_rotvec(rotvec: Array) -> Array:
    """From (..., 3) axis times angle in radians."""
    turn = np.maximum(length(rotvec), 1e-12)
    scale = np.sin(turn / 2) / turn
    return _join(np.cos(turn / 2), rotvec[..., 0] * scale, rotvec[..., 1] * scale, rotvec[..., 2] * scale)


def to_rotvec(q: Array) -> Array:
    """To (..., 3) axis times angle in radians, the short way round."""
    sine = np.maximum(length(q[..., 1:]), 1e-12)
    return q[..., 1:] * np.copysign(2 * np.arctan2(sine, np.abs(q[..., 0])) / sine, q[..., 0])[..., None]


def about(axis: str, radians: ArrayLike) -> Array:
    """Turns about the "x", "y" or "z" axis."""
    return from_rotvec(np.multiply.outer(radians, np.eye(3)["xyz".index(axis)]))


def between(start: Array, end: Array) -> Array:
    """The smallest turn that takes the direction of (..., 3) `start` to that of `end`."""
    start, end = normalize(start), normalize(end)
    q = np.concatenate([1 + (start * end).sum(-1, keepdims=True), cross(start, end)], -1)
    opposite = q[..., 0] < 1e-12
    if opposite.any():
        start = np.broadcast_to(start, q[..., 1:].shape)[opposite]
        q[opposite, 1:] = cross(start, np.eye(3)[np.abs(start).argmin(-1)])
    return normalize(q)


def to_matrix(q: Array) -> Array:
    """To (..., 3, 3)."""
    w, x, y, z = q[..., 0], q[..., 1], q[..., 2], q[..., 3]
    return _join(
        *(1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
        *(2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
        *(2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)),
    ).reshape(*q.shape[:-1], 3, 3)


def matrix_of_products() -> Array:
    """(16, 9) from the products of a quaternion's components to its rotation matrix, which is linear in them."""
    samples = normalize(np.random.default_rng(0).standard_normal((64, 4)))
    products = (samples[:, :, None] * samples[:, None]).reshape(-1, 16)
    return np.linalg.lstsq(products, to_matrix(samples).reshape(-1, 9), rcond=None)[0].round()


def from_matrix(matrix: Array) -> Array:
    """From (..., 3, 3) rotation matrices."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(matrix, (-2, -1), (0, 1))
    # Each row of 4 q q^T is a multiple of q; the one with the largest diagonal is the best conditioned.
    outer = _join(
        *(1 + xx + yy + zz, zy - yz, xz - zx, yx - xy),
        *(zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx),
        *(xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy),
        *(yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz),
    ).reshape(*matrix.shape[:-2], 4, 4)
    best = np.diagonal(outer, axis1=-2, axis2=-1).argmax(-1)
    return normalize(np.take_along_axis(outer, best[..., None, None], -2)[..., 0, :])


def angle_between(a: Array, b: Array) -> Array:
    """Radians of the turn from `a` to `b`."""
    return length(to_rotvec(multiply(inverse(a), b)))


def slerp(a: Array, b: Array, fraction: Array | float) -> Array:
    """The rotation `fraction` (...) of the short way from `a` to `b`."""
    step = to_rotvec(multiply(inverse(a), b))
    return multiply(a, from_rotvec(step * np.asarray(fraction, step.dtype)[..., None]))


def continuous(q: Array) -> Array:
    """The same (T, ..., 4) rotations, with signs chosen so that neighbours in time are close."""
    if len(q) == 1:
        return q.copy()
    flipped = np.logical_xor.accumulate(np.einsum("...i,...i->...", q[1:], q[:-1]) < 0)
    return np.concatenate([q[:1], np.where(flipped[..., None], -q[1:], q[1:])])


def heading(q: Array) -> Array:
    """Radians of the turn about Z that is left when the tilt is taken out of `q`."""
    return np.arctan2(2 * q[..., 0] * q[..., 3], q[..., 0] ** 2 - q[..., 3] ** 2)


def _join(*components: Array) -> Array:
    joined = np.empty((*np.shape(components[0]), len(components)), components[0].dtype)
    for index, component in enumerate(components):
        joined[..., index] = component
    return joined
