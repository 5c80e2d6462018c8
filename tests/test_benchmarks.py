"""The benchmarks' plumbing, as far as it needs no peer."""

from dataclasses import asdict

import numpy as np
import pytest

from benchmarks import results
from benchmarks.peers import call
from benchmarks.sides import timed_rows
from benchmarks.speed import stored_rows
from benchmarks.speed.rows import Side, race


def test_a_side_reports_its_memory_and_its_errors():
    code = "data = b'x' * 300_000_000"
    assert 300 < call("process.python", arguments=["-c", code], patience=0)["peak_mb"] < 400
    with pytest.raises(RuntimeError, match="no good"):
        call("process.python", arguments=["-c", "exit('no good')"], patience=0)


def test_a_peer_never_sees_constant_columns_but_its_rows_have_them():
    train = np.array([[1.0, 7.0], [2.0, 7.0]])
    rows = timed_rows(lambda X, n: np.full((n, 1), X.sum()), train, 3)["rows"]
    assert rows.tolist() == [[3, 7]] * 3


def test_cases_are_stored_one_at_a_time_and_a_miss_stays_a_miss(tmp_path, monkeypatch):
    monkeypatch.setattr(results, "FOLDER", tmp_path)
    slow = race("slow", Side("ours", 1.0), Side("peer", 2.0), 3).require("small", np.True_)
    fast = race("fast", Side("ours", 1.0, quality=np.float32(0.5)), Side("peer", 4.0), 3)
    for row in (slow, fast):
        results.save("speed", row.work, [asdict(row)])
    rows = stored_rows("slow", "fast", "never run")
    assert rows == [slow, fast]
    assert [row.cells()["Verdict"] for row in rows] == ["missed", "met"]
