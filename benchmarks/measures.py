"""Errors of the generator on simulated tables whose truth is known. Less is better in each.

Each function takes a seed. The first line of its docstring is its name on the faithfulness page.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats

from benchmarks.scores import classifier_auc
from benchmarks.simulators import borehole, ishigami_of
from manifold_generative import ManifoldGenerator, datasets
from manifold_generative.numerics.checks import Array

Table = Callable[[np.random.Generator, int], Array]


def _fit(runs: Any, seed: int, **options: Any) -> ManifoldGenerator:
    return ManifoldGenerator(random_state=seed, **options).fit(runs)


def _rows(table: Table, n: int, seed: int, **options: Any) -> Array:
    return np.asarray(_fit(table(np.random.default_rng(seed), n), seed, **options).sample(10_000))


def _rms(values: Any) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def _rerun(
    solve: Callable[[Array], Array], low: list[float], high: list[float], seed: int
) -> float:
    x = np.random.default_rng(seed).uniform(low, high, (200, len(low)))
    inputs, outputs = np.split(_fit(np.c_[x, solve(x)], seed).sample(3000), [len(low)], axis=1)
    truth = solve(inputs)
    return _rms((outputs - truth) / truth.std(0))


def _forecast(table: Table, n: int, given: slice, seed: int, **options: Any) -> tuple[Array, Array]:
    """The 5%, 50% and 95% quantiles of the other columns of fresh rows, and their values."""
    rng = np.random.default_rng(seed)
    runs, fresh = table(rng, n), table(rng, 300)
    low, high = np.quantile(runs[:, given], [0.01, 0.99], axis=0)
    fresh = fresh[((low < fresh[:, given]) & (fresh[:, given] < high)).all(1)]
    columns, spread = np.arange(runs.shape[1]), runs.std(0)
    cases = {j: fresh[:, j] for j in columns[given].tolist()}
    bands = _fit(runs, seed, **options).predict_quantiles(cases, n_draws=200)
    others = np.delete(columns, given)
    return (bands / spread)[..., others], (fresh / spread)[:, others]


def _uncovered(table: Table, n: int, given: slice, seed: int, **options: Any) -> float:
    (low, _, high), truth = _forecast(table, n, given, seed, **options)
    return float(np.mean((truth < low) | (truth > high)))


def _missed(table: Table, n: int, given: slice, seed: int, **options: Any) -> float:
    (_, middle, _), truth = _forecast(table, n, given, seed, **options)
    return _rms(middle - truth)


def _auc(table: Table, n: int, seed: int, **options: Any) -> float:
    fresh = table(np.random.default_rng(seed + 100), 1000)
    rows = _rows(table, n, seed, **options)[:1000]
    return classifier_auc(*((x - fresh.mean(0)) / fresh.std(0) for x in (fresh, rows)))


def _resonance(x: Array) -> Array:
    natural, damping, load, driving = *x.T[..., None], np.linspace(0.3, 1.8, 40)
    return np.asarray(load / np.hypot(natural**2 - driving**2, 2 * damping * natural * driving))


def _oscillator(rng: np.random.Generator, n: int) -> Array:
    return np.asarray(datasets.make_oscillator(n, rng))


def _spectra(rng: np.random.Generator, n: int) -> Array:
    """A property, and a noisy spectrum of twelve bands whose strengths go together."""
    strengths = np.exp(0.3 * rng.normal(size=(n, 12)) + 0.3 * rng.normal(size=(n, 1)))
    spectra = strengths @ np.exp(-np.square(np.linspace(0, 11, 50) - np.arange(12)[:, None]))
    quality = np.sin(2 * strengths[:, 1]) * strengths[:, 4] + rng.normal(0, 0.05, n)
    return np.column_stack([quality, rng.normal(spectra, 0.01)])


def _growing_noise(rng: np.random.Generator, n: int) -> Array:
    x = rng.random((n, 2))
    return np.column_stack([x, rng.normal(np.sin(3 * x[:, 0]), 0.01 + 0.3 * x[:, 1] ** 2)])


def _specimens(rng: np.random.Generator, n: int) -> Array:
    """Two inputs, and five outputs that depend on which of three unrecorded materials was used."""
    x, material = rng.random((n, 2)), rng.integers(3, size=(n, 1))
    shape = np.sin((1 + material) * np.arange(1, 6) + 2 * x[:, :1]) + 2 * x[:, 1:]
    return np.column_stack([x, rng.normal(shape, 0.03)])


def _torus(rng: np.random.Generator, n: int) -> Array:
    a, b = rng.uniform(0, 2 * np.pi, (2, n))
    ring = 1 + 0.4 * np.cos(b)
    return np.column_stack([ring * np.cos(a), ring * np.sin(a), 0.4 * np.sin(b)])


def _ribbon(n: int, seed: int, turn: Array, **options: Any) -> float:
    rows = _fit(datasets.make_s_ribbon(n, seed).to_numpy() @ turn, seed, **options).sample(10_000)
    return _rms(datasets.ribbon_distance(rows @ turn.T))


def resonance(seed: int) -> float:
    """Miss of a re-run, resonance curves"""
    return _rerun(_resonance, [0.8, 0.05, 0.5], [1.2, 0.2, 2], seed)


def ishigami(seed: int) -> float:
    """Miss of a re-run, Ishigami's function"""
    return _rerun(ishigami_of, [-np.pi] * 3, [np.pi] * 3, seed)


def borehole_bands(seed: int) -> float:
    """Share outside the 90% band, the borehole"""
    return _uncovered(borehole, 200, slice(8), seed)


def oscillator_auc(seed: int) -> float:
    """AUC, the oscillator"""
    return _auc(_oscillator, 300, seed)


def oscillator_bands(seed: int) -> float:
    """Share outside the 90% band, the oscillator"""
    return _uncovered(_oscillator, 300, slice(3), seed)


def noise_auc(seed: int) -> float:
    """AUC, noise that grows with an input"""
    return _auc(_growing_noise, 500, seed)


def materials_auc(seed: int) -> float:
    """AUC, three unrecorded materials"""
    return _auc(_specimens, 400, seed)


def tail(seed: int) -> float:
    """Error of a 5% chance, the product of three uniform inputs"""
    x = (rng := np.random.default_rng(seed)).uniform(1, 2, (300, 3))
    limit = np.quantile(rng.uniform(1, 2, (10**6, 3)).prod(1), 0.95)
    return abs(float(np.mean(_fit(np.c_[x, x.prod(1)], seed).sample(50_000)[:, 3] > limit)) - 0.05)


def humps(seed: int) -> float:
    """KS distance, an input with two humps"""

    def table(rng: np.random.Generator, n: int) -> Array:
        x = np.c_[rng.normal(5 * rng.integers(2, size=n)), rng.random(n)]
        return np.column_stack([x, x.prod(1)])

    fresh = table(np.random.default_rng(seed + 100), 10_000)
    return float(stats.ks_2samp(_rows(table, 300, seed, inputs=[0, 1])[:, 0], fresh[:, 0])[0])


def correlated(seed: int) -> float:
    """Error of the spread, the product of correlated inputs"""
    x = np.random.default_rng(seed).multivariate_normal([9, 9], [[1, -0.9], [-0.9, 1]], 300)
    rows = _fit(np.c_[x, x.prod(1)], seed, inputs=[0, 1]).sample(10_000)
    return abs(float(rows[:, 2].std() / x.prod(1).std()) - 1)


def total(seed: int) -> float:
    """Miss of an exact total"""

    def table(rng: np.random.Generator, n: int) -> Array:
        x = rng.uniform(1, 3, (n, 2))
        parts = np.c_[x.prod(1), x[:, 0] / x[:, 1]] * rng.lognormal(0, 0.05, (n, 2))
        return np.column_stack([x, parts, parts.sum(1)])

    return _rms(_rows(table, 200, seed) @ [0, 0, 1, 1, -1])


def grades(seed: int) -> float:
    """Share of a graded output's values that are no grade"""
    a, b = (rng := np.random.default_rng(seed)).random((2, 300))
    grade = np.array([0.5, 1.25, 4])[np.digitize(rng.normal(a + b, 0.1), [0.7, 1.2])]
    return float(np.mean(~np.isin(_fit(np.c_[a, b, a * b, grade], seed).sample(2000)[:, 3], grade)))


def spectra(seed: int) -> float:
    """Error of a property, given a spectrum"""
    return _missed(_spectra, 150, slice(1, None), seed)


def curve_bands(seed: int) -> float:
    """Share outside the 90% band of an input, given 50 noisy points"""

    def table(rng: np.random.Generator, n: int) -> Array:
        x = rng.uniform(1, 2, (n, 2))
        return np.column_stack(
            [x, rng.normal(x[:, :1] * np.exp(-x[:, 1:] * np.linspace(0, 2, 50)), 0.02)]
        )

    return _uncovered(table, 90, slice(2, None), seed)


def ribbon(seed: int) -> float:
    """Distance from the ribbon"""
    return _ribbon(3000, seed, np.eye(3))


def turned_ribbon(seed: int) -> float:
    """Distance from a turned ribbon of 800 rows"""
    return _ribbon(800, seed, stats.special_ortho_group.rvs(3, random_state=seed))


def torus(seed: int) -> float:
    """Distance from a torus"""
    x, y, z = _rows(_torus, 1500, seed).T
    return _rms(np.hypot(np.hypot(x, y) - 1, z) - 0.4)


def rings(seed: int) -> float:
    """Distance from two rings far apart"""

    def table(rng: np.random.Generator, n: int) -> Array:
        angle = rng.uniform(0, 2 * np.pi, n)
        return np.column_stack([np.cos(angle) + rng.choice([-10, 10], n), np.sin(angle)])

    x, y = _rows(table, 300, seed).T
    return _rms(np.hypot(np.abs(x) - 10, y) - 1)


def mixture_spread(seed: int) -> float:
    """Error of the spread, five uniform columns with `inputs=[]`"""
    runs = np.random.default_rng(seed).random((300, 5))
    return _rms(_fit(runs, seed, inputs=[]).sample(10_000).std(0) / runs.std(0) - 1)


def weak_factors(seed: int) -> float:
    """AUC, weak clusters under one strong factor"""

    def table(rng: np.random.Generator, n: int) -> Array:
        centres = np.random.default_rng(0).normal(size=(8, 12))[rng.integers(8, size=n)]
        return 10 * rng.normal(size=(n, 1)) + rng.normal(centres, 0.4)

    return _auc(table, 200, seed, inputs=[])


def mixture_spectra(seed: int) -> float:
    """Error of half a spectrum given the rest, with a sampler named"""
    return _missed(_spectra, 120, slice(1, 26), seed, sampler="plom")


def mixture_bands(seed: int) -> float:
    """Share outside the 90% band in the same case"""
    return _uncovered(_spectra, 120, slice(1, 26), seed, sampler="plom")


def mixture_total(seed: int) -> float:
    """Miss of an exact total on a torus, under a condition"""
    x = _torus(np.random.default_rng(seed), 500)
    return _rms(_fit(np.c_[x, x.sum(1)], seed).sample(2000, given={0: 0.5}) @ [1, 1, 1, -1])


def furthest(seed: int) -> float:
    """Furthest draw, in deviations, from forty small tables with a skewed column and a flag"""
    rng, reaches = np.random.default_rng(seed), []
    for a in rng.lognormal(size=(40, 100)):
        runs = np.c_[a, np.sin(a) + a, np.sin(2 * a) > 0, rng.integers(0, 40, len(a))]
        rows = _fit(runs, seed, inputs=[]).sample(3000)
        reaches.append(np.abs((rows - runs.mean(0)) / runs.std(0)).max())
    return float(np.mean(reaches))


def beside_a_kink(seed: int) -> float:
    """Miss of a re-run, two smooth outputs beside one with a kink"""
    a, b, c = (x := np.random.default_rng(seed).uniform(1, 2, (200, 3))).T
    runs = np.c_[x, np.sin(2 * a) * b, np.cos(b * c), np.abs(a * b - c - 0.7)]
    a, b, c, first, second, _ = _fit(runs, seed).sample(3000).T
    return _rms([first - np.sin(2 * a) * b, second - np.cos(b * c)])


def exact_bands(seed: int) -> float:
    """Share outside the 90% band, an exact power law"""

    def table(rng: np.random.Generator, n: int) -> Array:
        return np.column_stack([x := rng.uniform(1, 3, (n, 3)), x[:, 0] ** 3 * x[:, 1] / x[:, 2]])

    return _uncovered(table, 100, slice(3), seed)


def thinning_sheet(seed: int) -> float:
    """Distance from a curved sheet whose runs thin out towards its rim"""
    u, v = np.random.default_rng(seed).normal(size=(2, 800))
    v *= 0.6 * np.exp(u / 4)
    x, y, z = _fit(np.c_[u, v, np.sin(u) * v / 2], seed, inputs=[]).sample(50_000).T
    return _rms(z - np.sin(x) * y / 2)


def off_the_levels(seed: int) -> float:
    """Share of doses that are none of the four used"""
    dose = (rng := np.random.default_rng(seed)).choice([0.1, 0.5, 2, 7.5], 200)
    rows = _fit(np.c_[dose, rng.normal(np.log(dose), 0.2)], seed).sample(3000)
    return float(np.mean(np.abs(rows[:, :1] - np.unique(dose)).min(1) > 1e-9))


def past_the_edges(seed: int) -> float:
    """Share of cells outside five uniform columns with `inputs=[]`"""
    rows = _rows(lambda rng, n: rng.uniform(-1, 1, (n, 5)), 300, seed, inputs=[])
    return float(np.mean(np.abs(rows) > 1))


def beside_a_stray(seed: int) -> float:
    """Error of the quartiles of 200 runs beside one far outlier"""
    runs = np.random.default_rng(seed).normal(size=(200, 3))
    rows = _fit(np.r_[runs, [[1e4, 0, 0]]], seed).sample(10_000)
    return _rms(np.subtract(*(np.quantile(x[:, 0], [0.25, 0.75]) for x in (rows, runs))))
