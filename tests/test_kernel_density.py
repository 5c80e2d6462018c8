"""The variance-preserving kernel density, and the two samplers that aim at it."""

from functools import partial

import numpy as np
import pytest
from devices import TORCH_DEVICE
from scipy.spatial.distance import cdist
from scipy.stats import kstest
from sklearn.utils.estimator_checks import check_estimator

from manifold_generative.numerics.networks import Network
from manifold_generative.samplers.flow_map import FlowMap
from manifold_generative.samplers.kernel_density import (
    KernelDensity,
    fit_kernel_density,
    silverman_width,
)
from manifold_generative.samplers.neural_mapping import MonteCarloScoreSampler
from manifold_generative.samplers.plom import PLoM
from manifold_generative.tables.model_file import load_model, save_model

both = pytest.mark.parametrize(
    "make",
    [partial(MonteCarloScoreSampler, random_state=0), partial(PLoM, random_state=0)],
    ids=["mcs", "plom"],
)


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


@pytest.mark.parametrize("smoothing", ["auto", "silverman", 0.3])
def test_the_density_has_the_mean_and_covariance_of_the_rows(smoothing):
    X = normal(100, 3) @ normal(3, 3) + 50 * (np.arange(100) < 30)[:, None]
    q = fit_kernel_density(X, smoothing, np.random.default_rng(0))
    covariance = np.cov(q.centers.T, bias=True) + q.width**2 * np.eye(3)
    np.testing.assert_allclose(q.to_columns.T @ covariance @ q.to_columns, np.cov(X.T))
    np.testing.assert_allclose(q.decode(q.centers / q.shrinkage), X, atol=1e-9)


def test_equation_31_is_a_quotient():
    s = (4 / (100 * 4)) ** (1 / 6)
    assert (silverman_width(100, 2) / s) ** 2 * 0.99 + silverman_width(
        100, 2
    ) ** 2 == pytest.approx(1)


@pytest.mark.parametrize(
    "sampler",
    [MonteCarloScoreSampler(0.5, 64, 4, hidden=(4,), training_steps=5), PLoM("full", 10.0, 0.5)],
    ids=["mcs", "plom"],
)
def test_scikit_learn_conventions(sampler):
    check_estimator(sampler, on_skip=None)


@both
@pytest.mark.parametrize("shape", [(30, 200), (500, 1), (40, 3), (1500, 2)])
def test_samples_are_new_and_keep_the_spread(make, shape):
    X, fresh = normal(*shape), normal(2000, shape[1], seed=1)
    rows = make().fit(X).sample(4001)
    assert rows.shape == (4001, shape[1])
    np.testing.assert_allclose(rows.std(axis=0), X.std(axis=0), rtol=0.08)
    made, real = (np.median(cdist(x[:2000], X).min(axis=1)) for x in (rows, fresh))
    assert made > 0.8 * real
    assert len(X) < 1000 or kstest(rows[:, 0], "norm").statistic < 0.04


@both
def test_repeated_rows_are_not_copied(make):
    X = np.repeat(normal(20, 3), 10, axis=0)
    assert np.median(cdist(make().fit(X).sample(500), X).min(axis=1)) > 0.3


@both
def test_units_and_constant_columns(make):
    X = np.c_[normal(150, 3), np.full(150, 14.62)]
    scale, shift = np.array([1e-18, 1e11, 1, 1]), np.array([0, 0, 1e6, 0])
    plain, moved = (make().fit(rows).sample(300) for rows in (X, X * scale + shift))
    np.testing.assert_allclose((moved - shift) / scale, plain, atol=0.02)
    assert (moved[:, 3] == 14.62).all()


@pytest.mark.parametrize(("make", "strays"), [(MonteCarloScoreSampler, 0.05), (PLoM, 0)])
def test_two_distant_blobs(make, strays):
    X = normal(100, 2) + np.repeat([[0, 0], [100, 0]], 50, axis=0)
    x = make(random_state=0).fit(X).sample(4000)[:, 0]
    assert (x > 50).mean() == pytest.approx(0.5, abs=0.04)
    assert ((x > 8) & (x < 92)).mean() <= strays
    assert 0.7 < x[x < 8].std() < 2


def test_plom_is_not_blurred_by_an_outlier():
    X = np.vstack([normal(200, 2), [[1000, 1000]]])
    rows = PLoM(random_state=0).fit(X).sample(4000)
    np.testing.assert_allclose(rows[rows[:, 0] < 500].std(axis=0), X[:-1].std(axis=0), rtol=0.25)


@both
def test_a_sphere_stays_hollow(make):
    X = normal(1000, 3)
    rows = make().fit(X / np.linalg.norm(X, axis=1, keepdims=True)).sample(2000)
    assert np.quantile(abs(np.linalg.norm(rows, axis=1) - 1), 0.9) < 0.12


@both
def test_seeds_and_the_torch_route(make):
    X = normal(80, 2) ** 2
    first, second = make().fit(X), make().fit(X)
    rows = first.sample(4000)
    np.testing.assert_array_equal(rows, second.sample(4000))
    assert not np.isin(first.sample(5), rows).any()
    np.testing.assert_array_equal(first.sample(5, 1), second.sample(5, 1))
    quartiles = [
        np.quantile(x, [0.25, 0.5, 0.75], axis=0)
        for x in (rows, make(device=TORCH_DEVICE).fit(X).sample(4000))
    ]
    np.testing.assert_allclose(*quartiles, atol=0.15)


@both
def test_bad_input_is_named(make):
    with pytest.raises(ValueError, match="all 5 rows are the same"):
        make().fit(np.ones((5, 2)))
    with pytest.raises(ValueError, match="smoothing must be below 1"):
        make(smoothing=2).fit(normal(9, 2))


@both
def test_a_saved_sampler_gives_the_same_rows(make, tmp_path):
    sampler = make().fit(normal(60, 2) ** 2)
    classes = {c.__name__: c for c in (type(sampler), KernelDensity, FlowMap, Network)}
    save_model(tmp_path / "model.npz", sampler, classes)
    loaded = load_model(tmp_path / "model.npz", classes)
    np.testing.assert_array_equal(loaded.sample(50, 1), sampler.sample(50, 1))
