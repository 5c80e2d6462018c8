"""The direct calls to LAPACK, against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from manifold_generative.numerics.triangles import cholesky, inverse_less, invert, multiply, solve


@pytest.mark.parametrize("n", [1, 2, 65, 131])
@pytest.mark.parametrize("width", [0, 1, 5])
@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, np.flipud, np.float32])
def test_every_shape_and_layout_agrees_with_numpy(n, width, layout):
    rng = np.random.default_rng(n)
    A, B = rng.standard_normal((n, n)), layout(rng.standard_normal((n, width)))
    K, before = A @ A.T, B.copy()
    L = cholesky(K, 2.0)
    assert_allclose(L, np.linalg.cholesky(K + 2 * np.eye(n)), atol=1e-11)
    assert_allclose(K, A @ A.T)
    for each in L, np.ascontiguousarray(L):
        assert_allclose(L @ solve(each, B), B, atol=1e-10)
        assert_allclose(L.T @ solve(each, B, transposed=True), B, atol=1e-10)
        assert_allclose(multiply(each, B), L @ B, atol=1e-10)
        assert_allclose(invert(each), np.linalg.inv(L), atol=1e-10)
        expected = np.tril(np.linalg.inv(L @ L.T) - B.astype(float) @ B.T)
        assert_allclose(inverse_less(each, B), expected, atol=1e-10)
    assert_allclose(B, before)


def test_what_lapack_cannot_take_is_refused():
    with pytest.raises(np.linalg.LinAlgError, match="positive definite"):
        cholesky(-np.eye(3))
    for L, B in [(np.eye(3), np.ones((4, 2))), (np.eye(3), np.ones(3)), (np.eye(3, 2), np.eye(3))]:
        with pytest.raises(ValueError, match="shape"):
            solve(L, B)
