"""Verdicts on generated rows: metrics, plots and the report."""
