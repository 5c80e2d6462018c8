"""The generator beside the surrogates that a user would fit instead, for time and for error."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from benchmarks import simulators as s
from benchmarks.peers import call
from benchmarks.speed.rows import Bench, Row, Side, race
from manifold_generative.numerics.checks import Array

Study = tuple[Callable[[Array], Array], list[list[float]]]  # a simulator, and its inputs' box


def _plume(x: Array) -> Array:
    """The concentration at 40 heights downwind of a stack, from its height, rate and the wind."""
    (height, rate, wind), z = x.T[..., None], np.linspace(0, 120, 40)
    spread = 60 / np.sqrt(wind)
    both = (np.exp(-0.5 * ((z + side * height) / spread) ** 2) for side in (-1, 1))
    return np.asarray(rate / (wind * spread**2) * sum(both))


CURVES: dict[str, Study] = {
    "Resonance": (s.resonance_of, [[0.8, 0.05, 0.5], [1.2, 0.2, 2]]),
    "Plume": (_plume, [[20, 1, 2], [80, 5, 12]]),
}
NUMBERS: dict[str, Study] = {
    "Borehole": (s.borehole_of, s.BOREHOLE_BOX),
    "Ishigami": (s.ishigami_of, [[-np.pi] * 3, [np.pi] * 3]),
}


def _side(bench: Bench, study: Study, name: str, function: str, **options: object) -> Side:
    """The time of `function`, and its error on new runs in their spread: the least, of several."""
    (simulate, box), rng = study, np.random.default_rng(0)
    x, new = (rng.uniform(*box, (n, len(box[0]))) for n in (bench.size(300, 100), 500))
    result, truth = call(function, x=x, y=simulate(x), new=new, **options), simulate(new)
    errors = np.square((result["predicted"] - truth) / truth.std(0)).mean((-2, -1))
    return Side.of(name, result, float(np.sqrt(errors.min())))


def curves(bench: Bench) -> Iterator[Row]:
    n = bench.size(100_000, 1000)
    for name, study in CURVES.items():
        work, side = f"{name}: fit, and make {n:,} rows", partial(_side, bench, study, n=n)
        ours = side("ours", "surrogates.ours")
        peer = bench.peer(work, partial(side, "two Gaussian processes", "surrogates.processes"))
        yield race(work, ours, peer, 2, "error")


def one_output(bench: Bench) -> Iterator[Row]:
    for name, study in NUMBERS.items():
        side = partial(_side, bench, study)
        ours = side("ours", "surrogates.ours", n=0)
        for work, peer, factor in [
            (f"{name}: fit", partial(side, "SMT", "smt.kriging"), 5),
            (
                f"{name}: the same",
                partial(side, "OpenTURNS", "openturns.chaos", box=study[1]),
                None,
            ),
        ]:
            yield race(work, ours, bench.peer(work, peer), factor, "error")
