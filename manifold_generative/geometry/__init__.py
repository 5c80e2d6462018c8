"""The manifold: its coordinates, the way back from them, and its support."""
