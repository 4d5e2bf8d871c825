"""The calibration that travels with a take which was recorded after its still pose."""

from pathlib import Path


def calibration_beside(log: Path) -> Path:
    return log.parent / f"{log.stem}.calibration.json"
