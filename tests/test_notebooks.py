"""Every notebook runs, and the package is exactly what the notebooks export."""

import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from scripts.notebooks import NOTEBOOKS, execute, find_notebooks
from scripts.rehearse import complaints

ROOT = NOTEBOOKS.parent


def modules(root):
    paths = (root / "manifold_generative").rglob("*.py")
    return {str(path.relative_to(root)): path.read_text(encoding="utf-8") for path in paths}


def test_the_package_is_the_export_of_the_notebooks(tmp_path):
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    shutil.copytree(NOTEBOOKS, tmp_path / "nbs")
    for by_hand in (ROOT / "manifold_generative").rglob("__*__.py"):
        copy = tmp_path / by_hand.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(by_hand, copy)
    subprocess.run([Path(sys.executable).with_name("nbdev-export")], cwd=tmp_path, check=True)

    present, exported = modules(ROOT), modules(tmp_path)
    orphans = sorted(present.keys() - exported.keys())
    stale = sorted(name for name, text in exported.items() if present.get(name) != text)
    assert not orphans, "no notebook exports these modules: delete them"
    assert not stale, "these modules differ from their notebooks: run `make export`"


@pytest.mark.parametrize(
    "path", find_notebooks(), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_notebook_runs_without_warnings(path):
    assert not (complaint := complaints(path)), complaint


@pytest.mark.parametrize(
    ("source", "complaint"),
    [("assert 1 > 2", "AssertionError"), ("import warnings; warnings.warn('x')", "UserWarning")],
)
def test_an_error_or_a_warning_is_a_complaint(source, complaint, tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    nbformat.write(notebook, tmp_path / "faulty.ipynb")
    assert complaint in complaints(tmp_path / "faulty.ipynb")


def test_notebooks_are_found_by_any_part_of_their_path(tmp_path):
    home, chapter = tmp_path / "index.ipynb", tmp_path / "method/07_maps.ipynb"
    for path in home, chapter, tmp_path / ".ipynb_checkpoints/index-checkpoint.ipynb":
        path.parent.mkdir(exist_ok=True)
        path.touch()
    assert find_notebooks("", tmp_path) == [home, chapter]
    for part in "method/07", "maps", f"{tmp_path.name}/method/07_maps.ipynb":
        assert find_notebooks(part, tmp_path) == [chapter]
    assert find_notebooks("guides", tmp_path) == []


def test_a_notebook_gets_the_profile_and_fails_on_an_error(tmp_path):
    sources = [
        "#| eval: false\nraise ValueError('skipped')",
        "import os\nraise KeyError(os.environ['MANIFOLD_GENERATIVE_PROFILE'])",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    nbformat.write(notebook, tmp_path / "broken.ipynb")
    with pytest.raises(CellExecutionError) as caught:
        execute(tmp_path / "broken.ipynb", "quick")
    assert (caught.value.ename, caught.value.evalue) == ("KeyError", "'quick'")
