"""What each record claims, against the values that the two numeric judges compute by rules of their own."""

import pickle
from itertools import permutations

import numpy as np
import pytest
import sympy

import sgdcheck as sc
from sgdcheck.language.claims import Statement
from sgdcheck.language.conditions import conditions
from sgdcheck.language.notation import SquaredNorm
from sgdcheck.language.operators import Expectation
from sgdcheck.language.primitives import Lambda, all_primitives
from sgdcheck.language.primitives.exponential import EXP
from sgdcheck.language.propositions import ForAll, conjuncts
from sgdcheck.language.terms import Relation, Symbol
from sgdcheck.language.traversal import find
from sgdcheck.numerics.exact import values as exact
from sgdcheck.numerics.exact.building.instances import instances_of
from sgdcheck.numerics.exact.errors import OutOfReach, Undefined
from sgdcheck.numerics.exact.evaluation.primitives import VALUES as EXACT_VALUES
from sgdcheck.numerics.exact.instance import floats
from sgdcheck.numerics.montecarlo.evaluation import Scope, evaluate
from sgdcheck.numerics.montecarlo.primitives import VALUES as FLOAT_VALUES
from sgdcheck.numerics.montecarlo.tables import LargeInstance

d = sc.sizes("d")
ROUNDING = 1e-9
every_primitive = pytest.mark.parametrize("primitive", all_primitives(), ids=str)
every_pointwise = pytest.mark.parametrize(
    "primitive", [f for f in all_primitives() if f.signature.is_pointwise], ids=str
)


def argument(role, name):
    if role == "function":
        point = sc.vectors("w", d)
        return Lambda(point, SquaredNorm(point - sc.vectors(name, d)))
    if role == "convex set":
        return sc.convex_set(name, d)
    if role in ("square", "matrix"):
        return sc.symmetric(name, d) if role == "square" else sc.matrices(name, d, d)
    return sc.vectors(name, d) if role == "vector" else sc.integers(name) if role == "integer" else sc.reals(name)


def arguments_of(primitive, letters="xyz"):
    """Called x, y and z, as a record's own quantified variables may be."""
    return [argument(role, letter) for role, letter in zip(primitive.signature.takes, letters, strict=False)]


def in_floats(term, instance):
    large = LargeInstance()
    for symbol, value in instance.values.items():
        large.assign(symbol, floats(value))
    return evaluate(term, Scope(large))


def exactly(term, instance):
    return floats(exact.evaluate(term, instance))


def is_met(operator, gap):
    gap = np.atleast_2d(np.squeeze(np.asarray(gap, dtype=float)))
    if operator in ("=", "!="):
        return (np.abs(gap).max() <= ROUNDING) == (operator == "=")
    least = np.linalg.eigvalsh(-gap if "<" in operator else gap).min()
    return least >= -ROUNDING if "=" in operator else least > 0


def failures(proposition, assuming=()):
    """The judges in which it fails at some random values. Its quantified variables get random values too."""
    while isinstance(proposition, ForAll):
        proposition, assuming = proposition.body, (*assuming, *proposition.premises)
    if not isinstance(proposition, Relation):
        instances = instances_of(Statement(proposition, tuple(assuming)), 12)
        assert instances, f"{proposition} was never evaluated"
        return {exactly for instance in instances if exact.holds(proposition, instance) is False}
    gap, failed, tried = proposition.left - proposition.right, set(), 0
    for instance in instances_of(Statement(proposition, (*assuming, *conditions(proposition))), 12):
        try:
            gaps = {judge: judge(gap, instance) for judge in (exactly, in_floats)}
        except (OutOfReach, Undefined):  # such as a derivative at a kink
            continue
        failed |= {judge for judge, value in gaps.items() if not is_met(proposition.operator, value)}
        tried += 1
    assert tried, f"{proposition} was never evaluated"
    return failed


def claims_of(primitive):
    """Each with what it assumes."""
    arguments = arguments_of(primitive)
    call = primitive(*arguments)
    yield from ((part, call.domain) for fact in call.facts for part in conjuncts(fact))
    sizes = [argument >= 0 for argument in arguments if argument.is_integer]  # as in the random terms
    yield from ((condition, [*sizes, d >= 1]) for condition in primitive(*primitive.sample(*arguments)).domain)
    if call.defined_entry is not None:
        yield (call.entry(*call.positions) if call.positions else call).equals(call.defined_entry), call.domain
    if primitive.derivative is not None:
        for variable, slope in zip(arguments, primitive.derivative(*arguments), strict=True):
            if isinstance(variable, Symbol) and not variable.is_integer:
                yield sc.gradient(call, variable).equals(slope), call.domain
    if primitive.curvature is not None:
        others = arguments_of(primitive, "pqr")
        middle = primitive(*((first + second) / 2 for first, second in zip(arguments, others, strict=True)))
        chord = (call + primitive(*others)) / 2
        yield middle <= chord if primitive.curvature == "convex" else middle >= chord, ()


@every_primitive
def test_a_record_is_true(primitive):
    assert [claim for claim, assuming in claims_of(primitive) if failures(claim, assuming)] == []


@every_primitive
def test_a_fact_takes_no_expectation_and_captures_no_argument(primitive):
    for letters in permutations("xyz"):
        call = primitive(*arguments_of(primitive, letters))
        assert not find(Expectation, *call.facts)
        assert all(set(call.free_symbols).isdisjoint(claim.variables) for claim in find(ForAll, *call.facts))


@pytest.mark.parametrize(
    "field",
    [{"facts": lambda x: [EXP(x) >= 1 + 2 * x]}, {"derivative": lambda x: [x * EXP(x)]}, {"curvature": "concave"}],
)
def test_a_false_record_is_noticed(field, new_primitive, monkeypatch):
    wrong = new_primitive(f"wrong {next(iter(field))}", **field)
    for table in (EXACT_VALUES, FLOAT_VALUES):
        monkeypatch.setitem(table, wrong, table[EXP])
    ((claim, assuming),) = claims_of(wrong)
    assert exactly in failures(claim, assuming)


@every_pointwise
def test_a_pointwise_function_and_its_derivative_lift_entry_by_entry(primitive):
    i, j = sc.indices("i j")
    A, c, W = sc.matrices("A", d, d), sc.reals("c"), sc.matrices("W", d, d)
    others = [c] * (len(primitive.signature.takes) - 1)
    lifted, scalar = primitive(A, *others), primitive(A.entry(i, j), *others)
    assert not failures(lifted.entry(i, j).equals(scalar))
    if primitive.derivative is not None:
        slopes = [W.entry(i, j) * slope for slope in primitive.derivative(A.entry(i, j), *others)]
        assert not failures(sc.gradient(sc.inner(W, lifted), A).entry(i, j).equals(slopes[0]), lifted.domain)
        if others:
            summed = sc.total(sc.total(sum(slopes[2:], slopes[1]), i, 1, d), j, 1, d)
            assert not failures(sc.gradient(sc.inner(W, lifted), c).equals(summed), lifted.domain)


@every_pointwise
def test_sympy_has_the_same_function_and_lifts_it(primitive):
    if primitive.sympy is None:
        with pytest.raises(sympy.SympifyError):
            sc.to_sympy(primitive(*arguments_of(primitive)))
        return
    u, others = sc.vectors("u", 2), [3] * (len(primitive.signature.takes) - 1)
    shown = sc.to_sympy(primitive(u, *others)).as_explicit().subs(sc.to_sympy(u), sympy.ImmutableMatrix([2, 5]))
    (instance,) = instances_of(u, 1)
    assert [float(entry) for entry in shown] == pytest.approx(
        [float(exactly(primitive(x, *others), instance)) for x in (2, 5)]
    )


@every_primitive
def test_a_call_survives_pickling(primitive):
    call = primitive(*arguments_of(primitive))
    assert pickle.loads(pickle.dumps(call)) is call


def test_a_name_has_one_record():
    with pytest.raises(ValueError, match="already a function called exp"):
        type(EXP)(**vars(EXP))
