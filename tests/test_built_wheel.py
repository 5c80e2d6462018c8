"""The built wheel does its main job away from the checkout, with only what it declares."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

import pandas as pd
from packaging.requirements import Requirement

from manifold_generative.datasets import make_s_ribbon, ribbon_distance

ROOT = Path(__file__).resolve().parents[1]


def link_requirements(requirements, packages):
    "Link the installed `requirements`, and theirs, into `packages`: a download would be gigabytes."
    pending, seen = [(Requirement(text), "") for text in requirements], set()
    while pending:
        wanted, extra = pending.pop()
        if wanted in seen or (wanted.marker and not wanted.marker.evaluate({"extra": extra})):
            continue
        seen.add(wanted)
        found = distribution(wanted.name)
        for name in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
            if not (packages / name).is_symlink():
                (packages / name).symlink_to(found.locate_file(name))
        for text in found.requires or []:
            pending += [(Requirement(text), extra) for extra in ("", *wanted.extras)]


def test_the_wheel_generates_rows_without_the_checkout_or_nbdev(tmp_path):
    def run(*command):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    source, home = tmp_path / "source", tmp_path / "environment"
    caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "manifold_generative", source / "manifold_generative", ignore=caches)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", source)
    shutil.rmtree(source)

    venv.create(home, symlinks=True)
    python, packages = home / "bin/python", sysconfig.get_path("purelib", "venv", {"base": home})
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    link_requirements(project["dependencies"], Path(packages))
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-index", wheel)

    where = (
        "from importlib.util import find_spec as find;"
        "print(find('nbdev'), find('fastcore'), find('manifold_generative').origin)"
    )
    assert run(python, "-c", where).startswith(f"None None {packages}")

    make_s_ribbon(600, random_state=0).to_csv(tmp_path / "runs.csv", index=False)
    arguments = "generate runs.csv -n 1000 --seed 0 -o samples.csv --report report.html"
    run(home / "bin/manifold-generative", *arguments.split())
    samples = pd.read_csv(tmp_path / "samples.csv")
    assert samples.drop_duplicates().shape == (1000, 3)
    assert ribbon_distance(samples).mean() < 0.05
    assert "</html>" in (tmp_path / "report.html").read_text(encoding="utf-8")
