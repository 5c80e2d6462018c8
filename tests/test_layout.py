"""Imports run down the package's layers, never up or across."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[1] / "manifold_generative"
LAYERS = [
    ["cli"],
    ["evaluation"],
    ["generator"],
    ["registry", "format_1"],
    ["queries"],
    ["model"],
    ["mixture"],
    ["samplers", "geometry"],
    ["columns"],
    ["tables", "datasets"],
    ["style", "settings"],
    ["numerics"],
    ["__version__"],
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}
# The files at the top that start with an underscore are entry points and nbdev's index.
MODULES = sorted([*PACKAGE.glob("[!_]*.py"), *PACKAGE.glob("*/**/*.py")])


def imported_parts(path):
    "The packages and top-level names of ours that `path` imports, inside functions too."
    package = ".".join(path.parent.relative_to(PACKAGE.parent).parts)
    names = []
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
    return {name.split(".")[1] for name in names if name.startswith(f"{PACKAGE.name}.")}


@pytest.mark.parametrize("path", MODULES, ids=lambda path: path.relative_to(PACKAGE).as_posix())
def test_imports_run_down_the_layers(path):
    own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
    assert own in DEPTH, f"give {own} a place in LAYERS"
    allowed = {own} | {part for part, depth in DEPTH.items() if depth > DEPTH[own]}
    assert not imported_parts(path) - allowed
