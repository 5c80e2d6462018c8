"""The network and its training loop, against torch and against known answers."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_limits

from manifold_generative.numerics.networks import (
    Network,
    as_float32,
    backward,
    forward,
    learning_rate_at,
    new_network,
    regress,
    train,
)

SIZES = (3, 8, 5, 2)


def random_network():
    rng = np.random.default_rng(0)
    return Network(SIZES, 0.5 * rng.standard_normal(len(new_network(SIZES, rng).weights)))


def torch_output(layers, x):
    for W, b in layers[:-1]:
        x = torch.nn.functional.silu(2 * (x @ W + b))
    return x @ layers[-1][0] + layers[-1][1]


def torch_layers(network):
    return [[torch.tensor(p, requires_grad=True) for p in layer] for layer in network.layers()]


def test_gradients_agree_with_automatic_differentiation():
    network, rng = random_network(), np.random.default_rng(1)
    x, g = rng.standard_normal((7, 3)), rng.standard_normal((7, 2))
    tape, gradient = [], Network(SIZES, np.zeros_like(network.weights))
    output = forward(network.layers(), x, tape)
    by_input = backward(network.layers(), tape, g, gradient.layers())

    layers, inputs = torch_layers(network), torch.tensor(x, requires_grad=True)
    expected = torch_output(layers, inputs)
    expected.backward(torch.tensor(g))
    np.testing.assert_allclose(output, expected.detach())
    np.testing.assert_allclose(by_input, inputs.grad)
    flat = torch.cat([p.grad.ravel() for layer in layers for p in layer])
    np.testing.assert_allclose(gradient.weights, flat)


def test_training_agrees_with_torchs_adam():
    network, rng = random_network(), np.random.default_rng(1)
    x, y = rng.standard_normal((20, 16, 3)), rng.standard_normal((20, 16, 2))
    ours = train(network, lambda n: (x.reshape(n, 3), y.reshape(n, 2)), 20, batch_size=16)

    layers = torch_layers(network)
    weights = [p for layer in layers for p in layer]
    adam = torch.optim.Adam(weights, betas=(0.9, 0.99))
    for step, (inputs, targets) in enumerate(zip(torch.tensor(x), torch.tensor(y), strict=True), 1):
        adam.param_groups[0]["lr"] = 0.01 * learning_rate_at(step, 20)
        adam.zero_grad()
        ((torch_output(layers, inputs) - targets).square().sum() / 32).backward()
        adam.step()
    expected = torch.cat([p.detach().ravel() for p in weights])
    np.testing.assert_allclose(ours.network.weights, expected, atol=1e-5)


def test_regression_finds_the_conditional_mean():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (8000, 1))
    network = regress(x, np.sin(2 * x) + 0.3 * rng.standard_normal(x.shape), rng)
    assert np.sqrt(np.mean((network(as_float32(x)) - np.sin(2 * x)) ** 2)) < 0.03


def test_the_seed_fixes_the_result_on_either_route():
    x = np.random.default_rng(0).standard_normal((200, 2))
    state = torch.get_rng_state()
    first, again, routed = (
        regress(x, x**2, np.random.default_rng(1), steps=40, average=True, device=device)
        for device in ("cpu", "cpu", "cpu:0")
    )
    np.testing.assert_array_equal(first.weights, again.weights)
    np.testing.assert_allclose(routed(as_float32(x, "cpu:0")), first(as_float32(x)), atol=1e-3)
    assert torch.equal(state, torch.get_rng_state())


def test_blocks_and_threads_do_not_change_the_output():
    network, x = random_network(), np.random.default_rng(0).standard_normal((2500, 3))
    with threadpool_limits(2):
        np.testing.assert_allclose(network(x), forward(network.layers(), x), atol=1e-12)
    assert network(x[:0]).shape == (0, 2)


def test_held_out_pairs_stop_the_learning_of_noise():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((1040, 4), dtype=np.float32)
    y = x[:, :1] + rng.standard_normal((1040, 1), dtype=np.float32)

    def draw(n):
        rows = rng.integers(40, size=n)
        return x[rows], y[rows]

    result = train(new_network((4, 32, 32, 1), rng), draw, 5000, 64, held_out=(x[40:], y[40:]))
    steps, losses = result.history.T
    assert result.steps == steps[losses.argmin()] > 0
    assert steps[-1] < 1000
    assert np.mean((result.network(x[40:]) - y[40:]) ** 2) == pytest.approx(losses.min())
    assert losses[-1] > 1.3 * losses.min()


def test_averaging_damps_the_noise_of_small_batches():
    def error(seed, average):
        rng = np.random.default_rng(seed)

        def draw(n):
            return np.zeros((n, 1), np.float32), rng.standard_normal((n, 200), dtype=np.float32)

        result = train(new_network((1, 200), rng), draw, 400, 1, 1.0, average)
        return np.mean(result.network(np.zeros((1, 1), np.float32)) ** 2)

    assert error(0, average=True) < 0.7 * error(0, average=False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"steps": 0}, "steps"),
        ({"batch_size": 2.5}, "batch_size"),
        ({"hidden": (8, 0)}, "width"),
        ({"learning_rate": -1}, "learning_rate"),
        ({"learning_rate": 1e30, "steps": 20}, "diverged"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        regress(np.eye(3), np.eye(3), np.random.default_rng(0), **options)


def test_the_cpu_route_never_loads_torch():
    script = """
import sys, numpy as np
from manifold_generative.samplers.interpolants import StochasticInterpolant
from manifold_generative.samplers.score_matching import ScoreMatchingSampler
for sampler in ScoreMatchingSampler, StochasticInterpolant:
    sampler(max_steps=5).fit(np.eye(4)).sample(3)
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
