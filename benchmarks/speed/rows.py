"""What a speed case is given, and the rows that it gives back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.sides import Values


@dataclass
class Side:
    """One party's measurement."""

    name: str
    seconds: float
    peak_mb: float | None = None
    quality: float | str | None = None

    @classmethod
    def of(cls, name: str, result: Values, quality: float | str | None = None) -> Side:
        return cls(name, result["seconds"], result["peak_mb"], quality)


@dataclass
class Row:
    """One piece of work. `met` is `None` where there is no target."""

    work: str
    ours: Side
    other: Side | None = None
    measure: str = ""  # what the sides' quality is
    found: str = ""
    target: str = ""
    met: bool | None = None

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Row:
        sides = {key: Side(**stored[key]) for key in ("ours", "other") if stored[key]}
        return cls(**stored | sides)

    def require(self, target: str, met: bool) -> Row:
        """Add a target to any that the row has."""
        self.target = ", ".join(filter(None, [self.target, target]))
        self.met = bool(met) and self.met is not False
        return self

    def cells(self) -> dict[str, str]:
        """The row in words, under the headings of a table."""
        sides = [side for side in (self.ours, self.other) if side]
        qualities = [_figure(side.quality) for side in sides if side.quality is not None]
        peaks = [f"{side.peak_mb:,.0f}" for side in sides if side.peak_mb]
        return {
            "Work": self.work,
            "Time": f"{_figure(self.ours.seconds)} s",
            "Beside": f"{self.other.name}, {_figure(self.other.seconds)} s" if self.other else "",
            "Quality": f"{self.measure} {' / '.join(qualities)}" if qualities else "",
            "Peak MB": " / ".join(peaks),
            "Found": self.found,
            "Target": self.target,
            "Verdict": {True: "met", False: "missed", None: ""}[self.met],
        }


def _figure(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def race(work: str, ours: Side, other: Side, factor: float | None, measure: str = "") -> Row:
    """A row whose target, if it has one, is to be `factor` times as fast as `other`."""
    ratio = other.seconds / ours.seconds
    row = Row(work, ours, other, measure, f"{_figure(ratio)}× as fast")
    return row if factor is None else row.require(f"{factor:g}×", ratio >= factor)


def cost(work: str, ours: Side, other: Side, most: float, measure: str = "") -> Row:
    """A row whose target is to take at most `most` times as long as `other`."""
    ratio = ours.seconds / other.seconds
    row = Row(work, ours, other, measure, f"{_figure(ratio)}× as long")
    return row.require(f"at most {most:g}×", ratio <= most)


@dataclass
class Bench:
    """The options of one run."""

    data: Path | None = None
    quick: bool = False
    stored: dict[str, Side] = field(default_factory=dict)  # peers that are not run again, by work

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def peer(self, work: str, measure: Callable[[], Side]) -> Side:
        return self.stored.get(work) or measure()


Case = Callable[[Bench], Iterator[Row]]
