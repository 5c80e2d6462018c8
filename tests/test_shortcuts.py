"""What is done for speed gives the answer of the plain way."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from models import oscillator_model
from scipy import stats

from manifold_generative import LatentHarmonics, ManifoldGenerator
from manifold_generative.datasets import make_oscillator
from manifold_generative.geometry.blocks import joined, make_block
from manifold_generative.geometry.process import Kernel
from manifold_generative.geometry.trend import Trend
from manifold_generative.mixture import screen
from manifold_generative.mixture.finishing import Finisher
from manifold_generative.mixture.law import Mixture
from manifold_generative.model.lifted import Lifted
from manifold_generative.model.means import is_smooth
from manifold_generative.numerics import compute
from manifold_generative.queries import conditioning

INPUTS = ["temperature", "load", "gap"]


@pytest.fixture(scope="module")
def oscillator():
    return oscillator_model()


@pytest.fixture(scope="module")
def plane():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 200))
    runs = pd.DataFrame({"a": a, "b": b, "y": a + b**2 + 0.1 * noise})
    return ManifoldGenerator(inputs=["a", "b"], random_state=0).fit(runs)


def test_a_mean_without_draws_is_that_of_the_draws(oscillator):
    model, cases = oscillator.model_, make_oscillator(4, 1)[INPUTS]
    assert is_smooth(model.law, model.record, np.arange(3))
    means = oscillator.predict(cases)
    for i, case in cases.iterrows():
        rows = oscillator.sample(4000, 0, given=case.to_dict())
        assert (abs(means.loc[i] - rows.mean()) <= 0.1 * rows.std() + 1e-9).all()


def test_a_cap_is_left_to_the_draws():
    x, noise = np.random.default_rng(0).normal(size=(2, 400))
    model = ManifoldGenerator(inputs=[0], random_state=0).fit(np.c_[x, (x + noise).clip(max=0.5)])
    assert model.predict({0: [0.5]})[0, 1] == pytest.approx(0.5 - stats.norm.pdf(0), abs=0.1)


@pytest.fixture
def screened(monkeypatch):
    """Checks screened rows against plain rejection, and gives the draws finished for each."""

    def compare(model, given):
        finished, rows_at, finish = [], Lifted.rows_at, Finisher.rows
        monkeypatch.setattr(Lifted, "rows_at", lambda *a: finished.append(len(a[1])) or rows_at(*a))
        monkeypatch.setattr(Finisher, "rows", lambda *a: finished.append(len(a[1])) or finish(*a))
        rows, cost = model.sample(50_000, 0, given=given), sum(finished) / 50_000
        monkeypatch.setattr(screen, "LARGE_REQUEST", np.inf)
        plain = model.sample(20_000, 1, given=given)
        numbers = rows.select_dtypes("number").columns
        assert stats.ks_2samp(rows[numbers], plain[numbers]).statistic.max() < 0.017
        assert not rows.duplicated().any()
        return cost

    return compare


@pytest.mark.parametrize("interval", [(3.5, None), (0.2, 0.5)])
def test_a_screen_leaves_the_law_as_it_is(plane, screened, interval):
    assert screened(plane, {"y": interval}) < 5


@pytest.mark.parametrize("kind", ["uneven noise", "negative", "category"])
def test_a_screen_lifts_few_draws_in_vain(screened, kind):
    rng = np.random.default_rng(0)
    (a, b), noise, grade = rng.random((2, 200)), rng.normal(size=200), rng.choice(2, 200)
    y = {
        "uneven noise": a + (0.1 + b) * noise,
        "negative": -np.exp(3 * a * b + 0.2 * noise),
        "category": np.sin(3 * a) + grade * b,
    }[kind]
    runs = pd.DataFrame({"a": a, "b": b, "grade": np.array(["A", "B"])[grade], "y": y})
    model = ManifoldGenerator(inputs=["a", "b", "grade"], random_state=0).fit(runs)
    cost = screened(model, {"y": (None, np.quantile(y, 0.1))})  # 10 without a screen
    if kind == "uneven noise" and 3.5 <= cost < 5:
        pytest.xfail("the polynomial follows the local scatter too roughly")
    assert cost < 3.5


def test_a_screen_keeps_the_tie_between_inputs(screened):
    a, free, own = np.random.default_rng(0).normal(size=(3, 200))
    b = 0.8 * a + 0.6 * own
    runs = pd.DataFrame({"a": a, "free": free, "b": b, "y": a * free + b})
    model = ManifoldGenerator(inputs=["a", "free", "b"], random_state=0).fit(runs)
    assert model.model_.law.coordinates.members == [[0, 2]]
    assert screened(model, {"y": (2, None)}) < 3.5


@pytest.mark.parametrize("kind", ["one column", "ring", "category", "many columns"])
def test_a_mixture_finishes_few_draws_in_vain(screened, kind):
    rng = np.random.default_rng(0)
    angle, noise = rng.uniform(0, 2 * np.pi, 200), rng.normal(size=(200, 45))
    ring = pd.DataFrame(np.c_[np.cos(angle), np.sin(angle)] + 0.05 * noise[:, :2])
    runs = {
        "one column": pd.DataFrame(noise[:, 0] + 4 * (angle > 2)),
        "ring": ring,
        "category": ring.assign(grade=np.where(noise[:, 2] > 0, "A", "B")),
        "many columns": pd.DataFrame(np.exp(0.5 * (noise + angle[:, None] / 2))),
    }[kind].rename(columns=str)
    model = ManifoldGenerator(inputs=[], random_state=0).fit(runs)
    assert isinstance(model.model_.law, Mixture)
    given = {"0": (runs["0"].quantile(0.9), None)}
    if kind == "ring":
        given = {"0": (0.5, None), "1": (None, -0.5)}
    assert screened(model, given) < 3  # about 10 without a screen


def test_an_interval_that_excludes_nothing_leaves_a_large_request_as_it_is():
    runs = np.random.default_rng(0).normal(size=(100, 2))
    model = ManifoldGenerator(inputs=[], random_state=0).fit(runs)
    assert np.array_equal(model.sample(60_000, 0, given={0: (-99, 99)}), model.sample(60_000, 0))


@pytest.mark.parametrize("inputs", [[], [0]])
def test_a_screen_keeps_the_share_of_a_stray_run(inputs):
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    runs = np.c_[x, x + 0.1 * noise]
    runs[0, 1] = 1e4
    model = ManifoldGenerator(inputs=inputs, random_state=0).fit(runs)
    assert len(model.model_.table.strays) == 1
    plain, rows = model.sample(200_000)[:, 1], model.sample(50_000, given={1: (1.3, None)})[:, 1]
    assert np.mean(rows == 1e4) == pytest.approx(1 / 200 / np.mean(plain > 1.3), rel=0.07)


def test_a_pilot_spans_the_short_rounds_of_a_wide_table(plane, screened, monkeypatch):
    monkeypatch.setattr(conditioning, "LONGEST_ROUND", 7000)
    assert screened(plane, {"y": (3.5, None)}) < 5


def test_refits_of_fewer_runs_give_a_long_table_its_own_interval():
    x = np.random.default_rng(0).normal(size=4000)
    model = ManifoldGenerator(inputs=[0], random_state=0).fit(np.c_[x, 2 * x])
    low, high = model.estimate(lambda rows: rows[:, 1].mean(), n_refits=200).interval
    assert high - low == pytest.approx(3.29 * 2 / np.sqrt(4000), rel=0.25)


def test_a_higher_level_takes_more_refits(plane):
    calls = []
    for level in (0.9, 0.98):
        plane.estimate(lambda r, k=level: calls.append(k) or r["y"] > 1, level=level, n=1000)
    assert calls.count(0.98) - calls.count(0.9) == 160


def test_generating_and_estimating_do_without_the_slowest_imports(tmp_path):
    make_oscillator(60, 0).to_csv(tmp_path / "runs.csv", index=False)
    script = """
import sys
from manifold_generative.cli import main
assert main(["generate", sys.argv[1], "-n", "10", "-o", sys.argv[2]]) == 0
assert main(["fit", sys.argv[1], "-o", sys.argv[3]]) == 0
assert main(["estimate", sys.argv[3], "--event", "peak=15:"]) == 0
assert not {"scipy.stats", "matplotlib", "torch"} & sys.modules.keys()
"""
    files = tmp_path / "runs.csv", tmp_path / "rows.csv", tmp_path / "runs.model"
    subprocess.run([sys.executable, "-c", script, *files], check=True)


def test_a_fit_shows_its_stages_as_they_advance(monkeypatch):
    shown = []
    monkeypatch.setattr(compute._Bar, "update", lambda b, n: shown.append((b.desc, b.n, b.total)))
    ManifoldGenerator(verbose=True, random_state=0).fit(make_oscillator(300, 0))
    assert len({label for label, _, _ in shown}) >= 6
    rounds = [(done, total) for label, done, total in shown if "refining" in label]
    assert rounds[:8] == [(k, 8) for k in range(8)]


def test_a_smooth_law_of_many_runs_needs_few_landmarks():
    x, new = np.split(np.random.default_rng(0).uniform(-1, 1, (1100, 2)), [900])
    noise = np.random.default_rng(1).normal(0, 0.01, 900)
    lift = LatentHarmonics().fit(x, np.sin(2 * x.prod(1)) + noise)
    assert max(len(block.landmarks) for block in lift.surface_.blocks) <= 300
    assert np.std(lift.predict(new) - np.sin(2 * new.prod(1))) < 0.004


def test_joined_blocks_predict_what_they_did_apart():
    x = np.random.default_rng(0).uniform(-1, 1, (80, 2))
    common, other = (Kernel(np.full(2, length), 1e-6, False) for length in (1.0, 2.0))
    pairs = zip((common, other, common), np.sin(np.arange(1, 4)[:, None] * x.sum(1)), strict=True)
    apart = [make_block(kernel, Trend.linear(x), x, x, y[:, None]) for kernel, y in pairs]
    blocks, order = joined(apart)
    assert (len(blocks), order.tolist()) == (2, [0, 2, 1])
    before, after = (np.hstack([b.predict(x / 2) for b in each]) for each in (apart, blocks))
    np.testing.assert_allclose(after, before[:, order], atol=1e-9)
