"""Inputs that break tools of this kind, and scikit-learn's conventions, through the generator."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from manifold_generative import ManifoldGenerator


def fit(runs, **options):
    return ManifoldGenerator(random_state=0, **options).fit(runs)


def bent_sheet(n):
    rng = np.random.default_rng(1)
    a, b = rng.uniform(-1, 1, n), rng.normal(size=n)
    return pd.DataFrame({"load": a, "drift": b, "stress": a**2 + 0.3 * b + rng.normal(0, 0.05, n)})


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def runs():
    return bent_sheet(200)


@pytest.fixture(scope="module")
def model(runs):
    return fit(runs)


@pytest.fixture(scope="module")
def awkward():
    "A table with one column of each awkward kind, its model, and rows from it."
    rng, n = np.random.default_rng(2), 300
    margin = rng.normal(3, 1, 2 * n)
    runs = pd.DataFrame(
        {
            "pressure": 14.62,
            "strain": rng.lognormal(0, 1, n) * (rng.permutation(n) >= 0.6 * n),
            "margin": margin[margin > 0][:n],
            "cracks": rng.poisson(20, n),
            "setting": rng.choice([0.1, 0.25, 0.7, 1.5, 4.0, 9.3], n),
            "temperature": rng.uniform(-80, 40, n),
        }
    )
    model = fit(runs)
    return runs, model, model.sample(30_000, random_state=0)


def test_two_far_blobs_keep_their_shares_and_spreads(rng):
    blobs = rng.normal(size=(50, 2)), rng.normal([100, 0], 0.3, (50, 2))
    rows = fit(np.concat(blobs)).sample(4000)
    right = rows[:, 0] > 50
    assert right.mean() == pytest.approx(0.5, abs=0.05)
    for blob, drawn in zip(blobs, (rows[~right], rows[right]), strict=True):
        np.testing.assert_allclose(drawn.std(0), blob.std(0), rtol=0.25)
        assert (np.abs(drawn - blob.mean(0)) < 7 * blob.std(0)).all()


@pytest.mark.parametrize("far", [[1e4, 0, 0], [30, 30, 30]])
def test_one_far_outlier_leaves_the_others_alone(runs, model, far):
    rows = fit(np.r_[runs, [far]]).sample(4000)
    near, without = rows[np.abs(rows).max(1) < 8], model.sample(4000, 0).to_numpy()
    assert len(near) > 0.98 * len(rows)
    assert ks_2samp(near, without).statistic.max() < 0.06
    scatter = [np.std(x[:, 2] - x[:, 0] ** 2 - 0.3 * x[:, 1]) for x in (near, without)]
    assert scatter[0] == pytest.approx(scatter[1], rel=0.3)


def test_an_even_circle_fitted_twice_gives_the_same_model():
    angle = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    circle = np.c_[np.cos(angle), np.sin(angle)]
    first, second = fit(circle), fit(circle)
    np.testing.assert_array_equal(first.transform(circle), second.transform(circle))
    np.testing.assert_array_equal(rows := first.sample(1000), second.sample(1000))
    assert np.abs(np.hypot(*rows.T) - 1).mean() < 0.005


@pytest.mark.parametrize("shape", [(30, 200), (500, 1)])
def test_very_wide_and_very_narrow_tables(rng, shape):
    runs = rng.normal(size=shape)
    rows = fit(runs).sample(2000)
    assert rows.shape == (2000, shape[1])
    assert np.median(rows.std(0) / runs.std(0)) == pytest.approx(1, abs=0.15)
    assert len(np.unique(rows[:, 0])) > 1990


def test_too_few_rows_get_both_numbers(runs):
    with pytest.raises(ValueError, match=r"at least 10 distinct rows.* has 7"):
        fit(runs[:7])
    with pytest.raises(ValueError, match=r"at least 10 distinct rows.* has 4"):
        fit(pd.concat([runs[:4]] * 10))


def test_repeated_rows_are_transformed_in_order(runs):
    repeated = runs.to_numpy()[:20].repeat(10, axis=0)
    model = fit(repeated)
    phi = model.transform(repeated)
    assert len(phi) == 200
    np.testing.assert_allclose(phi, model.transform(repeated[::10]).repeat(10, axis=0), atol=1e-9)
    assert len(np.unique(phi.round(6), axis=0)) == 20
    assert len(np.unique(model.sample(500), axis=0)) == 500


@pytest.mark.filterwarnings("error")
def test_transform_of_few_rows_and_of_a_far_point(runs, model):
    phi = model.transform(runs)
    for n in (7, 3, 1):  # three rows of three columns make a square
        np.testing.assert_allclose(model.transform(runs[:n]), phi[:n], atol=1e-9)
    for distance in (1e3, 1e30):
        assert np.isfinite(model.transform(runs[:1] + distance)).all()


def test_a_square_batch_is_lifted_as_its_rows_are(runs, model):
    phi = model.transform(runs)
    square = phi[: phi.shape[1]]
    one_by_one = pd.concat([model.inverse_transform(row[None]) for row in square])
    np.testing.assert_allclose(model.inverse_transform(square), one_by_one, atol=1e-5)


@pytest.mark.parametrize(
    ("scale", "shift"), [(1e-18, 0), (1e11, 0), (1, 1e6), ([1e-18, 1e11, 1], [0, 0, 1e6])]
)
def test_units_do_not_change_the_distribution(runs, model, scale, shift):
    rows = (fit(runs * scale + shift).sample(5000, 0) - shift) / scale
    assert ks_2samp(rows, model.sample(5000, 0), method="asymp").statistic.max() < 0.04
    scaled, plain = (r.stress - r.load**2 - 0.3 * r.drift for r in (rows, model.sample(5000, 0)))
    assert scaled.std() == pytest.approx(plain.std(), rel=0.1)
    assert scaled.std() == pytest.approx(0.05, rel=0.4)


def test_a_constant_is_exact(awkward):
    assert (awkward[2].pressure == 14.62).all()


def test_a_mass_at_zero_is_kept(awkward):
    runs, _, rows = awkward
    assert rows.strain.min() == 0
    assert (rows.strain == 0).mean() == pytest.approx(0.6, abs=0.04)
    assert ks_2samp(rows.strain[rows.strain > 0], runs.strain[runs.strain > 0]).statistic < 0.1


def test_a_rare_failure_is_not_erased(awkward):
    runs, _, rows = awkward
    assert runs.margin.min() > 0
    assert 0.0002 < (rows.margin < 0).mean() < 0.008  # the truth is 0.00135


def test_integers_and_levels(awkward):
    runs, _, rows = awkward
    assert rows.cracks.dtype == np.int64
    assert rows.cracks.std() == pytest.approx(runs.cracks.std(), rel=0.1)
    shares = [table.setting.value_counts(normalize=True).to_dict() for table in (rows, runs)]
    assert shares[0] == pytest.approx(shares[1], abs=0.03)


@pytest.mark.parametrize("value", [0.0, -50.0])
def test_zero_and_negative_conditions_are_held(awkward, value):
    rows = awkward[1].sample(137, 0, given={"temperature": value})
    assert rows.temperature.tolist() == [value] * 137


def test_unsupported_conditions_are_explained(model):
    with pytest.raises(ValueError, match=r"'load' = 50 .* supported range, -1\.\d+ to 1\.\d+"):
        model.sample(5, given={"load": 50})
    with pytest.raises(ValueError, match=r"'load' in \(50, 60\) .* supported range"):
        model.sample(5, given={"load": (50, 60)})
    with pytest.raises(ValueError, match=r"supported range.* nearest"):
        model.sample(5, given={"load": 0.0, "drift": -2.0, "stress": 1.4})
    with pytest.raises(ValueError, match=r"strses.*stress"):
        model.sample(5, given={"strses": 0.5})


@pytest.mark.parametrize("cell", [np.inf, "failed"])
def test_a_bad_cell_is_named(runs, model, cell):
    spoilt = runs.astype(object) if isinstance(cell, str) else runs.copy()
    spoilt.loc[117, "drift"] = cell
    for call in (fit, model.transform):
        with pytest.raises(ValueError, match=r"117.*drift|drift.*117"):
            call(spoilt)


def test_calls_differ_and_repeat_after_a_refit(runs):
    model = fit(runs[:60])
    first, second = model.sample(20), model.sample(20)
    assert not first.isin(second.to_numpy().ravel()).any(axis=None)
    model.fit(runs[:60])
    assert model.sample(20).equals(first)
    assert model.sample(20).equals(second)


def test_strange_names_survive_a_model_file(rng, tmp_path):
    names = ["=1+1", "<script>", "$a_{$", "σ (MPa)"]
    fit(pd.DataFrame(rng.normal(size=(40, 4)), columns=names)).save(tmp_path / "model")
    rows = ManifoldGenerator.load(tmp_path / "model").sample(5, given={"$a_{$": 0.0})
    assert rows.columns.tolist() == names


@parametrize_with_checks([ManifoldGenerator(random_state=0)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_clone_has_the_options_and_no_fit(runs):
    model = fit(runs[:40], bounds={"load": (-1, 1)}, support="neighbors")
    twin = clone(model)
    assert twin.get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        twin.sample(5)
    assert twin.fit(runs[:40]).sample(5).equals(model.sample(5))


def test_a_pipeline_regresses_on_the_coordinates(runs):
    pipeline = make_pipeline(ManifoldGenerator(random_state=0), LinearRegression())
    pipeline.fit(runs[:150], runs.drift[:150])
    assert pipeline.score(runs[150:], runs.drift[150:]) > 0.5
    assert len(pipeline[:-1].get_feature_names_out()) == pipeline[-1].n_features_in_


def test_a_pickled_model_draws_the_same_rows(awkward):
    model = awkward[1]
    twin = pickle.loads(pickle.dumps(model))
    assert twin.sample(50, 3).equals(model.sample(50, 3))
    assert twin.rules_ == model.rules_
