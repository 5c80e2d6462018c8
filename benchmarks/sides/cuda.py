"""Whether there is a GPU, and whether a model fitted there means the same on the CPU."""

import tempfile
from pathlib import Path

import numpy as np
import torch

from manifold_generative import ManifoldGenerator

from . import Values


def name() -> Values:
    return {"name": torch.cuda.get_device_name() if torch.cuda.is_available() else ""}


def reload(train: np.ndarray, fresh: np.ndarray, device: str) -> Values:
    """The largest gap between the two devices' lifts of `fresh`, in standard deviations."""
    model = ManifoldGenerator(device=device, random_state=0).fit(train)
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.npz"))
        loaded = ManifoldGenerator.load(path)
    there, here = (each.inverse_transform(each.transform(fresh)) for each in (model, loaded))
    return {"gap": np.max(np.abs(there - here) / train.std(axis=0))}
