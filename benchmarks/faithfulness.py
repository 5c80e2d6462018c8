"""Can generated rows be told from real ones? See nbs/reference/03_faithfulness.ipynb."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from joblib import delayed

from benchmarks.ablations import ABLATIONS, ablated
from benchmarks.batch import Record, run_cases
from benchmarks.rivals import OURS, PEERS, PLAIN, rival_rows
from benchmarks.scores import N_GENERATED, Split, n_splits, score
from benchmarks.simulators import SIMULATORS
from manifold_generative import datasets
from manifold_generative.numerics.checks import Array
from manifold_generative.tables.reading import read_table

N_SIMULATED, N_ABLATED = 460, 5
TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".parquet", ".npy"}


def load_tables(folder: Path | None) -> dict[str, Array]:
    """The numeric columns of each table in `folder`, or with no folder two simulated tables."""
    if folder is None:
        frames = {
            "simulated oscillator": datasets.make_oscillator(N_SIMULATED, 0),
            "simulated composite": datasets.make_composite(N_SIMULATED, 0),
        }
    else:
        paths = sorted(path for path in folder.iterdir() if path.suffix in TABLE_SUFFIXES)
        if not paths:
            raise ValueError(f"{folder} has no file that ends in one of {sorted(TABLE_SUFFIXES)}")
        frames = {path.stem: read_table(path) for path in paths}
    return {name: frame.select_dtypes("number").to_numpy(float) for name, frame in frames.items()}


def scored(name: str, split: Split, method: str) -> list[Record]:
    """The scores of one generator on one split of the table `name`."""
    rows = rival_rows(method, split.train, N_GENERATED, split.seed)
    size = {"runs": len(split.train), "columns": rows.shape[1]}
    labels = {"table": name, "method": method, "seed": split.seed}
    return [labels | size | score(split, rows, 2)]


def comparisons(tables: dict[str, Array], quick: bool) -> Iterator[Any]:
    """A task for each method on each split."""
    for name, table in tables.items():
        for seed in range(2 if quick else n_splits(table)):
            split = Split.of(table, seed)
            yield from (delayed(scored)(name, split, m) for m in (OURS, PLAIN, *PEERS))


def cases_of(data: Path | None, quick: bool) -> Iterator[tuple[str, Any]]:
    """The name of each case, with each of its tasks."""
    tables = load_tables(data)
    simulated = {name: f(np.random.default_rng(0), N_SIMULATED) for name, f in SIMULATORS.items()}
    yield from (("tables", task) for task in comparisons(tables, quick))
    yield from (("simulators", task) for task in comparisons(simulated, quick))
    for name in list(ABLATIONS)[: 2 if quick else None]:
        yield from (("ablation", delayed(ablated)(name, seed)) for seed in range(N_ABLATED))


def run(data: Path | None, only: list[str] | None, quick: bool) -> None:
    """Measure the cases named in `only`, or all of them, and record the results."""
    run_cases("faithfulness", cases_of(data, quick), only, quick)
