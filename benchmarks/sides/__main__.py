"""Run MODULE.FUNCTION on FOLDER/given.npz, and write FOLDER/result.npz."""

import sys
from importlib import import_module
from pathlib import Path

import numpy as np

from . import peak_mb, read_values


def main(name: str, folder: str) -> None:
    square = np.random.default_rng(0).random((300, 300))
    if not np.allclose(square @ square, np.einsum("ij,jk", square, square)):
        sys.exit("this NumPy multiplies matrices wrongly on this processor")
    module, function = name.split(".")
    work = getattr(import_module(f"benchmarks.sides.{module}"), function)
    result = work(**read_values(Path(folder, "given.npz")))
    np.savez(Path(folder, "result.npz"), **{"peak_mb": peak_mb()} | result)


if __name__ == "__main__":
    main(*sys.argv[1:])
