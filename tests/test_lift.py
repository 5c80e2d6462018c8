"""The lift's process, trend and scales, and its inversion, against closed forms."""

import numpy as np
import pytest
from sklearn.gaussian_process.kernels import RBF, Matern

from manifold_generative import LatentHarmonics
from manifold_generative.geometry.blocks import families
from manifold_generative.geometry.factors import Exact
from manifold_generative.geometry.process import Kernel, negative_log_likelihood
from manifold_generative.geometry.refinement import refine
from manifold_generative.geometry.trend import Trend, sparse_trend
from manifold_generative.model.inversion import Inversion, choose_kernels, draw_scores

X, NEW = np.split(np.random.default_rng(0).uniform(-1, 1, (800, 3)), [300])
LENGTHS = np.array([0.7, 1.5, 4.0])


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


def error_of(law, x=X, new=NEW, **options):
    return rms(LatentHarmonics(**options).fit(x, law(x)).predict(new) - law(new)) / law(new).std()


@pytest.mark.parametrize("seed", range(5))
def test_a_noisy_output_leaves_the_exact_ones_exact(seed):
    x, new = np.split((rng := np.random.default_rng(seed)).random((2200, 3)), [200])

    def exact(a, b, c):
        return np.c_[a + 2 * b + a * b * c, np.sin(4 * a * b + c)]

    y = np.c_[exact(*x.T), rng.normal(np.sin(3.5 * x[:, 1] - 1.7), 0.3)]
    errors = LatentHarmonics().fit(x, y).predict(new)[:, :2] - exact(*new.T)
    assert rms(errors[:, 0]) < 1e-9
    assert rms(errors[:, 1]) < 0.005


def bump(x):
    return 1 / (1 + 4 * x[:, 0] ** 2 + x[:, 1] ** 2)


@pytest.mark.parametrize(
    ("gaussian", "peer"), [(True, RBF(LENGTHS)), (False, Matern(LENGTHS, nu=2.5))]
)
def test_the_kernels_are_the_textbook_ones(gaussian, peer):
    kernel = Kernel(LENGTHS, 1e-3, gaussian)
    np.testing.assert_allclose(kernel(NEW, X), peer(NEW, X), atol=1e-10)
    np.testing.assert_allclose(kernel.with_slope(X)[0], peer(X), atol=1e-12)


@pytest.mark.parametrize("gaussian", [True, False])
def test_the_gradient_of_the_likelihood(gaussian):
    x, theta = X[:60], np.log([*LENGTHS, 1e-3])
    H, y = Trend.linear(x)(x), np.c_[bump(x), np.sin(3 * x[:, 1])]

    def at(theta):
        return negative_log_likelihood(
            Kernel(np.exp(theta[:3]), np.exp(theta[3]), gaussian), x, H, y
        )

    differences = [(at(theta + step)[0] - at(theta - step)[0]) / 2e-5 for step in 1e-5 * np.eye(4)]
    np.testing.assert_allclose(at(theta)[1], differences, rtol=1e-4)


def test_held_out_errors_and_variances_equal_refitting():
    x, kernel = X[:40], Kernel(LENGTHS, 1e-3, gaussian=False)
    K, H, y = kernel.with_slope(x)[0], Trend.linear(x)(x), bump(x)[:, None]
    errors, variances = Exact.of(K, kernel.nugget, H).held_out(y)
    for i, others in enumerate(~np.eye(40, dtype=bool)):
        refit = Exact.of(K[others][:, others], kernel.nugget, H[others])
        alpha, beta = refit.weights(y[others])
        assert errors[i] == pytest.approx(y[i] - K[i, others] @ alpha - H[i] @ beta)
        assert variances[i] == pytest.approx(refit.variance(K[[i]][:, others], H[[i]])[0] + 1e-3)


def test_a_sparse_polynomial_is_recovered_exactly():
    y = (X[:, 0] ** 5 + X[:, 1] ** 2 * X[:, 2])[:, None]
    trend, errors = sparse_trend(X, y)
    assert rms(errors) < 1e-10
    assert len(trend.degrees) < 14


@pytest.mark.parametrize("seed", range(4))
def test_a_wave_with_no_low_degree_is_found(seed):
    x = np.random.default_rng(seed).uniform(-np.pi, np.pi, (300, 3))
    y = np.sin(x[:, :1]) * (1 + 0.1 * x[:, 2:] ** 4) + 7 * np.sin(x[:, 1:2]) ** 2
    assert rms(sparse_trend(x, y)[1]) < 1e-3 * y.std()


def test_a_power_law_is_exact_even_beyond_the_runs():
    def deflection(x):
        return -x[:, 0] * x[:, 1] ** 3 / np.sqrt(x[:, 2])

    assert error_of(deflection, X[:40] + 2, 2 * NEW + 4) < 1e-8


def test_idle_coordinates_cost_little():
    x, new = np.split(np.random.default_rng(1).uniform(-1, 1, (800, 10)), [300])
    assert error_of(bump, x, new) < 0.005


def test_the_error_of_a_smooth_law_falls_faster_than_the_square_of_the_runs():
    assert error_of(bump, X[:300, :2], NEW[:, :2]) < error_of(bump, X[:50, :2], NEW[:, :2]) / 36


def test_landmarks_average_the_noise_of_a_long_table():
    rng = np.random.default_rng(2)
    x = rng.uniform(-1, 1, (6000, 3))
    lift = LatentHarmonics(n_landmarks=150).fit(x, bump(x) + rng.normal(0, 0.1, 6000))
    assert lift.loo_error_ == pytest.approx(0.1, rel=0.03)
    assert rms(lift.predict(NEW) - bump(NEW)) < 0.012


def test_refinement_removes_the_roughness_of_a_coordinate():
    rng = np.random.default_rng(0)
    t = rng.uniform(0, 4, 400)
    helix = np.c_[np.cos(t), np.sin(t), t / 2]
    w, miss = refine((t + rng.normal(0, 0.05, 400))[:, None], helix)
    assert miss < 1e-6
    assert (np.diff(t[np.argsort(w[:, 0])]) > 0).all()


@pytest.mark.parametrize("variance", [1e-8, 0.5])
def test_inverting_a_linear_map_gives_the_gaussian_posterior(variance):
    rng, a, case = np.random.default_rng(0), np.array([[2.0], [1.0]]), np.zeros(20_000, dtype=int)
    inversion = Inversion(
        lambda s, _: s @ a, 0.3 * np.eye(2), np.array([variance]), lambda s, _: np.ones(len(s))
    )
    y = np.array([[1.5]])
    modes = choose_kernels(inversion, rng.normal(0, 0.91**0.5, (1, 80_000, 2)), y, case, rng)
    s = draw_scores(inversion, modes, y + rng.normal(0, variance**0.5, (len(case), 1)), case, rng)
    gain = a / (5 + variance)
    np.testing.assert_allclose(s.mean(0), 1.5 * gain[:, 0], atol=0.05)
    np.testing.assert_allclose(np.cov(s.T), np.eye(2) - gain @ a.T, atol=0.05)


def test_two_families_of_axes_give_back_the_columns():
    rng = np.random.default_rng(0)
    curves = np.exp(-rng.uniform(1, 9, (40, 1)) * np.linspace(0, 1, 90))
    y = np.c_[curves, rng.normal(size=(40, 2))]
    (a, u), (b, v) = families(y, np.arange(92) >= 90, y.size)
    np.testing.assert_allclose(a @ u + b @ v, y, atol=1e-6)
    assert not v[:, :90].any()
