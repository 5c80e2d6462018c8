"""What the process that forks the notebooks' rehearsals does once, so that none of them has to.

Run by itself, it leaves the libraries' bytecode and the compiled loops on disk.
"""

import gc

import matplotlib.pyplot  # noqa: F401
import nbformat
import numpy as np
import seaborn  # noqa: F401
import torch._dynamo  # noqa: F401  (torch's optimisers import it, which takes seconds)

import manifold_generative.evaluation.report  # noqa: F401
from manifold_generative import ManifoldGenerator

nbformat.validate(nbformat.v4.new_notebook())  # compiles the schema

# A first fit loads the compiled loops.
x = np.random.default_rng(0).random((40, 2))
ManifoldGenerator(inputs=[0, 1]).fit(np.c_[x, np.sin(3 * x.prod(1))]).sample(10)

if __name__ != "__main__":
    gc.freeze()  # or each rehearsal would search all of this for garbage, and so copy it
