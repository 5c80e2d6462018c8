"""The generator with one of its stages taken away, and the measure on which that shows.

One name in the package is replaced for the length of a measurement. `unittest.mock.patch` raises
if that name has gone, so no ablation can quietly become the default.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.stats import rankdata

from benchmarks import measures as m
from benchmarks.batch import Record
from manifold_generative.geometry.blocks import principal_axes
from manifold_generative.geometry.process import tune
from manifold_generative.geometry.trend import Trend
from manifold_generative.mixture.edges import Edges
from manifold_generative.mixture.tuning import best_trial


class Ablation(NamedTuple):
    target: str  # within the package
    stand_in: Any
    measure: Callable[[int], float]


def _gives(value: Any) -> Callable[..., Any]:
    return lambda *_, **__: value


def _argument(place: int) -> Callable[..., Any]:
    return lambda *given, **_: given[place]


LIFT = {
    "inputs as coordinates": Ablation("model.routes.by_inputs", _gives(None), m.resonance),
    "logarithms": Ablation("geometry.scales.signs", lambda x: 0 * x[0].astype(int), m.resonance),
    "a kernel for each block": Ablation(
        "geometry.blocks.tune_block", lambda k, x, *_: (k, Trend.linear(x), 1.0), m.resonance
    ),
    "axes for rough columns": Ablation(
        "geometry.surface.families",
        lambda left, _, total: [principal_axes(left, total)],
        m.beside_a_kink,
    ),
    "the Gaussian kernel": Ablation(
        "geometry.blocks.tune",
        lambda k, *rest, **steps: tune(replace(k, gaussian=False), *rest, **steps),
        m.resonance,
    ),
    "the polynomial trend": Ablation("geometry.blocks.DECISIVE", np.inf, m.ishigami),
    "the trend's optimism": Ablation("geometry.blocks.optimism", _gives(1.0), m.borehole_bands),
    "dropping the slopes": Ablation("geometry.scales.RUNS_PER_SLOPE", 0, m.spectra),
    "families of laws": Ablation("model.families.misfit", _gives(np.inf), m.tail),
    "an input's own shape": Ablation("model.families.misfit", _gives(-np.inf), m.humps),
    "groups of inputs": Ablation("model.routes.dependent_groups", _gives([]), m.correlated),
    "coordinates beside inputs": Ablation(
        "model.routes.with_hidden", _argument(0), m.oscillator_auc
    ),
    "their drift": Ablation(
        "model.lifted.Drift.spread", lambda _, x: 0 * x[:, 0], m.oscillator_bands
    ),
    "the residual": Ablation(
        "model.residuals.Residuals.draw", lambda _, at, e, *rest: 0 * e[0 * at], m.noise_auc
    ),
    "its neighbours": Ablation("model.residuals.CLEAR_WIN", np.inf, m.noise_auc),
    "linear laws": Ablation("model.outputs.LinearLaws.meet", _gives(None), m.total),
    "cuts": Ablation("model.outputs.Cuts.__call__", _argument(1), m.grades),
    "the error of arithmetic": Ablation(
        "model.lifted.Lifted._rounding", np.zeros(1), m.exact_bands
    ),
    "the extra variance": Ablation(
        "model.conditioned.extra_variance", _gives(1e-16), m.curve_bands
    ),
    "the direct lift": Ablation("model.model.direct_lift", _gives(None), m.spectra),
    "the test of remoteness": Ablation("model.routes.remoteness", _gives(0.0), m.materials_auc),
    "the diffusion route": Ablation("model.routes.by_diffusion", _gives(None), m.ribbon),
    "refinement": Ablation(
        "model.routes.refine", lambda phi, *_: (rankdata(phi, axis=0), 1), m.ribbon
    ),
    "the support guard": Ablation("geometry.support.Support.guard", _argument(1), m.thinning_sheet),
    "the test of its draws": Ablation(
        "model.routes.follows_the_surface", _gives(True), m.turned_ribbon
    ),
}
MIXTURE = {
    "curvature": Ablation("mixture.charts._bend", lambda F, Y, *_: 0 * (F.mT @ Y), m.torus),
    "no wild bends": Ablation("mixture.charts.WILD", np.inf, m.furthest),
    "bounded scores": Ablation("mixture.cover.SPARE", 10**6, m.torus),
    "splitting": Ablation("mixture.patches.DIFFUSE", np.inf, m.torus),
    "the rim": Ablation("mixture.rim.Rim.reflect", _argument(3), m.turned_ribbon),
    "local scales": Ablation("mixture.encoded.choose_scale", lambda x, *_: x.std(0), m.rings),
    "the tuned size": Ablation(
        "mixture.law.best_trial",
        lambda *given: replace(best_trial(*given), size=32),
        m.weak_factors,
    ),
    "maps at edges": Ablation(
        "mixture.edges.Edges.fit", lambda *_: (Edges.none(), np.empty(0, int)), m.mixture_spread
    ),
    "shrinkage": Ablation("mixture.tuning.SHRINKAGES", np.zeros(1), m.mixture_spectra),
    "stretching": Ablation("mixture.patches.stretched", _argument(0), m.weak_factors),
    "widening": Ablation("mixture.conditionals.WIDENING", 0, m.mixture_bands),
    "hedging": Ablation("mixture.conditionals.FREEDOM", 1e9, m.mixture_bands),
    "closing the gap": Ablation(
        "mixture.conditionals.Conditioner.close_gap", _gives(None), m.mixture_total
    ),
}
COLUMNS = {
    "levels": Ablation("columns.rules.has_levels", _gives(False), m.off_the_levels),
    "edges": Ablation("columns.rules.evenness", lambda top: 0 * top[0], m.past_the_edges),
    "strays": Ablation("columns.training.find_strays", lambda x: 0 * x[:, 0] > 0, m.beside_a_stray),
}
ABLATIONS = LIFT | MIXTURE | COLUMNS


def ablated(name: str, seed: int) -> list[Record]:
    """The measure of the stage `name`, with the stage and without it."""
    target, stand_in, measure = ABLATIONS[name]
    with patch(f"manifold_generative.{target}", stand_in):
        without = measure(seed)
    labels = {"stage": name, "measure": measure.__doc__, "seed": seed}
    return [labels | {"with": measure(seed), "without": without}]
