"""Every call and command on the simulated oscillator, and two questions about any table."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.faithfulness import load_tables
from benchmarks.peers import call
from benchmarks.speed.rows import Bench, Row, Side, cost
from manifold_generative import write_table
from manifold_generative.datasets import make_oscillator

LIBRARIES = "import pandas, sklearn"
PROGRAM = ("-m", "manifold_generative")
BESIDE_SAMPLING = {
    "sample, given two values": 2,
    "sample, an input in an interval": 3,
    "sample, an output in its top 5%": 3,
    "estimate": 4,
    "predict": 1,
}
FIRST_CALL = """
from manifold_generative import ManifoldGenerator, datasets
ManifoldGenerator().fit(datasets.make_oscillator(300, 0)).sample(1000)
"""


def process(name: str, *arguments: object, patience: float = 1.0) -> Side:
    """A whole run of Python with `arguments`."""
    words = [str(argument) for argument in arguments]
    result = call("process.python", arguments=words, patience=patience)
    return Side.of(name, result)


def _sizes(bench: Bench) -> list[tuple[int, int]]:
    """The runs fitted and the rows drawn."""
    return [(120, 1000)] if bench.quick else [(300, 10_000), (5000, 100_000)]


def python(bench: Bench) -> Iterator[Row]:
    n = bench.size(100_000, 1000)
    for runs, _ in _sizes(bench):
        times = call("generator.interfaces", runs=runs, n=n, patience=0 if bench.quick else 0.5)
        size, peak = f"{runs:,} to {n:,}", times.pop("peak_mb")
        for name, seconds in times.items():
            work, ours = f"{size}: {name}", Side("ours", seconds)
            if name in BESIDE_SAMPLING:
                yield cost(work, ours, Side("sample", times["sample"]), BESIDE_SAMPLING[name])
            elif name == "report":
                more = seconds - times["fit"]
                row = Row(work, ours, Side("fit", times["fit"]), found=f"fit {more:+.1f} s")
                yield row.require("at most fit +5 s", more <= 5)
            else:
                yield Row(work, ours)
        yield Row(f"{size}: all of these", Side("ours", sum(times.values()), peak))


def questions(bench: Bench) -> Iterator[Row]:
    n, rounds = bench.size(100_000, 1000), bench.size(3, 1)
    for name, table in list(load_tables(bench.data).items())[: 1 if bench.quick else None]:
        times = call("generator.questions", train=table, n=n, rounds=rounds)
        for question in (q for q in BESIDE_SAMPLING if q in times):
            work = "{}, {:,} × {:,}: {}".format(name, *table.shape, question)
            sides = Side("ours", times[question]), Side("sample", times["sample"])
            yield cost(work, *sides, BESIDE_SAMPLING[question])


def start(bench: Bench) -> Iterator[Row]:
    torch = process("import torch", "-c", "import torch", patience=3)
    yield cost("--help", process("ours", *PROGRAM, "--help"), torch, 0.25)
    with tempfile.TemporaryDirectory() as folder:
        code = f"import os; os.environ['NUMBA_CACHE_DIR'] = {folder!r}{FIRST_CALL}"
        for when in ("the first ever, which compiles", "any later one"):
            work = f"Import, fit 300 runs and draw 1,000 rows in a new process: {when}"
            yield Row(work, process("ours", "-c", code, patience=0))


def commands(bench: Bench) -> Iterator[Row]:
    for size, n in _sizes(bench):
        with tempfile.TemporaryDirectory() as folder:
            runs, rows, model, page = (
                Path(folder, name) for name in ("runs.csv", "rows.csv", "model.npz", "page.html")
            )
            write_table(make_oscillator(size, 0), runs)
            write_table(make_oscillator(100, 1).iloc[:, :3], cases := Path(folder, "cases.csv"))
            drawing, answer = ("-n", n, "-o", rows), ("-o", Path(folder, "answer.csv"))
            for name, arguments in {
                "fit": ("fit", runs, "-o", model),
                "sample": ("sample", model, *drawing),
                "evaluate": ("evaluate", rows, "--train", runs, "-o", page),
                "generate": ("generate", runs, *drawing),
                "generate --report": ("generate", runs, *drawing, "--report", page),
                "estimate": ("estimate", model, "--event", "peak=15:"),
                "predict": ("predict", model, cases, *answer),
                "sensitivity": ("sensitivity", model, "--output", "peak"),
                "suggest": ("suggest", model, "-n", 20, *answer),
            }.items():
                ours = process("ours", *PROGRAM, *arguments, "--seed", 0, "--quiet")
                work = f"{size:,} to {n:,}: {name}"
                if name == "generate" and size <= 300:
                    libraries = process("importing pandas and sklearn", "-c", LIBRARIES, patience=4)
                    yield cost(work, ours, libraries, 2)
                else:
                    yield Row(work, ours)
