"""Our side, and scikit-learn's, where the inputs are known and the outputs can be checked."""

import warnings

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel

from manifold_generative import ManifoldGenerator
from manifold_generative.datasets import make_oscillator

from . import Values, timed


def ours(x: np.ndarray, y: np.ndarray, new: np.ndarray, n: int) -> Values:
    """Fit at the defaults, not told the inputs, and draw `n` rows if there are to be any."""
    model = ManifoldGenerator(random_state=0)
    model.fit(make_oscillator(100, 0)).sample(100)
    _, fitting = timed(lambda: model.fit(np.c_[x, y]))
    drawing = timed(lambda: model.sample(n))[1] if n else 0
    predicted = model.predict(dict(enumerate(new.T)))[:, x.shape[1] :]
    return {"seconds": fitting + drawing, "predicted": predicted}


def processes(x: np.ndarray, y: np.ndarray, new: np.ndarray, n: int) -> Values:
    """Fit a Gaussian and a Matérn process, and predict `n` rows with each."""
    u, at = ((rows - x.mean(0)) / x.std(0) for rows in (x, np.resize(new, (n, x.shape[1]))))
    lengths = np.full(x.shape[1], 2.0), (1e-2, 1e3)

    def predict(shape: RBF) -> np.ndarray:
        kernel = ConstantKernel(1, (1e-2, 1e6)) * shape + WhiteKernel(1e-4, (1e-10, 1))
        with warnings.catch_warnings(action="ignore"):
            return GaussianProcessRegressor(kernel, normalize_y=True).fit(u, y).predict(at)

    both, seconds = timed(lambda: [predict(RBF(*lengths)), predict(Matern(*lengths, nu=2.5))])
    return {"seconds": seconds, "predicted": np.array([rows[: len(new)] for rows in both])}
