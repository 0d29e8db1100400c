"""Rules are found by their patterns, and tried in the order of their costs."""

import pytest

from sgdcheck import have
from sgdcheck.kernel.interface import Goal, Poly
from sgdcheck.language.terms import Power
from sgdcheck.prover import registry
from sgdcheck.prover.budgets import ALGEBRA, Effort
from sgdcheck.prover.search import GiveUp, Search
from support.kernel_kit import p, q

registry.load_rules()


@pytest.fixture
def tried(monkeypatch):
    """The costs of the rules that a search tries, given only those with these keywords."""

    def search(goal, effort, *rules):
        monkeypatch.setattr(registry, "RULES", [])
        costs = []
        for keywords in rules:
            registry.rule(**keywords)(lambda *_, cost=keywords["cost"]: costs.append(cost))
        Search(lambda _: None).solve(goal, effort)
        return costs

    return search


def test_rules_are_tried_from_the_cheapest_up_where_their_patterns_fit(tried):
    rules = [{"cost": 3}, {"cost": 1, "pattern": Power}, {"cost": 2, "pattern": lambda goal: goal.hypotheses}]
    assert tried(Goal((q > 0,), p**2 >= q), Effort(), *rules) == [1, 2, 3]
    assert tried(Goal((), p >= q), Effort(), *rules) == [3]


def test_a_rule_needs_its_effort_and_a_final_one_ends_the_list(tried):
    rules = [{"cost": 1, "needs": "splits"}, {"cost": 2, "final": True}, {"cost": 3}]
    assert tried(Goal((), p >= q), Effort(), *rules) == [1, 2]
    assert tried(Goal((), p >= q), ALGEBRA, *rules) == [2]


def test_a_rule_may_give_up_for_the_dearer_ones(tried):
    def hopeless(goal):
        raise GiveUp("nothing is left to try")

    assert tried(Goal((), p >= q), Effort(), {"cost": 1}, {"cost": 2, "pattern": hopeless}, {"cost": 3}) == [1]


def test_suggestions_come_by_stage_and_then_by_cost(monkeypatch):
    monkeypatch.setattr(registry, "SUGGESTERS", [])
    for cost, stage in [(3, "early"), (1, "late"), (2, "early"), (4, "induction")]:
        registry.suggests(cost=cost, stage=stage)(lambda _, cost=cost: [have(p >= cost)])
    hints = registry.suggestions_for(Goal((), p >= q), ["early", "late"], Poly())
    assert list(hints) == [have(p >= 2), have(p >= 3), have(p >= 1)]


def test_every_rule_and_suggestion_says_what_it_does():
    functions = [entry.apply for entry in registry.RULES] + [entry.propose for entry in registry.SUGGESTERS]
    assert functions and [function for function in functions if not function.__doc__] == []
