"""What runs in the measured processes. This module needs only NumPy, which every peer has."""

import re
import resource
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Values = dict[str, Any]
Generate = Callable[[np.ndarray, int], np.ndarray]


def read_values(path: Path) -> Values:
    """The arrays in a file, with numbers and strings as they were given."""
    with np.load(path) as saved:
        return {name: value if value.ndim else value.item() for name, value in saved.items()}


def peak_mb() -> float:
    """This process's peak resident memory. On Linux `getrusage` would count its parent's too."""
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def timed(work: Callable[[], Any], patience: float = 2.0) -> tuple[Any, float]:
    """The result of `work` and its best time: up to five tries, until `patience` seconds pass."""
    times: list[float] = []
    while not times or (len(times) < 5 and sum(times) < patience):
        result = None  # so that two results never count towards the peak memory
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return result, min(times)


def _stop(*_: Any) -> None:
    raise TimeoutError


def timed_rows(generate: Generate, train: np.ndarray, n: int, limit: float = 0.0) -> Values:
    """Time a peer on the columns that vary. After `limit` seconds, if set, give no rows."""
    varies = np.ptp(train, axis=0) > 0
    signal.signal(signal.SIGALRM, _stop)
    signal.setitimer(signal.ITIMER_REAL, limit)
    try:
        drawn, seconds = timed(lambda: generate(train[:, varies], n), patience=0)
    except TimeoutError:
        return {"seconds": limit}
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    rows = np.tile(train[0], (n, 1))
    rows[:, varies] = drawn
    return {"rows": rows, "seconds": seconds}
