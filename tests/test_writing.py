import csv

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from pandas.testing import assert_frame_equal

from manifold_generative import read_table, write_table
from manifold_generative.tables.formats import FORMATS
from manifold_generative.tables.writing import atomic_path, check_output, write_partitions

rng = np.random.default_rng(0)
NUMBERS = pd.DataFrame(rng.normal(size=(24, 3)) * 10.0 ** rng.integers(-300, 300, (24, 3)))
ROWS = pd.DataFrame(
    {
        "=1+1": NUMBERS[0],
        "<script>": ["=A1", "'=A1", 'a, "b" c', "-", "@x", "two\nlines"] * 4,
        "$a_{$": 2**55 + rng.integers(9, size=24),
        "σ (MPa)": 3.0,
        "failed": rng.random(24) < 0.5,
    }
)
NAMED = [ending for ending in FORMATS if ending != ".npy"]


@pytest.mark.parametrize("ending", NAMED)
def test_names_types_and_every_bit_read_back(ending, tmp_path):
    rows = ROWS.assign(**{"$a_{$": 7}) if ending == ".xlsx" else ROWS  # its numbers are doubles
    write_table([rows[:5], rows[5:5], rows[5:]], tmp_path / f"rows{ending}")
    assert_frame_equal(read_table(tmp_path / f"rows{ending}"), rows, check_exact=True)


@pytest.mark.parametrize("ending", FORMATS)
def test_an_array_is_written_without_a_header(ending, tmp_path):
    write_table(np.array_split(np.asfortranarray(NUMBERS), 5), tmp_path / f"rows{ending}")
    assert_frame_equal(read_table(tmp_path / f"rows{ending}"), NUMBERS, check_exact=True)


@pytest.mark.filterwarnings("ignore:took the numbers")
@pytest.mark.parametrize("ending", NAMED)
def test_names_that_are_numbers_read_back(ending, tmp_path):
    rows = pd.DataFrame(rng.random((9, 3)), columns=["0.5", "0.10", "-0.3"])
    write_table(rows, tmp_path / f"rows{ending}")
    assert_frame_equal(read_table(tmp_path / f"rows{ending}"), rows)


def test_a_table_of_many_blocks_reads_back(tmp_path):
    rows = pd.DataFrame(rng.normal(size=(300, 1000))).add_prefix("x").assign(lot=["a", "b"] * 150)
    write_table(rows, tmp_path / "rows.csv")
    assert_frame_equal(read_table(tmp_path / "rows.csv"), rows, check_exact=True)


def test_text_is_never_a_formula(tmp_path):
    write_table(ROWS, tmp_path / "rows.xlsx")
    sheet = load_workbook(tmp_path / "rows.xlsx").active
    assert [(sheet[at].value, sheet[at].data_type) for at in ("A1", "B2")] == [
        ("=1+1", "s"),
        ("=A1", "s"),
    ]
    write_table(ROWS, tmp_path / "rows.csv")
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell[0] in "=+@"]


@pytest.mark.parametrize("ending", FORMATS)
def test_an_interruption_leaves_the_old_file_alone(ending, tmp_path):
    def batches():
        yield NUMBERS
        raise KeyboardInterrupt

    (path := tmp_path / f"rows{ending}").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(batches(), path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


@pytest.mark.parametrize(
    ("rows", "name", "message"),
    [
        (np.zeros((2**20, 1)), "rows.xlsx", "holds 1,048,575 rows"),
        (np.zeros((1, 16_385)), "rows.xlsx", "16,384 columns"),
        (ROWS, "rows.npy", "numbers only.*<script>"),
        (ROWS, "rows.xls", "must end in"),
        ([ROWS, NUMBERS], "rows.csv", "other columns"),
        ([], "rows.csv", "no rows"),
        (np.zeros(3), "rows.csv", "2-D"),
    ],
)
def test_what_cannot_be_written_is_refused(rows, name, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        write_table(rows, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_partitions_appear_together_and_never_replace_a_folder(tmp_path):
    with pytest.raises(ZeroDivisionError):
        write_partitions([ROWS.copy, lambda: 1 / 0], tmp_path / "rows.parquet")
    assert not list(tmp_path.iterdir())
    write_partitions([ROWS[i : i + 2].copy for i in range(0, 24, 2)], tmp_path / "rows.parquet")
    with pytest.raises(FileExistsError), atomic_path(tmp_path / "rows.parquet", folder=True):
        pass
    assert_frame_equal(read_table(tmp_path / "rows.parquet"), ROWS)


def test_an_input_is_recognised_under_another_name(tmp_path):
    (runs := tmp_path / "runs.csv").write_text("runs")
    (tmp_path / "soft.csv").symlink_to(runs)
    (tmp_path / "hard.csv").hardlink_to(runs)
    for name in ("soft.csv", "hard.csv", f"../{tmp_path.name}/runs.csv"):
        with pytest.raises(ValueError, match="overwrite an input"):
            check_output(tmp_path / name, [runs])
