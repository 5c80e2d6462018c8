"""The local mixture alone, against the moments and the surfaces that it must keep."""

import numpy as np
import pytest
from scipy import stats

from manifold_generative.columns.evidence import Evidence
from manifold_generative.columns.schema import Schema
from manifold_generative.columns.training import Training, distinct_runs
from manifold_generative.mixture.charts import Neighbourhoods, exponents, fit_charts
from manifold_generative.mixture.cover import cover
from manifold_generative.mixture.encoded import Encoded
from manifold_generative.mixture.law import Mixture
from manifold_generative.mixture.patches import fit_patches
from manifold_generative.mixture.tuning import clean_dimension


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def mixture(runs, rng):
    schema, values = Schema.of(runs)
    training = Training.of(*distinct_runs(values, rng), schema)
    return Mixture.fit(Encoded.of_training(training, [], rng), rng)


def given(law, columns, values, n, rng):
    far = np.full(law.table.runs.shape[1], np.inf)
    evidence = Evidence(np.array(columns), np.array([values]), np.zeros(len(columns)), -far, far)
    return law.proposal(evidence)(np.zeros(n, dtype=int), rng)[0]


def torus(n, rng):
    a, b = rng.uniform(0, 2 * np.pi, (2, n))
    return np.c_[(1 + 0.4 * np.cos(b))[:, None] * np.c_[np.cos(a), np.sin(a)], 0.4 * np.sin(b)]


def test_a_chart_straightens_a_paraboloid(rng):
    t = rng.normal(size=(20, 2)) * [1, 0.6]
    t = np.r_[t, -t]  # symmetric, so that the principal plane is the tangent plane
    z = np.c_[t, 0.1 * t[:, 0] ** 2 - 0.05 * t.prod(1)]
    chart = fit_charts(z, Neighbourhoods.even(np.arange(40)[None]))
    assert np.abs(chart.straighten(z[None], exponents(40, 3))[..., 2]).max() < 1e-6


@pytest.mark.parametrize("k", [6, 40])
def test_a_cover_shares_out_each_rows_weight(k, rng):
    z, weights = rng.standard_t(3, (300, 4)), rng.dirichlet(np.ones(300))
    members, mass, _ = cover(z, k, weights, rng)
    np.testing.assert_allclose(np.bincount(members.ravel(), mass.ravel()), weights)


@pytest.mark.parametrize("shrinkage", [0, 0.4])
def test_patches_have_the_runs_mean_and_covariance(shrinkage, rng):
    z = rng.gamma(2, size=(300, 5)) @ rng.normal(size=(5, 5))
    patches = fit_patches(z, np.full(300, 1 / 300), 16, shrinkage, rng)
    draws = patches.place(*patches.draw(patches.weights, 200_000, rng))
    np.testing.assert_allclose((draws.mean(0) - z.mean(0)) / z.std(0), 0, atol=0.01)
    np.testing.assert_allclose(draws.std(0), z.std(0), rtol=0.02)
    np.testing.assert_allclose(np.corrcoef(draws.T), np.corrcoef(z.T), atol=0.02)


def test_bounded_scores_have_unit_variance_and_map_back_to_normal_ones(rng):
    patches = fit_patches(torus(600, rng), np.full(600, 1 / 600), 32, 0.0, rng)
    patch = np.full(50_000, patches.along.sum(1).argmax())
    xi = patches.scores(patch, rng)
    assert np.hypot(*xi.T[:2]).max() < np.sqrt(6)
    np.testing.assert_allclose(np.cov(xi.T), np.eye(3), atol=0.03)
    assert stats.kstest(patches.normal(patch, xi)[:, 0], "norm").statistic < 0.01


def test_a_clean_surface_is_told_from_a_noisy_one(rng):
    assert clean_dimension(torus(1500, rng), rng) == 2
    assert clean_dimension(torus(1500, rng) + rng.normal(0, 0.1, (1500, 3)), rng) == 0


def test_the_torus_is_kept_to(rng):
    x, y, z = mixture(torus(1500, rng), rng).draw(10_000, rng).T
    assert np.sqrt(np.mean((np.hypot(np.hypot(x, y) - 1, z) - 0.4) ** 2)) < 0.003


def test_a_gaussian_has_its_textbook_conditional(rng):
    x, e = stats.norm.ppf(stats.qmc.Halton(2, seed=0).random(1000).T)
    y = given(mixture(np.c_[x, 0.8 * x + 0.6 * e], rng), [0], [1.0], 5000, rng)[:, 1]
    assert (y.mean(), y.std()) == pytest.approx((0.8, 0.6), abs=0.06)


def test_a_linear_law_is_exact_under_a_condition(rng):
    runs = torus(500, rng)
    rows = given(mixture(np.c_[runs, runs.sum(1)], rng), [0], [0.5], 1000, rng)
    np.testing.assert_allclose(rows[:, :3].sum(1), rows[:, 3], atol=1e-8)


def test_rare_levels_keep_their_shares_on_a_curved_surface(rng):
    t, level = rng.uniform(0, 3, 900), rng.choice([0.0, 0.1, 0.25], 900, p=[0.8, 0.15, 0.05])
    drawn = mixture(np.c_[np.cos(t), np.sin(t), level], rng).draw(40_000, rng)[:, 2]
    for value in (0.0, 0.1, 0.25):
        assert np.mean(drawn == value) == pytest.approx(np.mean(level == value), abs=0.006)
