"""pyplom's side. Its kernel is exp(-d²/ε), so its ε is twice ours."""

import math
from typing import Any

import numpy as np
from joblib import parallel_config
from plom import PLoM
from plom.utils import compute_potential

from . import Values, timed, timed_rows


def rows(train: np.ndarray, n: int, seed: int, limit: float = 0.0) -> Values:
    """Fit and draw at its defaults."""

    def generate(X: np.ndarray, n: int) -> np.ndarray:
        drawn = PLoM(verbose=0, random_state=seed).fit(X).sample(math.ceil(n / len(X)))
        return np.random.default_rng(seed).permutation(drawn)[:n]

    generate(np.random.default_rng(0).random((40, 2)), 40)
    return timed_rows(generate, train, n, limit)


def _model(**options: Any) -> PLoM:
    return PLoM(ito_potential_method="cpp_eigen", n_jobs=-1, verbose=0, random_state=0, **options)


def fit(train: np.ndarray) -> Values:
    """Fit, choosing ε and the basis from the gap in the spectrum."""
    _model().fit(train[:100])
    model, seconds = timed(lambda: _model().fit(train))
    return {"seconds": seconds, "n_basis": model.Z_init_.shape[1]}


def sample(
    train: np.ndarray,
    points: np.ndarray,
    chains: int,
    epsilon: float,
    n_basis: int,
    f0: float,
    step: float,
    n_steps: int,
) -> Values:
    """Run chains at the given settings, and give the spectrum and the force at `points`."""
    model = _model(
        dmaps_epsilon=2 * epsilon,
        dmaps_m_override=n_basis,
        ito_f0=f0,
        ito_dr=step,
        ito_steps=n_steps,
    ).fit(train)
    force = compute_potential(model.H_pca_.T, points.T).T
    # Only its constructor loads the C++ library, so worker processes would fall back to Python.
    with parallel_config(backend="threading"):
        drawn, seconds = timed(lambda: model.sample(chains))
    spectrum = {"eigenvalues": model.dmaps_eigenvalues, "eta": model.H_pca_, "force": force}
    return {"rows": drawn, "seconds": seconds} | spectrum
