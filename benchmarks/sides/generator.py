"""Our side wherever the whole `ManifoldGenerator` is measured."""

import tempfile
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path

import numpy as np

from manifold_generative import ManifoldGenerator, evaluate, read_table, write_table
from manifold_generative.datasets import make_oscillator, make_s_ribbon
from manifold_generative.evaluation.report import evaluate_model

from . import Values, peak_mb, timed

ROWS_RETURNED = 30_000


def rows(train: np.ndarray, n: int, device: str = "cpu") -> Values:
    """Fit at the defaults, and draw."""
    model = ManifoldGenerator(device=device, random_state=0)
    model.fit(make_s_ribbon(600, 0)).sample(1000)
    _, fitting = timed(lambda: model.fit(train))
    fit_peak = peak_mb()
    drawn, drawing = timed(lambda: model.sample(n, 0), patience=1)
    parts = {"fitting": fitting, "drawing": drawing, "fit_peak_mb": fit_peak}
    return {"rows": drawn[:ROWS_RETURNED], "seconds": fitting + drawing} | parts


def fit(train: np.ndarray) -> Values:
    """Fit at the defaults, once."""
    model = ManifoldGenerator(random_state=0).fit(make_s_ribbon(600, 0))
    return {"seconds": timed(lambda: model.fit(train), patience=0)[1]}


def draw(path: str, n: int, stream: bool) -> Values:
    """Draw from a saved model, all at once or in batches that are thrown away."""
    model = ManifoldGenerator.load(path)
    model.sample(1000)
    if stream:
        return {"seconds": timed(lambda: sum(map(len, model.sample_batches(n))), patience=0)[1]}
    return {"seconds": timed(lambda: model.sample(n))[1]}


ROUNDS = 5


def _in_turns(
    model: ManifoldGenerator, asks: dict[str, Callable[[ManifoldGenerator], object]], rounds: int
) -> Values:
    """The median seconds of each question. They are judged by their ratios, so they take turns.

    Each round has a copy of the model, since an estimate keeps its retunings, and only the first
    shows what a user waits.
    """
    seconds = [
        [timed(partial(ask, fresh), 0)[1] for ask in asks.values()]
        for fresh in map(deepcopy, [model] * rounds)
    ]
    return dict(zip(asks, np.median(seconds, axis=0).tolist(), strict=True))


def questions(train: np.ndarray, n: int, rounds: int) -> Values:
    """The seconds for plain rows, and for two questions about the top 5% of the middle column."""
    model, j = ManifoldGenerator(random_state=0).fit(train), train.shape[1] // 2
    level = np.quantile(train[:, j], 0.95)
    asks: dict[str, Callable[[ManifoldGenerator], object]] = {
        "sample": lambda m: m.sample(n),
        "sample, an output in its top 5%": lambda m: m.sample(n, given={j: (level, None)}),
        "estimate": lambda m: m.estimate(lambda table: table[:, j] >= level),
    }
    return _in_turns(model, asks, rounds)


def _interfaces(runs: int, n: int, folder: Path, patience: float) -> Values:
    train, holdout = make_oscillator(runs, 0), make_oscillator(min(runs, 1000), 1)
    model, file = ManifoldGenerator(random_state=0), folder / "model.npz"
    _, fitting = timed(lambda: model.fit(train), patience)
    drawn = model.sample(n)
    phi, transforming = timed(lambda: model.transform(drawn), patience)
    cases, level = holdout[["temperature", "load"]][: n // 1000], train["peak"].quantile(0.95)
    inputs = train.iloc[:, :3].sample(n // 20, replace=True, random_state=0)
    questions = {
        "sample": lambda m: m.sample(n),
        "sample, given two values": lambda m: m.sample(n, given={"temperature": 150, "load": 1}),
        "sample, an input in an interval": lambda m: m.sample(n, given={"load": (1, 1.1)}),
        "sample, an output in its top 5%": lambda m: m.sample(n, given={"peak": (level, None)}),
        "predict": lambda m: m.predict(inputs),
        "estimate": lambda m: m.estimate(lambda table: table["peak"] > level),
    }
    answering = _in_turns(model, questions, ROUNDS if patience else 1)
    work = {
        "inverse_transform": partial(model.inverse_transform, phi),
        "predict_quantiles": partial(model.predict_quantiles, cases),
        "sensitivity": partial(model.sensitivity, "peak"),
        "suggest": partial(model.suggest, 20),
        "evaluate": partial(evaluate, drawn, train, holdout),
        "report": lambda: evaluate_model(model, drawn, train).to_html(folder / "report.html"),
        "save": partial(model.save, file),
        "load": partial(ManifoldGenerator.load, file),
    }
    for ending in ("csv", "parquet", "npy", "xlsx"):
        table, path = drawn[: n // 10] if ending == "xlsx" else drawn, folder / f"rows.{ending}"
        work[f"write_table, {len(table):,} rows of {ending}"] = partial(write_table, table, path)
        work[f"read_table, {len(table):,} rows of {ending}"] = partial(read_table, path)
    times = {name: timed(task, patience)[1] for name, task in work.items()}
    return {"fit": fitting} | answering | {"transform": transforming} | times


def interfaces(runs: int, n: int, patience: float) -> Values:
    """The seconds that each public call takes on the simulated oscillator."""
    with tempfile.TemporaryDirectory() as folder:
        _interfaces(100, 1000, Path(folder), patience=0)
        return _interfaces(runs, n, Path(folder), patience)
