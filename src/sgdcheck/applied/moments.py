"""The exact expected risk of averaged SGD, by the recursion of its first two moments.

The error e = w - w* takes the steps e' = (I - γxx')e - γξ. With A = I - γH, its moments m = E e and
M = E ee' therefore take the steps

    m' = Am
    M' = M - γ(HM + MH) + γ² (E[xx'Mxx'] + E[(x'm)(xξ' + ξx')] + Σ),

and a later error has E[e_{s+τ} e_s'] = A^τ M_s. All of it is linear, so many steps are a matrix power.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sgdcheck.applied.arrays import DataError, Floats

MAX_POWER_FEATURES = 50
MAX_OPERATIONS = 2e12
CHUNK_NUMBERS = 2**22


@dataclass(frozen=True)
class Risk:
    """An expected excess risk, E L(w) - L(w*), in its three parts.

    `bias` is that of SGD with no noise, and `variance` that of SGD started at w*. The `cross` term
    between them, of either sign, is 0 if the noise has mean 0 given x.
    """

    bias: float
    variance: float
    cross: float

    @property
    def total(self) -> float:
        return self.bias + self.variance + self.cross


class MomentRecursion:
    """For rows in a basis where H is diagonal. ξ is a row times its residual x'w* - y.

    A state is one vector: M, then m, the weight of Σ, and the two running totals of the window.
    """

    def __init__(self, rows: Floats, residuals: Floats) -> None:
        self.rows, self.residuals = rows, residuals
        self.features = rows.shape[1]
        self.curvatures = (rows**2).mean(axis=0)
        self.length = self.features**2 + 2 * self.features + 2

    def _row_chunks(self, width: int) -> list[slice]:
        step = max(CHUNK_NUMBERS // width, 1)
        return [slice(start, start + step) for start in range(0, len(self.rows), step)]

    def _forcing_from_rows(self, inputs: Floats) -> Floats:
        """The bracket of γ² above, for each of a few inputs (M, m, weight)."""
        d, rows = self.features, self.rows
        results = []
        for M, m, weight in ((row[: d * d].reshape(d, d), row[d * d : -1], row[-1]) for row in inputs):
            factors = ((rows @ M) * rows).sum(axis=1) + (2 * (rows @ m) + weight * self.residuals) * self.residuals
            results.append(((rows.T * factors) @ rows).ravel() / len(rows))
        return np.array(results)

    @cached_property
    def _forcing_matrix(self) -> Floats:
        """The same, as a matrix: it has d⁴ entries, and makes a step's cost independent of the number of rows."""
        d = self.features
        matrix = np.zeros((d * d + d + 1, d * d))
        for chunk in self._row_chunks(d * d):
            rows, residuals = self.rows[chunk], self.residuals[chunk, None]
            outer = (rows[:, :, None] * rows[:, None, :]).reshape(len(rows), -1)
            matrix += np.hstack([outer, 2 * residuals * rows, residuals**2]).T @ outer
        return matrix / len(self.rows)

    def _step(self, states: Floats, step: float, forcing: Floats) -> Floats:
        """Add the present error to the window's totals, and then take one step."""
        d, h = self.features, self.curvatures
        M, m, weight, carried, total = np.split(states, np.cumsum([d * d, d, 1, d]), axis=1)
        diagonal, shrink = M[:, :: d + 1], 1 - step * h
        decay = (1 - step * (h[:, None] + h)).ravel()
        total = total + (diagonal + 2 * carried) @ h[:, None]
        return np.hstack([M * decay + step**2 * forcing, m * shrink, weight, (carried + diagonal) * shrink, total])

    def _advance(self, states: Floats, step: float, count: int, by_powers: bool) -> Floats:
        inputs = self.features**2 + self.features + 1
        if not by_powers:
            for _ in range(count):
                states = self._step(states, step, self._forcing_from_rows(states[:, :inputs]))
            return states
        forcing = np.pad(self._forcing_matrix, ((0, self.length - inputs), (0, 0)))
        power = self._step(np.eye(self.length), step, forcing)
        while count:
            states = states @ power if count % 2 else states
            count //= 2
            power = power @ power if count else power
        return states

    def _prefers_powers(self, steps: int) -> bool:
        n, d = self.rows.shape
        stepwise = steps * (12 * n * d * d + 2e6)
        powers = 2 * n * d**4 + 4 * self.length**3 * steps.bit_length() if d <= MAX_POWER_FEATURES else np.inf
        if min(stepwise, powers) > MAX_OPERATIONS:
            raise DataError(
                f"the exact risk of {steps} steps on {n} rows of {d} features takes about "
                f"{min(stepwise, powers):.0e} operations, and the limit is {MAX_OPERATIONS:.0e}; the bounds have none"
            )
        return bool(powers < stepwise)

    def risk(self, error: Floats, step: float, burn_in: int, steps: int, by_powers: bool | None = None) -> Risk:
        """Of the mean of the iterates `burn_in` to `steps` - 1, from the first error w_0 - w*."""
        d = self.features
        by_powers = self._prefers_powers(steps) if by_powers is None else by_powers
        states = np.zeros((3, self.length))
        states[0, : d * d] = np.outer(error, error).ravel()
        states[1, d * d + d] = 1
        states[2, d * d : d * d + d] = error
        with np.errstate(over="ignore", invalid="ignore"):
            states = self._advance(states, step, burn_in, by_powers)
            states[:, -d - 1 :] = 0
            totals = self._advance(states, step, steps - burn_in, by_powers)[:, -1]
        if not np.isfinite(totals).all():
            raise DataError(f"SGD diverges at the step {step:g}: its risk is too large for a float")
        return Risk(*(float(total) / (2 * (steps - burn_in) ** 2) for total in totals))
