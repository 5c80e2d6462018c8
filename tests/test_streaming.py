"""Batches in constant memory, with the same rows on threads, processes and a Dask cluster."""

import os
import signal
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config

from manifold_generative import ManifoldGenerator
from manifold_generative.numerics.workers import run_in_order

LOCAL = {
    "threads_per_worker": 1,
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
}
REQUEST = {"n": 1050, "batch_size": 200, "random_state": 0}


def joined(batches):
    return pd.concat(batches, ignore_index=True)


@pytest.fixture(scope="module")
def fitted():
    rng = np.random.default_rng(0)
    x, lot = rng.normal(size=100), rng.choice(["A", "B"], 100)
    runs = pd.DataFrame({"x": x, "y": x**2 + rng.normal(0, 0.1, 100), "lot": lot})
    return ManifoldGenerator(random_state=0).fit(runs)


@pytest.fixture
def model(fitted):
    return fitted.set_params(n_jobs=None)


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(n_workers=2, **LOCAL) as workers,
        distributed.Client(workers) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def deadline():
    "Fail a test that stalls, as it would if a cluster lost all its workers."
    if not hasattr(signal, "SIGALRM"):
        yield
        return
    previous = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("no result in two minutes"))
    signal.alarm(120)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, previous)


@pytest.mark.parametrize(
    ("n", "size", "lengths"), [(250, 100, [100, 100, 50]), (200, 100, [100, 100]), (7, None, [7])]
)
def test_batches_add_up_to_exactly_n_different_rows(model, n, size, lengths):
    batches = list(model.sample_batches(n, size))
    assert [len(batch) for batch in batches] == lengths
    assert joined(batches).x.nunique() == n


def test_batches_meet_the_conditions(model):
    rows = joined(model.sample_batches(**REQUEST, given={"lot": "B"}, where=lambda r: r.x > 0))
    assert ((rows.lot == "B") & (rows.x > 0)).sum() == REQUEST["n"]


def test_batches_are_drawn_on_demand_from_their_own_streams(model):
    endless = model.sample_batches(**REQUEST | {"n": 10**15})
    assert next(endless).equals(next(model.sample_batches(**REQUEST)))
    assert not next(model.sample_batches(50)).equals(next(model.sample_batches(50)))


@pytest.mark.parametrize("options", [{"n": 0}, {"batch_size": 0}, {"given": {"x": 99}}])
def test_a_bad_request_fails_before_the_first_batch(model, options):
    with pytest.raises(ValueError, match=r"at least 1|supported range"):
        model.sample_batches(**REQUEST | options)


def test_memory_does_not_grow_with_the_rows(model):
    def peak(n_batches):
        tracemalloc.start()
        try:
            for _ in model.sample_batches(2000 * n_batches, 2000, 0):
                pass
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    model.sample(1)  # fills the caches
    kept_rows = 40 * 2000 * 2 * 8  # bytes, if the numbers of 40 batches piled up
    assert peak(43) - peak(3) < kept_rows / 3


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_workers_do_not_change_the_rows(model, backend):
    alone = joined(model.sample_batches(**REQUEST))
    with parallel_config(backend):
        together = joined(model.set_params(n_jobs=2).sample_batches(**REQUEST))
    pd.testing.assert_frame_equal(together, alone)


def test_parquet_files_hold_the_batches(model, tmp_path):
    model.sample_to_parquet(tmp_path / "rows", **REQUEST)
    assert len(list((tmp_path / "rows").iterdir())) == 6
    expected = joined(model.sample_batches(**REQUEST))
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "rows"), expected)


def test_an_interruption_leaves_no_folder(model, tmp_path):
    def interrupt(rows):
        if any(tmp_path.rglob("*.parquet")):
            raise KeyboardInterrupt
        return rows.x < np.inf

    with pytest.raises(KeyboardInterrupt):
        model.sample_to_parquet(tmp_path / "rows", **REQUEST, where=interrupt)
    assert not list(tmp_path.iterdir())


def test_a_dask_cluster_writes_the_same_parquet(model, cluster, tmp_path):
    def sign(rows):
        (tmp_path / f"{os.getpid()}.pid").touch()
        return rows.x < np.inf

    expected = joined(model.sample_batches(**REQUEST))
    with parallel_config("dask"):
        model.set_params(n_jobs=2).sample_to_parquet(tmp_path / "rows", **REQUEST, where=sign)
    writers = {int(path.stem) for path in tmp_path.glob("*.pid")}
    assert writers
    assert writers <= set(cluster.run(os.getpid).values())
    assert len(list((tmp_path / "rows").iterdir())) == 6
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "rows"), expected)


def test_a_dask_cluster_gives_the_same_estimate(model, cluster, tmp_path):
    def high(rows):
        (tmp_path / str(os.getpid())).touch()
        return rows.y > 1

    options = {"n": 2000, "n_refits": 12, "random_state": 0}
    expected = model.estimate(high, **options)
    with parallel_config("dask"):
        assert model.set_params(n_jobs=2).estimate(high, **options) == expected
    assert {int(path.name) for path in tmp_path.iterdir()} & set(cluster.run(os.getpid).values())


def test_a_task_that_kills_its_dask_worker_is_an_error():
    distributed = pytest.importorskip("distributed")
    with (
        pytest.importorskip("dask").config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(n_workers=1, **LOCAL) as workers,
        distributed.Client(workers),
        parallel_config("dask"),
        pytest.raises(distributed.KilledWorker),
    ):
        list(run_in_order([partial(os._exit, 1)], None, 1))
