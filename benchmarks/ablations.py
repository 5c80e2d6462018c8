"""The generator with one of its additions taken away.

Where there is no public switch, one function is replaced for the length of a fit and a draw.
`unittest.mock.patch` raises if that function has gone, and `variant_rows` if it is no longer
called, so no ablation can quietly become the default.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import numpy as np

from manifold_generative import ManifoldGenerator
from manifold_generative.mixture.law import RowLaw
from manifold_generative.mixture.tuning import Trial, best_trial
from manifold_generative.numerics.checks import Array

OURS, PLAIN = "ours", "plain method"
FIXED_SIZE = 32


def _fixed_size(trials: list[Trial]) -> Trial:
    return replace(min(trials, key=lambda trial: abs(trial.size - FIXED_SIZE)), size=FIXED_SIZE)


def _from_patches(_: Any, law: RowLaw, n: int, rng: np.random.Generator, **options: Any) -> Array:
    drawn = law.patches.draw(law.patches.weights, n, rng)
    return law.with_strays(law.finisher.rows(*drawn, law.draw_minor(n, rng)), rng)


# name: the constructor's options, given the number of columns
SWITCHES: dict[str, Callable[[int], dict[str, Any]]] = {
    OURS: lambda width: {},
    PLAIN: lambda width: {"residuals": False, "support": "neighbors"},
    "no residual": lambda width: {"residuals": False},
    "no guard": lambda width: {"support": None},
    "no column rules": lambda width: {"rules": dict.fromkeys(range(width), "real")},
}

# name: a function of the package, and what takes its place
REPLACEMENTS: dict[str, tuple[str, Callable[..., Any]]] = {
    "no curvature": (
        "mixture.charts._bend",
        lambda F, Y, *rest: np.zeros_like(F.mT @ Y),
    ),
    "no shrinkage": (
        "mixture.law.best_trial",
        lambda trials: replace(best_trial(trials), shrinkage=0.0),
    ),
    "fixed patch size": ("mixture.law.best_trial", _fixed_size),
    "no splitting": ("mixture.patches._thickness", lambda charts, *_: np.zeros(len(charts.mean))),
    "no rim": ("mixture.rim.Rim.reflect", lambda rim, patches, patch, xi, *rest: xi),
    "patches alone": ("model.latent.LatentModel.draw_rows", _from_patches),
}

ABLATIONS = [name for name in SWITCHES | REPLACEMENTS if name != PLAIN]


def variant_rows(name: str, train: Array, n: int, seed: int, clean: bool = False) -> Array:
    """`n` rows from the generator at its defaults (`OURS`), or from a variant of it.

    `clean` says that `train` lies on a clean surface, where every addition has work to do.
    """
    if name in SWITCHES:
        model = ManifoldGenerator(random_state=seed, **SWITCHES[name](train.shape[1]))
        return np.asarray(model.fit(train).sample(n))
    target, replacement = REPLACEMENTS[name]
    with patch(f"manifold_generative.{target}", autospec=True, side_effect=replacement) as stand_in:
        rows = variant_rows(OURS, train, n, seed)
    if clean and not stand_in.called:
        raise RuntimeError(f"the ablation {name!r} replaces {target}, which is no longer called")
    return rows
