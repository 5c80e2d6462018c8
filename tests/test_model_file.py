import json
import pickle
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator

from manifold_generative.tables.model_file import checksum, load_model, save_model


class Stage(BaseEstimator):
    def __init__(self, inner=None, device="cpu", random_state=None):
        self.inner, self.device, self.random_state = inner, device, random_state

    @cached_property
    def tree_(self):
        return object()


class OwnStage(Stage):
    pass


@dataclass(frozen=True)
class Record:
    low: float
    span: float = field(init=False, default=0.0)


CLASSES = {"Stage": Stage, "Record": Record}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model"


def round_trip(value, path, **settings):
    save_model(path, value, CLASSES)
    return load_model(path, CLASSES, **settings)


def rewrite(path, **changes):
    with np.load(path) as archive:
        members = dict(archive)
    document = json.loads(bytes(members["document"])) | changes
    del members["document"]
    document["checksum"] = checksum(document["model"], members)
    members["document"] = np.frombuffer(json.dumps(document).encode(), np.uint8)
    with path.open("wb") as file:
        np.savez(file, **members)


@pytest.mark.parametrize(
    "value",
    [
        [None, True, 2**70, 0.1 + 0.2, -0.0, "σ (MPa)", (1, [2, ()]), range(2, 9, 3)],
        {3: (0, None), "3": [np.inf, -np.inf, np.nan], ("a", 1): {"array": "a0"}},
        [np.float32(0.1), np.float64("inf"), np.int8(-3), np.uint64(2**64 - 1), np.True_],
        [np.str_("a"), pd.Timestamp("2024-02-01 10:00:00.000000001"), Record(-np.inf)],
        [np.array(["a", "βγ"]), np.array([["a", 1]], dtype=object), np.empty((0, 3), np.float32)],
        np.fromiter([("a", 1), ("b", 2)], dtype=object),
    ],
)
def test_values_keep_their_types(value, path):
    assert repr(round_trip(value, path)) == repr(value)


def test_a_stage_is_its_arguments_and_public_fitted_attributes(path):
    stage = Stage(Stage(device="cuda", random_state=3), "cuda", np.random.default_rng(0))
    stage.rows_ = stage.inner.rows_ = np.asfortranarray(np.arange(6.0).reshape(3, 2))
    stage._cache_, stage.scratch = stage.tree_, print
    loaded = round_trip(stage, path, device="cpu")
    assert set(vars(loaded)) == {"inner", "device", "random_state", "rows_"}
    assert (loaded.random_state, loaded.inner.random_state) == (None, 3)
    assert loaded.device == loaded.inner.device == "cpu"
    assert loaded.rows_ is loaded.inner.rows_ and loaded.rows_.flags.f_contiguous
    np.testing.assert_array_equal(loaded.rows_, stage.rows_)
    assert [file.name for file in path.parent.iterdir()] == ["model"]


@pytest.mark.parametrize(
    ("inner", "name"),
    [(OwnStage(), "OwnStage"), (round_trip, "round_trip"), (np.array([print]), "print")],
)
def test_code_is_refused_by_name_and_the_old_file_kept(inner, name, path):
    path.write_text("old")
    with pytest.raises(ValueError, match=rf"cannot save {name} \(Stage.inner\)"):
        save_model(path, Stage(inner), CLASSES)
    assert path.read_text() == "old"


def test_damage_is_noticed(path):
    save_model(path, Stage(np.ones(500)), CLASSES)
    whole = path.read_bytes()
    flipped = whole[:2000] + b"\x01" + whole[2001:]
    for damaged in (whole[:3], whole[:100], whole[:-30], flipped):
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="truncated or damaged"):
            load_model(path, CLASSES)


@pytest.mark.parametrize(
    "write",
    [
        lambda file: None,
        lambda file: file.write(b"a,b\n1,2\n"),
        lambda file: pickle.dump([1], file),
        lambda file: np.save(file, np.ones(3)),
        lambda file: np.savez(file, x=np.ones(3)),
        lambda file: np.savez(file, document=np.ones(3)),
    ],
)
def test_foreign_files_are_refused(write, path):
    with path.open("wb") as file:
        write(file)
    with pytest.raises(ValueError, match="not a model file"):
        load_model(path, CLASSES)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 3}, "newer format 3.*upgrade"),
        ({"format": "other"}, "not a model file"),
        ({"model": {"instance": ["Other", {}, {}]}}, "unknown class 'Other'"),
        ({"model": {"instance": ["Stage", {"novel": 1}, {}]}}, "newer release.*novel"),
    ],
)
def test_newer_files_are_refused(changes, message, path):
    save_model(path, Stage(), CLASSES)
    rewrite(path, **changes)
    with pytest.raises(ValueError, match=message):
        load_model(path, CLASSES)


@pytest.mark.parametrize("spoil", [lambda a: a[:-1], lambda a: a + 1, lambda a: a.reshape(2, -1)])
def test_an_array_that_was_changed_is_noticed(spoil, path):
    save_model(path, Stage(np.ones(500)), CLASSES)
    with np.load(path) as archive:
        members = {name: a if name == "document" else spoil(a) for name, a in archive.items()}
    with path.open("wb") as file:
        np.savez(file, **members)
    with pytest.raises(ValueError, match="damaged"):
        load_model(path, CLASSES)
