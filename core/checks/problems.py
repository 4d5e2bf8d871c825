"""What the sensor check finds, and how that reaches the user."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError
from ..options import Options
from ..reporting import Reporter

CORRECTED = "corrected"
WARNING = "warning"
STOP = "stop"


@dataclass(frozen=True)
class Problem:
    sensor: str | None
    """The sensor's id or site, or None for the log as a whole."""
    fault: str
    """A short fixed name, for programs."""
    message: str
    """Names the sensor and the fault, and says what was done or what to do."""
    severity: str = STOP
    """CORRECTED, WARNING, or STOP for a fault that would spoil the motion."""


class SensorFault(InputError):
    def __init__(self, message: str, problems: Sequence[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = list(problems)


def enforce(problems: Sequence[Problem], options: Options, reporter: Reporter) -> None:
    """Report every problem, and raise for those that stop the bake unless the options say to go on."""
    stops = [] if options.skip_checks else [problem for problem in problems if problem.severity == STOP]
    for problem in problems:
        if problem not in stops:
            reporter.note(problem.message)
    if stops:
        advice = "To go on regardless, use --skip-checks, or Ignore Faults in the Sensors panel."
        raise SensorFault("\n".join([*(problem.message for problem in stops), advice]), stops)
