"""The Monte Carlo score and its flows, against closed forms."""

import numpy as np
import pytest
from devices import TORCH_DEVICE
from scipy.integrate import quad, solve_ivp
from scipy.stats import norm

from manifold_generative.samplers.score_estimator import (
    forward_coefficients,
    monte_carlo_score,
    reverse_flow,
    schedule,
)

MEANS, SD = np.array([-2.0, 2.0]), 0.5
DATA = (MEANS[:, None] + SD * norm.ppf((np.arange(500) + 0.5) / 500)).reshape(-1, 1)
Z = norm.ppf((np.arange(2000) + 0.5) / 2000)[:, None]


@pytest.mark.parametrize("t", [0.1, 0.5, 0.9])
def test_the_noise_integral_has_variance_beta_squared(t):
    alpha, beta2 = schedule(t)
    variance = quad(lambda s: (alpha / schedule(s)[0]) ** 2 * forward_coefficients(s)[1], 0, t)[0]
    assert variance == pytest.approx(beta2)
    assert np.exp(quad(lambda s: forward_coefficients(s)[0], 0, t)[0]) == pytest.approx(alpha)


@pytest.mark.parametrize("t", [0.2, 0.6, 1.0])
def test_the_score_of_a_gaussian_mixture(t):
    x = np.linspace(-2, 2, 9)[:, None]
    centers, variance = (1 - t) * MEANS, (1 - t) ** 2 * SD**2 + t
    w = norm.pdf(x, centers, np.sqrt(variance))
    exact = (w * (centers - x)).sum(axis=1) / w.sum(axis=1) / variance
    np.testing.assert_allclose(monte_carlo_score(x, t, DATA)[:, 0], exact, atol=0.02)


def test_weights_are_normalised_over_the_mini_batch():
    score = monte_carlo_score([[0.0]], 0.5, [[2.0], [-2.0]], batch_size=1, random_state=0)
    assert abs(score.item()) == pytest.approx(2)


def test_the_flow_solves_equation_16():
    def velocity(t, x):
        b, sigma2 = forward_coefficients(t)
        return b * x - sigma2 / 2 * monte_carlo_score(x[:, None], t, DATA)[:, 0]

    z = np.array([-1.2, 0.3, 0.8])
    exact = solve_ivp(velocity, (1 - 1e-6, 0.2), z, rtol=1e-7).y[:, -1]
    found = 0.8 * reverse_flow(z[:, None], DATA, np.linspace(1, 0.2, 200))[:, 0]
    np.testing.assert_allclose(found, exact, atol=2e-3)


def test_the_ode_has_order_two():
    fine = reverse_flow(Z[::100], DATA, 512, 0.2)
    coarse, finer = (abs(reverse_flow(Z[::100], DATA, n, 0.2) - fine).mean() for n in (32, 64))
    assert np.log2(coarse / finer) == pytest.approx(2, abs=0.3)


@pytest.mark.parametrize("stochastic", [False, True])
@pytest.mark.parametrize("options", [{}, {"steps": np.linspace(1, 0, 60)}, {"batch_size": 300}])
def test_flows_end_on_the_data(stochastic, options):
    x = reverse_flow(Z, DATA, stochastic=stochastic, random_state=0, **options)
    assert (x > 0).mean() == pytest.approx(0.5, abs=0.05)
    assert abs(x).mean() == pytest.approx(2, abs=0.05)
    assert abs(x).std() == pytest.approx(SD, abs=0.05)


def test_a_batch_as_large_as_the_dimension_is_like_single_rows():
    z, data = np.split(np.random.default_rng(0).normal(size=(33, 3)), [3])
    single = [reverse_flow([row], data, smoothing=0.3)[0] for row in z]
    np.testing.assert_allclose(reverse_flow(z, data, smoothing=0.3), single)
    np.testing.assert_allclose(reverse_flow(z, data, smoothing=0.3, device=TORCH_DEVICE), single)


def test_bad_times_are_named():
    with pytest.raises(ValueError, match="must fall from 1"):
        reverse_flow(Z, DATA, [0, 0.5, 1])
    with pytest.raises(ValueError, match="0 < t <= 1"):
        monte_carlo_score(Z, 0, DATA)
