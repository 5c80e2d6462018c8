"""Write the saved models, and the rows they draw, that hold the model file format still.

Run this once for each new format. The files of a released format are never rewritten: they stand
for the files that users already have.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from manifold_generative import ManifoldGenerator
from manifold_generative.registry import SAMPLERS
from manifold_generative.tables.model_file import FORMAT_VERSION

FIXTURES = Path(__file__).parents[1] / "tests" / "fixtures"
NAMES = ("auto", *SAMPLERS)


def small_table(n: int = 80) -> pd.DataFrame:
    "Simulated runs with a text column, whole numbers, a hard edge and a mass at zero."
    rng = np.random.default_rng(0)
    load, lot = rng.uniform(1, 2, n), rng.choice(["A", "B"], n)
    return pd.DataFrame(
        {
            "lot": lot,
            "load": load,
            "cycles": (900 - 200 * load + rng.normal(0, 20, n)).astype(int),
            "slip": np.maximum(load - 1.5 + rng.normal(0, 0.1, n), 0),
            "stress": load**2 + (lot == "B") + rng.normal(0, 0.1, n),
        }
    )


def small_model(sampler: str) -> ManifoldGenerator:
    "A generator for `small_table` with the sampler of this name, not yet fitted."
    return ManifoldGenerator(sampler, bounds={"load": (1, 2)}, random_state=0)


def reference_rows(model: ManifoldGenerator, n: int = 40) -> pd.DataFrame:
    "Seeded rows, plain and conditional, with the kind of draw in the first column."
    draws = {"plain": None, "conditional": {"lot": "B", "load": 1.6}}
    tables = {name: model.sample(n, random_state=1, given=given) for name, given in draws.items()}
    return pd.concat(tables, names=["draw"]).reset_index("draw").reset_index(drop=True)


def write_fixtures(folder: Path) -> None:
    "Write `NAME.model` and `NAME.csv` for each sampler."
    folder.mkdir(parents=True, exist_ok=True)
    for name in NAMES:
        model = small_model(name).fit(small_table())
        model.save(path := folder / f"{name}.model")
        reference_rows(model).to_csv(path.with_suffix(".csv"), index=False, float_format="%.8g")
        print(f"Wrote {path} ({path.stat().st_size / 1e3:.0f} kB)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    default = FIXTURES / f"format_{FORMAT_VERSION}"
    parser.add_argument("folder", nargs="?", type=Path, default=default)
    write_fixtures(parser.parse_args().folder)
