"""Least-squares SGD on a data set: its constants, the proved bounds, and the exact risk."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from sgdcheck.applied.arrays import DataError, Floats, as_count, as_floats, as_positive
from sgdcheck.applied.moments import MomentRecursion, Risk
from sgdcheck.derivations.least_squares import bounds, setting
from sgdcheck.language.terms import Term
from sgdcheck.numerics.montecarlo.evaluation import evaluate
from sgdcheck.numerics.montecarlo.tables import LargeInstance

ROUNDING = 1e-12
SMALLEST = 1e-70


@dataclass(frozen=True)
class TailAverage:
    """The mean of the iterates `burn_in` to `steps` - 1, and its expected excess risk.

    A bound is None where its theorem does not apply: `bound` needs a step below 1/L, and the
    others a step of at most 1/L. `bias_bound` is the first term of both.
    """

    step: float
    burn_in: int
    steps: int
    bound: float | None
    sharp_bound: float | None
    bias_bound: float | None
    _problem: LeastSquares = field(repr=False)
    _start: Floats = field(repr=False)

    @property
    def risk(self) -> Risk:
        """The exact value. It is computed when asked for, since the bounds cost far less."""
        error = self._problem._basis.T @ (self._start - self._problem.w_star)
        return self._problem._moments.risk(error, self.step, self.burn_in, self.steps)


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """The problem in which (x, y) is a uniformly drawn row, and the risk is half the mean squared error.

    The constants are the tightest for which μI ⪯ H, E[xx'xx'] ⪯ LH and Σ ⪯ σ²H.
    `tail` is the run that `least_squares` was asked about, if any.
    """

    H: Floats = field(repr=False)
    Sigma: Floats = field(repr=False)
    w_star: Floats = field(repr=False)
    mu: float
    L: float
    sigma2: float
    _basis: Floats = field(repr=False)
    _moments: MomentRecursion = field(repr=False)
    tail: TailAverage | None = None

    @property
    def largest_step(self) -> float:
        """1/L, the largest step for which a bound is proved."""
        return 1 / self.L

    def tail_average(
        self, steps: int, *, burn_in: int | None = None, step: float | None = None, start: ArrayLike | None = None
    ) -> TailAverage:
        """By default the first half is discarded, the step is 1/(2L), and SGD starts at 0."""
        steps = as_count(steps, "steps", 1)
        burn_in = steps // 2 if burn_in is None else as_count(burn_in, "burn_in", 0)
        if burn_in >= steps:
            raise DataError(f"burn_in = {burn_in} leaves none of the {steps} iterates to average")
        step = self.largest_step / 2 if step is None else as_positive(step, "step")
        first = np.zeros_like(self.w_star) if start is None else as_floats(start, "start")
        if first.shape != self.w_star.shape:
            raise DataError(f"start has the shape {first.shape}, and X has {len(self.w_star)} column(s)")
        instance = self._instance(step, burn_in, steps, first)

        def bound(term: Term, largest: float) -> float | None:
            return float(evaluate(term, instance)) if step * self.L <= largest else None

        return TailAverage(
            step,
            burn_in,
            steps,
            bound=bound(bounds.tail_risk, 1 - ROUNDING),
            sharp_bound=bound(bounds.sharp_tail_risk, 1 + ROUNDING),
            bias_bound=bound(bounds.bias, 1 + ROUNDING),
            _problem=self,
            _start=first,
        )

    def last_iterate(self, time: int, *, step: float | None = None, start: ArrayLike | None = None) -> Risk:
        """The exact expected excess risk after `time` steps, with no averaging."""
        time = as_count(time, "time", 0)
        return self.tail_average(time + 1, burn_in=time, step=step, start=start).risk

    def _instance(self, step: float, burn_in: int, steps: int, start: Floats) -> LargeInstance:
        instance = LargeInstance()
        values = {
            setting.d: len(start),
            setting.mu: self.mu,
            setting.L: self.L,
            setting.sigma: np.sqrt(self.sigma2),
            setting.w_star: self.w_star,
            setting.w0: start,
            setting.gamma: step,
            setting.t: burn_in,
            setting.T: steps,
        }
        for symbol, value in values.items():
            instance.assign(symbol, value)
        return instance


def least_squares(
    X: ArrayLike,
    y: ArrayLike,
    steps: int | None = None,
    *,
    burn_in: int | None = None,
    step: float | None = None,
    start: ArrayLike | None = None,
) -> LeastSquares:
    """Analyse SGD on the rows of X, drawn with replacement. No intercept is added.

    With `steps`, the result's `tail` has the bounds and the exact risk: see `LeastSquares.tail_average`.
    """
    problem = _constants(*_checked(X, y))
    if steps is None:
        if not (burn_in is None and step is None and start is None):
            raise DataError("burn_in, step and start describe a run of SGD, so steps is needed too")
        return problem
    tail = problem.tail_average(steps, burn_in=burn_in, step=step, start=start)
    return replace(problem, tail=tail)


def _checked(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    rows, targets = as_floats(X, "X"), as_floats(y, "y")
    if rows.ndim != 2:
        raise DataError(f"X needs the shape (rows, features), not {rows.shape}; for one feature pass X.reshape(-1, 1)")
    if targets.shape not in ((len(rows),), (len(rows), 1)):
        raise DataError(f"y needs one number for each of the {len(rows)} rows of X, and its shape is {targets.shape}")
    if len(rows) < rows.shape[1]:
        raise DataError(f"X is rank-deficient: it has {len(rows)} row(s) for {rows.shape[1]} columns, so μ = 0")
    return rows, targets.ravel()


def _constants(rows: Floats, targets: Floats) -> LeastSquares:
    """From the SVD of X, whose condition number is only the root of that of H."""
    n = len(rows)
    left, singular, right = np.linalg.svd(rows, full_matrices=False)
    _require_full_rank(singular, right, n)
    w_star = right.T @ (left.T @ targets / singular)
    residuals = rows @ w_star - targets

    def least_multiple_of_H(weights: Floats) -> float:
        """The least c with E[weight xx'] ⪯ cH."""
        return max(float(np.linalg.eigvalsh((left.T * weights) @ left)[-1]), 0.0)

    return LeastSquares(
        H=rows.T @ rows / n,
        Sigma=(rows.T * residuals**2) @ rows / n,
        w_star=w_star,
        mu=float(singular[-1] ** 2 / n),
        L=least_multiple_of_H((rows**2).sum(axis=1)),
        sigma2=least_multiple_of_H(residuals**2),
        _basis=right.T,
        _moments=MomentRecursion(left * singular, residuals),
    )


def _require_full_rank(singular: Floats, right: Floats, n: int) -> None:
    rank = int((singular > singular[0] * n * np.finfo(np.float64).eps).sum())
    if rank < len(singular):
        columns = np.flatnonzero(np.abs(right[rank:]).max(axis=0) > 1e-6).tolist()
        cause = f"column {columns[0]} is 0" if len(columns) == 1 else f"columns {columns} are linearly dependent"
        raise DataError(f"X is rank-deficient (rank {rank} of {len(singular)}), so μ = 0: {cause}, up to rounding")
    if singular[-1] < SMALLEST:
        raise DataError(f"X is too small in scale (a singular value is below {SMALLEST:g}); rescale its columns")
