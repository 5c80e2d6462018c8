import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from manifold_generative import ManifoldGenerator, __version__, read_table
from manifold_generative.cli import main
from manifold_generative.cli.arguments import SAMPLER_NAMES
from manifold_generative.registry import SAMPLERS

rng = np.random.default_rng(0)
RUNS = pd.DataFrame({"x=0": rng.uniform(-60, 60, 120), "mix": rng.choice(["1:2 a", "b"], 120)})
RUNS["early"] = RUNS["x=0"] / 20 + rng.normal(size=120)
RUNS["late"] = RUNS["early"] + rng.uniform(0, 1, 120)
FIT = "--seed 3 --bounds early=-6: --rule late=real --rising early:late"


def run(line):
    try:
        return main(shlex.split(line))
    except SystemExit as stop:
        return stop.code


def files():
    return {path.name: path.read_bytes() if path.is_file() else None for path in Path().iterdir()}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    RUNS.rename_axis("run").to_csv(folder / "runs.csv", sep=";", decimal=",")
    assert run(f"fit '{folder}/runs.csv' -o '{folder}/model.npz' {FIT}") == 0
    return folder


@pytest.fixture
def here(saved, tmp_path, monkeypatch, capsys):
    for path in saved.iterdir():
        (tmp_path / path.name).write_bytes(path.read_bytes())
    monkeypatch.chdir(tmp_path)
    capsys.readouterr()


def test_help_and_version_import_nothing_heavy():
    line = [sys.executable, "-X", "importtime", "-m", "manifold_generative"]
    for option, shown in [("--version", __version__), ("--help", "generate")]:
        done = subprocess.run([*line, option], capture_output=True, text=True, check=True)
        assert shown in done.stdout and "argparse" in done.stderr and "numpy" not in done.stderr
    assert list(SAMPLER_NAMES) == ["auto", *SAMPLERS]


def test_generate_is_fit_then_sample(here, capsys):
    assert run(f"generate runs.csv -n 4e2 -o a.csv {FIT} --report report.html") == 0
    verdict, notes = capsys.readouterr()
    assert verdict.strip() and "note: runs.csv: left out column 'run'" in notes
    assert "<html" in Path("report.html").read_text(encoding="utf-8")
    assert run("sample model.npz -n 400 -o b.xlsx --seed 3 --quiet") == 0
    assert run("sample model.npz -n 400 -o c.parquet --seed 3 --quiet --partitioned") == 0
    assert capsys.readouterr() == ("", "")
    rows = read_table("a.csv")
    assert len(rows) == 400 and rows.dtypes.equals(RUNS.dtypes)
    assert (rows["late"] >= rows["early"]).all()
    assert ManifoldGenerator.load("model.npz").bounds == {"early": (-6, None)}
    for other in ("b.xlsx", "c.parquet"):
        assert_frame_equal(read_table(other), rows, check_exact=True)


def test_conditions(here):
    given = "--given x=0=-50 --given 'mix=1:2 a' --given late=:-1 --given early=-2.5"
    assert run(f"sample model.npz -n 50 -o a.csv {given} --noise early=0.3 --seed 0") == 0
    rows = read_table("a.csv")
    assert len(rows) == 50 and (rows["x=0"] == -50).all() and set(rows["mix"]) == {"1:2 a"}
    assert rows["late"].max() <= -1 and 0.1 < rows["early"].std() < 0.5


def test_no_header_in_gives_no_header_out(here, capsys):
    RUNS.drop(columns="mix").rename(index="T{}".format).to_csv("bare.csv", header=False)
    assert run("generate bare.csv -n 60 -o a.csv --sampler plom --given 0=-9:9 --seed 0") == 0
    rows = np.loadtxt("a.csv", delimiter=",")
    assert rows.shape == (60, 3) and np.abs(rows[:, 0]).max() <= 9
    assert run("evaluate a.csv --train bare.csv") == 0


def test_evaluate_prints_a_verdict_and_writes_a_page(here, capsys):
    RUNS[:60].to_csv("held.csv", index=False)
    RUNS.to_parquet("copy.parquet")
    line = "evaluate copy.parquet --train runs.csv --holdout held.csv --model model.npz -o a.html"
    assert run(line) == 0
    assert "cop" in capsys.readouterr().out and Path("a.html").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("generate runs.csv -n 9 -o ./runs.csv", "overwrite an input"),
        ("generate runs.csv -n 9 -o a.csv --report a.csv", "choose another name"),
        ("generate runs.csv -n 9 -o a.csv --report gone/a.html", "no folder"),
        ("generate runs.csv -n 9 -o a.xls", "must end in"),
        ("generate runs.csv -n 2e6 -o a.xlsx", "a worksheet holds"),
        ("generate runs.csv -n 9 -o a.npy", "numbers only"),
        ("generate runs.csv -n 0 -o a.csv", "at least 1"),
        ("generate runs.csv -n 9 -o a.csv --given Late=1", "nearest names are 'late'"),
        ("generate runs.csv -n 9 -o a.csv --bounds late=3:1", "ends below its start"),
        ("generate runs.csv -n 9 -o a.csv --sheet one", "--sheet"),
        ("generate gone.csv -n 9 -o a.csv", "no file gone.csv"),
        ("fit runs.csv -o a.csv", "name of a table"),
        ("sample model.npz -n 9 -o a.csv --given late=1 --given late=2", "named twice"),
        ("sample model.npz -n 9 -o a.csv --given late=hot", "'hot' is not a number"),
        ("sample model.npz -n 9 -o a.csv --given late=500", "supported range"),
        ("sample model.npz -n 2e6 -o a.xlsx", "a worksheet holds"),
        ("sample runs.csv -n 9 -o a.csv", "not a model file"),
        ("sample gone.npz -n 9 -o a.csv", "gone.npz: No such file"),
        ("evaluate runs.csv --train runs.csv --model model.npz -o model.npz", "an input"),
    ],
)
def test_errors_take_one_line_and_come_before_the_fit(line, message, here, capsys, monkeypatch):
    monkeypatch.setattr(ManifoldGenerator, "fit", None)
    before = files()
    assert run(line) in (1, 2)
    [error] = [text for text in capsys.readouterr().err.splitlines() if text[:5] != "note:"]
    assert error.startswith("error: ") and message in error
    assert files() == before


def test_a_failed_report_leaves_no_rows(here, monkeypatch):
    def fail(*arguments, **options):
        raise ValueError("no report")

    monkeypatch.setattr(ManifoldGenerator, "fit", lambda *_: ManifoldGenerator.load("model.npz"))
    monkeypatch.setattr("manifold_generative.cli.commands.evaluate_model", fail)
    before = files()
    assert run("generate runs.csv -n 9 -o a.csv --report a.html") == 1
    assert files() == before


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_a_stopped_job_leaves_nothing(here):
    before = files()
    line = shlex.split("-m manifold_generative sample model.npz -n 1e10 -o a.csv --quiet")
    with subprocess.Popen([sys.executable, *line], stderr=subprocess.PIPE, text=True) as job:
        while job.poll() is None and not list(Path().glob(".partial-*")):
            time.sleep(0.05)
        job.send_signal(signal.SIGTERM)
        assert job.communicate()[1] == "error: interrupted\n"
    assert job.returncode == 143 and files() == before


def test_inputs_can_be_declared_or_ruled_out(here):
    for option, inputs in [("--inputs early,mix", ["mix", "early"]), ("--inputs ''", [])]:
        assert run(f"fit runs.csv -o declared.npz {option}") == 0
        assert ManifoldGenerator.load("declared.npz").inputs_ == inputs
