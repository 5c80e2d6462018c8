import re
import subprocess
import sys
from base64 import b64decode
from xml.etree import ElementTree

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from manifold_generative import evaluate
from manifold_generative.datasets import make_s_ribbon

NAMES = ["=1+1", "<script>", "$a_{$", "σ (MPa)", "应力"]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def ribbon(rng, n):
    return make_s_ribbon(n, random_state=rng).to_numpy(copy=True)


def curves(rng, n):
    strength, hardening = rng.normal(300, 25, (n, 1)), rng.gamma(9, 80, (n, 1))
    strain = np.linspace(0.002, 0.1, 20)
    stress = strength * np.tanh(strain / 0.008) + hardening * strain + rng.normal(0, 2, (n, 20))
    return np.hstack([strength, hardening, stress])


def heavy(rng, n):
    return np.exp(rng.normal(size=(n, 1)) + 0.3 * rng.normal(size=(n, 5)))


def mixed(rng, n):
    z = rng.normal(size=n)
    return pd.DataFrame(
        {
            "load": 50 + 5 * z,
            "crack": np.where(z > 0.25, np.exp(z + rng.normal(0, 0.2, n)), 0),
            "cycles": rng.poisson(20 * np.exp(-0.3 * z)),
            "lot": np.where(z + rng.normal(size=n) > 0, "A", "B"),
            "size": pd.Categorical(rng.choice([10, 20, 40], n)),
            "failed": z > 1,
            "gauge": 14.62,
        }
    )


def failures(report):
    return {check.name for check in report.checks if check.result == "fail"}


def picture_texts(page):
    images = [b64decode(data) for data in re.findall(r'base64,([^"]+)', page)]
    return [{text.strip() for text in ElementTree.fromstring(i).itertext()} for i in images]


def test_fresh_rows_raise_few_false_alarms(rng):
    reports = [
        evaluate(draw(rng, 150), draw(rng, n), draw(rng, max(n // 2, 10)))
        for draw in (ribbon, curves, heavy, mixed)
        for n in (20, 50, 200)
        for _ in range(2)
    ]
    assert sum(not report.passed for report in reports) <= 1
    assert sum(not any(check.severity for check in report.checks) for report in reports) >= 21


SPOILERS = {
    "copied": (lambda fresh, copies, rng: copies, {"Copies", "Novelty"}),
    "jittered": (
        lambda fresh, copies, rng: copies + rng.normal(0, 1e-3 * copies.std(0), copies.shape),
        {"Copies", "Novelty"},
    ),
    "a tenth copied": (lambda fresh, copies, rng: np.r_[copies[:50], fresh[50:]], {"Copies"}),
    "shrunken": (lambda fresh, copies, rng: 0.6 * fresh + 0.4 * fresh.mean(0), {"Spread"}),
    "shuffled": (
        lambda fresh, copies, rng: rng.permuted(fresh, axis=0),
        {"Dependence, worst pair"},
    ),
}


@pytest.mark.parametrize("fault", SPOILERS)
@pytest.mark.parametrize(("draw", "held_out"), [(ribbon, False), (curves, True)])
def test_spoilt_rows_fail_for_the_right_reason(rng, draw, held_out, fault):
    spoil, reasons = SPOILERS[fault]
    train = draw(rng, 300)
    rows = spoil(draw(rng, 500), rng.choice(train, 500), rng)
    report = evaluate(rows, train, draw(rng, 100) if held_out else None)
    assert reasons <= failures(report)
    assert not report.passed and report.verdict.startswith("Not faithful: ")


def test_grades_follow_the_size_of_the_fault(rng):
    train, holdout, fresh = (ribbon(rng, 1000) for _ in range(3))
    grades = [
        evaluate(fresh + rng.normal(0, blur, fresh.shape), train, holdout).verdict
        for blur in (0.003, 0.06, 0.2)
    ]
    assert [re.split("[.:]", grade)[0] for grade in grades] == [
        "Faithful",
        "Usable, with cautions",
        "Not faithful",
    ]


def test_rows_that_lost_their_noise_fail(rng):
    angle = rng.uniform(0, 6, 900)
    clean = np.column_stack([np.cos(angle), np.sin(angle)]) @ rng.normal(size=(2, 12))
    real = clean[:600] + rng.normal(0, 0.1, (600, 12))
    report = evaluate(clean[600:], real[:400], real[400:])
    assert not report.passed and "too smooth" in report.verdict


def test_without_a_holdout_it_says_what_it_could_not_check(rng):
    rows, train = curves(rng, 200), curves(rng, 120)
    report = evaluate(rows, train)
    assert report.passed and report.to_frame().loc["Classifier", "result"] == "not checked"
    assert "Not checked: whether a classifier" in report.verdict
    assert "no information that the 120 real runs lack" in report.verdict
    assert evaluate(rows, train, curves(rng, 60)).to_frame()["real"].notna().all()


def test_units_and_column_order_change_nothing(rng):
    tables = [pd.DataFrame(ribbon(rng, 150), columns=list("xyz")) for _ in range(3)]
    rows, train, holdout = (table * [1e-18, 1e11, 1] + [0, 0, 1e6] for table in tables)
    pd.testing.assert_frame_equal(
        evaluate(rows[["z", "x", "y"]], train, holdout.to_numpy()).to_frame(),
        evaluate(*tables).to_frame(),
        atol=0.02,
    )


@pytest.mark.parametrize(
    ("change", "check", "column"),
    [
        ({"gauge": 14.7}, "Nature of columns", "gauge"),
        ({"cycles": lambda rows: rows["cycles"] + 0.01}, "Nature of columns", "cycles"),
        ({"lot": lambda rows: rows["lot"].replace("A", "C")}, "Nature of columns", "lot"),
        ({"failed": True}, "Marginals", "failed"),
    ],
)
def test_a_column_that_loses_its_nature_is_named(rng, change, check, column):
    report = evaluate(mixed(rng, 300).assign(**change), mixed(rng, 200))
    found = next(c for c in report.checks if c.name == check)
    assert found.result in ("caution", "fail") and f"“{column}”" in found.finding


def test_categories_match_after_a_trip_through_a_file(rng, tmp_path):
    rows, train = mixed(rng, 300), mixed(rng, 200)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    pd.testing.assert_frame_equal(
        evaluate(pd.read_csv(tmp_path / "rows.csv"), train).to_frame(),
        evaluate(rows, train).to_frame(),
    )


def test_repeated_runs_count_once(rng):
    train, fresh = np.repeat(curves(rng, 20), 10, axis=0), curves(rng, 300)
    assert evaluate(fresh, train).passed
    assert "real rows repeat" in evaluate(train, train).verdict
    assert "Copies" in failures(evaluate(train, train, fresh))


def test_rows_that_coincide_by_nature_are_not_copies(rng):
    counts = [rng.poisson(2, (n, 2)) for n in (500, 100, 50)]
    text = [pd.DataFrame({"lot": rng.choice(list("ABC"), n)}) for n in (500, 100, 50)]
    zeros = [np.exp(rng.normal(size=n)) * (rng.random(n) > 0.6) for n in (500, 200, 80)]
    assert all(evaluate(*tables).passed for tables in (counts, text, zeros))


@pytest.mark.parametrize("shape", [(200,), (15, 15)])
def test_new_rows_between_runs_on_a_grid_are_novel(rng, shape):
    def simulate(inputs):
        return np.column_stack([inputs, np.sin(2 * inputs.sum(axis=1))])

    grid = np.indices(shape).reshape(len(shape), -1).T / (shape[0] - 1)
    assert evaluate(simulate(rng.random((500, len(shape)))), simulate(grid)).passed


def test_one_far_run_does_not_condemn_good_rows(rng):
    train = np.vstack([rng.normal(size=(200, 3)), [1e3, 1e3, 0]])
    assert evaluate(rng.normal(size=(1000, 3)), train).passed


def test_a_million_rows_are_sampled_from_end_to_end(rng):
    train, rows = ribbon(rng, 300), ribbon(rng, 1_000_000)
    assert evaluate(rows, train).passed
    rows[-200_000:] = rng.choice(train, 200_000)
    assert "Copies" in failures(evaluate(rows, train))


def test_one_broken_column_among_50_000_is_found(rng):
    basis = np.cos(np.arange(3)[:, None] * np.linspace(0, 3, 50_000))
    rows, train = rng.normal(size=(2, 60, 3)) @ basis
    rows[:, 31_337] += 10
    report = evaluate(rows, train)
    assert failures(report) == {"Marginals", "Physics", "Bands"} and "“31337”" in report.verdict
    assert 2 <= len(picture_texts(report.to_html())) <= 15


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.drop(columns="lot"), "rows lacks 'lot'"),
        (lambda t: t.assign(extra=1), "rows has the extra 'extra'"),
        (lambda t: np.ones((30, 2)), "rows has 2 columns and train has 7"),
        (lambda t: t.head(3), "rows has 3 rows.*at least 10"),
        (
            lambda t: t.assign(load=t["load"].mask(t.index == 4, np.inf)),
            "in rows.*row 4, column 'load'",
        ),
        (lambda t: t.assign(load="high"), "'load' holds numbers in train but not in rows"),
        (lambda t: "rows.csv", "rows must be a DataFrame or an array"),
    ],
)
def test_bad_rows_get_an_error_that_names_the_cause(rng, spoil, message):
    with pytest.raises(ValueError, match=message):
        evaluate(spoil(mixed(rng, 30)), mixed(rng, 30))


def test_a_constant_table_and_a_wrong_model_are_refused(rng):
    with pytest.raises(ValueError, match="no column of train varies"):
        evaluate(np.ones((20, 2)), np.ones((20, 2)))
    with pytest.raises(ValueError, match="fitted ManifoldGenerator, not str"):
        evaluate(ribbon(rng, 20), ribbon(rng, 20), model="model.npz")


@pytest.mark.filterwarnings("error")
def test_the_page_keeps_text_as_text_and_touches_nothing(rng, tmp_path):
    rows, train = (
        pd.DataFrame(heavy(rng, 80), columns=NAMES).assign(lot=rng.choice(NAMES[1:3], 80))
        for _ in range(2)
    )
    rows["<script>"] *= 100
    report = evaluate(rows, train)
    with mpl.rc_context({"text.usetex": True, "lines.linewidth": 7}):
        settings, figures = dict(mpl.rcParams.copy()), plt.get_fignums()
        page = report.to_html(tmp_path / "report.html")
        assert dict(mpl.rcParams.copy()) == settings and plt.get_fignums() == figures
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == [page]
    assert "“&lt;script&gt;”" in page and not re.search("<script|<link|https?:|url\\(", page)
    assert set(NAMES) <= set().union(*picture_texts(page))
    assert page.index("Not faithful") < page.index(">What to do next<") < page.index("<img")


def test_the_notebook_fragment_styles_only_itself_and_shows_curves(rng):
    names = ["strength", "hardening", *(f"stress_{0.005 * i:.3f}" for i in range(20))]
    rows, train = (pd.DataFrame(curves(rng, 60), columns=names) for _ in range(2))
    fragment = evaluate(rows, train)._repr_html_()
    styles = re.search("<style>(.*)</style>", fragment, re.DOTALL)[1]
    selectors = ",".join(re.findall(r"([^{}]+)\{", styles)).split(",")
    assert all(selector.strip().startswith((".mg-report", "@media")) for selector in selectors)
    assert "<html" not in fragment and any("stress" in texts for texts in picture_texts(fragment))


def test_a_verdict_loads_neither_torch_nor_matplotlib():
    code = (
        "import sys, numpy, manifold_generative as mg;"
        "mg.evaluate(*numpy.random.default_rng(0).random((2, 30, 2))).verdict;"
        "sys.exit('torch' in sys.modules or 'matplotlib' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
