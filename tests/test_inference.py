"""Probabilities and other statistics, with intervals that reflect the number of real runs."""

import numpy as np
import pandas as pd
import pytest
from models import oscillator_model
from scipy.stats import norm

from manifold_generative import ManifoldGenerator
from manifold_generative.datasets import make_oscillator

N = 300
SMALL = {"n": 20_000, "n_refits": 40, "random_state": 0}
BINOMIAL_LIMIT = 1 - 0.05 ** (1 / N)


def width(estimate):
    return estimate.interval[1] - estimate.interval[0]


def covers(estimate, truth):
    return estimate.interval[0] <= truth <= estimate.interval[1]


def high(rows):
    return rows.y > 1


@pytest.fixture(scope="module")
def runs():
    "Standard normals x and y with a correlation of 0.8, and these moments in the sample too."
    draws = np.random.default_rng(0).normal(size=(N, 2))
    x, e = np.linalg.qr(draws - draws.mean(0))[0].T * np.sqrt(N)
    return pd.DataFrame({"x": x, "y": 0.8 * x + 0.6 * e})


@pytest.fixture(scope="module")
def model(runs):
    return ManifoldGenerator(random_state=0).fit(runs)


def test_a_probability_has_about_the_binomial_error_of_the_runs(runs, model):
    estimate, p = model.estimate(high, **SMALL), norm.sf(1)
    assert covers(estimate, p)
    assert 0.55 < width(estimate) / (2 * 1.645 * np.sqrt(p * (1 - p) / N)) < 1.4
    assert (estimate.from_runs, estimate.n_runs) == (high(runs).mean(), N)
    assert "90% interval" in str(estimate)
    assert "300 runs" in str(estimate)


def test_more_generated_rows_do_not_narrow_the_interval(model):
    few, many = (model.estimate(high, **SMALL | {"n": n}) for n in (10_000, 200_000))
    assert width(many) == pytest.approx(width(few), rel=0.3)


def test_a_lower_level_gives_a_narrower_interval(model):
    half, most = (model.estimate(high, level=level, **SMALL) for level in (0.5, 0.9))
    assert most.interval[0] < half.interval[0] < half.interval[1] < most.interval[1]


@pytest.mark.parametrize(
    ("statistic", "truth", "error"),
    [
        (lambda rows: rows.x.mean(), 0, 1),
        (lambda rows: rows.x**2, 1, np.sqrt(2)),
        (lambda rows: rows.x.corr(rows.y), 0.8, 1 - 0.8**2),
    ],
    ids=["mean", "square", "correlation"],
)
def test_any_statistic_has_its_textbook_error(model, statistic, truth, error):
    estimate = model.estimate(statistic, **SMALL | {"n_refits": 150})
    assert covers(estimate, truth)
    assert 0.6 < width(estimate) / (2 * 1.645 * error / np.sqrt(N)) < 1.5


@pytest.mark.parametrize(
    ("conditions", "truth"),
    [
        ({"given": {"x": 1.0}}, norm.sf(1, 0.8, 0.6)),
        ({"given": {"x": (1.0, 1.001)}}, norm.sf(1, 0.8, 0.6)),
        ({"given": {"x": 1.0}, "noise": {"x": 1.0}}, norm.sf(1, 0.4, np.sqrt(1 - 0.32))),
        ({"where": lambda rows: rows.y > 0}, 2 * norm.sf(1)),
    ],
    ids=["value", "interval", "measurement", "predicate"],
)
def test_a_conditional_probability(model, conditions, truth):
    estimate = model.estimate(high, **conditions, **SMALL | {"n": 4000})
    assert covers(estimate, truth)
    assert width(estimate) < 0.3


def test_the_plain_count_is_of_the_runs_that_meet_the_conditions(runs, model):
    estimate, meeting = model.estimate(high, {"x": (0, None)}, **SMALL), runs[runs.x >= 0]
    assert (estimate.from_runs, estimate.n_runs) == (high(meeting).mean(), len(meeting))
    estimate = model.estimate(high, {"x": 0.123}, **SMALL)
    assert (estimate.from_runs, estimate.n_runs) == (None, 0)


@pytest.mark.parametrize("threshold", [3.6, 100])
def test_an_unobserved_event_gets_the_binomial_limit(model, threshold):
    never = model.estimate(lambda rows: rows.y > threshold, **SMALL)
    assert never.from_runs == never.interval[0] == 0
    assert BINOMIAL_LIMIT - 1e-12 <= never.interval[1] < 3 * BINOMIAL_LIMIT
    always = model.estimate(lambda rows: rows.y <= threshold, **SMALL)
    assert always.interval == pytest.approx((1 - never.interval[1], 1))


def test_under_a_condition_fewer_runs_rule_an_event_out(model):
    never = model.estimate(lambda rows: rows.y > 100, {"x": 2.0}, **SMALL)
    assert 1.5 * BINOMIAL_LIMIT < never.interval[1] < 0.5


def test_repeating_the_runs_adds_no_certainty(runs):
    once, often = (
        ManifoldGenerator(random_state=0).fit(pd.concat([runs[:60]] * k)).estimate(high, **SMALL)
        for k in (1, 10)
    )
    assert width(often) == pytest.approx(width(once), rel=0.3)
    assert width(once) > 0.08


def test_the_chance_of_failure_at_a_temperature():
    truth, estimates = (make_oscillator(100_000, 1, temperature=200).peak > 15).mean(), []
    for seed in range(3):  # one 90% interval in ten should miss
        model = oscillator_model(seed)
        estimates.append(model.estimate(lambda rows: rows.peak > 15, {"temperature": 200}, **SMALL))
    assert sum(covers(estimate, truth) for estimate in estimates) >= 2
    assert max(map(width, estimates)) < 0.1


def test_workers_do_not_change_the_estimate(model):
    estimates = [model.set_params(n_jobs=k).estimate(high, **SMALL) for k in (1, 3, None)]
    assert estimates[0] == estimates[1] == estimates[2]
    assert model.estimate(high, **SMALL | {"random_state": 1}) != estimates[0]


@pytest.mark.parametrize(
    ("statistic", "options", "message"),
    [
        (high, {"level": 90}, "level"),
        (high, {"n_refits": 2}, "n_refits"),
        (high, {"n": 0}, "n must"),
        (lambda rows: rows > 0, {}, "one value for each row"),
        (lambda rows: np.nan, {}, "statistic"),
        ("y > 1", {}, "statistic"),
    ],
)
def test_a_bad_request_is_named(model, statistic, options, message):
    with pytest.raises(ValueError, match=message):
        model.estimate(statistic, **SMALL | options)
