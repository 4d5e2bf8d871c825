"""How people move: a mixture of heavy-tailed distributions over the features of all 17 sites.

Every component is circular, so turning the whole body changes nothing, and any subset of the sites has a mixture of
its own. With the components' shares held fixed, the cost of turning each vector by a phase factor u is the quadratic
form conj(u) @ coupling @ u. That one matrix is all that the search and the drift filter need.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from .. import quaternions
from ..arrays import Array
from ..body.sites import ALL_SITES
from .features import BANDS, VECTORS
from .mounting import posed_bones

PRIOR_PATH = Path(__file__).with_name("motion_prior.npz")
DEGREES_OF_FREEDOM = 8
IMPLAUSIBLE = 4.0
"""A surprise that no worn sensors keep up."""
# Neighbouring samples are alike, so each counts as a part of an independent one; less still where only posture tells.
SAMPLE_WORTH, _WORTH_WITHOUT_TRAVEL = 0.2, 0.05

CIRCULAR_AXES = np.array([[0, 1, 1], [0, 1j, -1j], [2**0.5, 0, 0]]) / 2**0.5
"""Columns z, x + iy and x - iy. Twisting the frame about z only multiplies each by a phase factor."""
TWIST_HARMONICS = np.array([0, 0, 1, -1])
"""How many times that twist each of the four vectors turns."""


class Evidence(NamedTuple):
    log_likelihood: Array
    """(N,)"""
    surprise: Array
    """(N,) about 1 for usual motion, and far more for what no body does."""
    coupling: Array
    """(4 S, 4 S) Hermitian."""


@dataclass(frozen=True, eq=False)
class Mixture:
    log_scale: Array
    """(K,) each component's log share less its log determinant."""
    precision: Array
    """(K, D, D)"""

    @classmethod
    def of(cls, shares: Array, covariances: Array) -> "Mixture":
        return cls(np.log(shares) - np.linalg.slogdet(covariances)[1], np.linalg.inv(covariances).astype(np.complex64))

    def explain(self, points: Array) -> tuple[Array, Array, Array]:
        """For (N, D) points: the (N,) log likelihood, and each component's (N, K) share and squared distance."""
        size = points.shape[1]
        pulled = (points @ self.precision.reshape(-1, size).T).reshape(len(points), -1, size)
        distance = np.einsum("nkd,nd->nk", pulled.view(np.float32), points.view(np.float32)).clip(0)
        scores = self.log_scale - (DEGREES_OF_FREEDOM + size) * np.log1p(distance / DEGREES_OF_FREEDOM)
        total = np.logaddexp.reduce(scores, 1)
        return total, np.exp(scores - total[:, None]), distance


def tail_weights(shares: Array, distance: Array, size: int) -> Array:
    """(N, K) how much each point of `size` features counts in each component. Outliers count less."""
    return (shares * (DEGREES_OF_FREEDOM + size) / (DEGREES_OF_FREEDOM + distance)).astype(np.float32)


def weigh(sites: tuple[str, ...], pose: str, features: Array, phases: Array | None) -> Evidence:
    """The evidence in features of the CIRCULAR_AXES that the world had in `pose`, near these (4 S,) phases.

    With no phases to start from, the mixture is pooled into one component, whose coupling holds at any phases.
    """
    vectors = features.reshape(len(features), len(sites) * VECTORS, BANDS)
    turns = np.exp(1j * (np.zeros(vectors.shape[1]) if phases is None else phases)).astype(np.complex64)
    evidence = Evidence(np.zeros(len(vectors)), np.ones(len(vectors)), np.zeros((len(turns),) * 2, complex))
    known = ~np.isnan(vectors[..., 0])
    in_prior = np.add.outer([ALL_SITES.index(site) * VECTORS for site in sites], range(VECTORS)).ravel()
    patterns = np.array([row.tobytes().hex() for row in known])
    for pattern in dict.fromkeys(patterns[known.any(1)]):
        rows = patterns == pattern
        columns = np.flatnonzero(known[rows.argmax()])
        columns = columns[in_prior[columns].argsort()]
        mixture = _mixture(pose, tuple(in_prior[columns].tolist()), phases is None)
        points = np.ascontiguousarray(vectors[rows][:, columns]).reshape(rows.sum(), -1)
        size = points.shape[1]
        evidence.log_likelihood[rows], shares, distance = mixture.explain(points * np.repeat(turns[columns], BANDS))
        evidence.surprise[rows] = (shares * distance).sum(1) / size
        weighted = tail_weights(shares, distance, size)[:, :, None] * points.conj()[:, None]
        moments = (weighted.reshape(len(points), -1).T @ points).reshape(mixture.precision.shape)
        coupling = (moments * mixture.precision).sum(0).reshape(len(columns), BANDS, len(columns), BANDS)
        worth = SAMPLE_WORTH if (columns % VECTORS == 0).any() else _WORTH_WITHOUT_TRAVEL
        evidence.coupling[np.ix_(columns, columns)] += worth * coupling.sum((1, 3))
    return evidence


@lru_cache(16)
def _mixture(pose: str, vectors: tuple[int, ...], pooled: bool) -> Mixture:
    """The mixture over just these of the vectors of ALL_SITES."""
    shares, factors = _stored()
    axes = quaternions.to_matrix(quaternions.inverse(posed_bones(ALL_SITES, pose))) @ CIRCULAR_AXES
    change = block_diag(*(block_diag(1, each.T) for each in axes))[list(vectors)].astype(np.complex64)
    factors = (change @ factors.reshape(len(shares), change.shape[1], -1)).reshape(len(shares), -1, factors.shape[-1])
    covariances = (factors @ np.swapaxes(factors, 1, 2).conj()).astype(complex)
    if pooled:
        return Mixture.of(np.ones(1), np.tensordot(shares, covariances, 1)[None])
    return Mixture.of(shares, covariances)


@cache
def _stored() -> tuple[Array, Array]:
    """Shares (K,) and the covariances' Cholesky factors (K, D, D), which stay valid in half precision."""
    with np.load(PRIOR_PATH) as file:
        return file["shares"], file["factors"].astype(np.float32).view(np.complex64)


def store(path: Path, shares: Array, covariances: Array) -> None:
    """Write a mixture over the features of the bones of ALL_SITES."""
    factors = np.ascontiguousarray(np.linalg.cholesky(covariances), np.complex64)
    np.savez_compressed(path, shares=shares, factors=factors.view(np.float32).astype(np.float16))
