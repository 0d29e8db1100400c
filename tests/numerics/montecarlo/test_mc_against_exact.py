"""The two numeric judges share no evaluation code. On random terms, the exact value lies in our intervals."""

from itertools import islice
from math import lcm

import numpy as np
import pytest

from sgdcheck import E, inner
from sgdcheck.language.terms import Relation, Symbol
from sgdcheck.numerics.exact import values as evaluator
from sgdcheck.numerics.exact.building.instances import instances_of
from sgdcheck.numerics.exact.errors import OutOfReach, Undefined
from sgdcheck.numerics.exact.instance import floats
from sgdcheck.numerics.montecarlo.errors import NotSampled
from sgdcheck.numerics.montecarlo.estimators import plan_for
from sgdcheck.numerics.montecarlo.evaluation import Scope, evaluate, float_settings
from sgdcheck.numerics.montecarlo.expectations import is_exact
from sgdcheck.numerics.montecarlo.experiment import Experiment, Goal
from sgdcheck.numerics.montecarlo.ranges import extents
from sgdcheck.numerics.montecarlo.scope import Budget
from sgdcheck.numerics.montecarlo.tables import ATOMS, LargeInstance, Table
from support.random_terms import FEATURES, random_terms

# Each judge has unknown functions and oracles of its own kind, and sampling shows no limit.
SHARED = [feature for feature in FEATURES if feature not in ("functions", "oracles", "limits")]
TRUTH = Symbol("truth")


def in_floats(exact):
    """Unequal probabilities become repeated atoms."""
    instance = LargeInstance()
    for symbol, value in exact.values.items():
        instance.assign(symbol, floats(value))
    for family, members in exact.members.items():
        table = Table.of([floats(members[key]) for key in sorted(members)])
        instance.tables[family] = Table(table.entries, extents(family.ranges, Scope(instance)))
    count = lcm(*(weight.denominator for law in exact.laws.values() for weight in law.probabilities))
    instance.assign(ATOMS, count)
    for source, law in exact.laws.items():
        repeats = [int(weight * count) for weight in law.probabilities]
        for which, slot in enumerate(source.slots):
            instance.tables[source, slot] = Table.of(
                np.repeat([floats(outcome[which]) for outcome in law.outcomes], repeats, axis=0), first=0
            )
    return instance


def compare(term, seed):
    """What sampling finds of the true value of E|term|^2; None if either judge cannot tell."""
    mean = E(inner(term, term))
    try:
        exact = instances_of(mean, 3, seed)[-1]
        truth = float(evaluator.evaluate(mean, exact))
        instance = in_floats(exact)
        instance.assign(TRUTH, truth)
        scope = Scope(instance, Budget(1e8))
        if is_exact(mean):
            assert evaluate(mean, scope) == pytest.approx(truth, rel=1e-7, abs=1e-12), term
        plan = plan_for(Relation(mean, "=", TRUTH))
        with float_settings():
            return Experiment(plan, scope, (seed,), Goal(0.05, 1e-6, max_samples=20000)).run({}).finding
    except (NotSampled, OutOfReach, Undefined):
        return None


def test_exact_means_of_random_terms_are_consistent_with_sampling():
    terms = (term for term in random_terms(0, features=SHARED) if term.is_random)
    findings = [compare(term, seed) for seed, term in enumerate(islice(terms, 80))]
    assert "contradicted" not in findings
    assert findings.count("doubtful") <= 1
    assert findings.count("consistent") >= 55
