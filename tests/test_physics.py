"""Generated rows are given back to the simulator that made the runs."""

import numpy as np
import pandas as pd
import pytest
from models import oscillator_model
from scipy import stats

from manifold_generative import ManifoldGenerator

TIMES = np.linspace(0.1, 2, 10)


def fit(runs, **options):
    return ManifoldGenerator(random_state=0, **options).fit(runs)


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def decay(x):
    height, rate, pitch = np.asarray(x).T[..., None]
    return height * np.exp(-rate * TIMES) * np.cos(pitch * TIMES)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def model():
    x = np.random.default_rng(0).uniform([1, 0.2, 2], [2, 1.5, 5], (200, 3))
    return fit(np.c_[decay(x), x])


def test_a_rerun_confirms_the_rows_to_within_the_stated_accuracy(model):
    rows = model.sample(5000, 0)
    misses = np.sqrt(np.mean((rows[:, :10] - decay(rows[:, 10:])) ** 2, axis=0))
    assert model.inputs_ == [10, 11, 12]
    assert model.accuracy_.index.tolist() == list(range(10))
    assert model.accuracy_.relative_error.max() < 0.005
    assert 1 / 3 < rms(misses) / rms(model.accuracy_.error) < 3
    assert "by the lift from the inputs 10, 11" in model.notes_[0]


def test_bands_hold_the_simulator_and_widen_beyond_the_runs(model, rng):
    x = rng.uniform([1, 0.2, 2], [2, 1.5, 5], (300, 3))
    low, high = model.predict_quantiles(dict(enumerate(x.T, 10)), [0.05, 0.95], 200)[..., :10]
    assert 0.8 < np.mean((low < decay(x)) & (decay(x) < high)) < 0.97
    low, high = model.predict_quantiles({10: 1.5, 11: 0.8, 12: [3.5, 5.14]}, [0.05, 0.95])
    inside, beyond = (high - low)[:, :10].mean(1)
    assert beyond > 3 * inside


def test_a_whole_curve_gives_back_its_inputs(model):
    rows = model.sample(50, 0, given=dict(enumerate(decay([1.3, 0.7, 4.1]))))
    np.testing.assert_allclose(rows[:, 10:], np.tile([1.3, 0.7, 4.1], (50, 1)), rtol=0.005)


@pytest.mark.parametrize("condition", [0.3, (0.3, 0.3001), (0.55, None)])
def test_rows_under_a_condition_on_an_output_obey_the_simulator(model, condition):
    rows = model.sample(500, 0, given={9: condition})
    assert rms(rows[:, :10] - decay(rows[:, 10:])) < 0.003


def test_a_narrow_interval_of_an_output_in_logarithms(rng):
    x = rng.uniform(1, 3, (200, 2))
    runs = np.c_[x, x.prod(1) ** 2 * rng.lognormal(0, 0.2, 200)]
    rows = fit(runs).sample(1000, given={2: (20, 20.001)})
    assert np.std(np.log(rows[:, :2].prod(1) ** 2)) == pytest.approx(0.2, rel=0.25)


def test_a_uniform_input_comes_out_uniform():
    temperature = oscillator_model().sample(100_000).temperature
    counts = np.histogram(temperature, np.linspace(25, 245, 45))[0]
    assert stats.chisquare(counts).pvalue > 0.001


def test_a_measured_input_is_a_truncated_normal(rng):
    a, b = rng.random((2, 300))
    rows = fit(np.c_[a, b, a * b]).sample(40_000, given={0: 0.8}, noise={0: 0.2})
    assert np.mean(rows[:, 0] > 0.9) == pytest.approx(0.178, abs=0.02)


def test_correlated_inputs_keep_the_spread_of_their_product(rng):
    x = np.exp(0.1 * rng.multivariate_normal([0, 0], [[1, -0.9], [-0.9, 1]], 300))
    for inputs in ("auto", [0, 1]):
        rows = fit(np.c_[x, x.prod(1)], inputs=inputs).sample(10_000)
        assert np.corrcoef(rows.T)[0, 1] == pytest.approx(np.corrcoef(x.T)[0, 1], abs=0.03)
        assert rows[:, 2].std() == pytest.approx(x.prod(1).std(), rel=0.12)
        assert rms(rows[:, 2] - rows[:, :2].prod(1)) < 1e-3


def test_sixty_lots_are_all_drawn_with_their_own_offsets(rng):
    lot, a, offsets = rng.integers(0, 60, 2000), rng.random(2000), rng.normal(size=60)
    runs = pd.DataFrame({"lot": [f"L{k}" for k in lot], "a": a, "y": offsets[lot] + np.sin(3 * a)})
    rows = fit(runs).sample(30_000)
    shares = [table.lot.value_counts(normalize=True).to_dict() for table in (rows, runs)]
    assert shares[0] == pytest.approx(shares[1], abs=0.004)
    assert rms(rows.y - offsets[rows.lot.str[1:].astype(int)] - np.sin(3 * rows.a)) < 0.01


def test_replicates_keep_their_scatter_between_the_designs(rng):
    x = rng.random((30, 2)).repeat(8, axis=0)
    model = fit(np.c_[x, 2 * x[:, 0] + x[:, 1] ** 2 + rng.normal(0, 0.1, 240)])
    y = model.sample(3000, given={0: 0.5, 1: 0.5})[:, 2]
    assert (y.mean(), y.std()) == pytest.approx((1.25, 0.1), abs=0.03)


def test_a_total_is_exact_and_a_cap_is_never_passed(rng):
    x = rng.uniform(1, 2, (200, 2))
    parts = np.c_[x.prod(1), x[:, 0] / x[:, 1]] * rng.lognormal(0, 0.05, (200, 2))
    rows = fit(np.c_[x, parts, parts.sum(1), np.minimum(x.sum(1) ** 2, 11.5)]).sample(5000)
    np.testing.assert_allclose(rows[:, 2:4].sum(1), rows[:, 4], rtol=1e-9)
    assert rows[:, 5].max() == 11.5


def test_a_table_with_no_inputs_is_predicted_by_a_lift_from_the_given_columns(rng):
    strengths = np.exp(0.3 * rng.normal(size=(400, 6)) + 0.3 * rng.normal(size=(400, 1)))
    spectra = strengths @ np.exp(-np.square(np.linspace(0, 5, 30) - np.arange(6)[:, None]))
    quality = np.sin(2 * strengths[:, 1]) * strengths[:, 4] + rng.normal(0, 0.02, 400)
    runs, new = np.split(np.c_[spectra, quality], [300])
    model, new = fit(runs, inputs=[]), new[new[:, :30].max(1) < 3]
    low, middle, high = model.predict_quantiles(dict(enumerate(new.T[:30])), n_draws=200)[..., 30]
    assert np.median(np.abs(middle - new[:, 30])) < 0.03
    assert 0.8 < np.mean((low < new[:, 30]) & (new[:, 30] < high)) < 0.98
    mean = model.estimate(
        lambda rows: rows[:, 30], dict(enumerate(new[0, :30])), n=500, n_refits=10
    )
    assert mean.value == pytest.approx(middle[0], abs=0.02)
    assert mean.interval[0] < mean.value < mean.interval[1]
    assert (model.inputs_, len(model.accuracy_)) == ([], 0)


def test_a_front_that_fades_to_nothing_loses_no_draw_of_its_inputs(rng):
    x = rng.uniform([0.2, 0.03, 1], [0.8, 0.1, 2], (200, 3))
    front = x[:, 2:] * (1 + np.tanh((np.linspace(0, 1, 40) - x[:, :1]) / x[:, 1:2]))
    rows = fit(np.c_[x, front, front.mean(1)]).sample(20_000)
    assert rows[:, :15].min() >= 0
    assert stats.kstest(rows[:, 0], "uniform", (0.2, 0.6)).statistic < 0.02


def test_a_kinked_peak_does_not_spoil_its_smooth_curve(rng):
    x = rng.uniform([1, 0.2, 2], [2, 1.5, 5], (200, 3))
    errors = fit(np.c_[x, decay(x), decay(x)[:, 4:].max(1)]).accuracy_.relative_error
    assert errors.iloc[:10].max() < errors.iloc[10] / 10


def test_the_bands_of_an_exact_law_allow_for_rounding(rng):
    runs, new = np.split(rng.uniform(1, 3, (500, 2)), [200])
    model = fit(np.c_[runs, runs[:, 0] / runs[:, 1] ** 3])
    low, high = model.predict_quantiles(dict(enumerate(new.T)), [0.05, 0.95], 200)[..., 2]
    truth = new[:, 0] / new[:, 1] ** 3
    assert np.mean((low <= truth) & (truth <= high)) > 0.8
    assert (high - low).max() < 1e-12


def test_a_table_longer_than_the_lift_takes_is_counted_whole(rng):
    x = rng.random((21_000, 2))
    model = fit(np.c_[x, np.sin(3 * x[:, 0]) * x[:, 1] + rng.normal(0, 0.01, len(x))])
    assert model.accuracy_.error.item() == pytest.approx(0.01, rel=0.05)
    assert model.estimate(lambda rows: rows[:, 2] > 0.5, n=100, n_refits=10).n_runs == len(x)
