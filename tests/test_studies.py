"""Service distributions, sensitivities and next runs, against closed forms."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

from manifold_generative import ManifoldGenerator
from manifold_generative.tables.cells import TableNotice

QUICK = {"n": 20_000, "n_refits": 20}


def fit(runs, **options):
    return ManifoldGenerator(random_state=0, **options).fit(runs)


def box(n, names="ab", seed=0):
    return pd.DataFrame(np.random.default_rng(seed).random((n, len(names))), columns=list(names))


@pytest.fixture(scope="module")
def plane():
    "y = a + 2b, where each term, and the noise, has a known share of the variance."
    runs = box(300, "abc").eval("y = a + 2 * b")
    return fit(runs.assign(z=runs["y"] + np.random.default_rng(1).normal(0, 12**-0.5, 300)))


@pytest.fixture(scope="module")
def ishigami():
    runs = (2 * box(300, "abc") - 1) * np.pi
    return fit(runs.eval("y = sin(a) + 7 * sin(b)**2 + 0.1 * c**4 * sin(a)"))


def test_rows_follow_the_distributions_in_service(plane):
    laws = {"a": stats.norm(0.5, 0.1), "b": stats.beta(2, 5)}
    rows = plane.sample(5000, given=laws)
    assert all(stats.kstest(rows[name], law.cdf).pvalue > 0.01 for name, law in laws.items())
    assert np.allclose(rows["y"], rows["a"] + 2 * rows["b"])


def test_a_probability_in_service(plane):
    laws = {"a": stats.norm(0.5, 0.1), "b": stats.norm(0.5, 0.05)}
    found = plane.estimate(lambda rows: rows["y"] > 1.7, given=laws, **QUICK)
    truth = stats.norm(1.5, 0.02**0.5).sf(1.7)
    assert found.interval[0] <= truth <= found.interval[1] < truth + 0.02


def test_the_share_beyond_the_runs_widens_the_interval_or_is_refused(plane):
    law = stats.norm(0.8, 0.15)
    found = plane.estimate(lambda rows: rows["a"] > 1.1, given={"a": law}, **QUICK)
    assert found.interval[0] <= law.sf(1.1) <= found.interval[1] and "beyond the runs" in str(found)
    with pytest.raises(ValueError, match=r"4\.\d% of the distribution of 'a'"):
        plane.sample(10, given={"a": law})
    with pytest.raises(ValueError, match="% of the distribution of 'a'"):
        plane.estimate(lambda rows: rows["y"], given={"a": law})


def test_the_mean_of_ishigami_where_it_vanishes(ishigami):
    low, high = ishigami.estimate(lambda rows: rows["y"], given={"b": 0}, **QUICK).interval
    assert -0.3 < low <= 0 <= high < 0.3


def test_ishigamis_indices(ishigami):
    a, b, ac = (1 + np.pi**4 / 50) ** 2 / 2, 49 / 8, 8 * np.pi**8 / 22_500
    exact = np.array([[a, a + ac], [b, b], [0, ac], [0, 0]]) / (a + b + ac)
    found = ishigami.sensitivity("y", n_refits=20)
    assert list(found.index) == ["a", "b", "c", "(unrecorded)"]
    assert np.abs(found[["first", "total"]] - exact).max(axis=None) < 0.02
    assert found["total"].between(found["total_low"], found["total_high"]).all()
    assert (found["total_high"] - found["total_low"]).max() < 0.1


def test_noise_is_unrecorded_and_a_list_gives_each_output(plane):
    found = plane.sensitivity(["y", "z"], n_refits=10)["total"]
    assert np.allclose(found["y"], np.array([1, 4, 0, 0]) / 5, atol=0.02)
    assert np.allclose(found["z"], np.array([1, 4, 0, 1]) / 6, atol=0.05)


def test_sensitivity_of_a_function_under_conditions(plane):
    given = {"a": 0.5, "b": stats.uniform(0.25, 0.5)}
    found = plane.sensitivity(lambda rows: rows["y"] + rows["c"], given, n_refits=10)
    assert np.allclose(found["first"], [0, 0.5, 0.5, 0], atol=0.03)


def test_dependent_inputs_are_one_factor():
    a, noise, c = np.random.default_rng(0).normal(size=(3, 500))
    runs = pd.DataFrame({"a": a, "b": 0.8 * a + 0.6 * noise, "c": c}).eval("y = a + b + c")
    found = fit(runs, inputs=["a", "b", "c"]).sensitivity("y", n_refits=10)["first"]
    assert list(found.index) == ["a + b", "c", "(unrecorded)"]
    assert np.allclose(found, np.array([3.6, 1, 0]) / 4.6, atol=0.05)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda model: model.sensitivity("Y"), "nearest names are 'y'"),
        (lambda model: model.sensitivity("y", {"z": (1, 2)}), "not on 'z'"),
        (lambda model: model.sensitivity(lambda rows: rows["y"].mean()), "for each row"),
        (lambda model: model.sensitivity(lambda rows: rows["y"] > 9), "the same in all"),
        (lambda model: model.suggest(10**6), "at most 500"),
        (lambda model: model.suggest(5, lambda rows: rows["y"]), "true or false"),
        (lambda model: model.suggest(5, lambda rows: rows["a"] > 0.5), "would change the event"),
        (lambda model: model.sample(5, given={"a": stats.norm(0.5, -1)}), "parameters"),
        (lambda model: fit(box(50), inputs=[]).suggest(5), "declare `inputs`"),
    ],
)
def test_a_bad_question_is_named(plane, ask, message):
    with pytest.raises(ValueError, match=message):
        ask(plane)


def wavy(inputs):
    return inputs.eval("y = sin(5 * a) * cos(4 * b) + 1.5 * b")


def test_suggestions_fill_the_hole_in_the_runs():
    runs = wavy(box(200)).query("(a - 0.5)**2 + (b - 0.5)**2 > 0.33**2")[:45]
    batch = fit(runs, inputs=["a", "b"]).suggest(10)
    assert list(batch) == ["a", "b"] and len(batch) == 10 and pdist(batch).min() > 0.05

    def error(more):
        model, cases = fit(pd.concat([runs, wavy(more)]), inputs=["a", "b"]), box(300, seed=9)
        return (model.predict(cases, n_draws=50)["y"] - wavy(cases)["y"]).std()

    assert error(batch) < 0.8 * np.median([error(box(10, seed=seed)) for seed in (1, 2, 3)])


def test_suggestions_for_an_event_follow_its_boundary_within_the_conditions():
    model = fit(wavy(box(50)), inputs=["a", "b"])
    batch = model.suggest(8, lambda rows: rows["y"] > 1, given={"a": (0.4, None)})
    assert batch["a"].min() >= 0.4 and (wavy(batch)["y"] - 1).abs().max() < 0.2


def test_suggestions_keep_categories_and_whole_numbers():
    rng = np.random.default_rng(0)
    runs = box(120, "a").assign(lot=rng.choice(["p", "q"], 120), plies=rng.integers(4, 30, 120))
    runs["y"] = np.sin(4 * runs["a"]) * runs["plies"] + 5 * (runs["lot"] == "p")
    batch = fit(runs, inputs=["a", "lot", "plies"]).suggest(12)
    assert batch.dtypes.equals(runs.dtypes[:3]) and set(batch["lot"]) == {"p", "q"}


def test_a_case_out_of_range_is_blank_and_named(plane):
    cases = pd.DataFrame({"a": [0.2, 7, 0.6], "b": 0.5}, index=["low", "wild", "high"])
    with pytest.warns(TableNotice, match="'wild'.*supported range"):
        means = plane.predict(cases)
    assert np.allclose(means["y"], [1.2, np.nan, 1.6], equal_nan=True) and means["a"]["wild"] == 7


def test_copies_of_an_unseeded_model_draw_different_rows():
    sent = pickle.dumps(ManifoldGenerator().fit(wavy(box(40))))
    first, second = (pickle.loads(sent).sample(20)["a"] for _ in range(2))
    assert not np.isin(first, second).any()


@pytest.mark.filterwarnings("ignore:left .* cases blank")
def test_many_noisy_columns_keep_a_band_honest():
    covered = []
    for rng in map(np.random.default_rng, range(4)):
        life, level = rng.lognormal(0, 0.3, (190, 1)), rng.normal(1, 0.1, (190, 1))
        curves = level * np.exp(-np.linspace(0.1, 2, 50) / life) + rng.normal(0, 0.05, (190, 50))
        runs, new = np.split(np.c_[life, curves], [90])
        cases = dict(enumerate(new.T[1:], start=1))
        low, high = fit(runs).predict_quantiles(cases, [0.05, 0.95], n_draws=200)[..., 0]
        covered += [*((low <= new[:, 0]) & (new[:, 0] <= high))[np.isfinite(low)]]
    assert len(covered) > 380 and 0.83 < np.mean(covered) < 0.97
