"""Our side of the comparisons of single stages."""

from typing import Any

import numpy as np

from manifold_generative import DiffusionMaps, LatentHarmonics, PLoM, StochasticInterpolant
from manifold_generative.geometry.selection import harmonic_residuals, select_coordinates
from manifold_generative.numerics.kernels import kernel_mean

from . import Values, timed


def maps(train: np.ndarray, n_eigenpairs: int) -> Values:
    model = DiffusionMaps(selection=None, n_eigenpairs=n_eigenpairs)
    model.fit(train[:600])
    _, seconds = timed(lambda: model.fit(train))
    return {"phi": model.eigenvectors_, "seconds": seconds}


def select(phi: np.ndarray, subsample: int, train: np.ndarray, by_residuals: bool) -> Values:
    def choose(size: int) -> np.ndarray:
        if by_residuals:
            return np.sort(np.argsort(harmonic_residuals(phi, size))[-2:])
        return select_coordinates(train, phi, n_subsample=size)

    choose(50)
    selected, seconds = timed(lambda: choose(subsample))
    return {"selected": selected, "seconds": seconds}


def lift(phi: np.ndarray, train: np.ndarray, new: np.ndarray) -> Values:
    LatentHarmonics().fit(phi[:200], train[:200]).predict(new[:100])
    rows, seconds = timed(lambda: LatentHarmonics().fit(phi, train).predict(new))
    return {"rows": rows, "seconds": seconds}


def mean(queries: np.ndarray, points: np.ndarray, epsilon: float) -> Values:
    kernel_mean(queries[:1000], points, epsilon)
    means, seconds = timed(lambda: kernel_mean(queries, points, epsilon))
    return {"means": means, "seconds": seconds}


def plom_fit(train: np.ndarray) -> Values:
    model = PLoM("gap", smoothing="silverman", random_state=0)
    model.fit(train[:100])
    _, seconds = timed(lambda: model.fit(train))
    return {"n_basis": model.n_basis_, "seconds": seconds}


def plom_sample(train: np.ndarray, chains: int, **settings: Any) -> Values:
    model = PLoM(smoothing="silverman", random_state=0, **settings)
    model.fit(train[:100]).sample(100)
    model.fit(train)
    rows, seconds = timed(lambda: model.sample(chains * len(train)))
    return {"rows": rows, "seconds": seconds}


def interpolant(train: np.ndarray, n: int) -> Values:
    StochasticInterpolant(max_steps=5, random_state=0).fit(train[:100]).sample(100)
    rows, seconds = timed(lambda: StochasticInterpolant(random_state=0).fit(train).sample(n))
    return {"rows": rows, "seconds": seconds}
