"""Simulators that were written after the defaults had been fixed."""

from collections.abc import Callable

import numpy as np

SIMULATORS: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {}
