"""A Gaussian process and a random forest, each predicting the distribution of one output."""

import warnings

import numpy as np
from scipy.special import ndtri
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.batch import MEMORY
from manifold_generative.numerics.checks import Array

Forecast = tuple[Array, Array]  # means, and quantiles along a further axis


def prepare_inputs(train: Array, test: Array) -> tuple[Array, Array]:
    """Standardised inputs, or their 15 leading whitened components if there are over 20."""
    steps = [PCA(15, whiten=True, svd_solver="full")] if train.shape[1] > 20 else []
    pipeline = make_pipeline(StandardScaler(), *steps).fit(train)
    return pipeline.transform(train), pipeline.transform(test)


@MEMORY.cache
def gaussian_process(X: Array, y: Array, new: Array, levels: Array) -> Forecast:
    """A Matérn kernel with a length for each input and a noise term, tuned on 250 of the runs."""
    lengths = Matern(np.full(X.shape[1], 5.0), (0.1, 1e3), nu=2.5)
    kernel = ConstantKernel() * lengths + WhiteKernel(0.01, (1e-6, 1))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        tuned = GaussianProcessRegressor(kernel, normalize_y=True).fit(X[:250], y[:250]).kernel_
    model = GaussianProcessRegressor(tuned, normalize_y=True, optimizer=None).fit(X, y)
    mean, deviation = model.predict(new, return_std=True)
    return mean, mean[:, None] + deviation[:, None] * ndtri(levels)


@MEMORY.cache
def random_forest(X: Array, y: Array, new: Array, levels: Array) -> Forecast:
    """scikit-learn's default forest, with the quantiles of its out-of-bag errors added."""
    forest = RandomForestRegressor(oob_score=True, random_state=0).fit(X, y)
    mean = forest.predict(new)
    return mean, mean[:, None] + np.quantile(y - forest.oob_prediction_, levels)


REGRESSORS = {"Gaussian process": gaussian_process, "random forest": random_forest}


def regressor_forecast(name: str, X: Array, Y: Array, new: Array, levels: Array) -> Forecast:
    """The forecasts at the inputs `new` of a separate model for each column of `Y`."""
    X, new = prepare_inputs(X, new)
    means, quantiles = zip(*(REGRESSORS[name](X, y.copy(), new, levels) for y in Y.T), strict=True)
    return np.stack(means, axis=1), np.stack(quantiles, axis=1)
