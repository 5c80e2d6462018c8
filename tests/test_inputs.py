"""The input finder, the test of dependence, and the law of one input, against known answers."""

import numpy as np
import pytest
from scipy import stats

from manifold_generative.model.dependence import dependent_groups
from manifold_generative.model.inputs import find_inputs
from manifold_generative.model.marginals import fit_marginal, level_marginal


def curves(a, b, c):
    t = np.linspace(0.2, 3, 12)
    return (1 + a[:, None]) * np.exp(-b[:, None] * t) + 0.4 * np.sin(t * (1 + 2 * c[:, None]))


def grid(*sizes):
    return np.stack(np.meshgrid(*(np.linspace(0, 1, k) for k in sizes)), -1).reshape(-1, len(sizes))


DESIGNS = {
    "random": lambda rng: rng.random((250, 3)),
    "latin": lambda rng: stats.qmc.LatinHypercube(3, seed=rng).random(150),
    "bells": lambda rng: rng.normal(0.5, 0.15, (250, 3)),
    "grid": lambda rng: rng.permutation(grid(6, 7, 5)),
    "counts": lambda rng: np.c_[rng.random((250, 2)), rng.integers(0, 20, 250) / 20],
    "correlated": lambda rng: stats.norm.cdf(
        rng.multivariate_normal([0] * 3, [[1, -0.8, 0], [-0.8, 1, 0], [0, 0, 1]], 250)
    ),
}


def found(table, order):
    table = table[:, order]
    levels = np.array([len(np.unique(column)) < 10 for column in table.T])
    return sorted(order[find_inputs(table, np.zeros_like(levels), levels).columns])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("step", [1, -1], ids=["first", "last"])
@pytest.mark.parametrize("design", DESIGNS)
def test_the_inputs_of_each_design_are_found(design, step, rng):
    x = DESIGNS[design](rng)
    assert found(np.c_[x, curves(*x.T)], np.arange(15)[::step]) == [0, 1, 2]


@pytest.mark.parametrize("seed", range(5))
def test_inputs_are_found_among_the_outputs(seed):
    x = (rng := np.random.default_rng(seed)).random((250, 3))
    assert found(np.c_[x, curves(*x.T)], rng.permutation(15)) == [0, 1, 2]


@pytest.mark.parametrize("step", [1, -1], ids=["first", "last"])
@pytest.mark.parametrize("seed", range(4))
def test_an_output_of_two_inputs_together_is_no_input(seed, step):
    a, b, c = np.random.default_rng(seed).random((3, 80))
    table = np.c_[a, b, c, np.abs(a - b), np.sin(3 * b + a) + c]
    assert found(table, np.arange(5)[::step]) == [0, 1, 2]


def test_replicated_designs_with_noise(rng):
    x = rng.random((40, 3)).repeat(6, axis=0)
    table = np.c_[x, curves(*x.T) + rng.normal(0, 0.02, (240, 12))]
    assert found(rng.permutation(table), np.arange(15)) == [0, 1, 2]


def test_independent_columns_have_no_outputs_and_so_no_inputs(rng):
    assert found(rng.normal(size=(200, 4)), np.arange(4)) == []


def test_independent_columns_are_seldom_grouped(rng):
    tables = rng.random((200, 150, 5))
    assert np.mean([len(dependent_groups(x, np.zeros(5, bool))) < 5 for x in tables]) < 0.05


def test_a_category_is_grouped_with_the_number_that_it_shifts(rng):
    lot = rng.integers(0, 4, 300)
    x = np.c_[lot, rng.normal(lot == 2, 0.7), rng.random(300)]
    assert dependent_groups(x, np.array([True, False, False])) == [[0, 1], [2]]


@pytest.mark.parametrize(
    ("law", "gain"),
    [
        (stats.uniform(20, 230), 0.25),
        (stats.loguniform(1e-3, 10), 0.25),
        (stats.norm(5, 2), 0.9),
        (stats.lognorm(0.5), 0.9),
        (stats.gumbel_r(50, 8), 0.9),
    ],
    ids=lambda value: getattr(getattr(value, "dist", ""), "name", ""),
)
def test_a_family_beats_the_runs_own_distribution(law, gain, rng):
    p = np.linspace(0.01, 0.99, 99)
    fitted, counted = [], []
    for x in law.rvs((20, 300), random_state=rng):
        fitted.append(stats.norm.cdf(fit_marginal(x).score(law.ppf(p))) - p)
        counted.append(np.mean(x[:, None] <= law.ppf(p), axis=0) - p)
    assert np.median(np.std(fitted, axis=1)) < gain * np.median(np.std(counted, axis=1))


def test_a_gap_between_clusters_stays_empty(rng):
    x = np.r_[rng.normal(0, 1, 200), rng.normal(50, 1, 100)]
    drawn = fit_marginal(x).values(rng.standard_normal(50_000))
    assert np.mean((drawn > 6) & (drawn < 44)) < 0.01
    assert np.mean(drawn > 25) == pytest.approx(1 / 3, abs=0.01)


@pytest.mark.parametrize("shapes", [(2, 4), (1.2, 2.5), (6, 2.5)])
def test_no_tail_goes_on_where_the_runs_have_stopped(shapes, rng):
    for x in rng.beta(*shapes, (5, 1500)):
        drawn = fit_marginal(x).values(rng.standard_normal(50_000))
        assert np.mean((drawn > x.max()) | (drawn < x.min())) < 10 / len(x)


def test_levels_keep_their_exact_shares():
    scores = stats.norm.ppf((np.arange(1000) + 0.5) / 1000)
    drawn = level_marginal(np.repeat([0.1, 2.0, 7.0], [5, 3, 2])).values(scores)
    assert [np.sum(drawn == level) for level in (0.1, 2.0, 7.0)] == [500, 300, 200]


def test_a_noisy_output_beside_an_exact_one_is_no_input():
    rng = np.random.default_rng(0)
    y = (x := rng.random((300, 3))) @ [1, 2, 0]
    runs, no = np.c_[x, y, rng.normal(y, 0.3)], np.zeros(5, dtype=bool)
    assert find_inputs(runs, no, no).columns == [0, 1, 2]


@pytest.mark.parametrize(("place", "inputs"), [(3, [0, 1, 2]), (1, [0, 1, 2, 3])])
def test_a_close_correlate_is_an_input_only_among_the_inputs(place, inputs):
    rng = np.random.default_rng(0)
    x = stats.qmc.LatinHypercube(3, seed=rng).random(80)
    table = np.insert(np.c_[x, curves(*x.T)], place, rng.normal(x[:, 0], 0.065), axis=1)
    assert found(table, np.arange(16)) == inputs
