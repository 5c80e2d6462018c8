"""A saved generator draws the same rows when it is loaded, now and in later versions."""

import numpy as np
import pandas as pd
import pytest
from devices import TORCH_DEVICE
from scipy.stats import ks_2samp

from manifold_generative import ManifoldGenerator, PLoM
from manifold_generative.datasets import make_oscillator, make_s_ribbon
from manifold_generative.registry import CLASSES, SAMPLERS
from scripts.make_model_fixtures import (
    FIXTURES,
    NAMES,
    reference_rows,
    small_model,
    small_table,
)


def reloaded(model, folder, **options):
    model.save(folder / "model")
    return ManifoldGenerator.load(folder / "model", **options)


def share_of_equal_rows(rows, expected):
    """The share of rows that agree to 1% of each column's spread.

    Another processor rounds differently, and that can tip a few draws into another patch.
    """
    numbers = expected.select_dtypes("number")
    close = (rows[numbers.columns] - numbers).abs() <= 0.01 * numbers.std()
    return (close.all(axis=1) & (rows.lot == expected.lot)).mean()


@pytest.fixture(scope="module", params=NAMES)
def model(request):
    return small_model(request.param).fit(small_table())


def test_a_loaded_model_gives_the_same_answers(model, tmp_path):
    loaded, runs = reloaded(model, tmp_path), small_table()
    pd.testing.assert_frame_equal(reference_rows(loaded), reference_rows(model), check_exact=True)
    np.testing.assert_array_equal(loaded.transform(runs), model.transform(runs))
    assert (loaded.rules_, loaded.notes_) == (model.rules_, model.notes_)
    assert loaded.get_params() == model.get_params()
    options = {"n": 200, "n_refits": 10, "random_state": 0}
    first, second = (m.estimate(lambda rows: rows.slip > 0, **options) for m in (loaded, model))
    assert first == second


def test_a_loaded_model_draws_fresh_rows_without_a_seed(model, tmp_path):
    first, second = reloaded(model, tmp_path), reloaded(model, tmp_path)
    assert pd.concat([m.sample(20) for m in (first, first, second)]).stress.is_unique


def test_a_loaded_model_runs_on_another_device(model, tmp_path):
    loaded = reloaded(model, tmp_path, device=TORCH_DEVICE)
    assert loaded.device == loaded.sampler_.device == loaded.lift_.device == TORCH_DEVICE
    # torch has its own random numbers, so only the distributions need agree.
    stresses = [m.sample(2000, 0).stress for m in (loaded, model)]
    assert ks_2samp(*stresses, method="asymp").statistic < 0.06


def test_options_types_and_a_sampler_object_are_saved(tmp_path):
    runs = small_table().astype({"cycles": "int32", "stress": "float32"})
    runs["lot"] = pd.Categorical(runs.lot, ["B", "A"], ordered=True)
    options = {"rising": ["slip", "load"], "rules": {"stress": "positive"}, "support": "neighbors"}
    model = ManifoldGenerator(PLoM(), random_state=np.random.default_rng(0), **options).fit(runs)
    twice = reloaded(reloaded(model, tmp_path), tmp_path)
    pd.testing.assert_frame_equal(twice.sample(30, 0), model.sample(30, 0), check_exact=True)
    pd.testing.assert_series_equal(twice.sample(1).dtypes, runs.dtypes)


def test_a_model_of_an_array_is_saved(tmp_path):
    runs = np.r_[np.random.default_rng(0).normal(size=(40, 60)), np.full((1, 60), 1e4)]
    model = ManifoldGenerator(bounds={3: (-5, None)}, random_state=0).fit(runs)
    np.testing.assert_array_equal(reloaded(model, tmp_path).sample(99, 0), model.sample(99, 0))


class HomeMade(PLoM):
    pass


def is_possible(rows):
    return rows.load > 1.1


@pytest.mark.parametrize(
    ("options", "name"),
    [({"sampler": HomeMade()}, "HomeMade"), ({"where": is_possible}, "is_possible")],
)
def test_a_users_code_is_refused_by_name(options, name, tmp_path):
    model = ManifoldGenerator(random_state=0, **options).fit(small_table(30))
    with pytest.raises(ValueError, match=name):
        model.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", SAMPLERS)
def test_format_1_opens_whole(name, tmp_path):
    path, runs = FIXTURES / "format_1" / f"{name}.model", small_table()
    model, expected = ManifoldGenerator.load(path), pd.read_csv(path.with_suffix(".csv"))
    assert model.get_params() == small_model("auto" if name == "mcs" else name).get_params()
    assert isinstance(model.sampler_, CLASSES[SAMPLERS[name]])
    held = model.schema_.table(model.model_.table.runs).sort_values("load", ignore_index=True)
    pd.testing.assert_frame_equal(held, runs.sort_values("load", ignore_index=True))
    kinds = [rule.kind for rule in model.rules_.values()]
    assert kinds == ["levels", "real", "integer", "zero_inflated", "real"]
    assert (model.rules_["load"].low, model.rules_["load"].high) == (1, 2)

    rows = reference_rows(model)
    pd.testing.assert_series_equal(rows.dtypes, expected.dtypes)
    assert ks_2samp(reference_rows(model, 1000).stress, expected.stress).pvalue > 0.01
    for again in (ManifoldGenerator.load(path), reloaded(model, tmp_path)):
        pd.testing.assert_frame_equal(reference_rows(again), rows, check_exact=True)


@pytest.mark.parametrize("name", NAMES)
def test_format_2_still_gives_its_rows(name):
    path = FIXTURES / "format_2" / f"{name}.model"
    model, expected = ManifoldGenerator.load(path), pd.read_csv(path.with_suffix(".csv"))
    rows = reference_rows(model)
    pd.testing.assert_series_equal(rows.dtypes, expected.dtypes)
    assert share_of_equal_rows(rows, expected) > 0.9


@pytest.mark.parametrize(
    ("runs", "options"),
    [
        (make_oscillator(150, 0), {}),
        (make_s_ribbon(600, 0), {}),
        (make_s_ribbon(200, 0), {"residuals": False}),
        (pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3))), {"inputs": []}),
    ],
    ids=["hidden coordinate", "diffusion", "plain lift", "mixture"],
)
def test_every_route_is_saved(runs, options, tmp_path):
    model = ManifoldGenerator(random_state=0, **options).fit(runs)
    loaded = reloaded(model, tmp_path)
    pd.testing.assert_frame_equal(loaded.sample(50, 0), model.sample(50, 0), check_exact=True)
    pd.testing.assert_frame_equal(loaded.accuracy_, model.accuracy_)
    assert (loaded.notes_, loaded.inputs_) == (model.notes_, model.inputs_)
