"""The mixture of patches: its charts, its tuning and its boundaries."""
