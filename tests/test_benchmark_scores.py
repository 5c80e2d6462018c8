"""The measures behind the faithfulness and calibration pages, against known answers."""

from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri

from benchmarks.ablations import ABLATIONS, ablated
from benchmarks.calibration import BAND, LEVELS
from benchmarks.scores import Split, crps_of_quantiles, score
from benchmarks.summaries import against_best_peer


def test_no_repeated_row_is_on_both_sides_of_a_split():
    train, held_out, _ = Split.of(np.random.default_rng(0).random((100, 3)).repeat(2, axis=0), 0)
    assert (len(train), len(held_out)) == (65, 35)
    assert len(np.unique(np.r_[train, held_out], axis=0)) == 100


def test_scores_pass_fresh_rows_and_fail_copied_or_shrunken_ones():
    rng = np.random.default_rng(0)
    split, fresh = Split.of(rng.normal(size=(600, 4)), 0), rng.normal(size=(2000, 4))
    good, copied, shrunken = (
        score.func(split, rows, 1) for rows in (fresh, split.train, 0.5 * fresh)
    )
    assert good["auc"] == pytest.approx(0.5, abs=0.08)
    assert [good["novelty"], good["spread"]] == pytest.approx([1, 1], abs=0.12)
    assert copied["novelty"] < 1e-6
    assert shrunken["auc"] > 0.8
    assert shrunken["spread"] == pytest.approx(0.5, abs=0.05)


def test_crps_of_a_standard_normal_at_its_mean():
    exact = (2**0.5 - 1) / np.pi**0.5
    assert crps_of_quantiles(ndtri(LEVELS), LEVELS, np.array(0.0)) == pytest.approx(exact, rel=0.01)
    assert LEVELS[BAND] == pytest.approx([0.05, 0.95])


def test_the_difference_from_the_best_peer_is_paired():
    aucs = {
        "ours": [0.60, 0.72],
        "pyplom": [0.50, 0.90],
        "Gaussian mixture": [0.55, 0.65],
        "torchcfm": [0.70, 0.70],
    }
    frame = pd.DataFrame(aucs).reset_index(names="seed").melt("seed", None, "method", "auc")
    found = against_best_peer(frame.assign(table="t")).loc["t"]
    assert found["best peer"] == "Gaussian mixture"
    assert [found["difference"], found["standard error"]] == pytest.approx([0.06, 0.01])
    assert not found["within allowance"]


@pytest.mark.parametrize("name", ABLATIONS)
def test_each_ablation_replaces_something(name):
    target, stand_in, _ = ABLATIONS[name]
    assert resolve_name(f"manifold_generative.{target}") is not stand_in


def test_an_ablation_is_undone_before_the_stage_is_measured():
    [record] = ablated("linear laws", seed=0)
    assert record["with"] < 1e-10 < 0.01 < record["without"]
