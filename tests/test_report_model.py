import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

import manifold_generative
from manifold_generative import DiffusionMaps, evaluate
from manifold_generative.datasets import make_oscillator
from manifold_generative.evaluation.report import evaluate_model

FITTED = []


class GaussianModel(BaseEstimator):
    "A model with the generator's interface that is right for Gaussian tables, and logs its fits."

    def __init__(self, min_rows=2):
        self.min_rows = min_rows

    def fit(self, X):
        if len(X) < self.min_rows:
            raise ValueError("too few rows")
        FITTED.append(X)
        self.mean_, self.covariance_ = np.mean(X, axis=0), np.cov(X.T)
        self.diffusion_maps_ = DiffusionMaps(2).fit(X)
        self.columns_ = [0, 1, 2]
        self.rules_, self.notes_ = {0: "", "<i>": "above <b>"}, ["A <note>."]
        return self

    def transform(self, X):
        return self.diffusion_maps_.transform(X)

    def sample(self, n, random_state=None):
        rng = np.random.default_rng(random_state)
        return rng.multivariate_normal(self.mean_, self.covariance_, n)


def gaussian(n):
    return np.random.default_rng(0).normal(size=(n, 3)).cumsum(axis=1)


def test_the_refit_leaves_out_whole_groups_of_repeats():
    train = np.tile(gaussian(120), (2, 1))
    model = GaussianModel().fit(train)
    report = evaluate_model(model, model.sample(500, 0), train)
    assert list(np.unique(FITTED[-1], axis=0, return_counts=True)[1]) == [2] * 90
    assert report.passed and report.to_frame().loc["Classifier", "result"] == "pass"
    assert "60 runs were set aside" in report.notes[0]
    assert np.array_equal(model.mean_, train.mean(axis=0))


def test_the_delivered_rows_are_the_ones_judged():
    train = gaussian(200)
    assert "copies" in evaluate_model(GaussianModel().fit(train), train, train).verdict


def test_conditional_rows_give_way_to_unconditional_draws():
    train = gaussian(200)
    model = GaussianModel().fit(train)
    rows = model.sample(500, 0)
    rows = rows[rows[:, 0] > 1]
    assert not evaluate_model(model, rows, train).passed
    report = evaluate_model(model, rows, train, given={0: (1, None)})
    assert report.passed and "unconditional draws" in report.notes[0]


def test_a_handful_of_delivered_rows_give_way_to_more():
    train = gaussian(100)
    model = GaussianModel().fit(train)
    report = evaluate_model(model, model.sample(3, 0), train)
    assert report.passed and "too few to judge" in report.notes[0]


@pytest.mark.parametrize(
    ("n", "min_rows", "note"), [(30, 2, "40 distinct rows, and there are 30"), (50, 50, "too few")]
)
def test_a_table_that_cannot_be_split_says_so(n, min_rows, note):
    train = gaussian(n)
    report = evaluate_model(GaussianModel(min_rows).fit(train), None, train)
    assert "Not checked: whether a classifier" in report.verdict and note in report.notes[0]


def test_the_page_shows_the_model():
    train = gaussian(80)
    with pytest.raises(NotFittedError):
        evaluate(train, train, model=GaussianModel())
    model = GaussianModel().fit(train)
    page = evaluate(model.sample(100, 0), train, model=model).to_html()
    for text in (
        "diffusion coordinates of the runs",
        "above &lt;b&gt;",
        "&lt;i&gt;",
        "A &lt;note&gt;.",
    ):
        assert text in page
    assert page.count('alt="Marginals') == 3 and page.count('alt="The manifold') == 2


def test_the_generator_passes_and_its_stream_is_left_alone():
    train = make_oscillator(200, random_state=0).assign(lot=["A", "B"] * 100)
    model, twin = (
        manifold_generative.ManifoldGenerator(random_state=0).fit(train) for _ in range(2)
    )
    report = evaluate_model(model, None, train)
    assert report.passed, report.verdict
    assert "Column rules" in report.to_html()
    pd.testing.assert_frame_equal(model.sample(5), twin.sample(5))
