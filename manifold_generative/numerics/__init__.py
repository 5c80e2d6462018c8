"""Kernels, neighbours, integrators, networks, threads and argument checks."""
