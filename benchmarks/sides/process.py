"""A whole Python process, from its start to its end."""

import resource
import subprocess
import sys

import numpy as np

from . import Values, timed


def python(arguments: np.ndarray, patience: float) -> Values:
    """Time `python ARGUMENTS`."""
    command = [sys.executable, *arguments]
    _, seconds = timed(lambda: subprocess.run(command, check=True), patience)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return {"seconds": seconds, "peak_mb": peak * (1 if sys.platform == "darwin" else 1024) / 1e6}
