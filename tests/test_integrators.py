"""Each integrator's order, measured against a known solution."""

import numpy as np
import pytest
from devices import TORCH_DEVICE

from manifold_generative.numerics.compute import to_device, to_numpy
from manifold_generative.numerics.integrators import (
    denoise_heun,
    denoise_multistep,
    gaussian_noise,
    karras_levels,
    solve_ode,
    solve_sde,
    stormer_verlet,
)


def order(error, counts=(128, 256, 512)):
    return -np.polyfit(np.log(counts), np.log([abs(error(n)) for n in counts]), 1)[0]


def impulses(n):
    """Noise whose kth draw is the kth unit vector.

    A linear scheme then returns the weight of each draw in its result, so the squared norm of the
    result is its variance, free of sampling error. Entry 0 is left for the starting point.
    """
    draws = iter(np.eye(n + 1)[1:])
    return lambda like: next(draws)


def gaussian_denoiser(x, sigma):
    return x / (1 + sigma**2)


@pytest.mark.parametrize(("start", "end"), [(0, 1), (1, 0)])
def test_ode_has_order_two_on_an_uneven_grid(start, end):
    def exact(t):
        return np.array([1 / (1 + t**2)])

    def error(n):
        times = np.linspace(start, end, n + 1) ** 1.5
        return (solve_ode(lambda x, t: -2 * t * x**2, exact(start), times) - exact(end)).item()

    assert order(error) == pytest.approx(2, abs=0.1)


def test_trajectory_holds_the_state_at_every_time():
    times = np.array([0, 0.1, 0.5, 1])
    states = solve_ode(lambda x, t: 2 * t + 0 * x, np.zeros(1), times, trajectory=True)
    np.testing.assert_allclose(states[:, 0], times**2)


def test_sde_has_weak_order_two():
    # dX = −X dt + eᵗ dW from X = 1.
    mean, variance = np.exp(-1), (np.exp(2) - np.exp(-2)) / 4

    def end(n):
        times = np.linspace(0, 1, n + 1)
        return solve_sde(lambda x, t: -x, np.exp, np.eye(n + 1)[0], times, impulses(n))

    assert order(lambda n: end(n)[0] - mean) == pytest.approx(2, abs=0.1)
    assert order(lambda n: (end(n)[1:] ** 2).sum() - variance) == pytest.approx(2, abs=0.1)


def test_verlet_has_order_two_on_a_damped_oscillator():
    # u″ + ½f₀u′ + u = 0 with f₀ = 1, from rest at u = 1.
    omega = np.sqrt(15) / 4
    exact = np.exp(-1 / 2) * (np.cos(2 * omega) + np.sin(2 * omega) / (4 * omega))

    def error(n):
        u, _ = stormer_verlet(np.negative, np.ones(1), np.zeros(1), 1, 2 / n, n, np.zeros_like)
        return u.item() - exact

    assert order(error) == pytest.approx(2, abs=0.1)


def test_verlet_reaches_the_invariant_density():
    def variances(step):
        n = round(40 / step)
        rest = np.zeros(n + 1)
        u, v = stormer_verlet(np.negative, rest, rest, 1.5, step, n, impulses(n))
        return u @ u, v @ v

    assert variances(1 / 8)[0] == pytest.approx(1, abs=1e-6)
    assert order(lambda n: variances(1 / n)[1] - 1, (2, 4, 8)) == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("solver", [denoise_heun, denoise_multistep])
@pytest.mark.parametrize("stochastic", [False, True])
def test_denoising_has_order_two(solver, stochastic):
    def error(n):
        levels = karras_levels(n, 0.3, 10)[:-1]
        start, noise = np.hypot(1, 10) * np.eye(n + 1)[0], impulses(n) if stochastic else None
        return np.linalg.norm(solver(gaussian_denoiser, start, levels, noise)) - np.hypot(1, 0.3)

    assert order(error) == pytest.approx(2, abs=0.2)


def test_heun_is_the_step_of_karras_et_al():
    def slope(x, sigma):
        return (x - np.tanh(x / sigma)) / sigma

    x = np.array([0.3, -2.0])
    expected = x - 0.5 * (slope(x, 2) + slope(x - slope(x, 2), 1))
    np.testing.assert_allclose(denoise_heun(lambda x, s: np.tanh(x / s), x, [2, 1]), expected)


@pytest.mark.parametrize(("solver", "calls"), [(denoise_heun, 19), (denoise_multistep, 10)])
@pytest.mark.parametrize("stochastic", [False, True])
def test_the_denoiser_is_never_called_at_zero(solver, calls, stochastic):
    seen, noise = [], gaussian_noise(np.random.default_rng(0)) if stochastic else None

    def point_mass(x, sigma):
        seen.append(sigma)
        return 0 * x + 3

    assert (solver(point_mass, np.full(4, 50.0), karras_levels(10), noise) == 3).all()
    assert len(seen) == calls
    assert min(seen) == pytest.approx(0.002)


@pytest.mark.parametrize("device", ["cpu", TORCH_DEVICE])
def test_single_precision_is_kept_in_either_library(device):
    def run():
        rng = np.random.default_rng(0)
        x = to_device(80 * rng.standard_normal(20_000, dtype=np.float32), device)
        return to_numpy(denoise_heun(gaussian_denoiser, x, karras_levels(32), gaussian_noise(rng)))

    rows = run()
    assert rows.dtype == np.float32
    assert rows.std() == pytest.approx(1, abs=0.02)
    np.testing.assert_array_equal(rows, run())


def test_levels_must_fall():
    with pytest.raises(ValueError, match="sigma_min"):
        karras_levels(10, 2, 1)
