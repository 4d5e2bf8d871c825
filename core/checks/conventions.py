"""Units, signs, component order and axes: found by making a sensor's own signals agree with each other."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations, product
from typing import Any, TypeVar

import numpy as np

from .. import quaternions
from ..arrays import Array
from ..logs.column_map import STANDARD_GRAVITY
from ..logs.raw_sensor import TO_Z_UP
from ..logs.recording import SensorStream
from .excerpts import Excerpts, force_levels, gravity_errors, turning, turning_errors, turns_about_vertical, wander
from .problems import CORRECTED, Problem

Signals = TypeVar("Signals", SensorStream, Excerpts)

_MAX_GRAVITY_ERROR = 18.0  # degrees; sprinting and dancing stay under 10
_MAX_TURNING_ERROR = 25.0
_BRISK_TURN = 0.4  # rad/s; in slower turns a coarse orientation's rounding counts
_SIGNS = np.array(list(product((1, -1), repeat=3)))
# Every way of swapping and negating three axes. The first changes nothing.
_AXES = np.array([np.diag(signs)[list(order)] for order in permutations(range(3)) for signs in _SIGNS])


@dataclass(frozen=True)
class _Fix:
    fault: str
    says: str
    quantity: str
    change: Callable[..., Any]
    """From the quantity's values and the orientation."""

    def __call__(self, signals: Signals) -> Signals:
        return replace(signals, **{self.quantity: self.change(getattr(signals, self.quantity), signals.orientation)})


class _Stop(Exception):
    """The fault's name, and what to say of it."""


def _scaling(fault: str, says: str, quantity: str, factor: float) -> _Fix:
    return _Fix(fault, says, quantity, lambda values, _: values * factor)


_FORCE_UNITS = {
    1.0: "is in g, not m/s²",
    1000.0: "is in milli-g, not m/s²",
    STANDARD_GRAVITY**2: "was multiplied by g although it was in m/s²",
}
_IN_DEGREES = _scaling("degrees", "the gyroscope is in degrees a second, not radians", "angular_velocity", np.pi / 180)
_TWICE_IN_RADIANS = _scaling(
    "degrees", "the gyroscope was converted from degrees to radians twice", "angular_velocity", 180 / np.pi
)
_XYZW = _Fix("xyzw", "the quaternion is in xyzw order, not wxyz", "orientation", lambda q, _: np.roll(q, 1, -1))
_INVERSE = _Fix(
    "inverse",
    "the quaternion turns the world into the sensor, not the sensor into the world",
    "orientation",
    lambda q, _: quaternions.inverse(q),
)
_Y_UP = _Fix(
    "y_up",
    "the orientation's world has Y up, not Z",
    "orientation",
    lambda q, _: quaternions.multiply(TO_Z_UP["y-up"], q),
)
_NEGATED = _scaling(
    "gravity_sign",
    "gravity has the wrong sign: the acceleration is negated (if instead the world's Z points down, say so in a "
    "column map)",
    "acceleration",
    -1,
)
_WORLD_FRAME = _Fix(
    "world_frame",
    "the acceleration is in the world's frame, not the sensor's",
    "acceleration",
    lambda force, q: quaternions.rotate(quaternions.inverse(q), force),
)
_READINGS = [(), (_XYZW,), (_INVERSE,), (_XYZW, _INVERSE)]
_FRAMES = [(), (_NEGATED,), (_Y_UP,), (_WORLD_FRAME,)]


def check_conventions(stream: SensorStream) -> tuple[SensorStream, list[Problem]]:
    """The stream with every certain fault corrected, and what was found."""
    excerpts = Excerpts.of(stream)
    if not excerpts:
        return stream, []
    problems = []
    for check in (_force_unit, _turning_unit, _frames, _unfused_gyroscope):
        try:
            for fix in list(check(excerpts)):
                stream, excerpts = fix(stream), fix(excerpts)
                problems.append(Problem(stream.id, fix.fault, f"{stream.id}: {fix.says}. Corrected.", CORRECTED))
        except _Stop as stop:
            fault, says = stop.args
            return stream, [*problems, Problem(stream.id, fault, f"{stream.id}: {says}")]
    return stream, problems


def check_bare_orientations(streams: Sequence[SensorStream]) -> Iterator[Problem]:
    """Sensors that give nothing but an orientation have one clue: a person turns round about the vertical."""
    bare = [stream for stream in streams if stream.acceleration is None and stream.angular_velocity is None]
    excerpts = list(filter(None, map(Excerpts.of, bare)))

    def votes(fixes: tuple[_Fix, ...]) -> int:
        return sum(turns_about_vertical(q) for each in excerpts if (q := _apply(fixes, each).orientation) is not None)

    fix = max((_XYZW, _INVERSE, _Y_UP), key=lambda fix: votes((fix,)))
    if votes((fix,)) >= 2 * votes(()) + max(3, len(excerpts) / 2):
        message = f"The sensors do not turn about the vertical, so it seems that {fix.says}. Correct that in the log."
        yield Problem(None, fix.fault, message)


def _force_unit(excerpts: Excerpts) -> Iterator[_Fix]:
    if excerpts.acceleration is None:
        return
    low, level, high = force_levels(excerpts.acceleration)
    if 0.7 < level / STANDARD_GRAVITY < 1.7 and low > 0.45 * STANDARD_GRAVITY:
        return
    # Without gravity the size may happen to be near 1, but it does not stay there.
    is_steady = high - low < 0.5 * level
    for one_g, says in _FORCE_UNITS.items():
        if 0.8 < level / one_g < 1.4 and is_steady:
            yield _scaling("acceleration_unit", f"the acceleration {says}", "acceleration", STANDARD_GRAVITY / one_g)
            return
    if level < STANDARD_GRAVITY:
        raise _Stop(
            "gravity_missing",
            f"gravity is missing from the acceleration, whose size is about {level:.2g}, not 9.8 m/s². Record with "
            "gravity, or say in a column map whether this free acceleration is in the sensor's frame or the world's.",
        )
    raise _Stop(
        "acceleration_unit",
        f"the acceleration's size is about {level:.4g}, not 9.8 m/s². Convert it from its unit, or from raw counts.",
    )


def _turning_unit(excerpts: Excerpts) -> Iterator[_Fix]:
    if excerpts.orientation is None or excerpts.angular_velocity is None:
        return
    if not (rates := turning(excerpts.orientation, excerpts.angular_velocity)):
        return
    seen, felt = map(quaternions.length, rates)
    ratio = float(np.median(felt / seen))
    tolerance = 1.25 if excerpts.are_ample and np.median(seen) > _BRISK_TURN else 1.6  # a wrong range doubles it
    for expected, fixes in ((1, ()), (180 / np.pi, (_IN_DEGREES,)), (np.pi / 180, (_TWICE_IN_RADIANS,))):
        if tolerance > ratio / expected > 1 / tolerance:
            yield from fixes
            return
    raise _Stop(
        "gyroscope_scale",
        f"the gyroscope reads {ratio:.3g} times what the orientation turns. Check the sample rate, the time's unit "
        "and the gyroscope's unit, which must be rad/s.",
    )


def _frames(excerpts: Excerpts) -> Iterator[_Fix]:
    """Tries each usual way of writing the orientation and the acceleration, against every arrangement of the axes."""
    if excerpts.orientation is None:
        return
    gravity, turn = _disagreement(excerpts)
    if _is_best(gravity) and _is_best(turn):
        return
    frames = _FRAMES if excerpts.acceleration is not None else [()]
    tried = {
        reading + frame: _disagreement(_apply(reading + frame, excerpts)) for reading in _READINGS for frame in frames
    }
    # A sensor that hardly tilts fits many readings loosely. One is certain only if no mirrored one fits better.
    closest = min(sum(errors.min() for errors in both) for both in tried.values())
    misfit = {fixes: sum(errors[0] for errors in both) for fixes, both in tried.items() if all(map(_is_best, both))}
    fitting = [fixes for fixes in misfit if misfit[fixes] < 1.25 * closest + 0.03]
    if fitting:
        yield from min(fitting, key=lambda fixes: misfit[fixes] + 0.05 * len(fixes))
        return
    if not excerpts.are_ample and max(gravity[0], turn[0]) < 2:
        return
    names = [name for name, errors in (("accelerometer", gravity), ("gyroscope", turn)) if not _is_best(errors)]
    signals = " and the ".join(names)
    if any(all(errors.min() < 1 for errors in both) for both in tried.values()):
        raise _Stop(
            "mirrored",
            f"the axes of the {signals} are mirrored or out of order, compared with the orientation's. Record all in "
            "one right-handed frame, with no axis negated.",
        )
    raise _Stop(
        "inconsistent",
        f"the orientation does not agree with the {signals}. Check that the columns are what they are called, or "
        "leave the orientation out to have it fused anew.",
    )


def _apply(fixes: tuple[_Fix, ...], excerpts: Excerpts) -> Excerpts:
    return _apply(fixes[1:], fixes[0](excerpts)) if fixes else excerpts


def _disagreement(excerpts: Excerpts) -> tuple[Array, Array]:
    """The orientation's error against the accelerometer and the gyroscope, for each of _AXES. 1 is the most allowed."""
    gravity = turn = np.zeros(len(_AXES))
    q, force, rate = excerpts.orientation, excerpts.acceleration, excerpts.angular_velocity
    if q is not None and force is not None:
        gravity = gravity_errors(q, force, _AXES) / _MAX_GRAVITY_ERROR
    if q is not None and rate is not None and (rates := turning(q, rate)):
        turn = turning_errors(*rates, _AXES) / _MAX_TURNING_ERROR
    return gravity, turn


def _is_best(errors: Array) -> bool:
    """Whether the axes as they are fit, and no other arrangement fits far better."""
    return bool(errors[0] < min(1, 1.5 * errors.min() + 0.2))


def _unfused_gyroscope(excerpts: Excerpts) -> Iterator[_Fix]:
    """With no orientation to compare it with, a gyroscope must still keep track of gravity."""
    force, rate = excerpts.acceleration, excerpts.angular_velocity
    if excerpts.orientation is not None or force is None or rate is None:
        return
    as_radians, as_degrees = wander(force, rate, np.outer([1, np.pi / 180], np.ones(3)))
    if np.quantile(quaternions.length(rate), 0.95) > 25 or as_radians > 2 * as_degrees + 8:
        yield _IN_DEGREES
        rate = rate * np.pi / 180
    errors = wander(force, rate, np.vstack([_SIGNS, np.outer([0.3, 0.5, 2, 4, 180 / np.pi], np.ones(3))]))
    if not excerpts.are_ample:
        return
    if errors[0] > 1.8 * errors[: len(_SIGNS)].min() + 2 and errors.argmin() < len(_SIGNS):
        raise _Stop(
            "mirrored",
            "the gyroscope turns against the accelerometer, so an axis is mirrored. Record both in one right-handed "
            "frame, with no axis negated.",
        )
    if errors[0] > 2.5 * errors.min() + 4:
        raise _Stop(
            "gyroscope_scale",
            "the gyroscope does not turn as far as the accelerometer tilts. Check the sample rate, the time's unit "
            "and the gyroscope's unit, which must be rad/s.",
        )
