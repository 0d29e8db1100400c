"""What the exact judge reports. All of it is plain data that can be pickled."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Cell:
    """An exact value or a term, as plain text and as LaTeX."""

    text: str
    latex: str


@dataclass(frozen=True)
class WorkedRow:
    """A subterm, with one value if it is not random and otherwise one for each outcome of the table."""

    term: Cell
    values: tuple[Cell, ...]


@dataclass(frozen=True)
class WorkedTable:
    """Enough to check a counterexample by hand. `probabilities` is empty when the outcomes are too many to list."""

    fixed: tuple[WorkedRow, ...] = ()
    probabilities: tuple[Cell, ...] = ()
    random: tuple[WorkedRow, ...] = ()


@dataclass(frozen=True)
class Counterexample:
    """An instance that meets every assumption and breaks the conclusion.

    `values` maps the author's names to exact values, with laws, functions and the failing outcome.
    `latex_values` is the same in LaTeX, keys included. An irrational value is shown as an enclosure.
    `note` says how the two sides fail to be related where that is not plain, as in the PSD order.
    `workings` has each side of a relation, as `term = numbers put in = value`.
    """

    values: dict[str, str]
    lhs: str
    rhs: str
    latex_values: dict[str, str] = field(default_factory=dict)
    latex_lhs: str = ""
    latex_rhs: str = ""
    note: str = ""
    table: WorkedTable = WorkedTable()
    workings: tuple[Cell, ...] = ()


@dataclass(frozen=True)
class Enumeration:
    """The exact judge's finding on one statement.

    `instances` counts those on which the statement was defined and judged, `outcomes` the outcomes of the
    largest joint law in each, summed, and `largest` has the greatest value of each integer among them.
    `witness` says that some instance meets all the assumptions and lies in the statement's domain.
    `applies` is False when no finite instance shows the statement. With no instance, `reason` says why.
    """

    instances: int = 0
    outcomes: int = 0
    largest: dict[str, int] = field(default_factory=dict)
    counterexample: Counterexample | None = None
    witness: bool = False
    applies: bool = True
    reason: str | None = None
