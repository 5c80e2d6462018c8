import numpy as np
from scipy.spatial.distance import cdist

from manifold_generative.geometry.selection import (
    harmonic_residuals,
    local_linear_smoother,
    select_coordinates,
)

X = np.random.default_rng(0).uniform(size=(800, 2)) * [3.5, 1]
MODES = [(0, 0), (1, 0), (2, 0), (3, 0), (0, 1), (1, 1), (4, 0), (2, 1)]
PHI = np.column_stack([np.cos(np.pi * X / [3.5, 1] * mode).prod(axis=1) for mode in MODES])


def test_the_smoother_equals_one_regression_for_each_row():
    x, y = X[:60], PHI[:60, 5]
    W = np.exp(-cdist(x, x, "sqeuclidean")) - np.eye(60)
    plain = [
        np.linalg.lstsq(np.c_[np.ones(60), x - row] * root[:, None], y * root)[0][0]
        for row, root in zip(x, np.sqrt(W), strict=True)
    ]
    np.testing.assert_allclose(local_linear_smoother(x, W) @ y, plain, atol=1e-3)


def test_only_the_new_direction_of_a_strip_has_a_large_residual():
    residuals = harmonic_residuals(PHI)
    assert residuals[:2].tolist() == [0, 1] and residuals[4] > 0.95
    assert residuals[[2, 3, 5, 6, 7]].max() < 0.25
    assert select_coordinates(X, PHI).tolist() == [1, 4]


def test_spikes_and_noise_are_passed_over():
    spike, noise = np.eye(800)[7], np.random.default_rng(1).standard_normal(800)
    phi = np.c_[PHI[:, 0], spike, PHI[:, 1], noise, PHI[:, 2:]]
    assert select_coordinates(X, phi).tolist() == [2, 6]
