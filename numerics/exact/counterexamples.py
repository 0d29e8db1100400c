"""A failing instance in the author's own symbols, worked through so that a reader can check it by hand."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import prod

import numpy as np

from sgdcheck.language.model import Apply, Draw, Iterate, Member, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Covariance, Named, Probability, Series, Variance
from sgdcheck.language.operators import Expectation, Gradient, Limit, OperatorInverse, Sum
from sgdcheck.language.propositions import All
from sgdcheck.language.terms import Proposition, Relation, Symbol, Term, as_terms
from sgdcheck.numerics.exact import display
from sgdcheck.numerics.exact.display import joined, shown, words
from sgdcheck.numerics.exact.errors import NoValue
from sgdcheck.numerics.exact.evaluation.evaluator import Budget, Evaluator
from sgdcheck.numerics.exact.evaluation.margins import outcomes
from sgdcheck.numerics.exact.evaluation.tensors import Axes, Tensor, to_value, union
from sgdcheck.numerics.exact.evaluation.truth import holds, margins
from sgdcheck.numerics.exact.evidence import Cell, Counterexample, WorkedRow, WorkedTable
from sgdcheck.numerics.exact.instance import NEVER, FiniteLaw, Instance
from sgdcheck.numerics.exact.workings import probability, worked_out
from sgdcheck.numerics.problem.groups import Problem

_MOST_OUTCOMES = 16
_MOST_ROWS = 14
_WORTH_A_ROW = Named | Expectation | Variance | Covariance | Probability | Iterate | Gradient | Apply | Limit | Series


def describe(problem: Problem, instance: Instance, budget: Budget) -> Counterexample:
    evaluator = Evaluator(instance, (problem.conclusion,), Budget(budget.outcomes, 10 * budget.work))
    failing = _failing_part(evaluator, problem.conclusion)
    margin = next(margin for margin in margins(evaluator, failing, {}) if margin.truth() is False)
    rows = list(given_values(evaluator, problem))
    lhs, rhs, note = words("false"), words("true"), ""
    workings: tuple[Cell, ...] = ()
    outcome = margin.failing_outcome()
    if isinstance(failing, Relation):
        sides = [evaluator.value(side, {}) for side in (failing.left, failing.right)]
        outcome = {axis: 0 for side in sides for axis in side.axes} | outcome
        lhs, rhs = (display.value(to_value(side.at(outcome), len(failing.left.shape.sizes))) for side in sides)
        workings = worked_out(evaluator, failing.left, outcome, lhs), worked_out(evaluator, failing.right, outcome, rhs)
        note = _note(failing, margin.value.at(outcome))
        if failing is not problem.conclusion:
            note = f"The part that fails is {shown(failing).text}. {note}".strip()
    else:
        note = f"It is false that {shown(failing).text}."
    if drawn := [
        joined(shown(draw), " = ", _drawn_value(draw, value.at(outcome)))
        for draw, value in _draws(evaluator, tuple(outcome))
    ]:
        rows.append((words("outcome"), display.listing(drawn)))
    return Counterexample(
        values={name.text: value.text for name, value in rows},
        lhs=lhs.text,
        rhs=rhs.text,
        latex_values={name.latex: value.latex for name, value in rows},
        latex_lhs=lhs.latex,
        latex_rhs=rhs.latex,
        note=note,
        table=_table(evaluator, failing),
        workings=workings,
    )


def _failing_part(evaluator: Evaluator, conclusion: Proposition) -> Proposition:
    while isinstance(conclusion, All):
        conclusion = next(part for part in conclusion.parts if holds(evaluator, part) is False)
    return conclusion


def _note(relation: Relation, gap: Tensor) -> str:
    if gap.shape == (1, 1) or relation.operator in ("=", "!=") or relation.left.is_scalar:
        return ""
    order = "The right side minus the left" if relation.operator in ("<=", "<") else "The left side minus the right"
    wanted = "positive definite" if relation.operator in ("<", ">") else "positive semidefinite"
    fault = "symmetric" if (abs((gap - gap.T).signs()) == 1).any() else wanted
    return f"{order} is {display.value(to_value(gap, 2)).text}, which is not {fault}."


def given_values(evaluator: Evaluator, problem: Problem) -> Iterator[tuple[Cell, Cell]]:
    instance = evaluator.instance
    for symbol, value in sorted(instance.values.items(), key=lambda pair: not pair[0].is_integer):
        yield shown(symbol), display.box(np.asarray(value)) if symbol.kind == "convex set" else display.value(value)
    for family, table in instance.members.items():
        is_endless = family not in instance.rules and [span.high for span in family.ranges] == [None]
        for indices, value in table.items():
            name = shown(Member(family, as_terms(indices)))
            yield (
                joined(name, words(" and later")) if is_endless and indices == max(table) else name,
                display.value(value),
            )
    for family, formula in instance.rules.items():
        yield shown(Member(family, family.binds)), shown(formula)
    for source, law in instance.laws.items():
        names = [shown(Symbol(slot.name)) for slot in source.slots]
        yield joined(words("law of "), display.together(names)), _law(law)
    for function, members in instance.functions.items():
        for key, member in members.items():
            yield display.function(function, key, member)
    for source, oracle in instance.oracles.items():
        for which, mean in enumerate(oracle.means):
            noise = joined(
                " + ",
                Cell("sqrt(", r"\sqrt{"),
                shown(oracle.variance),
                Cell(") ", "}"),
                Cell("noise", r"\,\text{noise}"),
            )
            until = words("" if oracle.quiet_from == NEVER else f", with no noise from time {oracle.quiet_from} on")
            is_noisy = oracle.quiet_from > -NEVER
            yield (
                shown(Draw(source, which, source.binds)),
                joined(shown(mean), *((noise, words(" (root rounded down)"), until) if is_noisy else ())),
            )
        if oracle.quiet_from > -NEVER:
            yield joined(words("noise of "), shown(Symbol(source.slots[0].name))), _law(oracle.noise)


def _law(law: FiniteLaw) -> Cell:
    """Equal outcomes are listed once."""
    merged: dict[Cell, Fraction] = {}
    for chance, outcome in zip(law.probabilities, law.outcomes, strict=True):
        cell = display.together([display.value(value) for value in outcome])
        merged[cell] = merged.get(cell, 0) + chance
    return display.listing(
        [joined(cell, words(" with probability "), display.value(p)) for cell, p in merged.items()], "; "
    )


def _draws(evaluator: Evaluator, axes: Axes) -> list[tuple[Draw, Tensor]]:
    """The draws that these axes stand for."""
    found = []
    for key, values in list(evaluator.memory.items()):
        source = key[0]
        if isinstance(source, Source) and values[0].axes and values[0].axes[0] in axes:
            for which, value in enumerate(values):
                draw = Draw(source, which, as_terms(key[1]))
                value = evaluator.value(draw, {}) if source.oracle else value
                found += [(draw, value)] * all(axis in axes for axis in value.axes)
    return found


def _drawn_value(term: Term, value: Tensor) -> Cell:
    if term.sort == "set":
        members = [words(str(place)) for place, inside in enumerate(value.array.flat, 1) if inside]
        return joined(Cell("{", r"\{"), display.listing(members), Cell("}", r"\}"))
    if term.sort == "permutation":
        return display.together([words(str(image)) for image in value.array.flat])
    return display.value(to_value(value, len(term.shape.sizes)))


def _main_subterms(node: Node, found: dict[Term, None], seen: set[Node]) -> dict[Term, None]:
    """Inner ones first, and only as the author wrote them."""
    if node not in seen and isinstance(node, Term | Proposition):
        seen.add(node)
        for child in node.children:
            _main_subterms(child, found, seen)
        if isinstance(node, Expectation):
            found[node.body] = None
        if isinstance(node, _WORTH_A_ROW | Sum | OperatorInverse):
            found[node] = None
    return found


def _table(evaluator: Evaluator, failing: Proposition) -> WorkedTable:
    terms = _main_subterms(failing, {}, set())
    terms.update(dict.fromkeys(side for side in failing.children if isinstance(side, Term) and side.is_random))
    values: dict[Term, Tensor] = {}
    for term in terms:
        if not isinstance(term, Draw) and all(symbol in evaluator.instance.values for symbol in term.free_symbols):
            try:
                values[term] = evaluator.value(term, {})
            except NoValue:
                continue
    fixed = [WorkedRow(shown(term), (_drawn_value(term, value),)) for term, value in values.items() if not value.axes]
    random = [(term, value) for term, value in values.items() if value.axes][-_MOST_ROWS:]
    axes = tuple({axis: None for _, value in random for axis in value.axes})
    if not axes or prod(axis.size for axis in axes) > _MOST_OUTCOMES or any(axis.quadrature for axis in axes):
        return WorkedTable(tuple(fixed[-_MOST_ROWS:]))
    listed = list(outcomes(random[0][1].spread(union([axes]))))
    rows = [
        WorkedRow(shown(term), tuple(_drawn_value(term, value.at(outcome)) for outcome in listed))
        for term, value in (*_draws(evaluator, axes), *random)
    ]
    return WorkedTable(tuple(fixed[-_MOST_ROWS:]), tuple(display.value(probability(o)) for o in listed), tuple(rows))
