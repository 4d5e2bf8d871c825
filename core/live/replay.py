"""A log played in real time, for people with no hardware."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..devices.address import Address
from ..logs.recording import Recording
from ..options import Options
from ..reporting import Reporter
from ..sidecar import calibration_beside
from .links import WAKE_S, Link


class ReplayLink(Link):
    def __init__(self, address: Address, options: Options, reporter: Reporter) -> None:
        from ..emulation.emulator import Emulator

        super().__init__(address)
        self._emulator = Emulator("text", _read(address.log, options, reporter))
        self._rewound = False

    def rewind(self) -> None:
        self._rewound, self.has_finished = True, False

    def _listen(self) -> None:
        self._rewound = self.has_finished = False
        self._opened()
        start = time.perf_counter()
        for due, _, data in self._emulator.packets():
            while (wait := start + due - time.perf_counter()) > 0 and not self._is_interrupted():
                time.sleep(min(wait, WAKE_S))
            if self._is_interrupted():
                return
            self._deliver(None, data)
        self.has_finished = True
        while not self._is_interrupted():
            time.sleep(WAKE_S)

    def _is_interrupted(self) -> bool:
        return self._rewound or self._stopping.is_set()


def with_saved_calibration(options: Options, addresses: Sequence[Address]) -> Options:
    """A take that was recorded after its still pose is replayed with the calibration that was saved beside it."""
    for address in addresses:
        if address.log and (saved := calibration_beside(Path(address.log).expanduser())).is_file():
            return replace(options, calibration_file=options.calibration_file or str(saved))
    return options


def _read(log: str | None, options: Options, reporter: Reporter) -> Recording:
    if not log:
        from ..body.choreography import stroll
        from ..synthesis.recording import synthesize_recording

        return synthesize_recording(stroll(20))
    from ..checks.recording import check_recording
    from ..logs.reading import read_recording

    return check_recording(read_recording(Path(log).expanduser(), options, reporter), options, reporter)
