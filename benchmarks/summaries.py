"""From stored records to the tables of the faithfulness and calibration pages."""

import pandas as pd
from IPython.display import Markdown

from benchmarks import results
from benchmarks.rivals import OURS, PEERS

ALLOWANCE = 0.03  # how far behind the best peer's AUC ours may be, before two standard errors


def records(part: str, *cases: str) -> pd.DataFrame:
    """The stored records of those of `cases` that have been measured."""
    stored = results.load(part)
    return pd.DataFrame([row for case in cases if case in stored for row in stored[case]["result"]])


def means(frame: pd.DataFrame, figure: str) -> pd.DataFrame:
    """The mean of `figure` over the splits, with a row for each table and a column each method."""
    return frame.pivot_table(figure, "table", "method", sort=False)


def against_best_peer(frame: pd.DataFrame) -> pd.DataFrame:
    """For each table, our AUC less that of its best peer, split by split."""
    rows = {}
    for table, own in frame.groupby("table", sort=False):
        auc = own.pivot(index="seed", columns="method", values="auc")
        best = auc[list(PEERS)].mean().idxmin()
        behind = auc[OURS] - auc[best]
        rows[table] = {
            "splits": len(behind),
            "best peer": best,
            "difference": behind.mean(),
            "standard error": behind.sem(),
            "within allowance": bool(behind.mean() <= ALLOWANCE + 2 * behind.sem()),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("table")


def markdown_table(frame: pd.DataFrame, style: str = ".3f") -> Markdown:
    """`frame` and its index as Markdown, with its floats in `style`."""

    def spell(value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "**no**"
        return format(value, style) if isinstance(value, float) else str(value).replace("_", " ")

    cells = frame.reset_index().astype(object).map(spell)
    lines = [map(spell, cells.columns), ["---"] * cells.shape[1], *cells.to_numpy()]
    return Markdown("\n".join(f"| {' | '.join(line)} |" for line in lines))


def bullets(lines: list[str], otherwise: str) -> Markdown:
    """A Markdown list, or the sentence `otherwise` if it is empty."""
    return Markdown("\n".join(f"- {line}" for line in lines) or otherwise)


NOT_MEASURED = Markdown("This has not been measured.")
