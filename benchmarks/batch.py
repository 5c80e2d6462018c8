"""Running many small tasks at once, and remembering those that need not be repeated."""

from collections.abc import Iterable
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import pandas as pd
from joblib import Memory, Parallel, parallel_config

from benchmarks import results
from benchmarks.peers import ROOT

Record = dict[str, Any]

# An entry is keyed by its function's source and by every argument, the data among them.
MEMORY = Memory(ROOT / ".peers" / "cache", verbose=0)


def run_cases(
    part: str, tasks: Iterable[tuple[str, Any]], only: list[str] | None, quick: bool
) -> None:
    """Run `(case, delayed task)` pairs on every core, and save the records of each case.

    A quick run is only a check that everything works, so it is printed and not saved.
    """
    for case, group in groupby(tasks, itemgetter(0)):
        if only and case not in only:
            continue
        print(f"{part}: {case}", flush=True)
        with parallel_config("loky", inner_max_num_threads=1):
            done = Parallel(n_jobs=-1, batch_size=1, max_nbytes=None)(task for _, task in group)
        records = list(chain.from_iterable(done))
        if quick:
            print(pd.DataFrame(records).round(4).to_string(index=False))
        else:
            results.save(part, case, [_rounded(record) for record in records])


def _rounded(record: Record) -> Record:
    return {k: float(f"{v:.5g}") if isinstance(v, float) else v for k, v in record.items()}
