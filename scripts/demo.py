"""The two ends of `make demo`: a simulated table to start from, and a picture of the result."""

import argparse
from pathlib import Path

import pandas as pd

from manifold_generative.datasets import DEFLECTION_COLUMNS, DEFLECTION_TIMES_MS, make_oscillator


def simulate(runs: Path) -> None:
    "Write 300 simulated drops of a part on to a damped mount."
    runs.parent.mkdir(parents=True, exist_ok=True)
    make_oscillator(300, random_state=0).to_csv(runs, index=False)


def draw(runs: Path, samples: Path, picture: Path) -> None:
    "Draw the runs above the generated rows."
    from matplotlib.figure import Figure

    from manifold_generative.style import GENERATED, REAL, use_style

    use_style()
    figure = Figure(figsize=(10, 5.6))
    axes = figure.subplots(2, 3, sharex="col", sharey="col")
    tables = [(runs, "simulated runs", REAL), (samples, "generated rows", GENERATED)]
    for (curves, heat, ends), (path, name, colour) in zip(axes, tables, strict=True):
        rows = pd.read_csv(path)
        dots = {"s": 120 / len(rows) ** 0.5, "color": colour, "linewidths": 0}
        curves.plot(DEFLECTION_TIMES_MS, rows[DEFLECTION_COLUMNS][:80].T, color=colour, lw=0.5)
        curves.set(xlabel="time (ms)", ylabel="deflection (mm)")
        heat.scatter(rows["temperature"], rows["peak"], **dots)
        heat.set(xlabel="temperature (°C)", ylabel="peak (mm)", title=f"{len(rows):,} {name}")
        ends.scatter(rows["deflection_60"], rows["deflection_120"], **dots)
        ends.set(xlabel="deflection at 60 ms (mm)", ylabel="deflection at 120 ms (mm)")
    figure.savefig(picture, dpi=130)
    print(f"Drew {picture}")


if __name__ == "__main__":
    steps = {"simulate": simulate, "draw": draw}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=steps)
    parser.add_argument("paths", nargs="+", type=Path, help="RUNS, or RUNS SAMPLES PICTURE")
    arguments = parser.parse_args()
    steps[arguments.step](*arguments.paths)
