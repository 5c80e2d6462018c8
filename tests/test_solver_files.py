"""Files as solvers write them, damaged files, and machines that misbehave."""

import errno
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from joblib import cpu_count
from openpyxl import Workbook
from pandas.testing import assert_frame_equal

from manifold_generative import ManifoldGenerator, read_table, write_table
from manifold_generative.cli import main
from manifold_generative.numerics import compute
from manifold_generative.tables.cells import TableNotice

pytestmark = pytest.mark.filterwarnings("ignore::manifold_generative.tables.cells.TableNotice")
X = np.random.default_rng(0).normal(size=(12, 4)).round(5)
RUNS = pd.DataFrame(X, columns=["t", "fx", "fy", "fz"])


def lines(form):
    return "".join(form.format(*row, k=k + 1) + "\n" for k, row in enumerate(X))


RULE = "-" * 50 + "\n"
WRITTEN = {
    "force.dat": "# Force\n# CofR : (0 0 0)\n# t\tf\n" + lines("{}\t(({} {}) ({}))"),
    "force": "# t (fx fy fz)\n" + lines("{} ({} {} {})"),
    "lists.csv": "t,f\n" + lines('{},"[{}, {}, {}]"'),
    "dakota.out": "%eval_id interface t fx fy fz\n" + lines("{k} NO_ID {} {} {} {}"),
    "abaqus.rpt": f'{RULE}Report of "Job 1", a 3" bracket\n\n'
    + f" Node U1 U2 U3 S\n Label @Loc 1 @Loc 1 @Loc 1 @Loc 2\n{RULE}"
    + lines(" {k} {} {} {} {}")
    + "\n\n Minimum -1 -2 -3 -4\n At Node 3 1 4 1\n\n Maximum 1 2 3 4\n At Node 5 9 2 6\n",
    "ansys.log": "# P1 - t [s],P2,\nName,P1,P2,P3,P4\n"
    + lines("DP {k},{},{},{},{}\n# \n# 3/2/2024"),
}


@pytest.mark.parametrize("name", WRITTEN)
def test_what_a_solver_wrote_gives_its_numbers(name, tmp_path):
    (tmp_path / name).write_text(WRITTEN[name])
    np.testing.assert_array_equal(read_table(tmp_path / name), X)


@pytest.mark.parametrize("ending", ["csv", "txt", "xlsx", "parquet"])
def test_blanks_and_markers_are_written_and_read_back(ending, tmp_path):
    runs = RUNS.assign(
        fx=RUNS["fx"].mask(RUNS["t"] > 0),
        fy=RUNS["fy"].astype(object).mask(RUNS["t"] < 0, "FAILED"),
    )
    write_table(runs, path := tmp_path / f"runs.{ending}")
    with pytest.warns(TableNotice, match="kept .* rows that have blank cells"):
        assert_frame_equal(read_table(path), runs)


def test_codes_keep_their_zeros_and_padded_numbers_do_not(tmp_path):
    (tmp_path / "a.csv").write_text(
        "code,load\n" + "".join(f"{'0' * (1 + k % 2)}45,0{k}\n" for k in range(12))
    )
    runs = read_table(tmp_path / "a.csv")
    assert runs["load"].tolist() == list(range(12))
    assert set(ManifoldGenerator().fit(runs).sample(99)["code"]) == {"045", "0045"}


def test_durations_become_seconds(tmp_path):
    runs = RUNS.assign(took=pd.to_timedelta(np.arange(12) * 5, "h"))
    runs.to_csv(tmp_path / "a.csv", index=False)
    runs.to_parquet(tmp_path / "a.parquet")
    runs.assign(took=[f"{5 * k}:00:00" for k in range(12)]).to_csv(tmp_path / "b.csv", index=False)
    for path in tmp_path.iterdir():
        assert read_table(path)["took"].tolist() == [18_000 * k for k in range(12)]


def test_parquet_lists_folders_and_homes(tmp_path, monkeypatch):
    (folder := tmp_path / "T=200").mkdir()
    pd.DataFrame({"t": X[:, 0], "f": list(X[:, 1:])}).to_parquet(folder / "runs.parquet")
    np.testing.assert_array_equal(read_table(folder / "runs.parquet"), X)
    (folder := folder / "rows").mkdir()
    pd.DataFrame({"a": [1, 2]}).to_parquet(folder / "0.parquet")
    pd.DataFrame({"a": [2.5, 3.5], "b": [7.0, 8.0]}).to_parquet(folder / "1.parquet")
    monkeypatch.setenv("HOME", str(folder.parent))
    assert_frame_equal(
        read_table("~/rows"), pd.DataFrame({"a": [1, 2, 2.5, 3.5], "b": [np.nan, np.nan, 7, 8]})
    )


def test_hidden_cells_are_noticed_and_formulas_need_values(tmp_path):
    sheet = (book := Workbook()).active
    for row in [list(RUNS), *X.tolist()]:
        sheet.append(row)
    sheet.row_dimensions[4].hidden = sheet.column_dimensions["B"].hidden = True
    book.save(tmp_path / "a.xlsx")
    with pytest.warns(TableNotice, match="hides, too: row 4, column B"):
        assert_frame_equal(read_table(tmp_path / "a.xlsx"), RUNS)
    sheet["E1"], sheet["E2"] = "twice", "=2*A2"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="E2 were never calculated"):
        read_table(tmp_path / "a.xlsx")


@pytest.fixture(scope="module")
def model():
    return ManifoldGenerator(random_state=0).fit(RUNS)


def test_a_changed_byte_is_harmless_or_named(model, tmp_path):
    write_table(RUNS, book := tmp_path / "a.xlsx")
    model.save(saved := tmp_path / "a.npz")
    for path, read in [
        (book, read_table),
        (saved, lambda p: ManifoldGenerator.load(p).sample(5, 0)),
    ]:
        whole, expected, errors = path.read_bytes(), read(path), []
        for at in range(2, len(whole), len(whole) // 80):
            path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
            try:
                assert_frame_equal(read(path), expected)
            except ValueError as error:
                errors.append(str(error))
        assert len(errors) > 40 and all("damaged" in error for error in errors)


def test_letters_beyond_ascii_get_a_byte_order_mark(tmp_path):
    batches = [pd.DataFrame({"resin": [name] * 2, "x": [1.5, 2.5]}) for name in ("epoxy", "époxy")]
    write_table(batches, path := tmp_path / "a.csv")
    assert path.read_bytes().startswith(b'\xef\xbb\xbf"resin"') and len(read_table(path)) == 4
    assert list(tmp_path.iterdir()) == [path]


def test_a_damaged_numba_cache_is_passed_over(tmp_path):
    code = "from manifold_generative.mixture.patches import multiply, np\n"
    code += "print(multiply(np.ones((1, 1, 2)), np.zeros(1, int), np.ones((1, 2))))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    for _ in range(2):
        assert (
            subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
            == "[[2.]]\n"
        )
        assert [path.write_bytes(b"junk") for path in tmp_path.rglob("*.nb?")]


def test_every_core_is_used_where_the_blas_is_unknown(monkeypatch):
    monkeypatch.setattr(compute, "_blas", lambda: SimpleNamespace(lib_controllers=[]))
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert compute.thread_count() == cpu_count()


def test_a_full_disk_names_the_file_and_leaves_nothing(model, tmp_path, monkeypatch, capsys):
    def fill(batches, path, names):
        path.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.chdir(tmp_path)
    model.save("m.npz")
    monkeypatch.setattr("manifold_generative.tables.writing._write_text", fill)
    assert main(shlex.split("sample m.npz -n 9 -o a.csv -q")) == 1
    assert capsys.readouterr().err == "error: a.csv: No space left on device\n"
    assert os.listdir() == ["m.npz"]


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_a_closed_terminal_leaves_no_folder_and_no_worker(model, tmp_path):
    model.save(tmp_path / "m.npz")
    line = shlex.split(
        "-m manifold_generative sample m.npz -n 1e10 -o rows --partitioned --jobs 2 -q"
    )

    def as_in_a_terminal():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    with subprocess.Popen(
        [sys.executable, *line],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=as_in_a_terminal,
    ) as job:
        while job.poll() is None and not list(Path(tmp_path).glob(".partial-*/rows/*.parquet")):
            time.sleep(0.05)
        workers = psutil.Process(job.pid).children(recursive=True)
        job.send_signal(signal.SIGHUP)
        assert job.communicate()[1] == "error: interrupted\n"
    assert job.returncode == 129 and os.listdir(tmp_path) == ["m.npz"]
    assert all(p.status() == psutil.STATUS_ZOMBIE for p in psutil.wait_procs(workers, 2)[1])
