"""Samplers: each learns a density from an array and draws from it."""
