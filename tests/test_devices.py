"""Whole studies on the torch route, beside the same studies in NumPy."""

import numpy as np
import pandas as pd
import pytest
from devices import TORCH_DEVICE
from scipy import stats

from manifold_generative import ManifoldGenerator
from manifold_generative.datasets import make_oscillator, make_s_ribbon
from manifold_generative.datasets.ribbon import ribbon_distance


@pytest.fixture(scope="module")
def pair():
    runs = make_oscillator(150, 0)
    return [ManifoldGenerator(device=d, random_state=0).fit(runs) for d in ("cpu", TORCH_DEVICE)]


@pytest.mark.parametrize(
    "given", [None, {"temperature": 150}, {"peak": (10, None)}, {"load": stats.norm(1, 0.05)}]
)
def test_the_rows_are_the_same(pair, given):
    pd.testing.assert_frame_equal(*(m.sample(300, 0, given=given) for m in pair), atol=1e-3)


def test_the_answers_are_the_same(pair):
    def answers(model):
        chance = model.estimate(lambda rows: rows.peak > 10, n=2000, n_refits=10, random_state=0)
        predicted = model.predict({"temperature": 150, "load": 1.0}, random_state=0)
        indices = model.sensitivity("peak", n_refits=10).select_dtypes("number")
        return np.r_[chance.value, *chance.interval, predicted.peak, np.ravel(indices)]

    np.testing.assert_allclose(*map(answers, pair), atol=0.01)


@pytest.mark.skipif(TORCH_DEVICE != "cuda", reason="on the processor, other tests show this")
@pytest.mark.parametrize("sampler", ["mcs", "score_matching", "plom", "interpolant"])
def test_every_sampler_stays_on_the_ribbon_and_is_saved_for_the_processor(sampler, tmp_path):
    runs = make_s_ribbon(500, 0)
    model = ManifoldGenerator(sampler=sampler, device=TORCH_DEVICE, random_state=0).fit(runs)
    model.save(tmp_path / "model.npz")
    for each in model, ManifoldGenerator.load(tmp_path / "model.npz"):
        rows = each.sample(2000, 0)
        assert np.sqrt(np.mean(ribbon_distance(rows) ** 2)) < 0.02
        np.testing.assert_allclose(rows.std(axis=0), runs.std(axis=0), rtol=0.1)
