"""The manifold: its coordinates, the way back from them, and its edges."""
