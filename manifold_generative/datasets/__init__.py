"""Simulated data sets."""

from .composite import (
    BENDING_COLUMNS,
    BENDING_STRAINS,
    COMPOSITE_INPUTS,
    COMPOSITE_OBSERVED,
    TENSION_COLUMNS,
    TENSION_STRAINS,
    draw_composite_inputs,
    make_composite,
    simulate_composite,
)
from .oscillator import DEFLECTION_COLUMNS, DEFLECTION_TIMES_MS, make_oscillator
from .ribbon import make_s_ribbon, ribbon_coordinates, ribbon_distance, ribbon_surface

__all__ = [
    "BENDING_COLUMNS",
    "BENDING_STRAINS",
    "COMPOSITE_INPUTS",
    "COMPOSITE_OBSERVED",
    "DEFLECTION_COLUMNS",
    "DEFLECTION_TIMES_MS",
    "TENSION_COLUMNS",
    "TENSION_STRAINS",
    "draw_composite_inputs",
    "make_composite",
    "make_oscillator",
    "make_s_ribbon",
    "ribbon_coordinates",
    "ribbon_distance",
    "ribbon_surface",
    "simulate_composite",
]
