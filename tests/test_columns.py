"""Columns keep their nature: names, types, inferred rules, and what the user declares."""

import numpy as np
import pandas as pd
import pytest

from manifold_generative import ManifoldGenerator

SIZES = pd.CategoricalDtype(["small", "medium", "large", "unused"], ordered=True)


def fit(runs, **options):
    return ManifoldGenerator(random_state=0, **options).fit(runs)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def typed():
    rng, n = np.random.default_rng(1), 200
    x = rng.normal(size=n)
    runs = pd.DataFrame(
        {
            "x (mm)": x,
            "broken": x > 0.5,
            "cycles": (1000 + 200 * x + rng.normal(0, 50, n)).astype(np.int32),
            "grey": rng.normal(200, 35, n).clip(0, 255).astype(np.uint8),
            "single": rng.normal(size=n).astype(np.float32),
            "count": pd.array(rng.poisson(15, n), dtype="Int64"),
            "reading": pd.array(rng.normal(size=n), dtype="Float64"),
            "checked": pd.array(rng.random(n) < 0.3, dtype="boolean"),
            "lot": pd.array(rng.choice(["A", "B", "C"], n), dtype="string"),
            "rig": rng.choice(["north", "south"], n),
            "site": pd.Series(["here"] * n, dtype=object),
            "size": pd.Categorical.from_codes(np.digitize(x, [-0.5, 0.5]), dtype=SIZES),
            "resin": pd.Categorical(rng.choice(["epoxy", "vinyl"], n)),
            7: 3,
        }
    )
    model = fit(runs)
    return runs, model, model.sample(4000, 0)


@pytest.fixture(scope="module")
def natures():
    rng, n = np.random.default_rng(2), 300
    return pd.DataFrame(
        {
            "pressure": 14.62,
            "setting": rng.choice([20.0, 100.0, 150.0], n),
            "cracks": rng.poisson(20, n).astype(float),
            "strain": rng.lognormal(0, 0.5, n) * (rng.random(n) < 0.4),
            "load": rng.lognormal(0, 0.8, n),
            "design": rng.uniform(0.8, 1.2, n),
            "margin": np.abs(rng.normal(3, 1, n)),
        }
    )


def test_names_order_and_types_come_back(typed):
    runs, model, rows = typed
    for table in (
        rows,
        model.sample(1),
        model.sample(9, given={"lot": "B", "cycles": 1000}),
        model.inverse_transform(model.transform(runs[:5])),
    ):
        pd.testing.assert_series_equal(table.dtypes, runs.dtypes)
        assert table.index.equals(pd.RangeIndex(len(table)))
        assert table.notna().all(axis=None)
    assert model.columns_ == runs.columns.tolist()


def test_categories_keep_their_shares(typed):
    runs, _, rows = typed
    for label in ("broken", "checked", "lot", "rig", "site", "size", "resin"):
        shares = [table[label].value_counts(normalize=True).to_dict() for table in (rows, runs)]
        assert shares[0] == pytest.approx(shares[1], abs=0.05), label
    assert not (rows["size"] == "unused").any()


def test_categories_follow_the_numbers_that_decide_them(typed):
    rows = typed[2]
    assert (rows.broken == (rows["x (mm)"] > 0.5)).mean() > 0.88
    assert (rows.broken == (rows["size"] == "large")).mean() > 0.99


def test_a_narrow_integer_does_not_wrap_round(typed):
    runs, _, rows = typed
    assert rows.grey.min() > 30
    assert rows.grey.mean() == pytest.approx(runs.grey.mean(), abs=4)


def test_transform_matches_columns_by_name(typed):
    runs, model, _ = typed
    np.testing.assert_array_equal(model.transform(runs.iloc[:, ::-1]), model.transform(runs))
    with pytest.raises(ValueError, match="cycles"):
        model.transform(runs.drop(columns="cycles"))


def test_inferred_rules_are_listed_and_kept(natures):
    model = fit(natures)
    rules, rows = model.rules_, model.sample(10_000)
    kinds = ["constant", "levels", "integer", "zero_inflated", "positive", "real", "real"]
    assert {label: rule.kind for label, rule in rules.items()} == dict(
        zip(natures, kinds, strict=True)
    )
    assert rules["setting"].levels == (20, 100, 150)
    assert (rules["design"].low, rules["design"].high) == pytest.approx((0.8, 1.2), abs=0.01)
    assert rules["margin"].low == -np.inf
    for label, rule in rules.items():
        assert rows[label].between(rule.low, rule.high).all(), label
    assert (rows.cracks == rows.cracks.round()).all()
    assert rows.load.min() > 0


def test_every_rule_can_be_overridden(natures):
    freed = dict.fromkeys(["setting", "cracks", "strain", "design"], "real")
    model = fit(natures, rules=freed | {"margin": "positive", "load": "levels"})
    rows = model.sample(5000)
    assert {model.rules_[label].kind for label in freed} == {"real"}
    assert rows[list(freed)].nunique().min() > 4900
    assert not rows.design.between(0.8, 1.2).all()
    assert rows.margin.min() >= 0
    assert rows.load.isin(natures.load).all()


def test_a_refit_forgets_the_old_rules(natures):
    model = fit(natures[["load", "design"]][:50])
    assert list(model.rules_) == ["load", "design"]
    assert list(model.fit(natures.to_numpy()[:50, -3:]).rules_) == [0, 1, 2]
    assert not hasattr(model, "feature_names_in_")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": {"lod": "real"}}, r"lod.*load"),
        ({"rules": {"load": "whole"}}, r"'load'.*'integer'"),
        ({"rules": {"load": "integer"}}, r"'load'.*whole numbers"),
        ({"rules": ["load"]}, "rules"),
        ({"bounds": {"load": 3}}, r"'load'.*pair"),
        ({"bounds": {"load": (2, 1)}}, "low <= high"),
        ({"bounds": {"design": (5, 6)}}, r"no run.*'design'"),
        ({"bounds": (0, 1)}, "bounds"),
        ({"rising": ["load"]}, "two columns"),
        ({"rising": ["load", "desing"]}, r"desing.*design"),
        ({"where": "load > 0"}, "where"),
    ],
)
def test_a_wrong_declaration_is_named(natures, options, message):
    with pytest.raises(ValueError, match=message):
        fit(natures[:30], **options).sample(5)


def test_bounds_hold_without_a_pile_up(natures):
    bounds = {"margin": (2.0, None), "load": (None, 3.0), "cracks": (15, 25), "setting": (50, 200)}
    model = fit(natures, bounds=bounds)
    for rows in (model.sample(3000), model.sample(3000, given={"design": 1.0})):
        assert 2 <= rows.margin.min() < 2.05
        assert 2.7 < rows.load.max() <= 3
        assert rows.margin.value_counts().max() < 10
        assert set(rows.cracks) == set(range(15, 26))
        assert set(rows.setting) == {100, 150}


def test_a_loose_bound_changes_nothing(rng):
    rows = fit(rng.normal(size=(200, 2)), bounds={0: (-20, 20)}).sample(10_000)
    assert np.abs(rows).max() < 6


def test_rising_curves_never_fall(rng):
    steps = rng.exponential(0.1, (150, 8)) ** 2
    runs = pd.DataFrame(rng.normal(size=(150, 1)) + steps.cumsum(1), columns=list("abcdefgh"))
    curves = [list("abcd"), list("efgh")]
    model = fit(runs, rising=curves)
    assert model.rules_["c"].rising
    for given in (None, {"c": 0.2}, {"b": (0.2, 0.21)}):
        rows = model.sample(1000, given=given)
        assert all((np.diff(rows[curve], axis=1) >= 0).all() for curve in curves)
    assert model.sample(2000).d.std() == pytest.approx(runs.d.std(), rel=0.15)


def test_a_declared_predicate_holds_in_every_kind_of_draw(natures):
    def possible(rows):
        return rows.margin > rows.load

    model = fit(natures[["margin", "load", "design"]], where=possible)
    narrowed = model.sample(500, where=lambda rows: rows.design > 1)
    assert (narrowed.design > 1).all()
    for rows in (narrowed, model.sample(500, given={"load": 2.5}), *model.sample_batches(500)):
        assert len(rows) == 500
        assert possible(rows).all()
    assert model.predict_quantiles({"load": 2.5}, [0.0])[0.0].margin.item() > 2.5


@pytest.mark.parametrize("law", ["normal", "uniform", "lognormal"])
def test_an_exact_sum_stays_exact(rng, law):
    a, b, c = getattr(rng, law)(size=(3, 200))
    model = fit(pd.DataFrame({"a": a, "b": b, "total": a + 2 * b, "c": c}))
    for rows in (model.sample(2000), model.sample(2000, given={"a": 0.5})):
        assert np.abs(rows.a + 2 * rows.b - rows.total).max() < 1e-6


def test_fractions_still_add_up_to_one(rng):
    rows = fit(rng.dirichlet([2, 1, 5], 200), bounds=dict.fromkeys(range(3), (0, 1))).sample(3000)
    assert rows.min() >= 0
    np.testing.assert_allclose(rows.sum(1), 1, atol=1e-6)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int16])
def test_an_array_gives_an_array_of_its_type(rng, dtype):
    runs = rng.normal(0, 100, (40, 3)).astype(dtype)
    before = runs.copy()
    rows = fit(runs, bounds={1: (-150, None)}).sample(200, given={0: 10})
    assert isinstance(rows, np.ndarray)
    assert rows.dtype == dtype
    assert (rows[:, 0] == 10).all()
    assert rows[:, 1].min() >= -150
    np.testing.assert_array_equal(runs, before)


def test_lists_are_read_as_an_array(rng):
    runs = rng.normal(size=(30, 2))
    np.testing.assert_array_equal(fit(runs.tolist()).sample(9), fit(runs).sample(9))


def test_a_table_of_categories_alone(rng):
    runs = pd.DataFrame({label: rng.choice(list("pqr"), 200) for label in "abc"})
    runs["d"] = runs.a.str.upper()
    rows = fit(runs).sample(2000)
    assert (rows.d == rows.a.str.upper()).all()
    assert (rows.b == "p").mean() == pytest.approx((runs.b == "p").mean(), abs=0.06)


def test_identifiers_and_repeated_names_are_refused(natures):
    with pytest.raises(ValueError, match=r"'run'.*leave it out"):
        fit(natures.assign(run=[f"run {i}" for i in natures.index]))
    with pytest.raises(ValueError, match="load"):
        fit(natures[["load", "load", "design"]])
