"""The commands that ask, from a table and from a model file."""

import re
import shlex
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from manifold_generative import ManifoldGenerator
from manifold_generative.cli import main
from manifold_generative.cli.arguments import FAMILIES
from manifold_generative.cli.options import distribution

rng = np.random.default_rng(0)
RUNS = pd.DataFrame(
    {"a": rng.random(150), "b": rng.random(150), "lot": rng.choice(["p", "q"], 150)}
)
RUNS["y"], RUNS["z"] = RUNS["a"] + 2 * RUNS["b"], np.sin(5 * RUNS["a"]) + (RUNS["lot"] == "p")


def run(line):
    try:
        return main(shlex.split(line))
    except SystemExit as stop:
        return stop.code


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("questions")):
        RUNS.rename_axis("run").to_csv("runs.csv")
        assert run("fit runs.csv -o model.npz --seed 0 -q") == 0
        yield


def answer(capsys):
    return [
        float(x)
        for x in re.search(
            r": (\S+) \(.* interval (\S+) to (\S+);", capsys.readouterr().out
        ).groups()
    ]


@pytest.mark.parametrize(
    ("question", "truth"),
    [
        ("runs.csv --event y=2.5:", 1 / 16),
        ("model.npz --event y=1.7: --given 'a=normal(0.5, 0.1)' --given b=0.5", 0.02275),
        ("model.npz --event a=:0.5 --event lot=Q --given lot=q", 0.5),
        ("model.npz --event a=:0.5 --event b=0.5: --any", 0.75),
        ("model.npz --mean y --given b=0.25", 1),
    ],
)
def test_estimate(question, truth, capsys):
    assert run(f"estimate {question} --seed 0 -q") == 0
    value, low, high = answer(capsys)
    assert low <= truth <= high and abs(value - truth) < 0.03


def test_the_report_says_where_it_came_from():
    line = "estimate runs.csv --event y=2: --given b=0.5: --drop z --report r.html --seed 0"
    assert run(line) == 0
    page = Path("r.html").read_text(encoding="utf-8")
    for text in (line, "Chance that y ≥ 2, given b=0.5:", "Dropped z.", "(an identifier)"):
        assert text in page


def test_predict_writes_means_and_bands_and_blanks(capsys):
    Path("cases.csv").write_text("b;a;lot\n0,5;0,25;p\n9;0,5;q\n")
    assert run("predict model.npz cases.csv -o bands.xlsx --level 0.8") == 0
    bands = pd.read_excel("bands.xlsx")
    assert list(bands) == ["b", "a", "lot", "y", "y 10%", "y 90%", "z", "z 10%", "z 90%"]
    assert np.allclose(
        bands.iloc[0, 3:].astype(float), np.repeat([1.25, np.sin(1.25) + 1], 3), atol=0.01
    )
    assert (
        bands.iloc[1, 3:].isna().all() and capsys.readouterr().err.count("In case 2, 'b' = 9") == 1
    )


def test_sensitivity_prints_plots_and_writes(capsys):
    assert run("sensitivity model.npz --output y --plot y.png --report y.html") == 0
    assert re.search(r" b +0\.[78]\d\d \(", capsys.readouterr().out)
    assert Path("y.png").read_bytes()[1:4] == b"PNG"
    assert run("sensitivity model.npz --output y:z -o curve.csv --plot curve.svg") == 0
    assert list(pd.read_csv("curve.csv")["output"]) == ["y"] * 4 + ["z"] * 4


def test_suggest_is_the_librarys():
    assert run("suggest model.npz -n 5 -o next.parquet --event z=1.5: --seed 3") == 0
    batch = ManifoldGenerator.load("model.npz").suggest(5, lambda rows: rows["z"] >= 1.5, None, 3)
    pd.testing.assert_frame_equal(pd.read_parquet("next.parquet"), batch)


def test_each_family_has_the_parameters_that_it_says():
    means = {
        "normal(1.2,0.1)": 1.2,
        "lognormal(2,0.5)": 2 * np.exp(0.125),
        "uniform(1,4)": 2.5,
        "loguniform(1,10)": 9 / np.log(10),
        "triangular(1,2,6)": 3,
        "truncnormal(1,2,1,99)": 1 + 2 * np.sqrt(2 / np.pi),
        "beta(1,3,2,6)": 3,
        "gamma(3,2)": 6,
        "Weibull(2,10)": 5 * np.sqrt(np.pi),
        "gumbel(1,2)": 1 + 2 * np.euler_gamma,
        "exponential(4)": 4,
    }
    assert len(means) == len(FAMILIES)
    assert {text: distribution(text).mean() for text in means} == pytest.approx(means)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("estimate runs.csv", "--event"),
        ("estimate runs.csv --event Y=1:", "nearest names are 'y'"),
        ("estimate runs.csv --event y=1", "such as y=1:"),
        ("estimate runs.csv --event lot=r", "no category 'r'"),
        ("estimate runs.csv --mean lot", "holds categories"),
        ("estimate runs.csv --mean y --level 90", "between 0 and 1"),
        ("estimate runs.csv --mean y --given 'a=normal(0,5,0,1)'", "normal(mean, sd)"),
        ("estimate runs.csv --mean y --given 'a=uniform(2,1)'", "has these numbers"),
        ("estimate runs.csv --mean y --given 'a=print(1)'", "one of normal"),
        ("estimate model.npz --mean y --drop z", "--drop is for a table"),
        ("predict model.npz runs.csv -o model.npz", "overwrite an input"),
        ("sensitivity runs.csv --output y --plot a.txt", ".png"),
        ("suggest runs.csv -n 5 -o next.doc", "must end in"),
    ],
)
def test_errors_come_before_the_fit(line, message, capsys, monkeypatch):
    monkeypatch.setattr(ManifoldGenerator, "fit", None)
    assert run(line) in (1, 2)
    [error] = [text for text in capsys.readouterr().err.splitlines() if text[:5] != "note:"]
    assert message in error
