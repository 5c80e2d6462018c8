"""Failed runs, limits, jumps, categories and blanks."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from manifold_generative import ManifoldGenerator, evaluate
from manifold_generative.tables.cells import TableNotice

pytestmark = pytest.mark.filterwarnings("error")
QUICK = {"n": 20_000, "n_refits": 20}


def fit(runs, **options):
    return ManifoldGenerator(random_state=0, **options).fit(runs)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def box(rng, n=300, names="ab"):
    return pd.DataFrame(rng.random((n, len(names))), columns=list(names))


def solve(inputs):
    return inputs.eval("y = 1 + sin(3 * a) * b").eval("z = exp(a - b)")


def holds(cells, marker):
    return cells.isna() if pd.isna(marker) else cells == marker


def with_failures(rng, marker, n=300):
    runs = solve(box(rng, n)).astype({"y": object, "z": object} if isinstance(marker, str) else {})
    runs.loc[rng.normal(runs["a"], 0.1) > 0.75, ["y", "z"]] = marker
    return runs


@pytest.mark.parametrize("marker", [-1, 0, -999, 1e30, np.nan, np.inf, "FAILED"])
def test_failed_runs_come_back_as_they_were_written(rng, marker, tmp_path):
    model = fit(runs := with_failures(rng, marker))
    model.save(tmp_path / "model")
    rows = ManifoldGenerator.load(tmp_path / "model").sample(10_000, 0)
    failed, chances = holds(rows["y"], marker), stats.norm.cdf(rows["a"], 0.75, 0.1)
    assert failed.equals(holds(rows["z"], marker)) and rows.dtypes.equals(runs.dtypes)
    assert failed.mean() == pytest.approx(holds(runs["y"], marker).mean(), abs=0.05)
    assert failed[chances > 0.95].mean() > 0.9 and failed[chances < 0.02].mean() < 0.02
    good = rows[~failed].astype(float)
    assert (good - solve(good[["a", "b"]])).abs().quantile(0.99).max() < 0.005
    assert stats.kstest(rows["a"], "uniform").statistic < 0.03


def test_questions_about_failed_runs(rng):
    model = fit(runs := with_failures(rng, -1))
    failing = model.estimate(lambda rows: rows["y"] == -1, **QUICK)
    assert failing.interval[0] < 0.25 < failing.interval[1] and "count as happening" in str(failing)
    with pytest.warns(TableNotice, match="count as not happening"):
        model.estimate(lambda rows: rows["y"] > 1.5, **QUICK)
    assert not model.estimate(lambda rows: rows["b"] > 0.5, **QUICK).notes
    assert model.sample(300, given={"y": -1})["a"].mean() > 0.8
    assert (model.sample(300, given={"y": 1.3})["z"] > 0).all()
    means = model.predict({"a": [0.2, 0.65, 0.95], "b": 0.5})
    assert np.allclose(means["y"], [*(1 + np.sin([0.6, 1.95]) / 2), -1], atol=0.01)
    drivers = model.sensitivity(lambda rows: rows["y"] == -1, n_refits=10)["first"]
    assert drivers["a"] > 0.5 and drivers["b"] < 0.05
    assert model.suggest(10)["a"].median() < 0.9
    assert "-1 in some rows" in str(model.rules_["z"]) and np.isfinite(model.transform(runs)).all()


def test_a_status_and_a_count_fail_with_the_outputs(rng):
    runs = with_failures(rng, np.nan)
    runs["status"] = np.where(runs["y"].isna(), "diverged", "ok")
    runs["steps"] = np.where(runs["y"].isna(), -1, rng.integers(3, 9, 300))
    rows = fit(runs).sample(3000)
    for marked in (rows["status"] == "diverged", rows["steps"] == -1):
        assert marked.equals(rows["y"].isna())


@pytest.mark.parametrize("noise", [0, 0.3])
@pytest.mark.parametrize("limit", [{"upper": 1e7}, {"lower": 1.5e6}])
def test_a_limit_keeps_its_share_exactly(rng, noise, limit):
    def simulate(n):
        runs = box(rng, n)
        life = 10 ** rng.normal(7.6 - 2 * runs["a"] + 0.3 * np.sin(3 * runs["b"]), noise)
        return runs.assign(life=pd.Series(life).clip(**limit))

    [end], world = limit.values(), simulate(50_000)
    model = fit(simulate(300), bounds={"life": (0, limit.get("upper"))})
    rows = model.sample(20_000)
    assert rows["life"].equals(rows["life"].clip(**limit))
    assert (rows["life"] == end).mean() == pytest.approx((world["life"] == end).mean(), abs=0.04)
    assert stats.ks_2samp(rows["life"], world["life"]).statistic < 0.05
    stopped = model.sample(2000, given={"life": end})["a"].mean()
    assert stopped == pytest.approx(world["a"][world["life"] == end].mean(), abs=0.04)


def test_a_clipped_input_keeps_its_share_and_its_physics(rng):
    runs = solve(box(rng).assign(a=rng.normal(0.5, 0.3, 300).clip(0.2, 0.9)))
    rows = fit(runs).sample(10_000)
    assert [(rows["a"] == end).mean() for end in (0.2, 0.9)] == pytest.approx(
        [0.16, 0.09], abs=0.05
    )
    assert (rows - solve(rows[["a", "b"]])).abs().max(axis=None) < 0.01


@pytest.mark.parametrize("blur", [0, 0.1])
@pytest.mark.parametrize("d", [2, 21])
def test_no_row_lies_inside_a_jump(rng, d, blur):
    x = rng.random((300, d))
    rows = fit(np.c_[x, x[:, 0] + 5 * (rng.normal(x[:, 0], blur) > 0.5)]).sample(10_000)
    height = rows[:, -1] - rows[:, 0]
    assert np.mean(np.abs(height - 2.5) < 2.4) < 0.005
    assert np.mean((height > 2.5) == (rows[:, 0] > 0.5)) > (0.88 if blur else 0.98)


JUMPS = {  # the side, the smooth part and the height
    "slanting": lambda a, b: (a + b > 0.9, 2 * b, 1),
    "disc": lambda a, b: (np.hypot(a - 0.5, b - 0.5) < 0.3, np.exp(b), 1),
    "band": lambda a, b: (np.abs(a - 0.5) < 0.2, 2 * b, 1),
    "stairs": lambda a, b: (np.floor(3 * a), 2 * b**2, 1),
    "growing": lambda a, b: (a > 0.5, a + 2 * b, 0.3 + 2 * b),
    "doubling": lambda a, b: (a * b > 0.2, np.exp(a - 2 * b), np.exp(a - 2 * b)),
}


@pytest.mark.parametrize("form", JUMPS)
def test_a_jump_that_leaves_no_gap_is_kept_beside_a_noisy_output(rng, form):
    x = rng.random((200, 3))
    side, smooth, height = JUMPS[form](*x.T[:2])
    noisy = np.sin(3 * x[:, 1]) + rng.normal(0, 0.15, 200)
    rows = fit(np.c_[x, smooth + side * height, noisy]).sample(5000)
    side, smooth, height = JUMPS[form](*rows.T[:2])
    level = (rows[:, 3] - smooth) / height
    assert np.mean(np.abs(level - level.round()) > 0.15) < 0.005
    assert np.mean(level.round() == side) > 0.96


def test_a_steep_rise_is_no_jump(rng):
    x = rng.random((200, 2))
    rows = fit(np.c_[x, np.tanh(20 * x[:, 0] - 10) + rng.normal(x[:, 1], 0.03)]).sample(5000)
    assert np.abs(rows[:, 2] - rows[:, 1] - np.tanh(20 * rows[:, 0] - 10)).max() < 0.3


@pytest.mark.parametrize(
    "names", [range(60), [f"L{k}" for k in range(60)]], ids=["numbers", "text"]
)
def test_sixty_lots_keep_their_shares_and_offsets(rng, names):
    lot, offsets = rng.integers(60, size=2000), rng.normal(size=60)
    runs = box(rng, 2000, "a").assign(lot=np.array(names)[lot])
    rows = fit(runs.assign(y=runs["a"] + offsets[lot] + rng.normal(0, 0.05, 2000))).sample(30_000)
    ratio = rows["lot"].value_counts(normalize=True) / runs["lot"].value_counts(normalize=True)
    assert ratio.between(0.7, 1.3).all()
    assert (
        rows["y"] - rows["a"] - rows["lot"].map(dict(zip(names, offsets, strict=True)))
    ).std() < 0.1


def test_a_small_grid_run_many_times_keeps_its_levels():
    grid = pd.MultiIndex.from_product([[0.5, 1, 2.5, 6], list("pqr")], names=["dose", "lot"])
    rows = fit(pd.concat([grid.to_frame()] * 30)).sample(2000)
    assert set(rows["dose"]) == {0.5, 1, 2.5, 6}


def curves(rng, n, points):
    x, t = rng.uniform([1, 1, 0], [2, 3, 1], (n, 3)), np.linspace(0.05, 1, points)
    return np.c_[x, x[:, :1] * np.tanh(x[:, 1:2] * t) + x[:, 2:] * t**2]


@pytest.mark.parametrize(("points", "rate"), [(101, 0.01), (101, 0.1), (2, 0.05)])
def test_scattered_blanks_are_unknown_values(rng, points, rate):
    runs = curves(rng, 154, points)
    model = fit(
        np.ma.masked_array(np.where(lost := rng.random(runs.shape) < rate, 1e9, runs), lost)
    )
    rows, t = model.sample(3000), np.linspace(0.05, 1, points)
    exact = rows[:, :1] * np.tanh(rows[:, 1:2] * t) + rows[:, 2:3] * t**2
    assert np.quantile(np.abs(rows[:, 3:] - exact), 0.99) < 0.02
    assert len(model.model_.table.runs) == 154 and f"({lost.sum():,})" in model.notes_[-1]


def test_new_curves_end_as_the_real_ones_do(rng):
    def ended(n):
        runs = curves(rng, n, 40)
        last = rng.normal(55 - 20 * runs[:, :1], 3).clip(5)
        return np.where(np.arange(43) - 3 > last, np.nan, runs)

    rows, world = fit(ended(300)).sample(10_000), ended(20_000)
    assert (np.diff(np.isnan(rows) * 1, axis=1) >= 0).all()
    made, real = (
        np.c_[np.isnan(x).sum(1), np.nanmax(x[:, 3:], axis=1), x[:, 0]] for x in (rows, world)
    )
    assert stats.ks_2samp(made, real, method="asymp").statistic.max() < 0.06
    assert np.allclose(np.corrcoef(made.T), np.corrcoef(real.T), atol=0.08)


def test_the_verdict_counts_the_failures(rng):
    runs, fresh = with_failures(rng, "FAILED"), with_failures(rng, "FAILED", 1000)
    model = fit(runs)
    assert evaluate(fresh, runs).passed and evaluate(model.sample(1000), runs, model=model).passed
    report = evaluate(solve(box(rng, 1000)), runs)
    assert not report.passed and "blank or failed" in report.verdict and "<img" in report.to_html()
