"""The exact judge: try a statement on every outcome of many small instances, and shrink a failure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice, permutations, product

import flint

from sgdcheck.language.claims import Statement
from sgdcheck.language.laws import Subset
from sgdcheck.language.model import Source
from sgdcheck.language.printing import text
from sgdcheck.language.terms import Relation, Symbol
from sgdcheck.language.traversal import find
from sgdcheck.numerics.exact.building.choices import EVEN_TAPES, Blueprint
from sgdcheck.numerics.exact.building.instances import PLAINEST, blueprints, build
from sgdcheck.numerics.exact.building.proposals import LARGE_IF_CHEAP, SMALLEST, Growth, growths
from sgdcheck.numerics.exact.climbing import closer_to_failing
from sgdcheck.numerics.exact.counterexamples import describe
from sgdcheck.numerics.exact.errors import OutOfReach, TooManyOutcomes, TooMuchWork
from sgdcheck.numerics.exact.evaluation.entries import PRECISION
from sgdcheck.numerics.exact.evaluation.evaluator import Budget
from sgdcheck.numerics.exact.evidence import Counterexample, Enumeration
from sgdcheck.numerics.exact.far_sizes import farther_out
from sgdcheck.numerics.exact.instance import Instance
from sgdcheck.numerics.exact.trials import Trial, may_be_defined, shrunk, trial
from sgdcheck.numerics.problem.groups import Problem, problem_of

__all__ = ["Counterexample", "Enumeration", "examine", "is_easily_met", "refuting_instance"]

_LARGEST_POPULATION = 8
_VISITS = 3
_LARGE = 1000
_LARGEST_BUILT = 60
_FIRST_TRIES = 3
_UNSTRETCHED = 40
_SHARE_IF_UNMET = 1 / 4
"""Of the work for building. Assumptions that not even the plainest instance meets can seldom be met at all."""
_LADDER_WORK = 150_000
_LADDERS: dict[Growth, tuple[int, ...]] = {
    "dimension": (4, 7, 12, 20),
    "draws": (5, 8, 12, 40, 200),
    "population": (8, 13, 24, 60, 250),
    "terms": (12, 50, 200, 800),
}
_IN_PROPORTION = (12, 24, 48)


@dataclass(frozen=True)
class _Effort:
    """How many instances to judge, how much work may go into the search for a tighter one, and what each may cost.

    `building` is the work that may go into building them all; only assumptions that are very hard to meet use it up.
    """

    instances: int
    search: int
    budget: Budget
    building: int


EFFORTS = {
    "quick": _Effort(25, 0, Budget(outcomes=1500, work=3000), 300_000),
    "deep": _Effort(120, 300_000, Budget(outcomes=6000, work=6000), 600_000),
    "full": _Effort(200, 150_000, Budget(outcomes=50_000, work=30_000), 3_000_000),
}


@dataclass
class _Tally:
    judged: list[Trial] = field(default_factory=list)
    seen: set[object] = field(default_factory=set)
    unbuilt: Counter[tuple[str, str]] = field(default_factory=Counter)
    skipped: list[Exception] = field(default_factory=list)
    unreached: list[Instance] = field(default_factory=list)

    work: int = 0

    def add(self, found: Trial) -> None:
        self.work += found.built.work
        if found.built.instance is None:
            self.unbuilt[text(found.built.unmet) if found.built.unmet is not None else "", found.built.why] += 1
        elif found.error is not None:
            self.skipped.append(found.error)
            self.unreached += [found.instance] * isinstance(found.error, OutOfReach)
        elif (key := found.built.instance.fingerprint()) not in self.seen:
            self.seen.add(key)
            self.judged.append(found)

    @property
    def varied(self) -> int:
        return sum(judged.is_varied for judged in self.judged)

    @property
    def failure(self) -> Trial | None:
        return self.judged[-1] if self.judged and self.judged[-1].fails else None

    @property
    def beyond_instances(self) -> list[Exception]:
        """Errors that no smaller instance would avoid."""
        return [
            e for e in self.skipped if isinstance(e, OutOfReach) and not isinstance(e, TooManyOutcomes | TooMuchWork)
        ]


def examine(
    statement: Statement, seed: int = 0, effort: str = "quick", instances: int | None = None, shrink: bool = True
) -> Enumeration:
    """Judge a statement that is well formed. The result depends on the arguments alone.

    `effort` is "quick", "full", or "deep": a search for a counterexample to a statement that has no proof.
    `instances` asks for just that many, which with `shrink=False` makes a cheap first test.
    """
    if statement.fault:
        return Enumeration(applies=False, reason=str(statement.fault))
    problem, plan = problem_of(statement.conclusion, statement.assumptions), EFFORTS[effort]
    with flint.ctx.workprec(PRECISION):
        tally = _run(problem, seed, plan, instances)
        failure = tally.failure
        if failure is not None and shrink:
            failure = shrunk(problem, failure, plan.budget, seed)
        counterexample = None if failure is None else describe(problem, failure.instance, plan.budget)
        witness = bool(tally.judged) or any(may_be_defined(problem, own, plan.budget) for own in tally.unreached[:10])
    return Enumeration(
        instances=len(tally.judged),
        outcomes=sum(found.outcomes for found in tally.judged),
        largest=_largest(tally.judged),
        counterexample=counterexample,
        witness=witness,
        applies=bool(tally.judged) or not (witness and tally.unreached),
        reason=None if tally.judged else _reason(problem, tally, witness),
    )


def is_easily_met(statement: Statement, seed: int = 0) -> bool:
    """Whether one of the first instances meets the assumptions. They are remembered, so `examine` loses no time."""
    problem = problem_of(statement.conclusion, statement.assumptions)
    first = (PLAINEST, *islice(blueprints(seed), _FIRST_TRIES))
    return any(build(problem, blueprint).instance is not None for blueprint in first)


def refuting_instance(statement: Statement, seed: int = 0, effort: str = "quick") -> Instance | None:
    """The first instance on which the statement fails, before shrinking."""
    with flint.ctx.workprec(PRECISION):
        failure = _run(problem_of(statement.conclusion, statement.assumptions), seed, EFFORTS[effort], None).failure
    return None if failure is None else failure.instance


def _run(problem: Problem, seed: int, plan: _Effort, asked: int | None) -> _Tally:
    tally, wanted = _Tally(), asked or plan.instances
    tally.add(trial(problem, PLAINEST, plan.budget))
    if tally.failure:
        return tally
    for blueprint in _every_subset_size(problem, seed) if asked is None else ():
        found = trial(problem, blueprint, plan.budget)
        tally.add(found if found.outcomes else trial(problem, replace(blueprint, level=SMALLEST), plan.budget))
        if tally.failure:
            return tally
    # However many subset sizes were covered, the other integers still get their turn at being large.
    wanted = max(wanted, tally.varied + wanted // 4)
    for number, blueprint in enumerate(islice(blueprints(seed), 8 * wanted + 40), 1):
        if tally.varied and blueprint.level == LARGE_IF_CHEAP and _has_large_size(problem, blueprint):
            continue
        is_stretched = bool(tally.varied) and number > _UNSTRETCHED and number % 2 == 0
        tally.add(trial(problem, replace(blueprint, stretched=is_stretched), plan.budget))
        is_hopeless = not tally.varied and (len(tally.beyond_instances) >= 6 or number >= 60)
        is_spent = tally.work > plan.building * (1 if tally.judged or tally.skipped else _SHARE_IF_UNMET)
        if tally.failure or tally.varied >= wanted or is_hopeless or is_spent or not problem.unknowns:
            break
    if asked is None and tally.varied and tally.work <= plan.building:
        _visit_least_values(problem, tally, seed, plan.budget)
        _visit_large_values(problem, tally, seed, plan.budget)
        _count_upwards(problem, tally, seed, plan.budget, wanted)
    if plan.search and asked is None and tally.varied and not tally.failure:
        small = [judged for judged in tally.judged if judged.is_varied]
        _visit_large_sizes(problem, tally, seed, plan.budget)
        if not tally.failure and (failure := closer_to_failing(problem, small, plan.budget, seed, plan.search)):
            tally.judged.append(failure)
    return tally


def _visit_least_values(problem: Problem, tally: _Tally, seed: int, budget: Budget) -> None:
    """An empty sum or a first step is a case of its own, so each integer takes its least value a few times."""
    spare = [blueprint for blueprint in islice(blueprints(seed), 12) if blueprint.level == 1][:_VISITS]
    for symbol in (unknown for unknown in growths(problem) if isinstance(unknown, Symbol)):
        for value in range(3):
            visits = sum(found.instance.values[symbol] == value for found in tally.judged if found.is_varied)
            for blueprint in spare[visits:]:
                if tally.failure:
                    return
                tally.add(found := trial(problem, replace(blueprint, pinned=((symbol, value),)), budget))
                visits += found.is_varied
            if visits:
                break


def _visit_large_values(problem: Problem, tally: _Tally, seed: int, budget: Budget) -> None:
    """A wrong rate shows only late. An integer that adds no draws and no terms is cheap to make large."""
    if isinstance(problem.conclusion, Relation) and problem.conclusion.operator == "=":
        return
    cheap = [
        unknown for unknown, growth in growths(problem).items() if growth == "free" and isinstance(unknown, Symbol)
    ]
    for symbol, blueprint in product(cheap, islice(blueprints(seed), 25)):
        large = replace(blueprint, level=0, pinned=((symbol, _LARGE),))
        if not tally.failure and not _has_large_size(problem, large):
            tally.add(trial(problem, large, budget))


def _has_large_size(problem: Problem, blueprint: Blueprint) -> bool:
    """A large M makes N large too if M <= N, and then every member of the population would be built."""
    integers = build(replace(problem, groups=()), blueprint).instance
    sizes = (unknown for unknown, growth in growths(problem).items() if growth in ("population", "dimension"))
    values = (integers.values.get(size) for size in sizes if integers and isinstance(size, Symbol))
    return any(isinstance(value, Fraction) and value > _LARGEST_BUILT for value in values)


def _count_upwards(problem: Problem, tally: _Tally, seed: int, budget: Budget, wanted: int) -> None:
    """With only integers to choose, the small instances soon run out."""
    symbols = [unknown for unknown in growths(problem) if isinstance(unknown, Symbol)]
    for symbol in symbols if len(symbols) == len(problem.unknowns) else ():
        for value, blueprint in zip(range(1, 2 * wanted), blueprints(seed), strict=False):
            if tally.failure or len(tally.judged) >= wanted:
                return
            tally.add(found := trial(problem, replace(blueprint, level=0, pinned=((symbol, value),)), budget))
            if isinstance(found.error, OutOfReach):
                break


def _visit_large_sizes(problem: Problem, tally: _Tally, seed: int, budget: Budget) -> None:
    """A constant that should grow with a size shows only at a large one. Sizes grow while they are in reach."""
    starts = [*(Blueprint(tape, level=0) for tape in EVEN_TAPES), *islice(blueprints(seed), 4)]
    ladders = list(_ladders(problem))
    for ladder in ladders:
        limit, within_reach = tally.work + _LADDER_WORK // len(ladders), starts
        rungs: dict[Blueprint, list[Trial]] = {start: [] for start in starts}
        for pinned in ladder:
            climbing, within_reach = within_reach, []
            for blueprint in climbing:
                if tally.failure or tally.work > limit:
                    break
                tally.add(found := trial(problem, replace(blueprint, pinned=pinned), budget))
                within_reach += [blueprint] * (not isinstance(found.error, OutOfReach))
                rungs[blueprint] += [found] * bool(found.outcomes)
        (size, _), *others = ladder[0]
        for climbed in islice(rungs.values(), 0 if others else len(EVEN_TAPES) + 1):
            if not tally.failure and (failure := farther_out(problem, size, growths(problem)[size], climbed, budget)):
                tally.judged.append(failure)


def _ladders(problem: Problem) -> Iterator[list[tuple[tuple[Symbol, int], ...]]]:
    """Each size grows alone. The dimensions also grow together, since a rank is the least of them.

    Two times grow in proportion: a wrong rate in a window may show only once the start is forgotten.
    """
    sizes = {own: growth for own, growth in growths(problem).items() if growth in _LADDERS and isinstance(own, Symbol)}
    for symbol, growth in sizes.items():
        yield [((symbol, value),) for value in _LADDERS[growth]]
    if len(dimensions := [symbol for symbol, growth in sizes.items() if growth == "dimension"]) > 1:
        yield [tuple((symbol, value) for symbol in dimensions) for value in _LADDERS["dimension"]]
    times = [symbol for symbol, growth in sizes.items() if growth in ("draws", "terms")]
    for shorter, longer in permutations(times[:2], 2):
        yield [((shorter, value // 2), (longer, value)) for value in _IN_PROPORTION]


def _every_subset_size(problem: Problem, seed: int) -> Iterator[Blueprint]:
    """Every 1 <= M <= N <= 8, for the first subset whose sizes are symbols."""
    laws = [source.law for source in find(Source, problem.conclusion) if isinstance(source.law, Subset)]
    sizes = next(((law.population, law.size) for law in laws if law.population in problem.unknowns), None)
    if sizes is None:
        return
    pairs = [(n, m) for n in range(1, _LARGEST_POPULATION + 1) for m in range(1, n + 1)]
    pins = (
        tuple({size: value for size, value in zip(sizes, pair, strict=True) if size in problem.unknowns}.items())
        for pair in pairs
    )
    for pinned, blueprint in zip(dict.fromkeys(pins), blueprints(seed), strict=False):
        yield replace(blueprint, level=blueprint.level if blueprint.level < 3 else 0, pinned=pinned)


def _largest(judged: list[Trial]) -> dict[str, int]:
    largest: dict[Symbol, int] = {}
    for found in judged:
        for symbol, value in found.instance.values.items():
            if symbol.is_integer and isinstance(value, Fraction):
                largest[symbol] = max(int(value), largest.get(symbol, int(value)))
    return {text(symbol): value for symbol, value in largest.items()}


def _reason(problem: Problem, tally: _Tally, witness: bool) -> str:
    if witness and tally.beyond_instances:
        return f"exact enumeration does not apply: {tally.beyond_instances[0]}"
    if witness:
        return "every instance that meets the assumptions is too large to enumerate; allow smaller sizes"
    if tally.skipped:
        undefined = [error for error in tally.skipped if not isinstance(error, OutOfReach)] or tally.skipped
        ((why, _),) = Counter(map(str, undefined)).most_common(1)
        return f"it is undefined on every instance tried: {why}; check its ranges and assumptions"
    ((constraint, why), _), *_ = tally.unbuilt.most_common(1)
    if constraint in map(text, problem.domain):
        return f"it is defined only where {constraint}, which no instance met; check its ranges and assumptions"
    where = (
        f" (the search stopped at {constraint}{': ' + why if why else ''})" if constraint else f" ({why})" * bool(why)
    )
    return f"no instance was found that meets the assumptions{where}; check that they can all hold at once"
