"""Fit the motion prior that calibration uses, from a folder of motion files named PERFORMER_CLIP.npz."""

import argparse
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from pnp_mocap.core import quaternions
from pnp_mocap.core.arrays import Array
from pnp_mocap.core.body.motion import Motion, mirrored
from pnp_mocap.core.body.sites import ALL_SITES, SITES
from pnp_mocap.core.body.skeleton import FPS, GRAVITY
from pnp_mocap.core.body.splicing import spliced
from pnp_mocap.core.calibration import prior
from pnp_mocap.core.calibration.features import BANDS, VECTORS, Sampler, with_axes
from pnp_mocap.core.synthesis.profiles import PROFILES
from pnp_mocap.core.synthesis.take import synthesize_take

COMPONENTS = 16
ITERATIONS = 15
SECONDS_A_PERFORMER, SECONDS_A_CLIP = 200, 12
BACKWARDS_SHARE = 0.06
NOISE, RELATIVE_NOISE = 0.025, 0.1

# Degrees about each bone axis by which a held pose is off. Exaggerated: such an error lasts the whole take, so the
# fit must lean on the joints' constraints, whose errors average out. Hands and shoulders are rigid in the training set.
POSE_ERRORS = {
    "forearm": (35, 14, 14),
    "upper_arm": (30, 14, 14),
    "hand": (40, 25, 25),
    "shoulder": (15, 15, 15),
    "lower_leg": (8, 8, 14),
    "upper_leg": (8, 8, 14),
    "foot": (10, 10, 18),
    "head": (14, 10, 14),
    "chest": (10, 7, 9),
    "pelvis": (12, 7, 9),
}


def performance(paths: Sequence[Path], rng: np.random.Generator) -> Motion | None:
    """Random pieces of one performer's clips, spliced; half are mirrored, and a few run backwards."""
    pieces: list[Motion] = []
    for index in rng.permutation(len(paths)):
        clip = Motion.load(paths[index])
        frames = int(SECONDS_A_CLIP * clip.fps)
        start = rng.integers(max(len(clip) - frames, 1))
        piece = clip[start : start + frames].resampled(FPS)
        if rng.random() < BACKWARDS_SHARE:
            piece = piece[::-1]
        if rng.random() < 0.5:
            piece = mirrored(piece)
        if piece.duration > 1.5:
            pieces.append(piece)
        if sum(each.duration for each in pieces) > SECONDS_A_PERFORMER:
            break
    return spliced(pieces, FPS // 2) if pieces else None


def bone_features(motion: Motion, rng: np.random.Generator) -> Array:
    """(N, D) features of every site's bone, as an imperfect still pose leaves them."""
    profile = PROFILES[str(rng.choice(["xsens", "consumer"]))]
    take = synthesize_take(motion, profile, int(rng.integers(2**31)), ALL_SITES, calibration_error=0)
    force = quaternions.rotate(quaternions.inverse(take.orientation), take.acceleration - GRAVITY)
    features = Sampler()(take.orientation, force).features[10:]
    spread = np.radians([POSE_ERRORS[site.removeprefix("left_").removeprefix("right_")] for site in ALL_SITES])
    errors = quaternions.from_rotvec(rng.normal(0, spread, (len(features), *spread.shape)))
    return with_axes(features, quaternions.to_matrix(errors)).reshape(len(features), len(ALL_SITES) * VECTORS * BANDS)


def covariances_of(points: Array, weights: Array) -> Array:
    """(K, D, D) of (N, D) points under (N, K) weights, with noise for what synthesis leaves out."""
    covariances = []
    for weight in weights.T:
        counted = points[weight > 1e-3]
        covariance = (counted.T * weight[weight > 1e-3]) @ counted.conj() / weight.sum()
        covariances.append(covariance + np.diag(NOISE**2 + RELATIVE_NOISE**2 * np.diag(covariance).real))
    return np.array(covariances, complex)


def fit(points: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Shares and covariances, by expectation-maximisation. The usual six sites decide the components."""
    usual = np.ascontiguousarray(points[:, : len(SITES) * VECTORS * BANDS])
    directions = usual / np.linalg.norm(usual, axis=1, keepdims=True)
    seeds = directions[rng.choice(len(usual), COMPONENTS, replace=False)]
    shares = weights = np.eye(COMPONENTS, dtype=np.float32)[np.abs(directions @ seeds.conj().T).argmax(1)]
    for _ in range(ITERATIONS):
        _, shares, distance = prior.Mixture.of(shares.mean(0), covariances_of(usual, weights)).explain(usual)
        weights = prior.tail_weights(shares, distance, usual.shape[1])
    return shares.mean(0), covariances_of(points, weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("motions", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=prior.PRIOR_PATH)
    args = parser.parse_args()
    rng = np.random.default_rng(0)
    performers = groupby(sorted(args.motions.glob("*.npz")), lambda path: path.name.partition("_")[0])
    motions = (performance(list(paths), rng) for _, paths in performers)
    points = np.concatenate([bone_features(motion, rng) for motion in motions if motion is not None])
    prior.store(args.output, *fit(points, rng))
    print(f"Fitted {len(points)} samples into {args.output}")


if __name__ == "__main__":
    main()
