"""datafold's side, with bandwidths and cut-offs from its own `optimize_parameters`."""

import numpy as np
from datafold.dynfold import DiffusionMaps, GeometricHarmonicsInterpolator, LocalRegressionSelection
from datafold.pcfold import GaussianKernel, PCManifold

from . import Values, timed

# At its default of 1 the lift errs several times as much, and beyond 3 it gains little.
LIFT_WIDENING = 3.0


def _kernel(points: np.ndarray, widening: float = 1.0) -> GaussianKernel:
    cloud = PCManifold(points)
    cloud.optimize_parameters(random_state=0, result_scaling=widening)
    return GaussianKernel(epsilon=cloud.kernel.epsilon, distance={"cut_off": cloud.cut_off})


def maps(train: np.ndarray, n_eigenpairs: int) -> Values:
    def solve(X: np.ndarray) -> np.ndarray:
        return DiffusionMaps(_kernel(X), n_eigenpairs=n_eigenpairs).fit(X).eigenvectors_

    solve(train[:300])
    phi, seconds = timed(lambda: solve(train))
    return {"phi": phi, "seconds": seconds}


def select(phi: np.ndarray, subsample: int) -> Values:
    def choose(size: int) -> np.ndarray:
        selection = LocalRegressionSelection(n_subsample=size, intrinsic_dim=2, random_state=0)
        return selection.fit(phi).evec_indices_

    choose(50)
    selected, seconds = timed(lambda: choose(subsample))
    return {"selected": selected, "seconds": seconds}


def lift(phi: np.ndarray, train: np.ndarray, new: np.ndarray, n_eigenpairs: int) -> Values:
    def extend(size: int, n_eigenpairs: int, at: np.ndarray) -> np.ndarray:
        kernel = _kernel(phi[:size], LIFT_WIDENING)
        model = GeometricHarmonicsInterpolator(kernel, n_eigenpairs=n_eigenpairs)
        return model.fit(phi[:size], train[:size]).predict(at)

    extend(200, 10, new[:100])
    rows, seconds = timed(lambda: extend(len(phi), n_eigenpairs, new))
    return {"rows": rows, "seconds": seconds}
