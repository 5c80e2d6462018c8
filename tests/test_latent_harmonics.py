import numpy as np
import pytest
from devices import TORCH_DEVICE
from scipy.spatial.distance import cdist
from scipy.stats import kstest
from sklearn.utils.estimator_checks import check_estimator

from manifold_generative.datasets.ribbon import make_s_ribbon, ribbon_distance
from manifold_generative.geometry.diffusion_maps import DiffusionMaps
from manifold_generative.geometry.geometric_harmonics import GeometricHarmonics
from manifold_generative.geometry.harmonics import leave_one_out_residuals
from manifold_generative.geometry.lift import LatentHarmonics
from manifold_generative.geometry.scores import NormalScores

X, NEW = np.split(np.random.default_rng(0).uniform(-1, 1, (250, 2)), [150])
NOISE = np.random.default_rng(1).standard_normal((150, 2))


def wave(x):
    return np.c_[np.sin(3 * x[:, 0]) * x[:, 1], x[:, 0] ** 2]


def rms(errors):
    return np.sqrt(np.mean(np.sum(errors**2, axis=1)))


@pytest.mark.parametrize(
    "model", [GeometricHarmonics(n_landmarks=60), LatentHarmonics(n_landmarks=60), NormalScores()]
)
def test_estimator_checks(model):
    check_estimator(model, on_skip=None)


def test_the_papers_formula_sums_over_all_points_and_cuts_at_delta():
    sigma, psi = np.linalg.eigh(np.exp(-cdist(X, X, "sqeuclidean") / 0.2))
    kept, y = sigma >= 1e-4 * sigma.max(), wave(X)
    Psi = np.exp(-cdist(NEW, X, "sqeuclidean") / 0.2) @ psi[:, kept] / sigma[kept]
    expected = y.mean(axis=0) + Psi @ psi[:, kept].T @ (y - y.mean(axis=0))
    for kind in (GeometricHarmonics, LatentHarmonics):
        model = kind(epsilon=0.1, cutoff=1e-4).fit(X, y)
        assert model.n_harmonics_ == kept.sum()
        np.testing.assert_allclose(model.predict(NEW), expected, atol=1e-8)


def test_leave_one_out_equals_refitting():
    Q, y = np.linalg.qr(np.vander(X[:30, 0], 5, increasing=True))[0], NOISE[:30]
    for count, residuals in zip([2, 5], leave_one_out_residuals(Q, y, [2, 5]), strict=True):
        for i, others in enumerate(~np.eye(30, dtype=bool)):
            fit = np.linalg.lstsq(Q[others, :count], y[others])[0]
            np.testing.assert_allclose(residuals[i], y[i] - Q[i, :count] @ fit)


@pytest.mark.parametrize("kind", [GeometricHarmonics, LatentHarmonics])
def test_clean_values_are_followed_and_noise_is_not(kind):
    assert rms(kind().fit(X, wave(X)).predict(NEW) - wave(NEW)) < 2e-3
    model, y = kind(), wave(X) + 0.1 * NOISE
    left_out = model.fit_leave_one_out(X, y)
    assert rms(model.predict(NEW) - wave(NEW)) < 0.09
    assert model.loo_error_ == pytest.approx(rms(left_out - y), rel=0.01)
    assert model.loo_error_ == pytest.approx(0.15, rel=0.15)
    assert kind().fit(X, NOISE).explained_variance_ < 0.05


def test_held_out_points_are_lifted_on_to_the_ribbon_and_far_ones_stay_bounded():
    train, fresh = (make_s_ribbon(3000, random_state=seed).to_numpy() for seed in (0, 1))
    maps = DiffusionMaps()
    lift = LatentHarmonics().fit(maps.fit_transform(train), train)
    lifted = lift.predict(maps.transform(fresh))
    assert rms(ribbon_distance(lifted)[:, None]) < 0.004
    assert rms(lifted - fresh) == pytest.approx(lift.loo_error_, rel=0.2)
    assert np.abs(lift.predict(5 * NOISE)).max() <= 4


@pytest.mark.parametrize(("scale", "offset"), [(1e-18, 0), (1e11, 0), (1, 1e6)])
@pytest.mark.parametrize("device", ["cpu", TORCH_DEVICE])
def test_units_and_device_change_nothing(scale, offset, device):
    y = wave(X) + 0.1 * NOISE
    model = LatentHarmonics(device=device).fit(scale * X + offset, scale * y + offset)
    found = (model.predict(scale * NEW + offset) - offset) / scale
    np.testing.assert_allclose(found, LatentHarmonics().fit(X, y).predict(NEW), atol=1e-4)


def test_repeats_an_outlier_and_constants_change_nothing():
    y = np.c_[wave(X) + 0.1 * NOISE, np.full(150, 14.62)]
    expected = LatentHarmonics().fit(X, y).predict(NEW)
    assert (expected[:, 2] == 14.62).all()
    repeated = LatentHarmonics().fit(np.tile(X, (3, 1)), np.tile(y, (3, 1)))
    np.testing.assert_array_equal(repeated.predict(NEW), expected)
    spoilt = LatentHarmonics().fit(np.r_[X, NEW[:1]], np.r_[y, [[1e4, 0, 0]]])
    assert spoilt.outliers_.tolist() == [150]
    np.testing.assert_array_equal(spoilt.predict(NEW), expected)


def test_many_columns_and_many_rows():
    mixing = np.random.default_rng(0).standard_normal((2, 5000))
    wide = LatentHarmonics().fit(X, wave(X) @ mixing).predict(NEW)
    np.testing.assert_allclose(wide, wave(NEW) @ mixing, atol=0.05)
    x = np.random.default_rng(2).uniform(-1, 1, (20_000, 2))
    tall = LatentHarmonics(n_landmarks=100).fit(x, wave(x)).predict(NEW)
    np.testing.assert_allclose(tall, wave(NEW), atol=1e-3)


def test_scores_are_near_normal_and_one_to_one():
    rng = np.random.default_rng(0)
    u, z = rng.uniform(size=2000), rng.standard_normal(2000)
    x = np.c_[np.cos(np.pi * u), np.exp(z), u > 0.6, (u > 0.6) + 1e-16 * z, z.clip(0), 0 * z + 3]
    model = NormalScores().fit(x)
    scores = model.transform(x)
    assert max(kstest(scores[:, j], "norm").statistic for j in (0, 1)) < 0.04
    assert np.abs(scores).max() < 5
    np.testing.assert_allclose(model.inverse_transform(scores), x, atol=1e-12)
    grid = np.tile(np.linspace(-9, 9, 200)[:, None], 6)
    assert (np.diff(model.inverse_transform(grid), axis=0) > 0).all()
    np.testing.assert_allclose(model.transform(model.inverse_transform(grid)), grid, atol=1e-5)
