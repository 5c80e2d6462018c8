"""Are conditional means, bands and probability intervals right?

See nbs/reference/04_calibration.ipynb.
"""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import delayed
from scipy.stats import binomtest

from benchmarks import studies
from benchmarks.batch import MEMORY, Record, run_cases
from benchmarks.regressors import REGRESSORS, Forecast, regressor_forecast
from benchmarks.scores import Split, crps_of_quantiles, n_splits
from benchmarks.simulators import borehole, cooling_fin, ishigami
from manifold_generative import ManifoldGenerator
from manifold_generative.datasets import make_oscillator
from manifold_generative.numerics.checks import Array
from manifold_generative.tables.cells import TableNotice
from manifold_generative.tables.reading import read_table

N_RUNS, N_CASES, N_TRUE = 300, 60, 2000
INPUTS = ["temperature", "load", "gap"]
CHANCES = (0.05, 0.002)
ECONOMY = {"n": 30_000, "n_refits": 25}  # below the defaults, so the ends are noisier
LEVELS = np.linspace(0.01, 0.99, 50)
BAND = [2, 47]  # where 0.05 and 0.95 are in LEVELS

# table: the positions of its given columns, and of those to predict
PREDICTION_TASKS = {
    "flyer_plate_al5083": (slice(0, 11), slice(11, None)),
    "tecator": (slice(3, None), slice(1, 2)),
    "simulated_borehole": (slice(0, 8), slice(8, None)),
    "simulated_ishigami": (slice(0, 3), slice(3, None)),
    "simulated_cooling_fin": (slice(0, 3), slice(3, None, 5)),
}
SIMULATED = {"borehole": borehole, "ishigami": ishigami, "cooling_fin": cooling_fin}


def accepted(model: ManifoldGenerator, cases: pd.DataFrame) -> Array:
    """Which of `cases` the model does not leave blank as lying outside its runs."""
    with warnings.catch_warnings(action="ignore", category=TableNotice):
        return np.asarray(model.predict(cases, n_draws=1).notna().all(axis=1))


def forecast(model: ManifoldGenerator, cases: pd.DataFrame, outputs: pd.Index) -> Forecast:
    """The model's means of `outputs`, and their quantiles at `LEVELS`."""
    bands = model.predict_quantiles(cases, LEVELS.tolist())
    quantiles = np.stack([bands[level][outputs] for level in LEVELS], axis=-1)
    return model.predict(cases)[outputs].to_numpy(), quantiles


def in_band(quantiles: Array, actual: Array) -> Array:
    return np.asarray((quantiles[..., BAND[0]] <= actual) & (actual <= quantiles[..., BAND[1]]))


def conditionals(seed: int) -> list[Record]:
    """Means and 90% bands of each output of the oscillator, against its true conditional law."""
    rng = np.random.default_rng(seed)
    runs, population = make_oscillator(N_RUNS, rng), make_oscillator(20_000, rng)
    model, outputs = ManifoldGenerator(random_state=seed).fit(runs), runs.columns.drop(INPUTS)
    records = []
    for given in (INPUTS[:1], INPUTS):
        cases = population[given][:N_CASES]
        cases = cases[accepted(model, cases)]
        held = {name: np.tile(cases[name], N_TRUE) for name in given}
        true = make_oscillator(N_TRUE * len(cases), rng, **held)[outputs]
        true = true.to_numpy().reshape(N_TRUE, len(cases), -1)
        means, quantiles = forecast(model, cases, outputs)
        errors = np.sqrt(np.mean((means - true.mean(0)) ** 2, axis=0)) / population[outputs].std()
        coverages = in_band(quantiles, true).mean(axis=(0, 1)).tolist()
        shared = {"given": ", ".join(given), "seed": seed, "refused": 1 - len(cases) / N_CASES}
        records += [
            shared | {"output": output, "error": error, "coverage": coverage}
            for output, error, coverage in zip(outputs, errors, coverages, strict=True)
        ]
    return records


@MEMORY.cache
def true_thresholds(chances: tuple[float, ...], fingerprint: pd.DataFrame) -> list[float]:
    """The peaks exceeded with each chance in two million runs. A new `fingerprint` recomputes."""
    rng = np.random.default_rng(2_000_000)
    peaks = np.concat([make_oscillator(100_000, rng)["peak"] for _ in range(20)])
    return list(np.quantile(peaks, 1 - np.array(chances)).tolist())


def intervals(seed: int, thresholds: list[float]) -> list[Record]:
    """`estimate` and the Clopper–Pearson interval, for the chance of passing each threshold."""
    runs = make_oscillator(N_RUNS, seed)
    model, records = ManifoldGenerator(random_state=seed, n_jobs=1).fit(runs), []
    for chance, threshold in zip(CHANCES, thresholds, strict=True):
        ours = model.estimate(lambda table, limit=threshold: table["peak"] > limit, **ECONOMY)
        counted = binomtest(int((runs["peak"] > threshold).sum()), N_RUNS)
        for method, value, (low, high) in [
            ("ours", ours.value, ours.interval),
            ("binomial", counted.statistic, counted.proportion_ci(0.9)),
        ]:
            found = {"value": float(value), "low": float(low), "high": float(high)}
            records.append({"chance": chance, "method": method, "seed": seed} | found)
    return records


def held_out(name: str, table: Array, seed: int) -> list[Record]:
    """Error, CRPS and coverage on held-out rows, over each output's standard deviation."""
    (given, wanted), (train, test, _) = PREDICTION_TASKS[name], Split.of(table, seed)
    runs, cases = pd.DataFrame(train), pd.DataFrame(test).iloc[:, given]
    forecasts = {
        method: regressor_forecast(
            method, train[:, given], train[:, wanted], test[:, given], LEVELS
        )
        for method in REGRESSORS
    }
    model = ManifoldGenerator(random_state=seed).fit(runs)
    kept = accepted(model, cases)
    forecasts = {method: (m[kept], q[kept]) for method, (m, q) in forecasts.items()}
    forecasts = {"ours": forecast(model, cases[kept], runs.columns[wanted])} | forecasts
    actual, scale = test[kept][:, wanted], table[:, wanted].std(axis=0)
    return [
        {
            "table": name,
            "method": method,
            "seed": seed,
            "error": float(np.mean(np.sqrt(np.mean((means - actual) ** 2, axis=0)) / scale)),
            "crps": float(np.mean(crps_of_quantiles(quantiles, LEVELS, actual) / scale)),
            "coverage": float(in_band(quantiles, actual).mean()),
            "refused": float(1 - kept.mean()),
        }
        for method, (means, quantiles) in forecasts.items()
    ]


def cases_of(data: Path | None, quick: bool) -> Iterator[tuple[str, Any]]:
    """The name of each case, with each of its tasks."""
    tables = {f"simulated_{k}": f(np.random.default_rng(0), 460) for k, f in SIMULATED.items()}
    for name in PREDICTION_TASKS if data else ():
        if (path := Path(data, f"{name}.csv")).exists():
            tables[name] = read_table(path).to_numpy(float)
    for name, table in tables.items():
        for seed in range(1 if quick else n_splits(table)):
            yield name, delayed(held_out)(name, table, seed)
    for seed in range(2 if quick else 8):
        yield "conditionals", delayed(conditionals)(seed)
    thresholds = true_thresholds(CHANCES, make_oscillator(10, 0))
    for seed in range(3 if quick else 50):
        yield "intervals", delayed(intervals)(seed, thresholds)
    yield from studies.cases_of(data, quick)


def run(data: Path | None, only: list[str] | None, quick: bool) -> None:
    """Measure the cases named in `only`, or all of them, and record the results."""
    run_cases("calibration", cases_of(data, quick), only, quick)
