"""The measurements of each part, kept case by case in `results/<part>.json`."""

import json
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib

from manifold_generative import __version__

FOLDER = Path(__file__).parent / "results"
PACKAGES = ("numpy", "scipy", "scikit-learn", "numba", "torch")


def machine() -> dict[str, Any]:
    """The processor, the cores that may be used, and the versions on our side."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return {
        "cpu": next(models, platform.processor() or platform.machine()),
        "cores": joblib.cpu_count(),
        "versions": {"manifold_generative": __version__, "python": platform.python_version()}
        | {p: version(p) for p in PACKAGES},
    }


def load(part: str) -> dict[str, Any]:
    """`{case: {"machine": ..., "result": ...}}`, which is empty before the first run."""
    path = FOLDER / f"{part}.json"
    return json.loads(path.read_bytes()) if path.exists() else {}


def save(part: str, case: str, result: Any) -> None:
    """Store one case's result, which may hold NumPy values, and keep the other cases."""
    cases = load(part) | {case: {"machine": machine(), "result": result}}
    text = json.dumps(cases, indent=1, ensure_ascii=False, default=lambda value: value.tolist())
    FOLDER.mkdir(exist_ok=True)
    draft = FOLDER / f"{part}.tmp"
    draft.write_text(text + "\n", encoding="utf-8")
    draft.replace(FOLDER / f"{part}.json")
