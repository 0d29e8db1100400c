"""A statement's instances as Hypothesis strategies: small ones to enumerate, and large ones to sample."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import flint
from hypothesis import reject
from hypothesis import strategies as st

from sgdcheck.language.claims import Statement
from sgdcheck.language.terms import Symbol
from sgdcheck.numerics.exact import display
from sgdcheck.numerics.exact.building.choices import Blueprint, LiveTape
from sgdcheck.numerics.exact.building.instances import blueprints, build
from sgdcheck.numerics.exact.building.proposals import Growth, growths
from sgdcheck.numerics.exact.counterexamples import describe, given_values
from sgdcheck.numerics.exact.evaluation.entries import PRECISION
from sgdcheck.numerics.exact.evaluation.evaluator import Evaluator
from sgdcheck.numerics.exact.judge import EFFORTS
from sgdcheck.numerics.exact.trials import Trial, trial
from sgdcheck.numerics.montecarlo.evidence import Simulation
from sgdcheck.numerics.montecarlo.judge import REGIMES, simulate_in
from sgdcheck.numerics.montecarlo.sizes import Scale
from sgdcheck.numerics.problem.groups import Problem, problem_of

_BUDGET = EFFORTS["deep"].budget
_SMALL_VALUES: dict[Growth, Sequence[int]] = {
    "dimension": range(1, 5),
    "draws": range(5),
    "population": range(9),
    "terms": range(8),
    "free": (0, 1, -1, 2, -2, 3, -3, 4, 5, 6),
}

_POPULATIONS = st.integers(100, 2000)
_LARGEST_BATCH = 200
_DIMENSIONS = st.integers(1, 8)
_TIMES = st.integers(1, 40)
_SEEDS = st.integers(0, 2**32 - 1)


class Example:
    """An instance on which a statement was judged. `sizes` has its integers by name."""

    holds: bool
    sizes: dict[str, int]


class EnumeratedExample(Example):
    """It `holds` unless exact arithmetic over every outcome shows that it does not."""

    def __init__(self, problem: Problem, judged: Trial) -> None:
        self._problem = problem
        self.instance = judged.instance
        self.holds = not judged.fails
        self.sizes = {
            display.shown(symbol).text: int(value)
            for symbol, value in self.instance.values.items()
            if symbol.is_integer and isinstance(value, Fraction)
        }

    def __repr__(self) -> str:
        with flint.ctx.workprec(PRECISION):
            if self.holds:
                evaluator = Evaluator(self.instance, (self._problem.conclusion,), _BUDGET)
                values = {name.text: value.text for name, value in given_values(evaluator, self._problem)}
                return f"<holds at {_listed(values)}>"
            failure = describe(self._problem, self.instance, _BUDGET)
        return f"<fails at {_listed(failure.values)}: the sides are {failure.lhs} and {failure.rhs}>"


class SampledExample(Example):
    """It `holds` unless a confidence interval with a proven bound excludes it. The `seed` gives the data and draws."""

    def __init__(self, simulation: Simulation, seed: int) -> None:
        self._simulation = simulation
        self.seed = seed
        self.holds = simulation.status == "consistent"
        self.sizes = simulation.sizes[0]

    def __repr__(self) -> str:
        where = f"{_listed({**self.sizes, 'seed': self.seed})}, in {self._simulation.samples} samples"
        return f"<holds at {where}>" if self.holds else f"<fails at {where}: {self._simulation.note}>"


def _listed(values: dict[str, str] | dict[str, int]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


@st.composite
def _small_sizes(draw: st.DrawFn, problem: Problem) -> tuple[tuple[Symbol, int], ...]:
    """Each integer in turn, from the small values that the assumptions still allow. With none, the solver picks it."""
    integers_only, plain = replace(problem, groups=()), next(blueprints(0))
    pinned: tuple[tuple[Symbol, int], ...] = ()
    for symbol in (unknown for unknown in problem.integers.unknowns if isinstance(unknown, Symbol)):
        extensions = ((*pinned, (symbol, value)) for value in _SMALL_VALUES[growths(problem)[symbol]])
        if allowed := [sizes for sizes in extensions if build(integers_only, replace(plain, pinned=sizes)).instance]:
            pinned = draw(st.sampled_from(allowed))
    return pinned


@st.composite
def enumerated(draw: st.DrawFn, statement: Statement) -> Example:
    """Hypothesis draws each size, entry and probability on its own, so each shrinks on its own.

    The solver then fits them to the assumptions. An instance on which the statement has no value is rejected.
    """
    problem = problem_of(statement.conclusion, statement.assumptions)
    tape = LiveTape(lambda limit: draw(st.integers(0, limit - 1)))
    with flint.ctx.workprec(PRECISION):
        judged = trial(problem, Blueprint(tape, pinned=draw(_small_sizes(problem))), _BUDGET)
    if judged.built.instance is None or judged.error is not None:
        reject()
    return EnumeratedExample(problem, judged)


@st.composite
def sampled(draw: st.DrawFn, statement: Statement) -> Example:
    """Hypothesis draws the sizes to aim at, and the seed. An instance on which the samples cannot tell is rejected."""
    population = draw(_POPULATIONS)
    batch = draw(st.integers(1, min(population, _LARGEST_BATCH)))
    scale, seed = Scale(population, batch, draw(_DIMENSIONS), draw(_TIMES)), draw(_SEEDS)
    simulation = simulate_in([replace(REGIMES["quick"][0], scales=(scale,))], statement, seed)
    if simulation.status == "not applicable":
        raise ValueError(f"Monte Carlo does not apply: {simulation.note}")
    if simulation.status == "inconclusive":
        reject()
    return SampledExample(simulation, seed)
