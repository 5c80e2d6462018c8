"""Rerun notebooks at the paper's sizes, and store their cleaned outputs."""

import argparse
import os
import re
import tempfile
from pathlib import Path

import nbformat
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbdev.clean import clean_nb

NOTEBOOKS = Path(__file__).resolve().parents[1] / "nbs"
NOT_EVALUATED = re.compile(r"^#\|\s*eval:\s*false", re.MULTILINE | re.IGNORECASE)


def find_notebooks(part: str = "", folder: Path = NOTEBOOKS) -> list[Path]:
    "The notebooks whose path below `folder` holds `part`, without Jupyter's checkpoints."
    paths = sorted([*folder.glob("*.ipynb"), *folder.glob("[!._]*/*.ipynb")])
    part = part.removeprefix(f"{folder.name}/")
    return [path for path in paths if part in path.relative_to(folder).as_posix()]


def execute(path: Path, profile: str) -> nbformat.NotebookNode:
    "The notebook at `path`, run from top to bottom in a fresh kernel. The file is left alone."
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in code:
        if NOT_EVALUATED.search(cell.source):
            cell.metadata["tags"] = ["skip-execution"]
    if code:
        with tempfile.TemporaryDirectory() as folder:
            # Sockets in a folder of their own, as kernels that start together can pick one port.
            kernel = AsyncKernelManager(transport="ipc", ip=f"{folder}/kernel")
            client = NotebookClient(
                notebook, kernel, timeout=3600, record_timing=False, coalesce_streams=True
            )
            environment = os.environ | {"MANIFOLD_GENERATIVE_PROFILE": profile}
            client.execute(cwd=path.parent, env=environment, cleanup_kc=True)
    return notebook


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", help="any part of a path, such as method/07 or s_curve (default: all)"
    )
    paths = []
    for part in parser.parse_args().parts or [""]:
        if not (found := find_notebooks(part)):
            parser.error(f"no notebook's path holds {part!r}")
        paths += found
    # One at a time, since some notebooks report how long their work took.
    failed = []
    for path in dict.fromkeys(paths):
        name = path.relative_to(NOTEBOOKS).as_posix()
        print(name, flush=True)
        try:
            notebook = execute(path, "paper")
        except CellExecutionError as error:
            print(error)
            failed.append(name)
        else:
            clean_nb(notebook)
            nbformat.write(nbformat.from_dict(notebook), path)
    if failed:
        raise SystemExit(f"failed, and left unchanged: {', '.join(failed)}")


if __name__ == "__main__":
    main()
