"""Run a notebook at the quick sizes, without the seconds that a new kernel spends on imports.

Each notebook gets an IPython shell in a process of its own, forked from one that has the libraries
loaded.
"""

import multiprocessing
import os
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from scripts.notebooks import NOT_EVALUATED

PRELOADED = ["scripts.preload", __name__]


class _Shell(InteractiveShell):
    def enable_gui(self, gui: str | None = None) -> None:
        "Inline figures need no event loop."


def _run(path: Path) -> str:
    os.chdir(path.parent)
    os.environ["MANIFOLD_GENERATIVE_PROFILE"] = "quick"
    shell = _Shell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.enable_matplotlib("inline")
    # A tight box would draw each figure once more, and so would the hook that refreshes a window.
    plt.uninstall_repl_displayhook()
    shell.run_line_magic("config", "InlineBackend.print_figure_kwargs = {'bbox_inches': None}")
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "code" and not NOT_EVALUATED.search(cell.source):
            with capture_output() as shown:
                result = shell.run_cell(cell.source)
            if error := result.error_before_exec or result.error_in_exec:
                return (
                    f"{cell.source}\n{shown.stdout[:1000]}{traceback.format_exception(error)[-1]}"
                )
            if "Warning:" in shown.stdout + shown.stderr or "Traceback" in shown.stdout:
                return f"{cell.source}\n{shown.stdout}{shown.stderr}"
    return ""


def complaints(path: Path) -> str:
    "The first cell of the notebook that fails or warns, and what it said; or nothing."
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(_run, path).result()
