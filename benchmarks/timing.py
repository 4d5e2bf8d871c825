"""Processor time, which other programs on the machine disturb less than they do the clock."""

import time
from collections.abc import Callable


def cpu_seconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start
