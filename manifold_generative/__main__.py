"""`python -m manifold_generative`, the same as the `manifold-generative` command."""

import sys

from .cli import program

if __name__ == "__main__":
    sys.exit(program())
