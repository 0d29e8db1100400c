"""The rules of the search, and its suggestions of likely facts. To add one, define it in any file of `rules/`."""

from __future__ import annotations

import pkgutil
from bisect import insort
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Literal, TypeAlias, TypeVar

from sgdcheck.kernel.interface import Goal, Poly, Proof
from sgdcheck.language.claims import Hint
from sgdcheck.language.nodes import Node
from sgdcheck.language.traversal import find

GoalPattern: TypeAlias = type[Node] | Callable[[Goal], object]
"""A kind of node that the conclusion must contain, or any test of the goal."""

Count: TypeAlias = Literal["level", "splits", "inductions", "sums", "limits", "suggestions", "restarts"]
"""A field of `Effort`."""

Stage: TypeAlias = Literal["early", "criterion", "induction", "late"]
"""When a suggestion is tried.

early: as soon as the plain certificate fails. It should be cheap, and seldom useless.
criterion: a way to a conclusion that is no relation. It is tried even in a side goal.
induction: with the early ones, if an induction may follow.
late: on an inequality that has resisted everything else.
"""

Attack = TypeVar("Attack", bound=Callable[..., Proof | None])
Proposer = TypeVar("Proposer", bound=Callable[[Goal], Iterator[Hint]])


@dataclass(frozen=True)
class SearchRule:
    name: str
    apply: Callable[..., Proof | None]
    pattern: GoalPattern
    cost: int
    needs: Count | None
    is_final: bool


@dataclass(frozen=True)
class Suggester:
    name: str
    propose: Callable[[Goal], Iterator[Hint]]
    pattern: GoalPattern
    cost: int
    stage: Stage
    if_left: Callable[[Poly], bool] | None


RULES: list[SearchRule] = []
SUGGESTERS: list[Suggester] = []


def rule(
    pattern: GoalPattern = Node, *, cost: int, needs: Count | None = None, final: bool = False
) -> Callable[[Attack], Attack]:
    """Register `function(search, goal, effort)`, which returns a proof or None.

    Rules are tried from the cheapest up. One that `needs` a count of the effort is passed over when that is 0.
    A `final` rule loses nothing, so where its pattern fits, no dearer rule is tried.
    """

    def register(function: Attack) -> Attack:
        insort(RULES, SearchRule(_name(function), function, pattern, cost, needs, final), key=_order)
        return function

    return register


def suggests(
    pattern: GoalPattern = Node, *, cost: int, stage: Stage = "early", if_left: Callable[[Poly], bool] | None = None
) -> Callable[[Proposer], Proposer]:
    """Register `function(goal)`, which yields hints. Each is proved before it is used, so a wrong guess is harmless.

    A hint may lean on those of cheaper suggestions. `if_left` is a further test, of what did not cancel.
    """

    def register(function: Proposer) -> Proposer:
        insort(SUGGESTERS, Suggester(_name(function), function, pattern, cost, stage, if_left), key=_order)
        return function

    return register


def rules_for(goal: Goal) -> Iterator[SearchRule]:
    load_rules()
    return (entry for entry in RULES if _fits(entry.pattern, goal))


def suggestions_for(goal: Goal, stages: list[Stage], left: Poly) -> Iterator[Hint]:
    load_rules()
    for stage in stages:
        for entry in SUGGESTERS:
            if entry.stage == stage and _fits(entry.pattern, goal) and (not entry.if_left or entry.if_left(left)):
                yield from entry.propose(goal)


def _fits(pattern: GoalPattern, goal: Goal) -> bool:
    return bool(find(pattern, goal.conclusion) if isinstance(pattern, type) else pattern(goal))


def _name(function: Callable[..., object]) -> str:
    return function.__name__.replace("_", " ")


def _order(entry: SearchRule | Suggester) -> tuple[int, str]:
    """A tie goes by name, so that the order of imports decides nothing."""
    return entry.cost, entry.name


@cache
def load_rules() -> None:
    """Late and by name, since the rules import the search."""
    package = import_module(f"{__package__}.rules")
    for module in pkgutil.iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")
