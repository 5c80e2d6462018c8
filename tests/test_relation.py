"""The verdict on physics, bands and categories, and what the page tells a colleague."""

import numpy as np
import pandas as pd
import pytest

from manifold_generative import ManifoldGenerator, __version__, evaluate


def simulate(n, seed, noise=0.0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.random((n, 3)), columns=["a", "b", "c"])
    table = table.eval("y = sin(3 * a) + b * c").eval("z = a * exp(b) + c")
    return table.assign(z=rng.normal(table["z"], noise))


def results(report):
    return report.to_frame()["result"]


def test_true_marginals_off_the_physics_fail_and_name_the_column():
    train, rows = simulate(200, 0), simulate(1000, 1)
    assert set(results(evaluate(rows, train))[["Physics", "Bands"]]) == {"pass"}
    order = np.argsort(rows["y"] + np.random.default_rng(2).normal(0, 0.02, 1000)).to_numpy()
    rows.loc[order, "y"] = np.sort(rows["y"])
    report = evaluate(rows, train)
    assert list(results(report)[results(report) == "fail"].index) == ["Physics"]
    assert report.verdict.startswith("Not faithful") and "in “y” (" in report.verdict


def test_a_regressions_mean_has_bands_that_miss():
    report = evaluate(simulate(1000, 1), simulate(200, 0, noise=0.15))
    assert results(report)["Bands"] == "fail" and "held-out runs, in “z”" in report.verdict


def test_copies_with_shuffled_run_numbers_are_copies():
    train = simulate(200, 0).assign(run=range(1, 201))
    report = evaluate(train.assign(run=np.random.default_rng(0).permutation(200) + 1), train)
    assert results(report)["Copies"] == "fail"
    assert evaluate(simulate(500, 1).assign(run=range(201, 701)), train).passed


@pytest.mark.parametrize("levels", [["p", "q", "rare"], [4, 8, 16]])
def test_a_lost_category_is_named(levels):
    rng = np.random.default_rng(0)
    train, rows = (
        simulate(n, n).assign(lot=rng.choice(levels, n, p=[0.5, 0.46, 0.04])) for n in (300, 3000)
    )
    assert evaluate(rows, train).passed
    report = evaluate(rows[rows["lot"] != levels[2]], train)
    assert not report.passed and f"no row has “lot” = {levels[2]}" in report.verdict


def test_a_check_that_could_not_fail_does_not_pass():
    report = evaluate(simulate(200, 1), simulate(14, 0))
    assert report.verdict.startswith("Too few runs to tell") and report.passed
    assert results(report)["Spread"] == "too few runs to tell"
    assert "too few runs to tell" not in set(results(evaluate(simulate(500, 1), simulate(300, 0))))


def test_the_page_gives_its_source_its_answers_and_the_errors_as_text():
    train = simulate(120, 0).rename(columns={"a": "<b>$a_{$"})
    model = ManifoldGenerator(random_state=0).fit(train)
    mean = model.estimate(lambda rows: rows["y"], n=2000, n_refits=10)
    answers = {"Mean <y>": mean, "Drivers": model.sensitivity("y", n_refits=10)}
    page = evaluate(
        model.sample(300), train, about={"Runs": "<runs>.csv"}, answers=answers
    ).to_html()
    expected = ["&lt;runs&gt;.csv", __version__, "Mean &lt;y&gt;", str(mean), "(unrecorded)"]
    expected += ["Held-out error", "Predicted against real", "What to do next", "Terms"]
    assert [text for text in expected if text not in page] == [] and "<b>$" not in page
