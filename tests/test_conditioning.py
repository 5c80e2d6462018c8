"""Conditional draws, means and bands against closed forms and a simulator's true conditionals."""

import numpy as np
import pandas as pd
import pytest
from models import oscillator_model
from scipy import stats

from manifold_generative import ManifoldGenerator
from manifold_generative.datasets import make_oscillator

RHO = 0.8
SCATTER = np.sqrt(1 - RHO**2)  # of y given x
INPUTS = ["temperature", "load", "gap"]


def fit(runs, **options):
    return ManifoldGenerator(random_state=0, **options).fit(runs)


def even_uniforms(n, d):
    "Evenly spread draws, so that a tolerance measures the model and not the luck of the runs."
    return stats.qmc.Halton(d, seed=0).random(n).T


def assert_moments(values, mean, deviation, tolerance=0.1):
    assert values.mean() == pytest.approx(mean, abs=tolerance)
    assert values.std() == pytest.approx(deviation, rel=1.5 * tolerance)


@pytest.fixture(scope="module")
def gaussian():
    "A model of standard normals: x and y with correlation `RHO`, and z apart from both."
    x, e, z = stats.norm.ppf(even_uniforms(800, 3))
    return fit(pd.DataFrame({"x": x, "y": RHO * x + SCATTER * e, "z": z}))


@pytest.fixture(scope="module")
def oscillator():
    return oscillator_model()


@pytest.fixture(scope="module")
def mixed():
    rng, n = np.random.default_rng(1), 400
    u, v, w = even_uniforms(n, 3)
    lot = np.array(["A", "B", "C"])[np.digitize(v, [0.5, 0.8])]
    plies = stats.poisson.ppf(w, 30).astype(int)
    slip = rng.lognormal(0, 0.4, n) * (rng.random(n) < 0.5)
    strength = 3.0 * (lot == "B") + 0.2 * (plies - 30) + stats.norm.ppf(u, 0, 0.5)
    columns = {"lot": lot, "plies": plies, "pressure": 14.62, "slip": slip, "strength": strength}
    return fit(pd.DataFrame(columns))


@pytest.mark.parametrize("x", [-1.5, 0.0, 0.7])
def test_an_exact_value(gaussian, x):
    rows = gaussian.sample(4001, 0, given={"x": x})
    assert rows.x.tolist() == [x] * 4001
    assert_moments(rows.y, RHO * x, SCATTER)
    assert_moments(rows.z, 0, 1, 0.15)


def test_an_output_gives_its_input(gaussian):
    assert_moments(gaussian.sample(4000, 0, given={"y": 1.0, "z": -0.5}).x, RHO, SCATTER)


@pytest.mark.parametrize(
    "interval", [(-0.5, 1.5), (None, -1.0), (1.0, 1.0001), (2.2, None), (None, -3.0)]
)
def test_wide_narrow_and_tail_intervals(gaussian, interval):
    low, high = interval[0] or -np.inf, interval[1] or np.inf
    rows, x = gaussian.sample(3000, 0, given={"x": interval}), stats.truncnorm(low, high)
    assert rows.x.between(low, high).sum() == 3000
    assert rows.x.nunique() > 2700
    assert stats.kstest(rows.x, x.cdf).statistic < 0.15
    assert_moments(rows.y - RHO * rows.x, 0, SCATTER, 0.2)


@pytest.mark.parametrize("interval", [(-1.0, 1.0), (0.5, 0.51)])
def test_a_value_and_an_interval_together(gaussian, interval):
    rows = gaussian.sample(3000, 0, given={"x": 1.0, "y": interval})
    truth = stats.truncnorm(*(np.array(interval) - RHO) / SCATTER, RHO, SCATTER)
    assert (rows.x == 1).all()
    assert stats.kstest(rows.y, truth.cdf).statistic < 0.08


@pytest.mark.parametrize("noise", [0.1, 1.0, 30.0])
def test_a_noisy_measurement_gives_the_posterior(gaussian, noise):
    rows = gaussian.sample(6000, 0, given={"x": 1.2}, noise={"x": noise})
    gain = 1 / (1 + noise**2)
    assert_moments(rows.x, 1.2 * gain, np.sqrt(1 - gain))
    assert_moments(rows.y, 1.2 * gain * RHO, np.sqrt(1 - gain * RHO**2))


@pytest.mark.parametrize("noise", [0.3, 2.0])
def test_a_noisy_measurement_of_a_lognormal_column(noise):
    rng = np.random.default_rng(0)
    model = fit(np.c_[rng.lognormal(1, 0.7, 400), rng.normal(size=400)])
    prior = rng.lognormal(1, 0.7, 200_000)
    posterior = prior[np.abs(prior + rng.normal(0, noise, len(prior)) - 4) < 0.1 * noise]
    rows = model.sample(3000, 0, given={0: 4.0}, noise={0: noise})
    assert stats.ks_2samp(rows[:, 0], posterior).statistic < 0.1


@pytest.mark.parametrize(
    "vacuous",
    [
        {"given": {}},
        {"given": {"strength": (None, None)}},
        {"given": {"strength": (-1e9, 1e9)}},
        {"given": {"pressure": 14.62}},
        {"where": lambda rows: rows.plies > -1},
    ],
)
def test_a_vacuous_condition_is_plain_sampling(mixed, vacuous):
    pd.testing.assert_frame_equal(mixed.sample(300, 5, **vacuous), mixed.sample(300, 5))


def test_other_spellings_of_an_exact_value(gaussian):
    expected = gaussian.sample(50, 0, given={"x": 0.5})
    assert gaussian.sample(50, 0, given={"x": (0.5, 0.5)}).equals(expected)
    assert gaussian.sample(50, 0, given={"x": 0.5}, noise={"x": 0}).equals(expected)
    assert gaussian.sample(50, 0, given=pd.Series({"x": 0.5})).equals(expected)


def test_every_column_can_be_given(gaussian):
    given = {"z": 0.1, "x": 0.2, "y": 0.3}
    assert gaussian.sample(3, given=given).to_dict("records") == [given] * 3


@pytest.mark.parametrize(("lot", "plies"), [("A", 30), ("B", 34), ("C", 27)])
def test_given_text_and_integers(mixed, lot, plies):
    rows = mixed.sample(2000, 0, given={"lot": lot, "plies": plies})
    assert (rows.lot == lot).all()
    assert (rows.plies == plies).all()
    assert_moments(rows.strength, 3 * (lot == "B") + 0.2 * (plies - 30), 0.5, 0.2)


def test_a_category_is_inferred_from_a_number(mixed):
    rows = mixed.sample(2000, 0, given={"strength": 3.0, "plies": 30})
    assert (rows.lot == "B").mean() > 0.95


def test_an_interval_of_integers(mixed):
    assert set(mixed.sample(500, 0, given={"plies": (28.5, 31)}).plies) == {29, 30, 31}
    assert set(mixed.sample(500, 0, given={"plies": (44, 45)}).plies) == {44, 45}


def test_conditions_on_a_mass_at_zero(mixed):
    assert (mixed.sample(200, 0, given={"slip": 0.0}).slip == 0).all()
    assert mixed.sample(200, 0, given={"slip": (1.0, 1.001)}).slip.between(1, 1.001).all()
    free = mixed.sample(2000, 0, given={"lot": "A"})
    assert (free.slip == 0).mean() == pytest.approx(0.5, abs=0.08)
    assert free.slip.min() == 0


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"given": {"lot": "D"}}, r"no category 'D'.*'A'"),
        ({"given": {"lot": ("A", "B")}}, r"'lot'.*categories"),
        ({"given": {"pressure": 15.0}}, r"'pressure'.*14\.62"),
        ({"given": {"plies": 30.5}}, r"'plies'.*whole"),
        ({"given": {"slip": -0.1}}, r"'slip'.*supported range"),
        ({"given": {"strength": "high"}}, r"'strength'.*number"),
        ({"given": {"strength": np.nan}}, r"'strength'.*number"),
        ({"given": {"strength": (2, 1)}}, "low <= high"),
        ({"given": {"strength": (1, 2, 3)}}, "pair"),
        ({"given": [1.0]}, "given must map"),
        ({"noise": {"strength": 1.0}}, "no value"),
        ({"given": {"strength": 1.0}, "noise": {"strength": -1}}, "non-negative"),
        ({"where": lambda rows: rows.strength}, "true or false"),
        ({"where": lambda rows: rows.strength > 1e3}, "loosen"),
    ],
)
def test_an_impossible_request_is_named(mixed, request_, message):
    with pytest.raises(ValueError, match=message):
        mixed.sample(5, 0, **request_)


def test_both_branches_of_an_inverse_problem_are_drawn():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 300)
    x = fit(np.c_[x, x**2 + rng.normal(0, 0.01, 300)]).sample(2000, given={1: 0.49})[:, 0]
    assert (x > 0).mean() == pytest.approx(0.5, abs=0.15)
    assert np.quantile(np.abs(np.abs(x) - 0.7), 0.99) < 0.05


def test_means_of_the_oscillator(oscillator):
    cases = make_oscillator(60, random_state=1)[INPUTS]
    truth = make_oscillator(60 * 500, 2, **{name: cases[name].repeat(500) for name in INPUTS})

    def relative_error(model):
        error = model.predict(cases, 500) - truth.groupby(truth.index // 500).mean()
        return (np.sqrt((error**2).mean()) / truth.std()).drop(INPUTS)

    relative = relative_error(oscillator)
    assert relative["peak"] < 0.1
    assert relative.mean() < 0.1
    # The last deflection's error is between 5% and 11%, by the luck of the runs.
    others = [relative_error(oscillator_model(seed)) for seed in (1, 2, 3)]
    assert (np.mean([relative, *others], axis=0) < 0.1).all()


@pytest.mark.parametrize("known", [INPUTS, ["temperature"], ["peak", "gap"]])
def test_bands_of_the_oscillator_cover(oscillator, known):
    fresh = make_oscillator(400, random_state=3)
    fresh = fresh[fresh.gap < 5]
    bands = oscillator.predict_quantiles(fresh[known], [0.05, 0.95], n_draws=200)
    covered = ((bands[0.05] <= fresh) & (fresh <= bands[0.95])).drop(columns=known)
    if "peak" in known:
        # The peak and the gap decide the whole curve, so its bands hold only the lift's error.
        widths = (bands[0.95] - bands[0.05]).filter(like="deflection") / fresh.std()
        assert widths.median().max() < 0.05
        assert covered.filter(like="deflection").mean(axis=None) >= 0.85
        covered = covered[["temperature", "load"]]
    assert 0.85 <= covered.mean(axis=None) <= 0.95


def test_the_oscillator_within_an_interval(oscillator):
    truth = make_oscillator(5000, 0, temperature=np.linspace(180, 250, 5000))
    rows = oscillator.sample(5000, 0, given={"temperature": (180, 250)})
    assert stats.ks_2samp(rows.peak, truth.peak).statistic < 0.12


def test_means_and_quantiles_of_a_gaussian(gaussian):
    cases = pd.DataFrame({"x": [1.0, -1.0, 0.0]}, index=["hot", "cold", "mild"])
    means, bands = gaussian.predict(cases, 4000), gaussian.predict_quantiles(cases, n_draws=4000)
    pd.testing.assert_series_equal(means.x, cases.x)
    np.testing.assert_allclose(means.y, RHO * cases.x, atol=0.1)
    for q in (0.05, 0.5, 0.95):
        np.testing.assert_allclose(bands[q].y, stats.norm.ppf(q, RHO * cases.x, SCATTER), atol=0.15)
    assert gaussian.predict(cases, 4000).equals(means)


def test_predictions_keep_categories_and_constants(mixed):
    means = mixed.predict({"strength": [3.0, 0.0], "plies": 30})
    assert means.lot.tolist() == ["B", "A"]
    assert (means.pressure == 14.62).all()
    bands = mixed.predict_quantiles({"lot": "B"})
    assert bands[0.05].plies.item() < 30 < bands[0.95].plies.item()


def test_predictions_for_an_array():
    x = np.random.default_rng(0).normal(size=(100, 2))
    model, cases = fit(np.c_[x, x.sum(1)]), {0: [0.5, -1.0], 1: [0.25, 0.5]}
    np.testing.assert_allclose(model.predict(cases)[:, 2], [0.75, -0.5], atol=0.01)
    assert model.predict_quantiles(cases, [0.1, 0.5, 0.6, 0.9]).shape == (4, 2, 3)


def test_a_bad_case_or_quantile_is_named(gaussian):
    with pytest.raises(ValueError, match="'x' = 40 is outside the supported range"):
        gaussian.predict({"x": [40.0, 50.0]})
    with pytest.raises(ValueError, match="quantiles"):
        gaussian.predict_quantiles({"x": 0.0}, [5, 95])
