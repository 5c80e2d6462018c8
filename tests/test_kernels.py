"""Kernel sums against their definition, on every route."""

import re
import tracemalloc

import numba
import numpy as np
import pytest
import torch
from devices import TORCH_DEVICE
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax
from threadpoolctl import threadpool_limits

from manifold_generative.numerics import compiling, kernels
from manifold_generative.numerics.kernels import (
    gaussian_kernel,
    kernel_mean,
    log_kernel_sum,
    squared_distances,
)

# (columns, device): the fused loop with an odd and an even width, NumPy's products, and torch's
ROUTES = [(1, "cpu"), (4, "cpu"), (40, "cpu"), (3, TORCH_DEVICE)]
routes = pytest.mark.parametrize(("columns", "device"), ROUTES)
precisions = pytest.mark.parametrize("real", [np.float32, np.float64])


def problem(columns, n=1300, queries=70):
    rng = np.random.default_rng(0)
    return rng.normal(size=(queries, columns)), rng.normal(size=(n, columns)), rng


def exponents(queries, points, epsilon):
    return -cdist(queries, points, "sqeuclidean") / (2 * epsilon)


@routes
@precisions
def test_sums_match_the_definition(columns, device, real):
    q, x, rng = problem(columns)
    values, log_p = rng.normal(size=(len(x), 3)), rng.normal(size=len(x)) + 800
    log_p[:1100:2] = -np.inf
    exact = exponents(q.astype(real), x, 0.4) + log_p
    tolerance = 1e-4 if real is np.float32 else 1e-11
    mean = kernel_mean(q.astype(real), x, 0.4, values, log_p, device)
    log_sum = log_kernel_sum(q.astype(real), x, 0.4, log_p, device)
    assert mean.dtype == log_sum.dtype == real
    np.testing.assert_allclose(mean, softmax(exact, axis=1) @ values, atol=tolerance)
    np.testing.assert_allclose(log_sum, logsumexp(exact, axis=1), atol=tolerance)


def test_a_whole_tile_may_have_no_weight():
    q, x, _ = problem(2, n=2500)
    log_p = np.where(np.arange(2500) < 2000, -np.inf, 0)
    np.testing.assert_allclose(kernel_mean(q, x, 1, None, log_p), kernel_mean(q, x[2000:], 1))


@routes
@precisions
def test_limits_of_the_bandwidth(columns, device, real):
    q, x, _ = problem(columns, n=40)
    nearest = x[cdist(q, x).argmin(axis=1)]
    for epsilon in (1e-12, 1e-60, 1e-300):
        mean = kernel_mean(q.astype(real), x, epsilon, device=device)
        np.testing.assert_allclose(mean, nearest, atol=1e-5)
    for epsilon in (1e12, 1e300):
        mean = kernel_mean(q.astype(real), x, epsilon, device=device)
        np.testing.assert_allclose(mean - x.mean(axis=0), 0, atol=1e-5)


@routes
def test_a_far_query_gets_its_nearest_row(columns, device):
    q, x, _ = problem(columns, n=40)
    np.testing.assert_allclose(
        kernel_mean(1e7 * q, x, 0.1, device=device), x[(q @ x.T).argmax(axis=1)], atol=1e-12
    )
    assert np.isfinite(kernel_mean((1e15 * q).astype(np.float32), x, 0.1, device=device)).all()


@routes
@pytest.mark.parametrize(("scale", "shift"), [(1e-18, 0), (1e11, 0), (1, 1e6)])
def test_units_do_not_matter(columns, device, scale, shift):
    q, x, _ = problem(columns)
    moved = kernel_mean(q * scale + shift, x * scale + shift, 0.3 * scale**2, device=device)
    np.testing.assert_allclose((moved - shift) / scale, kernel_mean(q, x, 0.3), atol=1e-8)


@routes
def test_leaving_out_a_point(columns, device):
    _, x, _ = problem(columns)
    rows = np.arange(0, len(x), 13)
    exact = exponents(x[rows], x, 1e-3)
    exact[np.arange(len(rows)), rows] = -np.inf
    found = log_kernel_sum(x[rows], x, 1e-3, device=device, leave_out=rows)
    np.testing.assert_allclose(found, logsumexp(exact, axis=1), rtol=1e-9, atol=1e-9)


def test_the_gradient_of_the_log_sum_points_at_the_mean():
    q, x, _ = problem(2)
    slopes = [
        log_kernel_sum(q + h, x, 0.2) - log_kernel_sum(q - h, x, 0.2) for h in 1e-5 * np.eye(2)
    ]
    np.testing.assert_allclose(
        np.transpose(slopes) / 2e-5, (kernel_mean(q, x, 0.2) - q) / 0.2, atol=1e-7
    )


def test_tensors_stay_tensors():
    q, x, _ = problem(2)
    mean = kernel_mean(torch.tensor(q), torch.tensor(x), 0.2, values=x[:, 0])
    assert isinstance(mean, torch.Tensor)
    np.testing.assert_allclose(mean, kernel_mean(q, x, 0.2)[:, 0], atol=1e-12)


@pytest.mark.parametrize("convert", [np.asarray, torch.tensor])
def test_blocks_of_distances_far_from_the_origin(convert):
    q, x, _ = problem(3, n=20)
    a, b = convert(q + 1e6), convert(x + 1e6)
    np.testing.assert_allclose(squared_distances(a, b), cdist(q, x, "sqeuclidean"), atol=1e-8)
    np.testing.assert_allclose(gaussian_kernel(a, b, 2), np.exp(exponents(q, x, 2)), atol=1e-8)


@pytest.mark.parametrize("columns", [2, 40])
def test_memory_is_bounded_and_threads_change_nothing(columns):
    q, x, _ = problem(columns, n=4000, queries=4000)
    with threadpool_limits(2):
        threaded = kernel_mean(q, x, 1)
    with threadpool_limits(1):
        tracemalloc.start()
        serial = kernel_mean(q, x, 1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 8 * len(q) * len(x) / 5
    np.testing.assert_array_equal(threaded, serial)


def test_the_minimum_and_the_exponential_are_vectorised(monkeypatch):
    loop = numba.njit(**compiling._OPTIONS)(kernels._fused_loop.__wrapped__)
    # Code that was loaded from the cache cannot be inspected.
    monkeypatch.setattr(kernels, "_fused_loop", loop)
    kernel_mean(np.zeros((1, 2), np.float32), np.eye(2), 1)
    [signature] = loop.signatures
    code = loop.inspect_llvm(signature)
    assert re.search(r"llvm\.minnum\.v\d+f32", code)
    assert re.search(r"fptosi <\d+ x float>", code)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"epsilon": 0}, "epsilon must be a positive"),
        ({"queries": np.zeros((2, 3))}, "same columns"),
        ({"queries": np.full((1, 2), np.nan)}, "NaN"),
        ({"points": np.empty((0, 2))}, "must not be empty"),
        ({"values": np.zeros(3)}, "values must have an entry for each of the 2"),
        ({"log_weights": np.full(2, -np.inf)}, "at least one finite"),
        ({"device": "tpu"}, "device must be"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        kernel_mean(**{"queries": np.eye(2), "points": np.eye(2), "epsilon": 1, **change})


@routes
def test_no_queries_and_one_point(columns, device):
    q, x, _ = problem(columns, n=1)
    assert kernel_mean(q[:0], x, 1, device=device).shape == (0, columns)
    np.testing.assert_array_equal(kernel_mean(q, x, 1, device=device), x.repeat(len(q), axis=0))
