"""Fitting and drawing, from a table to new rows, beside pyplom and torchcfm."""

from collections.abc import Iterator

import numpy as np
from sklearn.datasets import make_blobs, make_moons

from benchmarks.faithfulness import load_tables
from benchmarks.peers import call
from benchmarks.scores import Split, score
from benchmarks.sides import Values
from benchmarks.speed.rows import Bench, Row, Side, race
from manifold_generative.datasets import make_s_ribbon, ribbon_distance
from manifold_generative.numerics.checks import Array

N_ROWS, AUC_NOISE = 4000, 0.01


def ribbon(bench: Bench) -> Iterator[Row]:
    train, n = make_s_ribbon(bench.size(3000, 200), 0).to_numpy(), bench.size(30_000, 400)

    def side(name: str, result: Values) -> Side:
        return Side.of(name, result, np.sqrt(np.mean(ribbon_distance(result["rows"]) ** 2)))

    work = f"Ribbon, {len(train):,} points to {n:,}"
    runs = [
        (
            side("ours", call("generator.rows", train=train, n=n)),
            bench.peer(work, lambda: side("pyplom", call("pyplom.rows", train=train, n=n, seed=0))),
        )
        for _ in range(bench.size(3, 1))
    ]
    rows = sorted((race(work, *pair, 100, "off the surface") for pair in runs), key=_speedup)
    row = rows[len(rows) // 2]
    row.found += (
        f", the median of {len(rows)} ({_speedup(rows[0]):.0f} to {_speedup(rows[-1]):.0f})"
    )
    yield row.require("1.5 GB", row.ours.peak_mb < 1500)


def _speedup(row: Row) -> float:
    return row.other.seconds / row.ours.seconds


def _scored(name: str, result: Values, split: Split) -> Side:
    return Side.of(name, result, score(split, result["rows"], 2)["auc"])


def _torchcfm(bench: Bench, split: Split, n: int) -> Side:
    result = call("torchcfm.rows", train=split.train, n=n, seed=0, steps=bench.size(4000, 20))
    return _scored("torchcfm", result, split)


def _table(bench: Bench, name: str, table: Array) -> Row:
    split = Split.of(table, 0)

    def faster_peer() -> Side:
        flow = _torchcfm(bench, split, N_ROWS)
        plom = call("pyplom.rows", train=split.train, n=N_ROWS, seed=0, limit=flow.seconds)
        if "rows" in plom:
            return _scored(f"pyplom (torchcfm took {flow.seconds:.1f} s)", plom, split)
        flow.name = "torchcfm (pyplom was stopped at its time)"
        return flow

    work = "{}, {:,} × {:,}".format(name, *split.train.shape)
    ours = _scored("ours", call("generator.rows", train=split.train, n=N_ROWS), split)
    peer = bench.peer(work, faster_peer)
    return race(work, ours, peer, 3 if peer.seconds > 2 else None, "AUC")


def tables(bench: Bench) -> Iterator[Row]:
    for name, table in list(load_tables(bench.data).items())[: 1 if bench.quick else None]:
        yield _table(bench, name, table)


def _interpolant(bench: Bench, work: str, points: Array) -> Row:
    split, n = Split(*np.split(points, 2), 0), len(points)
    ours = _scored("ours", call("stages.interpolant", train=split.train, n=n), split)
    peer = bench.peer(work, lambda: _torchcfm(bench, split, n))
    as_good = ours.quality <= peer.quality + AUC_NOISE
    return race(work, ours, peer, 2, "AUC").require(f"AUC at most {AUC_NOISE} higher", as_good)


def interpolant(bench: Bench) -> Iterator[Row]:
    n, angles = bench.size(10_000, 300), np.arange(8) * np.pi / 4
    centres = np.column_stack([np.cos(angles), np.sin(angles)])
    moons = make_moons(n, noise=0.05, random_state=0)[0]
    blobs = make_blobs(n, centers=centres, cluster_std=0.07, random_state=0)[0]
    yield _interpolant(bench, "Interpolant, two moons", moons)
    yield _interpolant(bench, "Interpolant, eight Gaussians", blobs)
