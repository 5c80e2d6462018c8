"""Paths, couplings and learned transports against closed forms."""

from functools import cache
from itertools import permutations

import numpy as np
import pytest
from devices import TORCH_DEVICE
from scipy.stats import kstest, multivariate_normal, norm

from manifold_generative.samplers.interpolants import StochasticInterpolant
from manifold_generative.samplers.paths import PATHS, coefficients, reorder_by_transport

# Mixtures on a line: weights, means and standard deviations. The target has zero mean and unit
# variance, and so has the average of the target and the pair, so γ is in the same units.
TARGET = np.array([[0.2, 0.8], [-1.8, 0.45], [0.19**0.5, 0.19**0.5]])
PAIR = np.array([[0.5, 0.5], [-0.8, 0.8], [0.6, 0.6]])
NORMAL = np.array([[1.0], [0.0], [1.0]])
CASES = [("linear", 0.0, False), ("trigonometric", 0.3, False), ("linear", 0.5, True)]


def draw(mixture, n, seed):
    rng = np.random.default_rng(seed)
    which = rng.choice(mixture.shape[1], n, p=mixture[0])
    return rng.normal(mixture[1, which], mixture[2, which])[:, None]


def distance(rows, mixture):
    weights, means, stds = mixture
    return kstest(rows[:, 0], lambda x: norm.cdf(x[:, None], means, stds) @ weights).statistic


def marginal(path, gamma, from_rows, t):
    "The density of xₜ: a mixture with one component for each pair of the ends' components."
    (w0, m0, s0), (w1, m1, s1) = (PAIR if from_rows else NORMAL)[:, :, None], TARGET
    a, b, g, *_ = coefficients(path, gamma, t)
    parts = w0 * w1, a * m0 + b * m1, np.sqrt((a * s0) ** 2 + (b * s1) ** 2 + g**2)
    return np.reshape(parts, (3, -1))


def exact_fields(case, x, t):
    weights, means, stds = marginal(*case, t)
    _, d_means, d_stds = (marginal(*case, t + 1e-6) - marginal(*case, t - 1e-6)) / 2e-6
    share = weights * norm.pdf(x, means, stds)
    share /= share.sum(axis=1, keepdims=True)
    fields = d_means + d_stds / stds * (x - means), (means - x) / stds**2
    return [(share * field).sum(axis=1, keepdims=True) for field in fields]


@cache
def fitted(path, gamma, from_rows):
    model = StochasticInterpolant(path, gamma, hidden=(32, 32, 32), batch_size=1024, random_state=0)
    return model.fit(draw(TARGET, 20_000, 0), source=draw(PAIR, 20_000, 1) if from_rows else None)


def brief(**options):
    defaults = {"max_steps": 30, "hidden": (16, 16), "validation_fraction": 0, "random_state": 0}
    return StochasticInterpolant(**defaults | options)


def clouds(n=200):
    rng = np.random.default_rng(0)
    return rng.exponential(size=(n, 3)), rng.uniform(-5, -3, (n, 3))


@pytest.mark.parametrize("path", PATHS)
def test_paths_join_the_ends_and_have_the_stated_derivatives(path):
    assert coefficients(path, 0.7, 0.0)[:3] == (1, 0, 0)
    assert coefficients(path, 0.7, 1.0)[:3] == (0, 1, 0)
    before, at, after = (np.array(coefficients(path, 0.7, 0.3 + h)) for h in (-1e-6, 0, 1e-6))
    np.testing.assert_allclose((after - before)[:3] / 2e-6, at[3:], atol=1e-8)


def test_transport_coupling_is_the_best_of_all_pairings():
    x0, x1 = np.random.default_rng(0).standard_normal((2, 6, 2))
    best = min(((x1[list(order)] - x0) ** 2).sum() for order in permutations(range(6)))
    assert ((reorder_by_transport(x0, x1) - x0) ** 2).sum() == pytest.approx(best)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("t", [0.25, 0.5, 0.75])
def test_velocity_and_score_of_mixtures(case, t):
    x, model = draw(marginal(*case, t), 2000, 2), fitted(*case)
    velocity, score = exact_fields(case, x, t)
    assert np.sqrt(np.mean((model.velocity_at(x, t) - velocity) ** 2)) < 0.08
    assert np.linalg.norm(model.score_at(x, t) - score) < 0.12 * np.linalg.norm(score)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("epsilon", [0, 0.3, 2, lambda t: 4 * t * (1 - t)])
def test_ode_and_sde_share_their_marginals(case, epsilon):
    times = [0, 0.3, 0.6, 0.8, 1]
    states = fitted(*case).trajectory(draw(marginal(*case, 0.0), 4000, 3), times, epsilon, 0)
    tolerance = 0.06 if epsilon == 2 else 0.04  # the score's error enters in proportion to ε
    for t, rows in zip(times, states, strict=True):
        assert distance(rows, marginal(*case, float(t))) < tolerance


@pytest.mark.parametrize("epsilon", [0, 0.5])
def test_falling_times_lead_back_to_the_source(epsilon):
    back = fitted(*CASES[2]).trajectory(draw(TARGET, 4000, 3), [1, 0], epsilon, 0)[-1]
    assert distance(back, PAIR) < 0.04


def test_sampling_from_a_table_of_source_rows_gives_new_rows():
    rows = fitted(*CASES[2]).sample(4000, 0)
    assert distance(rows, TARGET) < 0.04
    X, source = clouds(20)
    assert len(np.unique(brief().fit(X, source=source).sample(100), axis=0)) == 100


def test_log_density_of_a_mixture():
    x = draw(TARGET, 1000, 2)
    exact = np.log(norm.pdf(x, TARGET[1], TARGET[2]) @ TARGET[0])
    assert np.mean(abs(fitted(*CASES[0]).log_density(x) - exact)) < 0.06


@pytest.mark.parametrize("path", PATHS)
def test_log_density_and_velocity_of_a_gaussian(path):
    truth = multivariate_normal([5, -1], [[4, 1.9], [1.9, 1]])
    X = truth.rvs(10_000, np.random.default_rng(0))
    model = StochasticInterpolant(path, max_steps=400, validation_fraction=0, random_state=0).fit(X)
    assert np.mean(abs(model.log_density(X[:500]) - truth.logpdf(X[:500]))) < 0.07
    rate = 0.6 / 0.68 if path == "linear" else 0  # V′/2V at t = 0.8
    error = model.velocity_at(X[:500], 0.8) - rate * (X[:500] - truth.mean)
    assert np.sqrt(np.mean(error**2)) < 0.1


def test_log_density_integrates_to_one():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((2000, 2))
    X[:, 1] += X[:, 0] ** 2 / 2
    grid = np.mgrid[-6:6:0.25, -6:14:0.25].reshape(2, -1).T
    density = np.exp(brief(max_steps=200).fit(X).log_density(grid))
    assert density.sum() * 0.25**2 == pytest.approx(1, abs=0.01)


def test_the_paired_coupling_learns_the_map():
    def bend(x):
        return np.c_[x[:, 0] - x[:, 1], x[:, 1] + np.sin(2 * x[:, 0])] + 10

    source, new = np.random.default_rng(0).uniform(-1, 1, (2, 1000, 2))
    model = StochasticInterpolant(coupling="paired", max_steps=600, random_state=0)
    assert abs(model.fit(bend(source), source=source).transport(new) - bend(new)).mean() < 0.02


def test_the_transport_coupling_straightens_the_paths():
    X, bends = draw(TARGET, 4000, 0), []
    for coupling in ("independent", "optimal_transport"):
        model = brief(coupling=coupling, max_steps=400).fit(X)
        start, middle, end = model.trajectory(model.sample_source(3000), [0, 0.5, 1])
        assert distance(end, TARGET) < 0.05
        bends.append(abs(middle - (start + end) / 2).mean())
    assert bends[1] < 0.2 * bends[0]


@pytest.mark.parametrize("path", PATHS)
def test_the_untrained_flow_joins_the_gaussian_fits(path):
    X, source = clouds()
    X[:, 2] = 14.62
    end = brief(path=path, learning_rate=1e-12).fit(X, source=source).transport(source)
    np.testing.assert_allclose(end.mean(axis=0), X.mean(axis=0), atol=1e-4)
    np.testing.assert_allclose(np.cov(end.T), np.cov(X.T), atol=1e-4)


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(("gamma", "from_rows"), [(0, False), (0.3, False), (0.3, True)])
def test_the_ends_are_finite_and_a_square_batch_matches_row_by_row(path, gamma, from_rows):
    X, source = clouds()
    model = brief(path=path, gamma=gamma).fit(X, source=source if from_rows else None)
    assert np.isfinite(model.trajectory(source[:3], [0, 1e-9, 1], 1.0)).all()
    methods = [model.transport] + ([] if from_rows else [model.log_density])
    methods += [lambda x, t=t: model.velocity_at(x, t) for t in (0, 1)]
    methods += [lambda x, t=t: model.score_at(x, t) for t in (0, 1)]
    for method in methods:
        together = method(X[:3])
        assert np.isfinite(together).all()
        np.testing.assert_allclose(together, [method(x[None])[0] for x in X[:3]], 1e-3, 1e-3)


def test_the_torch_route_has_every_method():
    X = clouds()[0]
    model = brief(gamma=0.3, coupling="optimal_transport").fit(X)

    def results():
        moved = model.trajectory(X, epsilon=1e-10)
        return np.c_[model.log_density(X), model.score_at(X, 0.5), *moved]

    plain = results()
    model.set_params(device=TORCH_DEVICE)
    np.testing.assert_allclose(results(), plain, atol=1e-3)


def test_what_cannot_be_done_is_refused():
    X, source = clouds()
    between = brief().fit(X, source=source)
    refusals = {
        "the SDE needs gamma > 0": lambda: between.transport(source, epsilon=1),
        "SDE needs": lambda: brief(coupling="optimal_transport", epsilon=1).fit(X),
        "the score needs gamma > 0": lambda: between.score_at(X, 0.5),
        "known source density": lambda: between.log_density(X),
        "only 2 of their 3": lambda: brief().fit(X * [1, 1, 0]).log_density(X),
        "needs rows to pair": lambda: brief(coupling="paired").fit(X),
        "source has 9 and X has 200": lambda: brief(coupling="paired").fit(X, source=source[:9]),
        "source has 2 columns": lambda: brief().fit(X, source=source[:, :2]),
        "source contains NaN": lambda: brief().fit(X, source=source * np.nan),
        "rows of source are the same": lambda: brief().fit(X, source=0 * source),
        "non-negative": lambda: brief(epsilon=lambda t: 0.5 - t).fit(X).sample(1),
        "between 0 and 1": lambda: between.trajectory(source, [0, 2]),
        "only rise or only fall": lambda: between.trajectory(source, [0, 1, 0.5]),
        "t must be a": lambda: between.velocity_at(source, [0.1, 0.2]),
        "too large": lambda: brief(epsilon=1e9).fit(X).sample(1),
        "path must be": lambda: brief(path="spline").fit(X),
        "gamma must be": lambda: brief(gamma=-1).fit(X),
    }
    for message, call in refusals.items():
        with pytest.raises(ValueError, match=message):
            call()
