"""The speed benchmark: its cases, and running them."""

from dataclasses import asdict
from pathlib import Path

from benchmarks import results
from benchmarks.speed import interfaces, scale, stages, surrogates, whole
from benchmarks.speed.rows import Bench, Case, Row

CASES: dict[str, Case] = {
    case.__name__: case
    for case in (
        *(whole.ribbon, whole.tables, whole.interpolant),
        *(surrogates.curves, surrogates.one_output),
        *(stages.maps, stages.selection, stages.lift, stages.kernel, stages.plom),
        *(interfaces.python, interfaces.questions, interfaces.start, interfaces.commands),
        *(scale.growth, scale.million, scale.wide, scale.linear, scale.streaming, scale.gpu),
    )
}


def stored_rows(*cases: str) -> list[Row]:
    """The rows of those of `cases` that have been measured."""
    stored = results.load("speed")
    return [Row.from_dict(row) for c in cases if c in stored for row in stored[c]["result"]]


def run(data: Path | None, only: list[str] | None, quick: bool, ours_only: bool = False) -> None:
    """Run the cases named in `only`, or all. One that fails does not stop the others."""
    if unknown := set(only or ()) - set(CASES):
        raise SystemExit(f"no speed case is called {min(unknown)}: choose from {', '.join(CASES)}")
    failed = []
    for name in only or CASES:
        print(f"{name}:", flush=True)
        stored = {row.work: row.other for row in stored_rows(name) if ours_only and row.other}
        rows = []
        try:
            for row in CASES[name](Bench(data, quick, stored)):
                print("  " + " | ".join(filter(None, row.cells().values())), flush=True)
                rows.append(asdict(row))
        except (RuntimeError, ValueError) as error:
            print(error, flush=True)
            failed.append(name)
        else:
            if rows and not (quick or ours_only):
                results.save("speed", name, rows)
    if failed:
        raise SystemExit(f"failed, and not stored: {', '.join(failed)}")
