"""Each peer in an environment of its own, and calls to the functions in `sides/`."""

import fcntl
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.sides import read_values

ROOT = Path(__file__).resolve().parents[1]


class Peer(NamedTuple):
    module: str
    requirements: tuple[str, ...]  # installed one after another, with the peer last
    old_blas: bool = False  # its NumPy is pinned to an OpenBLAS that misjudges new processors
    python: str = sys.executable


PEERS = {
    "pyplom": Peer("plom", ("pyplom==2.0.1",)),
    "datafold": Peer("datafold.dynfold", ("datafold==2.0.2",), old_blas=True, python="python3.11"),
    "smt": Peer("smt", ("smt==2.15.0",)),
    "openturns": Peer("openturns", ("numpy", "openturns==1.28")),
    "torchcfm": Peer("torchcfm", ("torch==2.16.0", "torchcfm==1.0.7")),
}


@cache
def peer_python(name: str) -> Path:
    """The Python in which the peer imports. It is installed first if there is none."""
    home = Path(os.environ.get("MANIFOLD_GENERATIVE_PEERS", ROOT / ".peers")).resolve() / name
    python, peer = home / "bin" / "python", PEERS[name]
    probe = [str(python), "-c", f"import {peer.module}"]
    home.mkdir(parents=True, exist_ok=True)
    with (home / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # several workers may want it at once
        if not python.exists() or subprocess.run(probe, capture_output=True).returncode:
            print(f"installing {name} in {home}", flush=True)
            subprocess.run([peer.python, "-m", "venv", home], check=True)
            for requirement in peer.requirements:
                subprocess.run([python, "-m", "pip", "install", "--quiet", requirement], check=True)
            subprocess.run(probe, check=True)
    return python


def _environment(peer: str) -> dict[str, str]:
    """Ours, less settings that slow a process down: no cached bytecode and, unless `peer` needs
    them, those that hold OpenBLAS to an older processor."""
    needed = peer in PEERS and PEERS[peer].old_blas
    dropped = () if needed else ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
    slowing = (*dropped, "PYTHONDONTWRITEBYTECODE")
    return {name: value for name, value in os.environ.items() if name not in slowing}


def call(function: str, beside: str = "", **arguments: Any) -> dict[str, Any]:
    """Run `function`, such as "pyplom.rows", in a new process: a peer's, if its module is a peer's.

    Arrays, numbers and strings go in and come out, and `peak_mb` is added to the result. Our side
    gets the same OpenBLAS settings as the peer named in `beside`.
    """
    module = function.partition(".")[0]
    python = peer_python(module) if module in PEERS else sys.executable
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "given.npz"), **arguments)
        command = [str(python), "-m", "benchmarks.sides", function, folder]
        done = subprocess.run(
            command, cwd=ROOT, env=_environment(beside or module), capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(f"{function} ended with status {done.returncode}\n{done.stderr}")
        return read_values(Path(folder, "result.npz"))


def peer_rows(name: str, train: np.ndarray, n: int, seed: int) -> tuple[np.ndarray, float]:
    """`n` rows from "pyplom" or "torchcfm", and the seconds taken to fit and draw them."""
    result = call(f"{name}.rows", train=np.asarray(train, dtype=float), n=n, seed=seed)
    return result["rows"], result["seconds"]
