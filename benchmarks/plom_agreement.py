"""Our PLoM beside pyplom's, with the same bandwidth, basis and step.

    python -m benchmarks.plom_agreement

The exit status is 1 if the two disagree.
"""

import sys

import numpy as np

from benchmarks.peers import call
from manifold_generative.datasets.ribbon import make_s_ribbon
from manifold_generative.samplers.plom import PLoM

LIMITS = {"eigenvalue_error": 1e-5, "force_error": 1e-5, "moment_z": 4.0}
SETTINGS = {"epsilon": 10.0, "n_basis": 9, "f0": 1.0, "step": 0.1, "n_steps": 185}


def moment_z(ours: np.ndarray, theirs: np.ndarray, n_rows: int) -> float:
    """The largest gap between first or second moments, in standard errors.

    Rows of one chain are dependent, so the error comes from the scatter between the peer's chains.
    """
    i, j = np.triu_indices(ours.shape[1])
    mine, peer = (np.hstack([x, x[:, i] * x[:, j]]) for x in (ours, theirs))
    chains = peer.reshape(-1, n_rows, peer.shape[1]).mean(axis=1)
    error = chains.std(axis=0, ddof=1) * np.sqrt(2 / len(chains))
    return float(np.max(np.abs(mine.mean(axis=0) - chains.mean(axis=0)) / error))


def agreement(n_rows: int = 300, chains: int = 40) -> dict[str, float]:
    """The three measures of disagreement in `LIMITS`, on simulated ribbon points."""
    rows = make_s_ribbon(n_rows, random_state=0).to_numpy()
    points = np.random.default_rng(0).normal(size=rows.shape)
    peer = call("pyplom.sample", train=rows, points=points, chains=chains, **SETTINGS)
    model = PLoM(smoothing="silverman", random_state=0, **SETTINGS).fit(rows)
    values, density = model.eigenvalues_, model.density_
    # Two whitenings of the same rows differ by a rotation.
    turn = np.linalg.lstsq(peer["eta"], density.centers / density.shrinkage)[0]
    force = model.force(points @ turn) @ turn.T
    return {
        "eigenvalue_error": float(np.abs(values - peer["eigenvalues"][: len(values)]).max()),
        "force_error": float(np.abs(force - peer["force"]).max()),
        "moment_z": moment_z(model.sample(chains * n_rows), peer["rows"], n_rows),
    }


def main() -> int:
    figures = agreement()
    for name, value in figures.items():
        print(f"{name:17} {value:9.2g}   (limit {LIMITS[name]:g})")
    return int(not all(value <= LIMITS[name] for name, value in figures.items()))


if __name__ == "__main__":
    sys.exit(main())
