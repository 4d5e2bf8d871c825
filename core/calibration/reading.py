"""Reading a still pose by the motion that follows it: T or N, and whether left and right are swapped."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..checks.problems import CORRECTED, STOP, Problem
from .features import SAMPLES_A_SECOND, liveliness
from .mounting import POSES, is_arm
from .search import Fit, Stance, search

_ARM_PARTS = ("forearm", "upper_arm", "hand", "shoulder")
_LEG_PARTS = ("lower_leg", "upper_leg", "foot")

# Margins of log likelihood, for each sample or in all; and of a mean over its standard error.
_POSE_MARGIN, _POSE_TOTAL = 1.5, 30.0
_SWAP_COST = 1.0
_SWAP_LIKELY, _SWAP_CERTAIN = 2.0, 2.5
_FAR_OFF = np.radians(20)
_SWAP_SAMPLES = 4 * SAMPLES_A_SECOND


@dataclass(frozen=True, eq=False)
class Reading:
    fit: Fit
    problems: tuple[Problem, ...] = ()


def pose_fits(sites: tuple[str, ...], held: Array, choice: str, features: Array) -> list[Fit]:
    """A fit for each pose that `choice` allows, the likeliest first. `held` is (S, 4), the sensors in the pose."""
    poses = (choice,) if choice in POSES else POSES if is_arm(sites).any() else POSES[:1]
    return sorted((search(Stance(sites, pose, held), features) for pose in poses), key=lambda fit: -fit.score)


def read_pose(sites: tuple[str, ...], held: Array, choice: str, features: Array) -> Reading:
    """The likeliest reading of the pose, given the features of what followed, and what is wrong or unsure in it."""
    fits = pose_fits(sites, held, choice, features)
    problems = []
    if len(features) >= _SWAP_SAMPLES:
        swapped, certainty = _likeliest_swap(fits, features)
        # Without steps, a body can look much like its mirror image facing the other way.
        legs = [site.endswith(_LEG_PARTS) for site in sites]
        stepped = (liveliness(features)[:, legs] > 1).any(1).sum() >= 2 * SAMPLES_A_SECOND
        certain = stepped and certainty > _SWAP_CERTAIN
        if certainty > _SWAP_LIKELY:
            problems = _swap_problems(sites, swapped.stance.sites, certain)
        if certain:
            fits = pose_fits(swapped.stance.sites, held, choice, features)
    if len(fits) > 1 and (
        len(features) < 2 or fits[0].score - fits[1].score < max(_POSE_MARGIN, _POSE_TOTAL / len(features))
    ):
        message = (
            "The motion does not tell whether the still pose is a T-pose (arms out) or an N-pose (arms hanging). "
            "Say which it was: --calibration t-pose or n-pose, or the calibration pose in the panel."
        )
        problems.append(Problem(None, "pose", message, STOP))
    return Reading(fits[0], tuple(problems))


def stray_problems(sites: tuple[str, ...], strays: Array) -> list[Problem]:
    """For sensors that are far off, by (S,) radians, from a heading that the others share."""
    message = (
        "The heading of {} is {:.0f}° off the other sensors', and was corrected. Keep it away from iron and magnets, "
        "and calibrate its magnetometer."
    )
    far = np.abs(strays) > _FAR_OFF
    if far.mean() > 0.25:  # as likely to be sensors with no magnetometers, some of which agree by chance
        return []
    return [
        Problem(site, "heading", message.format(site, round(np.degrees(abs(stray)) / 5) * 5), CORRECTED)
        for site, stray in zip(sites, strays, strict=True)
        if abs(stray) > _FAR_OFF
    ]


def _likeliest_swap(fits: list[Fit], features: Array) -> tuple[Fit, float]:
    """The best fit with some pairs swapped, and by how many standard errors it beats the best of `fits`."""
    sites = fits[0].stance.sites
    arms, legs = (
        tuple(part for part in parts if {f"left_{part}", f"right_{part}"} <= set(sites))
        for parts in (_ARM_PARTS, _LEG_PARTS)
    )

    def swap(fit: Fit, parts: tuple[str, ...], start: Array | None = None) -> Fit:
        renamed = tuple(_opposite(site) if site.partition("_")[2] in parts else site for site in fit.stance.sites)
        return search(replace(fit.stance, sites=renamed), features, start)

    def worth(fit: Fit) -> float:
        return fit.score - _SWAP_COST * np.not_equal(fit.stance.sites, sites).sum() / 2

    # Swapped arms can make either pose look like the other; legs have no part in that.
    trials = [swap(fit, parts) for fit in fits for parts in (arms, arms + legs) if arms]
    best = max([fits[0], *trials, *([swap(fits[0], legs)] if legs else [])], key=worth)
    for part in (part for limb in (arms, legs) if len(limb) > 1 for part in limb):
        best = max(best, swap(best, (part,), best.heading), key=worth)

    gain = best.evidence.log_likelihood - fits[0].evidence.log_likelihood
    # A real swap shows throughout; a spell with crossed arms does not.
    if min(third.mean() for third in np.array_split(gain, 3)) <= 0:
        return best, 0.0
    seconds = np.array([part.mean() for part in np.array_split(gain, len(gain) // SAMPLES_A_SECOND)])
    return best, seconds.mean() * len(seconds) ** 0.5 / seconds.std()


def _opposite(site: str) -> str:
    side, _, part = site.partition("_")
    return f"{'right' if side == 'left' else 'left'}_{part}"


def _swap_problems(named: tuple[str, ...], worn_on: tuple[str, ...], certain: bool) -> list[Problem]:
    outcome = (
        "are swapped, left for right, and were swapped back. If the body still moves wrongly, check that the "
        "sensors' axes are not mirrored."
        if certain
        else "seem to be swapped, left for right, or their axes are mirrored. Check which sensor is worn where."
    )
    return [
        Problem(site, "swapped", f"{site} and {other} {outcome}", CORRECTED if certain else STOP)
        for site, other in zip(named, worn_on, strict=True)
        if site != other and site.startswith("left")
    ]
