"""The command line: arguments, progress and exit codes."""

from .commands import main

__all__ = ["main"]
