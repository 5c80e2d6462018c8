"""What score matching and the interpolants must both do."""

import copy

import numpy as np
import pytest
from devices import TORCH_DEVICE
from scipy.spatial import KDTree
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_limits

from manifold_generative.samplers.interpolants import StochasticInterpolant
from manifold_generative.samplers.learned import held_out_rows
from manifold_generative.samplers.score_matching import ScoreMatchingSampler
from manifold_generative.samplers.whitening import whiten


@pytest.fixture(params=[ScoreMatchingSampler, StochasticInterpolant])
def sampler(request):
    return request.param(random_state=0)


@pytest.fixture
def brief(sampler):
    return sampler.set_params(max_steps=30, hidden=(16, 16), validation_fraction=0)


def bent(n, seed=0):
    u = np.random.default_rng(seed).standard_normal((n, 3))
    return u + [0, 0, 2] * np.cos(2 * u[:, :1])


def test_whitening_is_exact_and_drops_what_does_not_vary():
    X = bent(50)
    X = np.c_[X * [1e-18, 1, 1e11], np.full(50, 14.62), X[:, 0] - X[:, 1]]
    whitening = whiten(X)
    white = whitening.encode(X)
    np.testing.assert_allclose(white.T @ white / 50, np.eye(3), atol=1e-12)
    np.testing.assert_allclose(whitening.decode(white), X, rtol=1e-9)


def test_copies_of_a_row_are_held_out_together():
    marks = held_out_rows(np.tile(bent(20), (10, 1)), 0.15, np.random.default_rng(0))
    assert marks.sum() == 30
    assert (marks.reshape(10, 20) == marks[:20]).all()


def test_estimator_checks(sampler):
    check_estimator(sampler.set_params(max_steps=2, hidden=(4,)), on_skip=None)


def test_seeds(brief):
    X = bent(60)
    first, second = brief.fit(X).sample(5), brief.sample(5)
    assert not np.isin(first, second).any()
    np.testing.assert_array_equal(brief.sample(5, 3), brief.sample(5, 3))
    np.testing.assert_array_equal([brief.fit(X).sample(5), brief.sample(5)], [first, second])


def test_the_public_attributes_are_the_whole_state(brief):
    brief.fit(bent(60))
    rebuilt = clone(brief)
    vars(rebuilt).update(copy.deepcopy({k: v for k, v in vars(brief).items() if k.endswith("_")}))
    np.testing.assert_array_equal(rebuilt.sample(9, 1), brief.sample(9, 1))


def test_units_do_not_matter_and_a_constant_stays(brief):
    X = np.c_[bent(60), np.full(60, 14.62)]
    scale, shift = np.array([1e-18, 1e11, 1, 1]), np.array([0, 0, 1e6, 0])
    plain, scaled = (brief.fit(table).sample(100) for table in (X, X * scale + shift))
    np.testing.assert_allclose((scaled - shift) / scale, plain, atol=1e-3)
    assert (scaled[:, 3] == 14.62).all()


def test_the_torch_route_agrees(brief):
    brief.set_params(validation_fraction=0.2)
    X = np.exp(bent(300))
    plain, routed = (brief.set_params(device=d).fit(X).sample(50) for d in ("cpu", TORCH_DEVICE))
    assert brief.n_steps_ > 0
    np.testing.assert_allclose(routed, plain, atol=0.01)


def test_threads_do_not_change_the_sde(brief):
    noisy = {"method": "sde"} if "method" in brief.get_params() else {"epsilon": 0.1}
    brief.set_params(**noisy).fit(bent(60))
    with threadpool_limits(1):
        alone = brief.sample(2100, 0)
    with threadpool_limits(2):
        np.testing.assert_array_equal(brief.sample(2100, 0), alone)


@pytest.mark.parametrize("shape", [(30, 200), (500, 1)])
def test_wide_and_narrow_tables_keep_their_spread(sampler, shape):
    X = np.random.default_rng(0).uniform(size=shape)
    rows = sampler.set_params(max_steps=300).fit(X).sample(2000)
    np.testing.assert_allclose(rows.std(axis=0), X.std(axis=0), rtol=0.1)


def test_stopping_keeps_a_small_table_from_being_memorised(sampler):
    X, fresh = bent(40), bent(2000, seed=1)

    def novelty(rows):
        return np.median(KDTree(X).query(rows)[0]) / np.median(KDTree(X).query(fresh)[0])

    rows = sampler.fit(np.tile(X, (5, 1))).sample(2000)
    assert novelty(rows) > 0.8
    np.testing.assert_allclose(rows.std(axis=0), X.std(axis=0), rtol=0.1)
    assert novelty(sampler.set_params(validation_fraction=0).fit(X).sample(500)) < 0.6


def test_far_blobs_keep_their_shares(sampler):
    X = np.random.default_rng(0).standard_normal((100, 2)) + np.repeat([[0, 0], [100, 0]], 50, 0)
    x = sampler.fit(X).sample(2000)[:, 0]
    assert np.mean(x > 50) == pytest.approx(0.5, abs=0.06)
    assert np.mean(abs(x - 50) < 40) < 0.03


@pytest.mark.parametrize(
    "options",
    [
        {"max_steps": 0},
        {"validation_fraction": 1},
        {"hidden": 64},
        {"batch_size": 0},
        {"learning_rate": np.nan},
        {"device": "abacus"},
    ],
)
def test_bad_options_are_named(sampler, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        sampler.set_params(**options).fit(bent(20))


def test_identical_rows_are_refused(sampler):
    with pytest.raises(ValueError, match="all 5 rows are the same"):
        sampler.fit(np.full((5, 2), 0.1))
