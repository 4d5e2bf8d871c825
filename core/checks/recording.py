"""The sensor check of a whole recording."""

from ..logs.recording import Recording
from ..options import Options
from ..reporting import SILENT, Reporter
from .problems import Problem, enforce


def check_recording(recording: Recording, options: Options, reporter: Reporter = SILENT) -> Recording:
    """The recording with what is certain corrected and reported. Raises SensorFault for what is not."""
    problems = [
        Problem(stream.id, "no_orientation", f"{stream.id} has no orientation, and lacks what it could be fused from.")
        for stream in recording.streams
        if stream.site
        and stream.orientation is None
        and (stream.acceleration is None or stream.angular_velocity is None)
    ]
    enforce(problems, options, reporter)
    return recording
