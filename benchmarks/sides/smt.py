"""SMT's side: its kriging at its defaults."""

import numpy as np
from smt.surrogate_models import KRG

from . import Values, timed


def _fit(x: np.ndarray, y: np.ndarray) -> KRG:
    model = KRG(print_global=False)
    model.set_training_values(x, y)
    model.train()
    return model


def kriging(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> Values:
    """The time of a fit, and its predictions at `new`."""
    _fit(x[:20], y[:20])
    model, seconds = timed(lambda: _fit(x, y))
    return {"seconds": seconds, "predicted": model.predict_values(new)}
