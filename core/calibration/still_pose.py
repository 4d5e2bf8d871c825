"""Which of a log's still moments is the calibration pose."""

from functools import partial

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..body.skeleton import FPS
from ..checks.problems import WARNING, Problem
from ..errors import InputError
from ..logs.recording import AlignedSensors
from .features import SAMPLES_A_SECOND, Samples
from .mounting import is_arm
from .reading import pose_fits
from .search import SEARCH_SAMPLES
from .stillness import HOLD_FRAMES, LONGEST_HOLD_FRAMES, TOLERANCES, calmest_second, held_orientation, still_spells

_SAME_POSTURE, _OTHER_WAY_UP = np.radians(15), np.radians(40)
_MOST_RIVALS, _LATEST_RIVAL = 8, 5 * 60 * FPS
_LEAD_SAMPLES, _TRIAL_SAMPLES = 6 * SAMPLES_A_SECOND, 15 * SAMPLES_A_SECOND
_LEAD_MARGIN, _TRIAL_MARGIN, _UNWORN_MARGIN = 3.0, 5.0, 30.0  # of a fit's score


def find_hold(sensors: AlignedSensors, samples: Samples, choice: str) -> tuple[slice, list[Problem]]:
    """The frames of the pose: the first still moment, unless the motion shows that a later one was meant."""
    for tolerance in TOLERANCES:
        if spells := still_spells(sensors.orientation, tolerance):
            holds = [slice(max(spell.start, spell.stop - LONGEST_HOLD_FRAMES), spell.stop) for spell in spells]
            hold = _choose(sensors, holds, samples, choice)
            return hold, [] if tolerance == TOLERANCES[0] else [_unsteady(sensors, hold)]
    raise InputError(
        f"The log has no still pose: {_nearest_miss(sensors)}. Record again, starting with two seconds in a T-pose or "
        "with the arms hanging, then a step forward. Or say when the pose was held (--calibration-time), or use a "
        "saved calibration (--calibration-file)."
    )


def given_hold(sensors: AlignedSensors, times: tuple[float, float]) -> tuple[slice, list[Problem]]:
    """The frames between two of the log's times."""
    frames = len(sensors.orientation)
    start, end = (round(np.clip((time - sensors.start_time) * FPS, -1, frames)) for time in times)
    hold = slice(max(start, 0), min(end + 1, frames))
    if hold.start >= hold.stop:
        first, last = seconds(sensors, slice(0, frames))
        raise InputError(
            f"The calibration time, {times[0]:g} to {times[1]:g} s, is outside the log, whose clock runs from "
            f"{first:.1f} to {last:.1f} s."
        )
    silent = np.isnan(sensors.orientation[hold]).any(-1).all(0)
    if silent.any():
        names = ", ".join(np.compress(silent, sensors.sites))
        raise InputError(f"{names} sent nothing during the calibration time. Choose another time.")
    moved = quaternions.angle_between(sensors.orientation[hold], held_orientation(sensors.orientation[hold]))
    return hold, [_unsteady(sensors, hold)] if np.nanmedian(moved, 0).max() > TOLERANCES[-1] else []


def seconds(sensors: AlignedSensors, frames: slice) -> tuple[float, float]:
    """The log's times at the first and last of `frames`."""
    return sensors.start_time + frames.start / FPS, sensors.start_time + (frames.stop - 1) / FPS


def around(samples: Samples, frame: int) -> Array:
    """The features to search in: those that follow `frame`, and only if they are few, those before it as well."""
    first = int(np.searchsorted(samples.frames, frame))
    few = len(samples) - first < 2 * SAMPLES_A_SECOND
    return samples.features[max(first - SEARCH_SAMPLES * few, 0) : first + SEARCH_SAMPLES]


def _choose(sensors: AlignedSensors, holds: list[slice], samples: Samples, choice: str) -> slice:
    """A log may start with the sensors on a table, or with a hand on the mouse, so the first hold can be challenged.

    A rival must explain both the motion that led up to it and the motion after it clearly better, which a pause in
    the performance does not. Only sensors that were not being worn lose on what comes after alone.
    """
    best, best_held = holds[0], held_orientation(sensors.orientation[holds[0]])
    postures = [_posture(best_held)]
    trunk_and_legs = ~is_arm(sensors.sites)
    for hold in holds[1:]:
        left, arrived, moved_on = np.searchsorted(samples.frames, [best.stop, hold.start, hold.stop])
        lead, trial = samples.features[left:arrived][:_LEAD_SAMPLES], samples.features[moved_on:][:_TRIAL_SAMPLES]
        if len(trial) < 2 * SAMPLES_A_SECOND or len(postures) > _MOST_RIVALS or hold.start - best.stop > _LATEST_RIVAL:
            break
        held = held_orientation(sensors.orientation[hold])
        if quaternions.length(_posture(held) - np.array(postures)).max(1).min() < _SAME_POSTURE:
            continue
        postures.append(_posture(held))
        gain = partial(_gain, sensors.sites, choice, best_held, held)
        upended = (quaternions.length(_posture(held) - _posture(best_held))[trunk_and_legs] > _OTHER_WAY_UP).sum() >= 2
        led_here = not len(lead) or gain(lead) > _LEAD_MARGIN
        if (led_here or upended) and gain(trial) > (_TRIAL_MARGIN if led_here else _UNWORN_MARGIN):
            best, best_held = hold, held
    return best


def _gain(sites: tuple[str, ...], choice: str, held: Array, rival: Array, features: Array) -> float:
    old, new = (pose_fits(sites, each, choice, features)[0].score for each in (held, rival))
    return new - old


def _posture(held: Array) -> Array:
    """(S, 3) the way up in each sensor's frame."""
    return quaternions.to_matrix(held)[:, 2]


def _unsteady(sensors: AlignedSensors, hold: slice) -> Problem:
    message = "The pose at {:.1f} to {:.1f} s was not held quite still, so limbs may be a few degrees off."
    return Problem(None, "unsteady", message.format(*seconds(sensors, hold)), WARNING)


def _nearest_miss(sensors: AlignedSensors) -> str:
    if len(sensors.orientation) < HOLD_FRAMES:
        return "it lasts less than a second"
    start, sway = calmest_second(sensors.orientation)
    if np.isinf(sway).any():
        gaps = np.isnan(sensors.orientation[..., 0]).sum(0)
        return f"there is no second in which every sensor was sending, {sensors.sites[gaps.argmax()]} least of all"
    restless = sensors.sites[sway.argmax()]
    return f"even in its calmest second, from {sensors.start_time + start / FPS:.1f} s, {restless} moves"
