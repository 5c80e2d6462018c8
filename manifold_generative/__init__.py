"""Many faithful new rows from a few hundred expensive simulations or tests."""

# Each name loads on first use, so that importing the package costs nothing.
lazy from . import datasets
lazy from .evaluation.report import evaluate
lazy from .generator import ManifoldGenerator
lazy from .geometry.diffusion_maps import DiffusionMaps
lazy from .geometry.geometric_harmonics import GeometricHarmonics
lazy from .geometry.lift import LatentHarmonics
lazy from .samplers.interpolants import StochasticInterpolant
lazy from .samplers.neural_mapping import MonteCarloScoreSampler
lazy from .samplers.plom import PLoM
lazy from .samplers.score_matching import ScoreMatchingSampler
lazy from .tables.reading import read_table
lazy from .tables.writing import write_table

__version__ = "0.2.0"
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
