import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import ks_2samp, spearmanr

from manifold_generative.evaluation.metrics import (
    Neighborhoods,
    auc_limit,
    classifier_auc,
    correlation_errors,
    deals,
    ks_distances,
    ks_limit,
    log_spread_ratios,
    plane_distances,
    upper_limit,
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("decimals", [0, 12])
def test_ks_distances_match_scipy_with_and_without_ties(rng, decimals):
    a, b = rng.normal(size=(70, 5)).round(decimals), rng.normal(0.4, 1, (45, 5)).round(decimals)
    assert ks_distances(a, b) == pytest.approx(ks_2samp(a, b).statistic)


def test_ks_limit_is_passed_about_as_often_as_it_says(rng):
    worst = ks_distances(rng.random((200, 5000)), rng.random((300, 5000))).reshape(-1, 5).max(1)
    assert 0.5 < np.mean(worst > ks_limit(200, 300, 5, np.array(1.5))) / ndtr(-1.5) < 1.2


def test_the_true_deal_gives_the_plain_statistics(rng):
    a, b = (rng.normal(size=(n, 3)) @ rng.normal(size=(3, 3)) for n in (40, 60))
    ratios = log_spread_ratios(np.vstack([a, b]), deals(40, 60, 3, rng))
    assert np.exp(ratios[0]) == pytest.approx(b.std(0) / a.std(0))
    # With equal marginals, pooled ranks are each sample's own.
    shuffled = rng.permuted(a, axis=0)
    errors = correlation_errors(np.vstack([a, shuffled]), deals(40, 40, 3, rng), degree=3)
    expected = spearmanr(shuffled).statistic - spearmanr(a).statistic
    assert errors[0, :, 0, 0] == pytest.approx(expected[np.triu_indices(3, 1)])


@pytest.mark.parametrize("repeats", [1, 4])
def test_deals_find_the_noise_of_a_gaussian_spread(rng, repeats):
    noise = log_spread_ratios(rng.normal(size=(800, 20)), deals(400, 400, 200, rng, repeats))[1:]
    assert noise.std() == pytest.approx(np.sqrt(repeats / 400), rel=0.07)


def test_upper_limit_extends_a_gaussian_sample_and_covers_a_freak(rng):
    limits = [upper_limit(rng.normal(size=200), np.array(3.0)) for _ in range(50)]
    assert np.mean(limits) == pytest.approx(3, abs=0.2)
    assert upper_limit(np.r_[rng.normal(size=199), 50], np.array(3.0)) == pytest.approx(50)


def test_classifier_nears_the_best_auc_of_two_gaussians(rng):
    a, b = rng.normal(size=(2, 600, 3))
    assert classifier_auc(a, b + np.array([1.5, 0, 0]), rng) == pytest.approx(
        ndtr(1.5 / np.sqrt(2)), abs=0.04
    )
    assert classifier_auc(a, b, rng) < auc_limit(600, np.array(3.0))


def test_plane_distance_is_the_height_above_a_plane(rng):
    basis = np.linalg.qr(rng.normal(size=(6, 6)))[0]
    neighbors, heights = rng.normal(size=(30, 12, 2)) @ basis[:2], rng.random(30)
    rows = rng.normal(size=(30, 2)) @ basis[:2] + heights[:, None] * basis[2]
    assert plane_distances(neighbors, rows, 2) == pytest.approx(heights)


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_neighborhoods_find_the_dimension_of_a_sphere(rng, dimension):
    points = rng.normal(size=(1500, dimension + 1))
    local = Neighborhoods(points / np.linalg.norm(points, axis=1, keepdims=True))
    assert local.dimension == pytest.approx(dimension, rel=0.08)
    assert local.evenness < 1.15
    assert np.mean(local.own.ratio < 0.5) == pytest.approx(0.5**dimension, abs=0.06)
