"""PLoM's basis, force, chains and constraints, against known answers."""

import numpy as np
import pytest
from devices import TORCH_DEVICE
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from manifold_generative.samplers.chains import chain_settings
from manifold_generative.samplers.plom import PLoM
from manifold_generative.samplers.plom_basis import diffusion_basis

RNG = np.random.default_rng(0)
CLOUD = RNG.normal(size=(200, 2))
SKEWED = np.c_[CLOUD[:, 0], CLOUD[:, 0] ** 2 + CLOUD[:, 1]]


@pytest.mark.parametrize("columns", [2, 12], ids=["low rank", "dense"])
def test_the_basis_holds_eigenvectors_of_the_walk(columns):
    eta = np.random.default_rng(1).normal(size=(300, columns))
    K = np.exp(-cdist(eta, eta, "sqeuclidean") / 20)
    walk = K / K.sum(axis=1, keepdims=True)
    values, vectors = (a[..., :10] for a in diffusion_basis(eta, 10, 9))
    np.testing.assert_allclose(values, np.sort(np.linalg.eigvals(walk).real)[::-1][:10], atol=1e-9)
    np.testing.assert_allclose(walk @ vectors, vectors * values, atol=1e-9)


def test_the_force_is_the_gradient_of_the_log_density():
    model = PLoM("full", smoothing="silverman").fit(SKEWED)
    q, u = model.density_, CLOUD[:5]

    def log_q(u):
        return logsumexp(-cdist(u, q.centers, "sqeuclidean") / (2 * q.width**2), axis=1)

    slopes = [(log_q(u + h) - log_q(u - h)) / 2e-5 for h in 1e-5 * np.eye(2)]
    np.testing.assert_allclose(model.force(u), np.transpose(slopes), atol=1e-7)


@pytest.mark.parametrize("f0", [None, 1])
def test_the_full_order_chain_keeps_the_density(f0):
    model = PLoM("full", smoothing="silverman", f0=f0, random_state=0).fit(SKEWED)
    u = (model.sample(20_000) - model.density_.mean) @ np.linalg.inv(model.density_.to_columns)
    np.testing.assert_allclose(u.mean(axis=0), 0, atol=0.03)
    np.testing.assert_allclose(np.cov(u.T), np.eye(2), atol=0.05)


@pytest.mark.parametrize("device", ["cpu", TORCH_DEVICE])
def test_a_gaussian_density_gives_the_reduced_chain_a_variance_of_m_over_n(device):
    model = PLoM(10, smoothing=0.999, f0=1, device=device, random_state=0).fit(CLOUD[:50])
    ratio = model.sample(10_001).var(axis=0) / CLOUD[:50].var(axis=0, ddof=1)
    np.testing.assert_allclose(ratio, 10 / 50, rtol=0.1)


def test_the_papers_settings():
    assert chain_settings(0.25, True, f0=1, step=0.0005)[2] == pytest.approx(37_000, rel=0.01)
    assert PLoM("gap", epsilon=15, smoothing="silverman").fit(CLOUD).n_basis_ == 2
    model = PLoM("gap").fit(CLOUD)
    assert model.n_basis_ == 2
    assert 5 < model.epsilon_ < 25


@pytest.mark.parametrize(
    ("means", "seconds"),
    [([0.3, 0.5], None), ([0.3, None], [0.8, None]), (None, [1.5, 3]), ([None, 1], [0.7, np.nan])],
)
def test_moment_constraints_are_met(means, seconds):
    rows = PLoM(means=means, second_moments=seconds, random_state=0).fit(SKEWED).sample(40_000)
    for power, targets in [(1, means), (2, seconds)]:
        wanted = np.array(targets or [None, None], dtype=float)
        errors = abs((rows**power).mean(axis=0) - wanted) / (rows**power).std(axis=0) * 200
        assert (errors[~np.isnan(wanted)] < 4).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"means": [2, None, None, None], "second_moments": [3, None, None, None]}, "squared mean"),
        ({"means": [30, None, None, None]}, "cannot be met"),
        ({"means": [0.2, None, -0.2, None]}, "contradict"),
        ({"means": [None, None, None, 2]}, "column 3 is constant"),
        ({"means": [0]}, "each of the 4 columns"),
        ({"means": [0, 0, 0, None], "n_basis": "gap"}, "constraints need"),
        ({"n_basis": 500}, "500, but 200 rows"),
        ({"n_basis": 150, "epsilon": 100}, "lower epsilon"),
        ({"n_components": 3}, "3, but the 200 rows span 2"),
        ({"step": 5}, "unstable"),
    ],
)
def test_impossible_requests_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        PLoM(smoothing="silverman", **options).fit(np.c_[SKEWED, SKEWED[:, 0], np.ones(200)])


def test_the_default_reduces_a_thin_curve_and_not_a_cloud():
    angle = np.random.default_rng(0).uniform(0, 2 * np.pi, 100)
    curves = [np.c_[angle, angle**2], np.c_[np.cos(angle), np.sin(angle)]]
    models = [PLoM(random_state=0).fit(curve) for curve in curves]
    assert min(model.n_basis_ for model in models) < 50
    for model, curve in zip(models, curves, strict=True):
        np.testing.assert_allclose(model.sample(2000).std(axis=0), curve.std(axis=0), rtol=0.06)
    assert PLoM(random_state=0).fit(CLOUD).n_basis_ == len(CLOUD)


def test_one_component_is_the_dominant_one():
    rows = np.random.default_rng(0).normal(0, [10, 1, 1], (300, 3))
    spread = PLoM(n_components=1, random_state=0).fit(rows).sample(3000).std(0)
    assert spread[0] == pytest.approx(rows[:, 0].std(), rel=0.06) and spread[1:].max() < 0.2
