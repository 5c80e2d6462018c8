import warnings

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from manifold_generative import read_table
from manifold_generative.tables.cells import TableNotice, check_cells, find_columns

pytestmark = pytest.mark.filterwarnings("ignore::manifold_generative.tables.cells.TableNotice")

rng = np.random.default_rng(0)
RUNS = pd.DataFrame(
    {
        "temperature": range(20, 32),
        "resin": ["epoxy", "None", "epoxy"] * 4,
        "load": rng.normal(3000, 500, 12).round(2),
        "gap": rng.normal(size=12),
        "failed": rng.random(12) < 0.5,
    }
)
CLEAN = RUNS.to_csv(index=False)
NAMES, BODY = CLEAN.split("\n", 1)


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        (tmp_path / "runs.CSV").write_bytes(text.encode(saved_as))
        return read_table(tmp_path / "runs.CSV", **options)

    return read


def with_first(name, cells, **options):
    return pd.concat([pd.Series(cells, name=name), RUNS], axis=1).to_csv(index=False, **options)


def with_load(spell, **options):
    return RUNS.assign(load=RUNS["load"].map(spell)).to_csv(index=False, **options)


SAVED = {
    "semicolons": RUNS.to_csv(index=False, sep=";", decimal=","),
    "quoted commas": RUNS.to_csv(index=False, decimal=","),
    "spaces and commas": RUNS.to_csv(index=False, sep=" ", decimal=","),
    "aligned": "  " + CLEAN.replace(",", " \t "),
    "tabs": CLEAN.replace(",", "\t"),
    "all quoted": RUNS.to_csv(index=False, quoting=1),
    "windows": "\ufeff" + CLEAN.replace("\n", ",\r\n"),
    "titles": f"Tensile tests, March\nOperator,7\n\n{CLEAN}",
    "comments": f"# rig 2\n# {NAMES}\n{BODY}# end of file\n".replace(",", " "),
    "blank rows": CLEAN.replace("\n", "\n,,,,\n\n"),
    "units": f"{NAMES}\n°C,,kN,mm,-\n{BODY}",
    "totals": f"{CLEAN}Total,,36000.5,1.5,\nMeasured in March\n",
    "thousands": with_load("{:,}".format),
    "typeset": CLEAN.replace(",-", ",−").replace("True", "TRUE").replace("epoxy", "Epoxy", 1),
    "pandas index": RUNS.to_csv(),
    "R row names": RUNS.set_axis(range(1, 13)).to_csv(index_label=False),
    "run number": with_first("Run No.", range(101, 113)),
    "text id": with_first("coupon", [f"T{i:03}" for i in range(12)]),
    "day first": with_first("when", [f"0{i % 2 + 1}/02/2024" for i in range(12)]),
    "month name": with_first("when", ["3 Mar 2024 10:15"] * 12),
    "serial date": with_first("Date", [45356] * 12),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_as_saved_gives_the_clean_table(text, read):
    assert_frame_equal(read(text), RUNS, check_exact=True)


def test_notices_name_what_is_left_out_and_a_clean_file_has_none(read):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert_frame_equal(read(CLEAN), RUNS, check_exact=True)
    with pytest.warns(TableNotice, match="'Run No.' .an identifier"):
        read(SAVED["run number"])
    with pytest.warns(TableNotice, match=r"row 14 \('Total"):
        read(SAVED["totals"])


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("plies", range(1, 13)),
        ("index", np.linspace(1.3, 1.6, 12)),
        ("test", [1, 2] * 6),
        ("layup", ["0/45/90", "0/90/0"] * 6),
        ("case", ["min", "mean", "max"] * 4),
    ],
)
def test_real_inputs_are_kept(name, cells, read):
    assert read(with_first(name, cells))[name].tolist() == list(cells)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("\n22,", "\nhot,"), "row 4, column 'temperature' holds 'hot'"),
        (CLEAN.replace("\n20,", "\ninf,"), "row 2, column 'temperature' holds 'inf'"),
        (with_load("{0}±{0}".format), "'load' holds .* cannot be read as numbers|holds '.*±"),
        (with_first("ratio", [f"{k}/{k + 7}" for k in range(12)]), "cannot be read as numbers"),
        (with_load("{} kN".format), "row 2, column 'load' holds '.* kN'"),
        (CLEAN.replace("\n22,", "\n22,5,"), "row 4 has 6 cells and most rows have 5"),
        (CLEAN.replace("\n22,", '\n22,"'), "quote"),
        (CLEAN.replace("gap", "load"), "more than one column is named 'load'"),
        ("a;b\n1,234;5\n2,345;6\n", "1,234 could be decimal or group thousands"),
        ("a;b\n1,5;2.5\n2,5;3.5\n", "both 2.5 and 1,5"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "2 names and the rows have 4 cells"),
        ("gap\n1,5\n2,25\n3,5\n", "1 names and the rows have 2 cells"),
        ("peak load gap\n1.5 2.5\n3.5 4.5\n", "3 names and the rows have 2 cells"),
        ("a b c\n1 2 3\n4 6\n7 8 9\n1 2 3\n", "row 3 has 2 cells"),
        ("left,right\nload,gap\n1,2\n3,4\n", "rows 1, 2 could be the header"),
        ("oops,1.5,2\n1,2,3\n4,5,6\n", "row 1 .* could be names or a run"),
        ("a,b\n", "no rows"),
        ("\n\n", "empty"),
    ],
)
def test_faults_and_ambiguities_are_named(text, message, read):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_options_settle_ambiguities(read):
    assert read("a;b\n1,234;5\n2,345;6\n", decimal=",")["a"].tolist() == [1.234, 2.345]
    assert read("a;b\n1,234;5\n2,345;6\n", decimal=".")["a"].tolist() == [1234, 2345]
    assert list(read("left,right\nload,gap\n1,2\n3,4\n", ignore_rows=[1])) == ["load", "gap"]
    assert list(read("7,3\n1,2\n3,4\n", header=True)) == ["7", "3"]
    alloys = read("alloy,x\n6061,1\n0075,2\nTi64,3\n", categories="alloy")["alloy"]
    assert alloys.tolist() == ["6061", "0075", "Ti64"]
    for encoding in ("cp1252", "utf-16"):
        with pytest.raises(ValueError, match="encoding"):
            read("°C\n1\n2\n", encoding)
        assert list(read("°C\n1\n2\n", encoding, encoding=encoding)) == ["°C"]


def test_a_code_with_leading_zeros_is_seen_however_late(read):
    lots = read("lot,x\n" + "7,0.5\n120,1.5\n" * 500 + "007,2.5\n" * 3)["lot"]
    assert lots.value_counts().to_dict() == {"7": 500, "120": 500, "007": 3}


def test_choosing_columns_and_dropping_rows(read):
    holed = SAVED["text id"].replace(",22,", ",,")
    assert list(read(holed, columns=["gap", "coupon"])) == ["gap", "coupon"]
    assert_frame_equal(read(holed, drop="temperature"), RUNS.iloc[:, 1:])
    with pytest.warns(TableNotice, match="dropped 1 of 12 rows.*: 4"):
        assert_frame_equal(read(holed, drop_missing=True), RUNS.drop(2).reset_index(drop=True))
    assert_frame_equal(read("Tests\n" + RUNS.T.to_csv(header=False), transpose=True), RUNS)


def test_numbers_as_names_and_no_names(read):
    spectra = pd.DataFrame(rng.random((20, 6)).cumsum(axis=1))
    assert_frame_equal(read(spectra.to_csv(header=False, index=False)), spectra)
    assert_frame_equal(read(spectra.to_csv()), spectra.rename(columns=str))
    assert_frame_equal(read(spectra.rename(index="T{}".format).to_csv(header=False)), spectra)
    for names in (["400", "402", "404", "406", "408", "410"], ["fat", *map(str, range(850, 855))]):
        named = spectra.set_axis(names, axis=1)
        assert_frame_equal(read(named.to_csv(index=False)), named)


def test_the_sheet_with_the_table_is_found(tmp_path):
    def save(*sheets):
        with pd.ExcelWriter(tmp_path / "runs.xlsx") as book:
            pd.DataFrame(["Read me"]).to_excel(book, sheet_name="notes", index=False, header=False)
            for sheet in sheets:
                RUNS.to_excel(book, sheet_name=sheet, index=False, startrow=2, startcol=1)
        return tmp_path / "runs.xlsx"

    assert_frame_equal(read_table(save("March")), RUNS)
    with pytest.raises(ValueError, match="'March', 'April'"):
        read_table(save("March", "April"))
    assert_frame_equal(read_table(tmp_path / "runs.xlsx", sheet="April"), RUNS)


@pytest.mark.parametrize("ending", ["xlsx", "npy", "parquet"])
def test_a_file_of_another_kind_is_refused(ending, tmp_path):
    (tmp_path / f"runs.{ending}").write_text(CLEAN)
    with pytest.raises(ValueError, match="this is not a"):
        read_table(tmp_path / f"runs.{ending}")


def test_check_cells_converts_a_copy():
    text = RUNS.astype(str)
    assert_frame_equal(check_cells(text), RUNS, check_exact=True)
    assert_frame_equal(check_cells(RUNS.astype(object)).astype({"resin": str}), RUNS)
    assert_frame_equal(text, RUNS.astype(str))
    with pytest.raises(ValueError, match="row 1, column 0 holds '-inf'"):
        check_cells(pd.DataFrame([1.0, -np.inf]))


def test_find_columns():
    assert find_columns(["3", "load", 3], ["load", 3]) == [1, 0, 1]
    with pytest.raises(ValueError, match="nearest names are 'temperature'"):
        find_columns("Temprature", RUNS.columns)
