"""What a theorem rests on: its lemmas and cited theorems, one to a row, with an arc for each use."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from sgdcheck.reports.content.outline import SIGNS, Note, ReportEntry

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Basis: TypeAlias = "ReportEntry | str"
"""A claim, or the name of a cited theorem."""

MOST_ROWS = 40


@dataclass(frozen=True)
class Diagram:
    """`rows[0]` is the theorem. An arc (a, b) says that row a uses row b, which is further down."""

    theorem: ReportEntry
    rows: list[Basis]
    arcs: list[tuple[int, int]]

    @property
    def curves(self) -> list[tuple[int, int, float]]:
        """Each arc with its width, as a share of the widest."""
        longest = max(low - high for high, low in self.arcs)
        return [(high, low, ((low - high) / max(longest, 4)) ** 0.7) for high, low in self.arcs]

    def uses(self, row: int) -> list[int]:
        """The numbers, from 1, of the rows that this one uses."""
        return sorted(low + 1 for high, low in self.arcs if high == row)


def diagram_of(note: Note) -> Diagram | None:
    """For the main result that rests on most, if any rests on anything."""
    proved = [entry for entry in note.entries if entry.result.verdict == "proved"]
    candidates = [entry for entry in proved if entry.result.headline] or proved
    return max(filter(None, map(diagram_under, candidates)), key=lambda diagram: len(diagram.rows), default=None)


def diagram_under(theorem: ReportEntry) -> Diagram | None:
    rows = _in_order(theorem)
    if not 1 < len(rows) <= MOST_ROWS:
        return None
    arcs = [(high, rows.index(used)) for high, row in enumerate(rows) for used in _rests_on(row)]
    return Diagram(theorem, rows, arcs)


def _rests_on(basis: Basis) -> list[Basis]:
    if isinstance(basis, str):
        return []
    inherited = {name for lemma in basis.lemmas for name in lemma.cites}
    return [*basis.lemmas, *(name for name in basis.cites if name not in inherited)]


def _in_order(theorem: ReportEntry) -> list[Basis]:
    """The theorem and all below it, each before what it uses."""
    seen: set[Basis] = set()
    finished: list[Basis] = []

    def visit(basis: Basis) -> None:
        if basis not in seen and len(seen) <= MOST_ROWS:
            seen.add(basis)
            for used in _rests_on(basis):
                visit(used)
            finished.append(basis)

    visit(theorem)
    return finished[::-1]


def draw(diagram: Diagram) -> Figure:
    """For a notebook. The labels are ids, since titles may hold formulas."""
    from matplotlib.figure import Figure
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    figure = Figure(figsize=(7.5, 0.33 * len(diagram.rows)))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-1, 4), ylim=(len(diagram.rows) - 0.5, -0.5))
    axes.set_axis_off()
    for high, low, width in diagram.curves:
        points = [(0, high), (-1.25 * width, high), (-1.25 * width, low), (0, low)]
        curve = Path(points, [Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4])
        axes.add_patch(PathPatch(curve, fill=False, color="#6b7a8c", linewidth=1.1))
    for number, row in enumerate(diagram.rows):
        label = f"cited: {row}" if isinstance(row, str) else f"{SIGNS[row.result.verdict]} {row.result.id}"
        uses = f"   (uses {', '.join(map(str, diagram.uses(number)))})" if diagram.uses(number) else ""
        axes.plot(0, number, "s" if isinstance(row, str) else "o", color="#1f4e79")
        weight = "normal" if number else "bold"
        axes.text(0.1, number, f"{number + 1}.  {label}{uses}", va="center", weight=weight, parse_math=False)
    return figure
