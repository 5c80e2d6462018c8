"""Single stages on the simulated ribbon, beside datafold, pyplom and torch."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from benchmarks.peers import call
from benchmarks.plom_agreement import SETTINGS
from benchmarks.sides import Values
from benchmarks.speed.rows import Bench, Row, Side, race
from manifold_generative import DiffusionMaps
from manifold_generative.datasets import make_s_ribbon, ribbon_coordinates
from manifold_generative.numerics.checks import Array

N_EIGENPAIRS = 10


def _ribbon(n: int, seed: int = 0) -> Array:
    return make_s_ribbon(n, seed).to_numpy()


def _sides(
    bench: Bench,
    work: str,
    functions: tuple[str, str],
    quality: Callable[[Values], float | str],
    only_ours: Values | None = None,
    only_theirs: Values | None = None,
    **given: Any,
) -> tuple[str, Side, Side]:
    """The work, our side and the peer's, with the same arguments and the same measure."""
    peer = functions[1].partition(".")[0]

    def side(name: str, function: str, extra: Values | None) -> Side:
        result = call(function, peer, **given, **extra or {})
        return Side.of(name, result, quality(result))

    ours = side("ours", functions[0], only_ours)
    return work, ours, bench.peer(work, lambda: side(peer, functions[1], only_theirs))


def _maps(bench: Bench, train: Array, factor: int) -> Row:
    exact = np.sin(ribbon_coordinates(train)[0] / 2)

    def error(result: Values) -> float:
        return float(np.sqrt(1 - np.corrcoef(result["phi"][:, 1], exact)[0, 1] ** 2))

    work, functions = f"Diffusion Maps, {len(train):,} points", ("stages.maps", "datafold.maps")
    sides = _sides(bench, work, functions, error, train=train, n_eigenpairs=N_EIGENPAIRS)
    return race(*sides, factor, "error of φ₁")


def maps(bench: Bench) -> Iterator[Row]:
    yield _maps(bench, _ribbon(bench.size(3000, 600)), 2)
    yield _maps(bench, _ribbon(bench.size(20_000, 700)), 5)


def selection(bench: Bench) -> Iterator[Row]:
    train = _ribbon(bench.size(3000, 800))
    phi = DiffusionMaps(selection=None, n_eigenpairs=N_EIGENPAIRS).fit(train).eigenvectors_
    for rule, by_residuals in {"Dsilva's residuals": True, "our default rule": False}.items():
        sides = _sides(
            bench,
            f"Selecting coordinates by {rule}",
            ("stages.select", "datafold.select"),
            lambda result: ", ".join(map(str, result["selected"])),
            only_ours={"train": train, "by_residuals": by_residuals},
            phi=phi,
            subsample=bench.size(500, 100),
        )
        yield race(*sides, 3, "chosen:")


def lift(bench: Bench) -> Iterator[Row]:
    train, fresh = _ribbon(bench.size(3000, 800)), _ribbon(bench.size(30_000, 500), 1)
    coordinates = DiffusionMaps(2)
    work, ours, peer = _sides(
        bench,
        f"Fitting the lift and lifting {len(fresh):,} points",
        ("stages.lift", "datafold.lift"),
        lambda result: np.sqrt(np.mean(np.sum((result["rows"] - fresh) ** 2, axis=1))),
        only_theirs={"n_eigenpairs": bench.size(500, 50)},
        phi=coordinates.fit_transform(train),
        train=train,
        new=coordinates.transform(fresh),
    )
    yield race(work, ours, peer, 5, "error").require("no more error", ours.quality <= peer.quality)


def kernel(bench: Bench) -> Iterator[Row]:
    rng, epsilon = np.random.default_rng(0), 0.05
    queries = rng.standard_normal((bench.size(100_000, 1000), 2), dtype=np.float32)
    points = rng.standard_normal((3000, 2), dtype=np.float32)
    exact = softmax(-cdist(queries[:500], points, "sqeuclidean") / (2 * epsilon), axis=1) @ points
    sides = _sides(
        bench,
        f"Kernel mean in 2-D, {len(queries):,} × {len(points):,} pairs",
        ("stages.mean", "attention.mean"),
        lambda result: np.abs(result["means"][: len(exact)] - exact).max(),
        queries=queries,
        points=points,
        epsilon=epsilon,
    )
    yield race(*sides, 3, "largest error")


def _plom(bench: Bench, train: Array, factor: int) -> Iterator[Row]:
    work, functions = f"PLoM, fitting {len(train):,} points", ("stages.plom_fit", "pyplom.fit")
    sides = _sides(bench, work, functions, lambda result: str(result["n_basis"]), train=train)
    yield race(*sides, 10, "basis size")
    chains = bench.size(10, 2)
    sides = _sides(
        bench,
        f"PLoM, {chains} chains of {SETTINGS['n_steps']} steps on {len(train):,} points",
        ("stages.plom_sample", "pyplom.sample"),
        lambda result: np.mean(result["rows"].std(axis=0) / train.std(axis=0)),
        only_theirs={"points": train},
        train=train,
        chains=chains,
        **SETTINGS,
    )
    yield race(*sides, factor, "spread")


def plom(bench: Bench) -> Iterator[Row]:
    yield from _plom(bench, _ribbon(bench.size(800, 120)), 10)
    yield from _plom(bench, _ribbon(bench.size(3000, 150)), 15)
