"""OpenTURNS's side: sparse polynomial chaos, told that the inputs are uniform on their box."""

import numpy as np
import openturns as ot

from . import Values, timed

TERMS = 500  # candidates, from which least-angle regression and leave-one-out error choose


def _fit(x: np.ndarray, y: np.ndarray, box: np.ndarray) -> ot.Function:
    law = ot.JointDistribution([ot.Uniform(*ends) for ends in box.T.tolist()])
    basis = ot.OrthogonalProductPolynomialFactory([ot.LegendreFactory()] * x.shape[1])
    selection = ot.LeastSquaresMetaModelSelectionFactory(ot.LARS(), ot.CorrectedLeaveOneOut())
    strategies = ot.FixedStrategy(basis, TERMS), ot.LeastSquaresStrategy(selection)
    chaos = ot.FunctionalChaosAlgorithm(ot.Sample(x), ot.Sample(y), law, *strategies)
    chaos.run()
    return chaos.getResult().getMetaModel()


def chaos(x: np.ndarray, y: np.ndarray, new: np.ndarray, box: np.ndarray) -> Values:
    """The time of a fit, and its predictions at `new`."""
    model, seconds = timed(lambda: _fit(x, y, box))
    return {"seconds": seconds, "predicted": np.array(model(ot.Sample(new)))}
