"""Long tables, wide tables, long draws and the GPU."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.peers import call
from benchmarks.scores import classifier_auc
from benchmarks.sides import Values
from benchmarks.speed.interfaces import PROGRAM, process
from benchmarks.speed.rows import Bench, Row, Side, cost, race
from manifold_generative import ManifoldGenerator
from manifold_generative.datasets import make_oscillator
from manifold_generative.numerics.checks import Array


def curves(n: int, columns: int, seed: int = 0) -> Array:
    """Simulated decaying waves with three parameters, and a little noise."""
    rng, t = np.random.default_rng(seed), np.linspace(0.05, 1, columns)
    height, decay, frequency = rng.uniform((1, 0.5, 4), (2, 2, 8), (n, 3)).T[:, :, None]
    return rng.normal(height * np.exp(-decay * t) * np.sin(frequency * t), 0.002)


def _generate(name: str, rows: int, columns: int, n: int, device: str) -> tuple[Side, Values]:
    """Fit and draw. The memory is that of the fit."""
    result = call("generator.rows", train=curves(rows, columns), n=n, device=device)
    drawn, some = result["rows"][:1000], slice(None, None, 1 + columns // 500)
    auc = classifier_auc(curves(len(drawn), columns, 1)[:, some], drawn[:, some])
    return Side(name, result["seconds"], result["fit_peak_mb"], auc), result


def growth(bench: Bench) -> Iterator[Row]:
    n = bench.size(100_000, 1000)
    short, long = (_generate(f"{k:,} rows", k, 50, k, "cpu")[0] for k in (n // 10, n))
    row = cost(f"Fit {n:,} × 50, and draw as many", long, short, 15, "AUC")
    yield row.require("4 GB", long.peak_mb < 4000)


def million(bench: Bench) -> Iterator[Row]:
    n = bench.size(1_000_000, 2000)
    short, long = (
        Side.of(f"{k:,} rows", call("generator.fit", train=curves(k, 50))) for k in (n // 10, n)
    )
    yield cost(f"Fit {n:,} × 50", long, short, 12).require("8 GB", long.peak_mb < 8000)


def wide(bench: Bench) -> Iterator[Row]:
    rows, columns = bench.size(500, 100), bench.size(50_000, 500)
    ours = _generate("ours", rows, columns, rows, "cpu")[0]
    row = Row(f"Fit {rows} × {columns:,}, and draw as many", ours, measure="AUC")
    yield row.require("2 GB", ours.peak_mb < 2000)


@contextmanager
def _model_file() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.npz")
        ManifoldGenerator(random_state=0).fit(make_oscillator(300, 0)).save(path)
        yield path


def _draw(model: Path, n: int, stream: bool) -> Side:
    return Side.of(f"{n:,} rows", call("generator.draw", path=str(model), n=n, stream=stream))


def _write(model: Path, n: int) -> Side:
    output = model.with_name("rows.parquet")
    return process(f"{n:,} rows", *PROGRAM, "sample", model, "-n", n, "-o", output, "--quiet")


def linear(bench: Bench) -> Iterator[Row]:
    n = bench.size(1_000_000, 10_000)
    with _model_file() as model:
        yield cost(f"Draw {n:,} rows", _draw(model, n, False), _draw(model, n // 10, False), 12)


def streaming(bench: Bench) -> Iterator[Row]:
    counts = bench.size(2_000_000, 2000), bench.size(400_000, 400)
    with _model_file() as model:
        for name, (many, few) in {
            "sample_batches": [_draw(model, n, True) for n in counts],
            "The sample command, to Parquet": [_write(model, n) for n in counts],
        }.items():
            ratio = many.peak_mb / few.peak_mb
            row = Row(f"{name}, {many.name}", many, few, found=f"{ratio:.2f}× the memory")
            yield row.require("at most 1.1×", ratio <= 1.1)


def on_device(bench: Bench, device: str, name: str) -> Iterator[Row]:
    """`device` beside the CPU: the time, and whether the two give the same law and lift."""
    rows, n = bench.size(100_000, 500), bench.size(1_000_000, 4000)
    cpu, expected = _generate("the same machine's CPU", rows, 50, n, "cpu")
    ours, found = _generate(name, rows, 50, n, device)
    row = race(f"Fit {rows:,} × 50 and draw {n:,}, on {name}", ours, cpu, 10, "AUC")
    apart = classifier_auc(expected["rows"][:2000], found["rows"][-2000:])
    gap = call("cuda.reload", train=curves(rows // 5, 50), fresh=curves(500, 50, 1), device=device)
    row.found += f"; AUC between the devices {apart:.2f}; lifts differ by {gap['gap']:.1g}"
    yield row.require("under 0.55", apart < 0.55).require("under 0.001", gap["gap"] < 1e-3)
    for part in ("fitting", "drawing"):
        yield race(f"Of which {part}", Side(name, found[part]), Side("CPU", expected[part]), None)


def gpu(bench: Bench) -> Iterator[Row]:
    if name := call("cuda.name")["name"]:
        yield from on_device(bench, "cuda", name)
    else:
        print("skipped: this machine has no GPU")
