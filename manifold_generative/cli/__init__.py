"""The command line: arguments, progress and exit codes."""

from .commands import main, program

__all__ = ["main", "program"]
