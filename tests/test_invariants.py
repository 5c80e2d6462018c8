"""What every run obeys, in every kind of draw; and random untidy tables."""

import numpy as np
import pandas as pd
import pytest
from models import oscillator_model
from scipy import stats

from manifold_generative import ManifoldGenerator
from manifold_generative.datasets import make_oscillator

pytestmark = pytest.mark.filterwarnings("error")


def fit(runs, **options):
    return ManifoldGenerator(random_state=0, **options).fit(runs)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("inputs", ["auto", [], ["start"]])
def test_nothing_ends_before_it_starts(rng, inputs):
    runs = pd.DataFrame(
        {"start": (start := rng.normal(10, 2, 300)), "end": start + rng.exponential(size=300)}
    )
    model = fit(runs, inputs=inputs)
    for given in (None, {"start": 11}, {"end": 9}, {"end": (12, 13)}, {"start": stats.norm(10, 1)}):
        rows = model.sample(3000, given=given)
        assert (rows["end"] >= rows["start"]).all()
    assert model.sample(5000).eval("end - start").mean() == pytest.approx(1, abs=0.2)
    assert "at least the column before" in str(model.rules_["end"])
    assert not fit(runs, rules={"end": "real"}).rules_["end"].laws


def test_a_margin_that_has_not_failed_yet_still_can(rng):
    load, margin = rng.normal(20, 2, 300), rng.normal(3, 1, 400)
    rows = fit(np.c_[load, load + margin[margin > 0][:300]]).sample(50_000)
    assert 0.0002 < np.mean(rows[:, 1] < rows[:, 0]) < 0.008


@pytest.mark.parametrize("points", [30, 1000], ids=["of the columns", "of a finer curve"])
def test_no_curve_passes_its_peak(rng, points):
    x = rng.uniform([0.8, 0.05, 0.5], [1.2, 0.2, 2], (200, 3))
    curve, fine = (
        x[:, 2:] / np.hypot(x[:, :1] ** 2 - w**2, 2 * x[:, 1:2] * w)
        for w in (np.linspace(0.3, 1.8, k) for k in (30, points))
    )
    model = fit(np.c_[x[:, :2], curve, np.maximum(fine.max(1), curve.max(1))])
    for given in (None, {32: 6.0}):
        rows = model.sample(2000, given=given)
        assert (rows[:, 2:32].max(1) <= rows[:, 32]).all()
        assert points > 30 or (rows[:, 2:32].max(1) == rows[:, 32]).all()


@pytest.mark.parametrize("inputs", ["auto", [0, 1]])
def test_an_input_beside_a_curve_is_not_under_its_peak(rng, inputs):
    damping, start = rng.uniform([0.1, 1], [0.5, 2], (200, 2)).T
    curve = start[:, None] * (1 + np.sin(np.linspace(0.1, 3, 12) + damping[:, None]) / 2)
    model = fit(np.c_[damping, start, curve, curve.max(1)], inputs=inputs)
    assert "equal to the largest of 2 to 13" in str(model.rules_[14])


def test_the_oscillator_gets_no_law_that_its_simulator_breaks():
    model = oscillator_model()
    assert model.rules_["peak"].laws == ("at least the largest of deflection_10 to deflection_120",)
    assert not model.model_.record.orderings.broken(make_oscillator(30_000, 1).to_numpy()).any()


@pytest.mark.parametrize(
    ("means", "unit"), [([20, 35, 9], 1), ([1, 3, 2], 1), ([900, 500, 70], 100)]
)
def test_a_total_is_exact(rng, means, unit):
    parts = rng.poisson(means, (300, 3))
    model = fit(np.c_[parts, parts.sum(1)] / unit)
    for given in (None, {3: sum(means) / unit}):
        rows = model.sample(3000, given=given) * unit
        assert np.allclose(rows, rows.round()) and rows.min() >= 0
        assert (rows.round()[:, :3].sum(1) == rows.round()[:, 3]).all()


def test_a_flag_follows_its_threshold(rng):
    runs = pd.DataFrame(rng.random((300, 2)), columns=["a", "b"])
    runs["y"] = rng.normal(6 + 2 * runs["a"] + runs["b"], 0.3)
    runs["failed"], runs["grade"] = runs["y"] > 7.2, np.where(runs["a"] > runs["b"], "p", "q")
    model = fit(runs)
    for given in (None, {"failed": True}, {"failed": False, "a": 0.4}, {"grade": "p"}):
        rows = model.sample(3000, given=given)
        assert rows["failed"].equals(rows["y"] > 7.2) and rows.dtypes.equals(runs.dtypes)
        assert (rows["grade"] == "p").equals(rows["a"] > rows["b"])
        assert all((rows[name] == value).all() for name, value in (given or {}).items())
    assert model.predict({"a": [0.05, 0.9], "b": 0.5})["failed"].tolist() == [False, True]


@pytest.mark.parametrize("seed", range(3))
def test_a_few_small_counts_are_never_negative(seed):
    rng = np.random.default_rng(seed)
    assert fit(np.c_[rng.integers(0, 9, 18), rng.normal(size=18)]).sample(3000)[:, 0].min() >= 0


@pytest.mark.parametrize("beside", ["nothing", "noise", "an input"])
@pytest.mark.parametrize("tail", ["Cauchy", "lognormal", "negative"])
def test_heavy_tails_keep_their_quantiles(rng, tail, beside):
    a, sign = rng.random(300), -1 if tail == "negative" else 1
    x = rng.standard_cauchy(300) if tail == "Cauchy" else sign * rng.lognormal(0, 2, 300)
    runs = {
        "nothing": np.c_[x],
        "noise": np.c_[x, rng.normal(size=(300, 2))],
        "an input": np.c_[x * (1 + a), a],
    }[beside]
    real, made = runs[:, 0], fit(runs).sample(30_000)[:, 0]
    assert stats.iqr(made) / stats.iqr(real) == pytest.approx(1, abs=0.25)
    for p in (0.03, 0.1, 0.9, 0.97):
        assert np.mean(made < np.quantile(real, p)) == pytest.approx(p, abs=0.025)
    assert tail == "Cauchy" or 0.5 < made.mean() / real.mean() < 2


@pytest.mark.parametrize(("low", "period"), [(0, 360), (-np.pi, 2 * np.pi)])
def test_headings_that_straddle_the_end_of_their_period(rng, low, period):
    turn = rng.normal(0, 0.08, 300)
    model = fit(np.c_[low + turn % 1 * period, turn + rng.normal(0, 0.01, 300)])
    heading, drift = model.sample(10_000).T
    turned = ((heading - low) / period + 0.5) % 1 - 0.5
    assert low <= heading.min() and heading.max() <= low + period and np.abs(turned).max() < 0.4
    assert np.std(turned - drift) < 0.015
    assert model.sample(500, given={0: low + 0.95 * period})[:, 1].mean() == pytest.approx(
        -0.05, abs=0.01
    )


def test_the_resolution_of_the_record_is_kept_and_the_physics_with_it(rng):
    runs = pd.DataFrame({"a": rng.random(300).round(2), "b": rng.integers(20, 400, 300) * 0.25})
    runs = runs.eval("y = exp(3 * a) * b").assign(z=lambda t: t["y"].round(1))
    model = fit(runs)
    for given in (None, {"b": 50.0}):
        rows = model.sample(2000, given=given)
        assert rows.equals(rows.round({"a": 2, "z": 1})) and (rows["b"] % 0.25 == 0).all()
        assert np.allclose(rows["y"], rows.eval("exp(3 * a) * b"), rtol=1e-3)
    assert (model.sample(5, given={"a": 0.123})["a"] == 0.123).all()
    assert fit(runs, rules={"a": "real"}).sample(99)["a"].round(2).nunique() < 99


def test_dates_and_durations_come_back(rng, tmp_path):
    made = pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 400, 200), "D"))
    cure = pd.to_timedelta(rng.exponential(30, 200).round(), "h")
    runs = pd.DataFrame(
        {
            "made": made,
            "cure": cure,
            "tested": (made + cure).dt.tz_localize("UTC"),
            "day": made.dt.date,
        }
    )
    fit(runs).save(tmp_path / "model")
    model = ManifoldGenerator.load(tmp_path / "model")
    rows = model.sample(1000, given={"made": ("2024-06-01", None)})
    assert rows.dtypes.equals(runs.dtypes) and rows["made"].min() >= pd.Timestamp("2024-06-01")
    assert rows["day"].equals(rows["made"].dt.date) and rows["cure"].min() >= pd.Timedelta(0)
    assert (rows["tested"].dt.tz_localize(None) == rows["made"] + rows["cure"]).all()


def untidy(rng):
    "A random table, and the marker of its failed runs."
    n, marker = rng.integers(60, 400), [-1, -999, np.nan, "ERR", 9.9e37][rng.integers(5)]
    a, b, noise = *rng.random((2, n)), rng.choice([0, 0.1])
    runs = pd.DataFrame(
        {"a": a, "b": b.round(3), "lot": rng.choice(list("pqr"), n, p=[0.6, 0.3, 0.1])}
    )
    runs["y"] = rng.normal(2 + np.sin(rng.uniform(1, 4) * a) + b + (runs["lot"] == "p"), noise)
    runs["life"] = np.exp(rng.normal(2 * a - b, noise)).clip(max=rng.uniform(1.5, 4))
    runs["late"], runs["cracks"] = a + rng.exponential(0.2, n), rng.poisson(1 + 3 * b)
    runs["high"] = runs["late"] > 0.8
    runs["y"] = runs["y"].astype(object)
    runs.loc[rng.normal(a * b, rng.choice([0, 0.1, 1])) > rng.uniform(0.3, 0.5), "y"] = marker
    runs = runs.infer_objects()
    runs[["b", "late"]] = runs[["b", "late"]].mask(rng.random((n, 2)) < rng.choice([0, 0.02]))
    return runs, marker


@pytest.mark.parametrize("seed", range(12))
def test_random_untidy_tables(seed):
    runs, marker = untidy(np.random.default_rng(seed))
    rows = fit(runs, inputs=["auto", "auto", []][seed % 3]).sample(4000)

    def shares(table):
        failed = table["y"].isna() if pd.isna(marker) else table["y"] == marker
        states = [failed, table["life"] == runs["life"].max(), table["high"], table["cracks"] == 0]
        return np.mean([*states, *(table["lot"] == lot for lot in "pqr")], axis=1)

    real = shares(runs)
    assert (np.abs(shares(rows) - real) < 3 * np.sqrt(real * (1 - real) / len(runs)) + 0.005).all()
    assert rows.drop(columns="y").notna().all(axis=None) and rows["cracks"].min() >= 0
    assert (rows["late"] >= rows["a"]).all() and rows["life"].max() <= runs["life"].max()
    assert rows["late"][rows["high"]].min() > rows["late"][~rows["high"]].max()
    assert rows["b"].equals(rows["b"].round(3))
