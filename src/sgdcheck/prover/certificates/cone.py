"""The semidefinite program at one value of the parameters, in floats."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

TOLERANCE = 2e-7
Floats = NDArray[np.float64]


class GramEntry(NamedTuple):
    """An unknown: entry (row, column) of a symmetric block, with row <= column. A multiplier is a 1×1 block."""

    block: int
    row: int
    column: int


Support = dict[int, list[int]]
"""The rows that each block may use."""

Equation = tuple[Mapping[GramEntry, float], float]


def entries(support: Support) -> list[GramEntry]:
    """In the solver's order: the upper triangle of each block, column by column."""
    pairs = {block: combinations_with_replacement(rows, 2) for block, rows in support.items()}
    return [GramEntry(block, *pair) for block in support for pair in sorted(pairs[block], key=lambda pair: pair[::-1])]


@dataclass(frozen=True)
class Solution:
    shortfall: float
    """The least s for which every block plus s times the identity is PSD."""
    values: dict[GramEntry, float]

    @property
    def is_feasible(self) -> bool:
        return self.shortfall < TOLERANCE

    def matrix(self, block: int, rows: Sequence[int]) -> Floats:
        return np.array([[self.values[GramEntry(block, min(i, j), max(i, j))] for j in rows] for i in rows])


def solve(support: Support, equations: Sequence[Equation], costs: Mapping[GramEntry, float] | None = None) -> Solution:
    """Meet the equations with PSD blocks as nearly as can be. `costs` weigh the diagonal entries, lightly."""
    import clarabel
    from scipy.sparse import csc_matrix

    unknowns = entries(support)
    position = {entry: n for n, entry in enumerate(unknowns)}
    system = np.zeros((len(equations), len(unknowns) + 1))
    for n, (row, target) in enumerate(equations):
        system[n, -1] = target
        for entry, value in row.items():
            if entry in position:
                system[n, position[entry]] = value
    independent = _independent_rows(system)
    if independent is None or not unknowns:
        return Solution(np.inf if independent is None else 0.0, {})
    is_diagonal = np.array([entry.row == entry.column for entry in unknowns])
    cone_rows = np.column_stack([-np.diag(np.where(is_diagonal, 1.0, np.sqrt(2))), -1.0 * is_diagonal])
    floor = np.append(np.zeros(len(unknowns)), -1.0)
    matrix = np.vstack([np.column_stack([independent[:, :-1], np.zeros(len(independent))]), cone_rows, floor])
    targets = np.concatenate([independent[:, -1], np.zeros(len(unknowns) + 1)])
    cones: list[Any] = [clarabel.ZeroConeT(len(independent))]
    for rows in support.values():
        cones.append(clarabel.PSDTriangleConeT(len(rows)) if len(rows) > 1 else clarabel.NonnegativeConeT(len(rows)))
    weights = [costs.get(entry, 1.0) * (entry.row == entry.column) if costs is not None else 0.0 for entry in unknowns]
    objective = np.append(weights, 1.0 if costs is None else 1e4)
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, 60, 1
    quadratic = csc_matrix((len(objective), len(objective)))
    cones.append(clarabel.NonnegativeConeT(1))
    optimum = np.array(
        clarabel.DefaultSolver(quadratic, objective, csc_matrix(matrix), targets, cones, settings).solve().x
    )
    if not np.all(np.isfinite(optimum)):
        return Solution(np.inf, {})
    scale = max(1.0, float(np.abs(independent[:, -1]).max(initial=0)) / 10)  # the solver's error grows with the data
    if np.abs(independent[:, :-1] @ optimum[:-1] - independent[:, -1]).max(initial=0) > 1e-5 * scale:
        return Solution(np.inf, {})
    return Solution(float(optimum[-1]) / scale, dict(zip(unknowns, optimum[:-1].tolist(), strict=True)))


def _independent_rows(system: Floats) -> Floats | None:
    """An orthonormal system with the same solutions, or None if there are none."""
    scales = np.abs(system).max(axis=1, initial=0)
    system = system[scales > 1e-12] / scales[scales > 1e-12, None]
    if not system.size or system.shape[1] == 1:
        return None if system.size else system
    left, singular, right = np.linalg.svd(system[:, :-1], full_matrices=False)
    rank = int((singular > 1e-9).sum())
    projected = left[:, :rank].T @ system[:, -1]
    if np.abs(left[:, :rank] @ projected - system[:, -1]).max() > 1e-8:
        return None
    return np.column_stack([right[:rank], projected / singular[:rank]])
