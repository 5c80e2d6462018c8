"""Our PLoM beside pyplom's, with the same bandwidth, basis and step.

    python benchmarks/plom_agreement.py --peer-python PATH

PATH is a Python that has pyplom 2.0.1. The exit status is 1 if the two disagree.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from manifold_generative.datasets.ribbon import make_s_ribbon
from manifold_generative.samplers.plom import PLoM

LIMITS = {"eigenvalue_error": 1e-5, "force_error": 1e-5, "moment_z": 4.0}

# pyplom's kernel is exp(-d²/ε), so its ε is twice ours.
PEER = """
import json, sys
import numpy as np
from plom import PLoM
from plom.utils import compute_potential

folder, s = sys.argv[1], json.loads(sys.argv[2])
given = np.load(folder + "/given.npz")
model = PLoM(
    dmaps_epsilon=2 * s["epsilon"], dmaps_m_override=s["n_basis"], ito_f0=s["f0"],
    ito_dr=s["step"], ito_steps=s["n_steps"], verbose=0, random_state=0,
).fit(given["rows"])
np.savez(
    folder + "/peer.npz",
    eigenvalues=model.dmaps_eigenvalues,
    eta=model.H_pca_,
    force=compute_potential(model.H_pca_.T, given["points"].T).T,
    samples=model.sample(int(given["chains"])),
)
"""


def moment_z(ours: np.ndarray, theirs: np.ndarray, n_rows: int) -> float:
    """The largest gap between first or second moments, in standard errors.

    Rows of one chain are dependent, so the error comes from the scatter between the peer's chains.
    """
    i, j = np.triu_indices(ours.shape[1])
    mine, peer = (np.hstack([x, x[:, i] * x[:, j]]) for x in (ours, theirs))
    chains = peer.reshape(-1, n_rows, peer.shape[1]).mean(axis=1)
    error = chains.std(axis=0, ddof=1) * np.sqrt(2 / len(chains))
    return float(np.max(np.abs(mine.mean(axis=0) - chains.mean(axis=0)) / error))


def agreement(peer_python: str, n_rows: int = 300, chains: int = 40) -> dict[str, float]:
    """The three measures of disagreement in `LIMITS`, on simulated ribbon points."""
    settings = {"epsilon": 10.0, "n_basis": 9, "f0": 1.0, "step": 0.1, "n_steps": 185}
    rows = make_s_ribbon(n_rows, random_state=0).to_numpy()
    points = np.random.default_rng(0).normal(size=rows.shape)
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "given.npz"), rows=rows, points=points, chains=chains)
        subprocess.run([peer_python, "-c", PEER, folder, json.dumps(settings)], check=True)
        with np.load(Path(folder, "peer.npz")) as saved:
            peer = dict(saved)

    model = PLoM(smoothing="silverman", random_state=0, **settings).fit(rows)
    values, density = model.eigenvalues_, model.density_
    # Two whitenings of the same rows differ by a rotation.
    turn = np.linalg.lstsq(peer["eta"], density.centers / density.shrinkage)[0]
    force = model.force(points @ turn) @ turn.T
    return {
        "eigenvalue_error": float(np.abs(values - peer["eigenvalues"][: len(values)]).max()),
        "force_error": float(np.abs(force - peer["force"]).max()),
        "moment_z": moment_z(model.sample(chains * n_rows), peer["samples"], n_rows),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer-python", required=True, help="a Python that has pyplom")
    figures = agreement(parser.parse_args().peer_python)
    for name, value in figures.items():
        print(f"{name:17} {value:9.2g}   (limit {LIMITS[name]:g})")
    return int(not all(value <= LIMITS[name] for name, value in figures.items()))


if __name__ == "__main__":
    sys.exit(main())
