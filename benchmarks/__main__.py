"""Measure the package beside its peers, store the results and rewrite their pages."""

import argparse
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from benchmarks.peers import ROOT

PARTS = ("speed", "faithfulness", "calibration")


def rerun_pages(part: str) -> None:
    """Execute the reference pages that show `part`."""
    if find_spec("nbdev") is None:
        print("The pages were not rewritten, since nbdev is not installed.")
        return
    for page in sorted(ROOT.glob(f"nbs/reference/*_{part}.ipynb")):
        name = f"reference/{page.name}"
        subprocess.run([sys.executable, "-m", "scripts.notebooks", name], cwd=ROOT, check=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("part", nargs="?", choices=PARTS, help="(default: all)")
    add("--only", nargs="+", metavar="CASE", help="just these cases of the part")
    add("--data", type=Path, metavar="DIR", help="a folder of tables (default: simulated ones)")
    add("--quick", action="store_true", help="tiny sizes, to see that it runs; stores nothing")
    add("--ours-only", action="store_true", help="speed beside stored peer times; stores nothing")
    args = parser.parse_args()
    if args.only and not args.part:
        parser.error("--only needs a part")
    if args.ours_only and args.part != "speed":
        parser.error("--ours-only is for the speed part")
    if args.data and not args.data.is_dir():
        parser.error(f"{args.data} is not a folder")
    options = {"ours_only": True} if args.ours_only else {}
    for part in [args.part] if args.part else PARTS:
        import_module(f"benchmarks.{part}").run(args.data, args.only, args.quick, **options)
        if not (args.quick or args.ours_only):
            rerun_pages(part)


if __name__ == "__main__":
    main()
