"""Columns: their types, their rules and their encoding."""
