"""The network and its training loop, against known answers."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_limits

from manifold_generative.numerics.networks import (
    Network,
    as_float32,
    by_blocks,
    new_network,
    regress,
    train,
)


def output(network, x):
    return network(as_float32(x)).numpy()


def test_a_network_is_its_sizes_and_weights():
    weights = np.random.default_rng(0).standard_normal(17, dtype=np.float32)
    W, b, V, c = np.split(weights, [8, 12, 16])
    network, x = Network((2, 4, 1), weights), np.array([[0.3, -1.2]])
    a = x @ W.reshape(4, 2).T + b
    np.testing.assert_allclose(output(network, x)[0], a / (1 + np.exp(-a)) @ V + c, rtol=1e-5)
    np.testing.assert_array_equal(network.get_params()["weights"], weights)


def test_training_leaves_the_start_at_zero():
    rng = np.random.default_rng(0)
    start, x = new_network((3, 8, 2), rng), as_float32(rng.standard_normal((64, 3)))
    with torch.no_grad():  # a caller's setting must not stop the training
        trained = train(start, lambda n: (x.repeat(n // 64, 1), torch.ones(n, 2)), 200, 64).network
    assert not start(x).any()
    np.testing.assert_allclose(trained(x), 1, atol=0.2)


def test_regression_finds_the_conditional_mean():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (8000, 1))
    network = regress(x, np.sin(2 * x) + 0.3 * rng.standard_normal(x.shape), rng)
    assert np.sqrt(np.mean((output(network, x) - np.sin(2 * x)) ** 2)) < 0.03


def test_the_seed_fixes_the_result_and_torchs_own_stream_is_left_alone():
    x = np.random.default_rng(0).standard_normal((200, 2))
    state = torch.get_rng_state()
    first, again = (
        regress(x, x**2, np.random.default_rng(1), steps=40, average=True) for _ in range(2)
    )
    np.testing.assert_array_equal(output(first, x), output(again, x))
    assert torch.equal(state, torch.get_rng_state())


def test_blocks_and_threads_do_not_change_the_output():
    rng = np.random.default_rng(0)
    network, x = Network((2, 4, 1), rng.standard_normal(17)), rng.standard_normal((5000, 2))
    with threadpool_limits(2):
        found = by_blocks(lambda block, _: network(block), x)
    np.testing.assert_allclose(found, output(network, x), atol=1e-5)
    assert by_blocks(lambda block, _: network(block), x[:0]).shape == (0, 1)


def test_held_out_pairs_stop_the_learning_of_noise():
    rng = np.random.default_rng(0)
    x = as_float32(rng.standard_normal((1040, 4), dtype=np.float32))
    y = x[:, :1] + as_float32(rng.standard_normal((1040, 1), dtype=np.float32))

    def draw(n):
        rows = rng.integers(40, size=n)
        return x[rows], y[rows]

    result = train(new_network((4, 32, 32, 1), rng), draw, 5000, 64, held_out=(x[40:], y[40:]))
    steps, losses = np.transpose(result.history)
    assert result.steps == steps[losses.argmin()] > 0
    assert steps[-1] < 1000
    assert float((result.network(x[40:]) - y[40:]).square().mean()) == pytest.approx(losses.min())
    assert losses[-1] > 1.3 * losses.min()


def test_averaging_damps_the_noise_of_small_batches():
    def error(average):
        rng = np.random.default_rng(0)

        def draw(n):
            return torch.zeros(n, 1), as_float32(rng.standard_normal((n, 200)))

        result = train(new_network((1, 200), rng), draw, 400, 1, 1.0, average)
        return np.mean(output(result.network, np.zeros((1, 1))) ** 2)

    assert error(average=True) < 0.7 * error(average=False)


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


def test_the_default_model_never_loads_torch(tmp_path):
    script = """
import sys, numpy as np
from manifold_generative import ManifoldGenerator
a, b = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 100).T
ManifoldGenerator(inputs=[0, 1]).fit(np.c_[a, b, a * b]).save(sys.argv[1])
model = ManifoldGenerator.load(sys.argv[1])
assert "depend on each other" in model.notes_[2] and len(model.sample(3)) == 3
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "model.npz"], check=True)
