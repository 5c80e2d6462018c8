"""Simulated data sets."""

from .ribbon import make_s_ribbon, ribbon_coordinates, ribbon_distance, ribbon_surface

__all__ = ["make_s_ribbon", "ribbon_coordinates", "ribbon_distance", "ribbon_surface"]
