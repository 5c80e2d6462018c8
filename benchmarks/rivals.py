"""The generators that are compared. The peers' rows are kept on disk."""

import warnings
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.batch import MEMORY
from benchmarks.peers import peer_rows
from manifold_generative import ManifoldGenerator
from manifold_generative.numerics.checks import Array

OURS, PLAIN, MIXTURE = "ours", "plain method", "Gaussian mixture"
OPTIONS: dict[str, dict[str, Any]] = {OURS: {}, PLAIN: {"residuals": False, "support": "neighbors"}}
PEERS = ("pyplom", MIXTURE, "torchcfm")


@MEMORY.cache
def mixture_rows(train: Array, n: int, seed: int) -> Array:
    """Rows from the Gaussian mixture of least BIC, on the standardised principal components."""
    reduce = make_pipeline(StandardScaler(), PCA(0.9999, svd_solver="full"))
    components = reduce.fit_transform(train)
    sizes = [k for k in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32) if k <= len(train) // 5]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixtures = [GaussianMixture(k, random_state=seed).fit(components) for k in sizes]
    best = min(mixtures, key=lambda mixture: mixture.bic(components))
    return np.asarray(reduce.inverse_transform(best.sample(n)[0]))


@MEMORY.cache
def installed_peer_rows(name: str, train: Array, n: int, seed: int) -> Array:
    return peer_rows(name, train, n, seed)[0]


def rival_rows(name: str, train: Array, n: int, seed: int) -> Array:
    """`n` rows from one of `OPTIONS` or `PEERS`."""
    if name in OPTIONS:
        return np.asarray(
            ManifoldGenerator(random_state=seed, **OPTIONS[name]).fit(train).sample(n)
        )
    if name == MIXTURE:
        return mixture_rows(train, n, seed)
    return installed_peer_rows(name, train, n, seed)
