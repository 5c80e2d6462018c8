"""Are sensitivities, suggested runs, the composite's risk and the verdict right?

These are cases of the calibration part: see nbs/reference/04_calibration.ipynb.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import delayed
from scipy import stats

from benchmarks.batch import MEMORY, Record
from benchmarks.faithfulness import load_tables
from benchmarks.simulators import BOREHOLE_BOX, SIMULATORS, borehole_of, ishigami_of, resonance_of
from manifold_generative import ManifoldGenerator, evaluate
from manifold_generative.datasets import TENSION_COLUMNS, make_composite
from manifold_generative.numerics.checks import Array

# name: the function, the corners of its box, and the runs before and in a suggested batch
FUNCTIONS: dict[str, tuple[Callable[[Array], Array], Any, int, int]] = {
    "borehole": (borehole_of, BOREHOLE_BOX, 40, 20),
    "Ishigami": (ishigami_of, [[-np.pi] * 3, [np.pi] * 3], 60, 20),
    "resonance": (resonance_of, [[0.8, 0.05, 0.5], [1.2, 0.2, 2]], 60, 20),
}
N_RUNS, N_COMPOSITE, BATCH, NEEDED = 300, 800, {"fibre_strength_GPa": 2.9}, 420


def fitted(name: str, x: Array, seed: int, **options: Any) -> ManifoldGenerator:
    """A model of the function's runs at the inputs `x`."""
    return ManifoldGenerator(random_state=seed, **options).fit(np.c_[x, FUNCTIONS[name][0](x)])


def draw(name: str, n: int, rng: np.random.Generator) -> Array:
    low, high = FUNCTIONS[name][1]
    return np.asarray(rng.uniform(low, high, (n, len(low))))


def sensitivities(name: str, seed: int) -> list[Record]:
    """Our indices beside those of the function itself, from a quarter of a million points."""
    function, (low, high), *_ = FUNCTIONS[name]
    laws = [stats.uniform(a, b - a) for a, b in zip(low, high, strict=True)]
    true = stats.sobol_indices(func=lambda x: function(x.T).T, n=2**18, dists=laws, rng=0)
    found = fitted(name, draw(name, N_RUNS, np.random.default_rng(seed)), seed).sensitivity(
        len(low)
    )
    records = []
    for kind, exact in [("first", true.first_order), ("total", true.total_order)]:
        value, least, most = (found[kind + end].to_numpy()[:-1] for end in ("", "_low", "_high"))
        covered = float(np.mean((least - 1e-4 <= exact) & (exact <= most + 1e-4)))
        error = float(np.abs(value - exact).max())
        records.append({"function": name, "seed": seed, "error": error, "coverage": covered})
    return records


def suggestions(name: str, seed: int) -> list[Record]:
    """The error that a suggested batch leaves, over that which a random one leaves."""
    (function, (low, high), before, n), rng = FUNCTIONS[name], np.random.default_rng(seed)
    x, cases, inputs = draw(name, before, rng), draw(name, 2000, rng), list(range(len(low)))
    model = fitted(
        name, x, seed, inputs=inputs, bounds=dict(enumerate(zip(low, high, strict=True)))
    )

    def error(batch: Array) -> float:
        lift = fitted(name, np.r_[x, batch], seed, inputs=inputs).lift_
        truth = function(cases)
        return float(np.sqrt(np.mean(((lift.predict(cases) - truth) / truth.std(0)) ** 2)))

    ratio = error(model.suggest(n).to_numpy()) / error(draw(name, n, rng))
    return [{"function": name, "seed": seed, "runs": f"{before} + {n}", "ratio": ratio}]


def falls_short(rows: pd.DataFrame) -> pd.Series:
    return rows[TENSION_COLUMNS].max(axis=1) < NEEDED


@MEMORY.cache
def true_risk(n: int, fingerprint: pd.DataFrame) -> float:
    """The simulator's own answer, from `n` runs. A new `fingerprint` recomputes."""
    batches = (make_composite(n // 10, 1000 + k, **BATCH) for k in range(10))
    return float(np.mean([falls_short(batch).mean() for batch in batches]))


def composite(seed: int, quick: bool) -> list[Record]:
    """The chance that a laminate of a weak fibre falls short, from one set of runs."""
    runs = make_composite(100 if quick else N_COMPOSITE, seed)
    found = ManifoldGenerator(random_state=seed).fit(runs).estimate(falls_short, given=BATCH)
    truth = true_risk(200 if quick else 30_000, make_composite(3, 0))
    ends = dict(zip(("low", "high"), found.interval, strict=True))
    return [{"seed": seed, "truth": truth, "value": found.value} | ends]


def verdicts(name: str, table: Array, seed: int) -> list[Record]:
    """The verdict on half of a table's distinct runs, with the other half as the training rows."""
    runs = np.random.default_rng(seed).permutation(np.unique(table, axis=0))[: 2 * N_RUNS]
    report = evaluate(runs[::2], runs[1::2], random_state=seed)
    faults = ", ".join(check.name for check in report.checks if check.severity)
    return [{"table": name, "seed": seed, "passed": report.passed, "faults": faults}]


def cases_of(data: Path | None, quick: bool) -> Iterator[tuple[str, Any]]:
    """The name of each case, with each of its tasks."""
    seeds = range(1 if quick else 6)
    for name in ("borehole", "Ishigami"):
        yield from (("sensitivities", delayed(sensitivities)(name, seed)) for seed in seeds)
    for name in FUNCTIONS:
        yield from (("suggestions", delayed(suggestions)(name, k)) for k in range(2 * len(seeds)))
    yield from (("composite", delayed(composite)(seed, quick)) for seed in seeds)
    tables = load_tables(data)
    for seed in seeds:
        fresh = {k: f(np.random.default_rng(seed), 2 * N_RUNS) for k, f in SIMULATORS.items()}
        for name, table in (fresh | tables).items():
            yield "verdicts", delayed(verdicts)(name, table, seed)
