"""The sensor check of a whole recording."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..body.sites import SITES
from ..logs.recording import Recording, SensorStream
from ..options import Options
from ..reporting import SILENT, Reporter
from .conventions import check_bare_orientations, check_conventions
from .health import Span, check_frozen, check_gaps, check_rate, check_saturation
from .problems import STOP, WARNING, Problem, enforce

_BRIDGED_SITE = "head"
_DROPOUTS = ("gaps", "frozen")


def check_recording(recording: Recording, options: Options, reporter: Reporter = SILENT) -> Recording:
    """The recording with what is certain corrected and reported. Raises SensorFault for what is not."""
    corrected, problems = examine_recording(recording, options, reporter)
    unused = {stream.id for stream in recording.streams if not stream.site}
    enforce([problem for problem in problems if problem.sensor not in unused], options, reporter)
    return corrected


def examine_recording(
    recording: Recording, options: Options, reporter: Reporter = SILENT
) -> tuple[Recording, list[Problem]]:
    """The corrected recording, and every problem with it."""
    take = span_of(recording)
    streams, problems = [], []
    for index, stream in enumerate(recording.streams):
        reporter.progress("Checking", index / len(recording.streams))
        others = [other for other in recording.streams if other is not stream]
        corrected, found = _examine_stream(stream, take, others)
        streams.append(corrected)
        problems += [replace(problem, severity=_severity(problem, stream, options)) for problem in found]
    problems += check_bare_orientations(streams)
    reporter.progress("Checking", 1)
    return replace(recording, streams=tuple(streams)), [*_check_sites(recording.streams, options), *problems]


def span_of(recording: Recording) -> Span:
    streams = recording.streams
    return min(float(stream.time[0]) for stream in streams), max(float(stream.time[-1]) for stream in streams)


def _examine_stream(
    stream: SensorStream, take: Span, others: Sequence[SensorStream]
) -> tuple[SensorStream, list[Problem]]:
    problems = [*_check_quantities(stream, others), *check_rate(stream)]
    if any(problem.severity == STOP for problem in problems):
        return stream, problems
    problems += check_gaps(stream, take, others)
    stream, frozen = check_frozen(stream, take, others)
    corrected, conventions = check_conventions(stream)
    saturated = list(check_saturation(corrected))
    if saturated:  # clipped signals disagree, and that is no second fault
        conventions = [problem for problem in conventions if problem.severity != STOP or saturated[0].severity != STOP]
    return corrected, [*problems, *frozen, *conventions, *saturated]


def _check_quantities(stream: SensorStream, others: Sequence[SensorStream]) -> Iterator[Problem]:
    if stream.orientation is None and (stream.acceleration is None or stream.angular_velocity is None):
        message = (
            f"{stream.id} has no orientation, and fusing one needs both an accelerometer, with gravity, and a "
            "gyroscope. Record or export it again with them."
        )
        yield Problem(stream.id, "no_orientation", message)
    elif stream.acceleration is None and any(other.acceleration is not None for other in others):
        message = f"{stream.id} has no acceleration, unlike other sensors, so its limb is less accurate."
        yield Problem(stream.id, "no_acceleration", message, WARNING)


def _severity(problem: Problem, stream: SensorStream, options: Options) -> str:
    """Only a sensor that the solver uses can stop the bake, and it can do without some of those."""
    is_used = stream.site in SITES or (stream.site and options.solver == "dense")
    is_spare = stream.site == _BRIDGED_SITE or stream.site not in SITES
    can_go_on = not is_used or (is_spare and problem.fault in _DROPOUTS)
    return WARNING if problem.severity == STOP and can_go_on else problem.severity


def _check_sites(streams: Sequence[SensorStream], options: Options) -> Iterator[Problem]:
    worn = {stream.site for stream in streams}
    missing = [site for site in (("pelvis",) if options.solver == "dense" else SITES) if site not in worn]
    unplaced = [stream.id for stream in streams if not stream.site]
    advice = "Record with a sensor there, and keep the files of a take in one folder."
    if unplaced:
        names = ", ".join(unplaced[:20]) + (" is" if len(unplaced) == 1 else " are")
        advice = f"Say where {names} worn, with --sensor ID=SITE or in the Sensors panel."
    elif "pelvis" in worn and len(worn - set(SITES)) > 1:
        advice += " The dense solver (--solver dense) poses just the limbs that have sensors."
    if missing == [_BRIDGED_SITE]:
        message = "The head sensor is missing, so the head follows the body." + (f" {advice}" if unplaced else "")
        yield Problem(_BRIDGED_SITE, "missing", message, WARNING)
    elif missing:
        message = f"A sensor is missing for: {', '.join(missing)}. {advice}"
        yield Problem(missing[0] if len(missing) == 1 else None, "missing", message)
