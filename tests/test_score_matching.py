"""The learned score and its samples against closed forms."""

import numpy as np
import pytest
from scipy.stats import kstest, norm

from manifold_generative.samplers.denoising import denoising_examples
from manifold_generative.samplers.score_matching import ScoreMatchingSampler

WEIGHTS, MEANS, STDS = np.array([0.3, 0.7]), np.array([-2.0, 1.0]), np.array([0.3, 0.5])


def mixture(n, seed, blur=0.0):
    rng = np.random.default_rng(seed)
    which = rng.choice(2, n, p=WEIGHTS)
    return rng.normal(MEANS[which], np.hypot(STDS, blur)[which])[:, None]


@pytest.fixture(scope="module")
def fitted():
    return ScoreMatchingSampler(random_state=0).fit(mixture(10_000, 0))


@pytest.mark.parametrize("sigma", [0.1, 0.3, 1.0, 3.0])
def test_score_of_a_mixture(fitted, sigma):
    blur = sigma * mixture(10_000, 0).std()
    x, stds = mixture(2000, 1, blur), np.hypot(STDS, blur)
    parts = WEIGHTS * norm.pdf(x, MEANS, stds)
    exact = (parts * (MEANS - x) / stds**2).sum(axis=1) / parts.sum(axis=1)
    assert np.linalg.norm(fitted.score_at(x, sigma)[:, 0] - exact) < 0.1 * np.linalg.norm(exact)


@pytest.mark.parametrize("method", ["ode", "sde"])
def test_samples_of_a_mixture(fitted, method):
    rows = fitted.set_params(method=method).sample(5000, 0)[:, 0]
    assert kstest(rows, lambda x: norm.cdf(x[:, None], MEANS, STDS) @ WEIGHTS).statistic < 0.03


@pytest.mark.parametrize("sigma", [0.05, 0.5, 5.0])
def test_score_of_a_gaussian_after_training(sigma):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((4000, 2)) @ [[2, 1], [0, 0.1]] + 5
    model = ScoreMatchingSampler(max_steps=300, validation_fraction=0, random_state=0).fit(X)
    exact = -(X - X.mean(axis=0)) @ np.linalg.inv((1 + sigma**2) * np.cov(X.T))
    error = np.linalg.norm(model.score_at(X, sigma) - exact) / np.linalg.norm(exact)
    assert error < (0.3 if sigma < 0.1 else 0.1)


def test_preconditioning_gives_inputs_and_targets_of_unit_variance():
    rng = np.random.default_rng(0)
    inputs, targets = denoising_examples(rng.choice([-1.0, 1.0], (50_000, 1)), 100_000, rng)
    np.testing.assert_allclose(np.cov(inputs[:, 0], targets[:, 0]), np.eye(2), atol=0.02)


def test_the_denoising_target_averages_to_the_score():
    # The target is the score of f(x | x₀); its mean given x is the score of f(x).
    rng = np.random.default_rng(0)
    clean = rng.choice([-1.0, 1.0], 1_000_000)
    x = clean + 0.8 * rng.standard_normal(len(clean))
    near = abs(x - 0.5) < 0.02
    score = (np.tanh(0.5 / 0.64) - 0.5) / 0.64
    assert np.mean((clean - x)[near] / 0.64) == pytest.approx(score, abs=0.03)


def test_a_batch_as_large_as_the_dimension_matches_row_by_row():
    X = np.random.default_rng(0).exponential(size=(50, 3))
    model = ScoreMatchingSampler(max_steps=20, validation_fraction=0, random_state=0).fit(X)
    singly = np.vstack([model.score_at(row[None], 0.5) for row in X[:3]])
    np.testing.assert_allclose(model.score_at(X[:3], 0.5), singly, atol=1e-4)


@pytest.mark.parametrize("options", [{"method": "euler"}, {"n_levels": 1}])
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        ScoreMatchingSampler(**options).fit(np.eye(3))
