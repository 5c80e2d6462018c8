"""Many faithful new rows from a few hundred expensive simulations or tests."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

# Each name loads on first use, so that importing the package costs nothing.
_HOMES = {
    "DiffusionMaps": "geometry.diffusion_maps",
    "GeometricHarmonics": "geometry.geometric_harmonics",
    "LatentHarmonics": "geometry.lift",
    "ManifoldGenerator": "generator",
    "MonteCarloScoreSampler": "samplers.neural_mapping",
    "PLoM": "samplers.plom",
    "ScoreMatchingSampler": "samplers.score_matching",
    "StochasticInterpolant": "samplers.interpolants",
    "evaluate": "evaluation.report",
    "read_table": "tables.reading",
    "write_table": "tables.writing",
}
__all__ = [
    "DiffusionMaps",
    "GeometricHarmonics",
    "LatentHarmonics",
    "ManifoldGenerator",
    "MonteCarloScoreSampler",
    "PLoM",
    "ScoreMatchingSampler",
    "StochasticInterpolant",
    "datasets",
    "evaluate",
    "read_table",
    "write_table",
]

if TYPE_CHECKING:
    from . import datasets
    from .evaluation.report import evaluate
    from .generator import ManifoldGenerator
    from .geometry.diffusion_maps import DiffusionMaps
    from .geometry.geometric_harmonics import GeometricHarmonics
    from .geometry.lift import LatentHarmonics
    from .samplers.interpolants import StochasticInterpolant
    from .samplers.neural_mapping import MonteCarloScoreSampler
    from .samplers.plom import PLoM
    from .samplers.score_matching import ScoreMatchingSampler
    from .tables.reading import read_table
    from .tables.writing import write_table


def __getattr__(name: str) -> Any:
    if name == "datasets":
        return import_module(".datasets", __name__)
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
