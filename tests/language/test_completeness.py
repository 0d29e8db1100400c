"""Every construct has an entry in every table, or is listed here as one that the table does without."""

from importlib import import_module
from itertools import islice
from pkgutil import walk_packages

import pytest

from sgdcheck import language
from sgdcheck.explain.sympy_bridge import to_sympy
from sgdcheck.kernel.normal_form import laws as kernel_laws
from sgdcheck.kernel.normal_form.lowering import normal_form
from sgdcheck.language import model, operators
from sgdcheck.language.conditions import own_conditions
from sgdcheck.language.laws import PopulationLaw
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Notation
from sgdcheck.language.primitives import Call, Lambda, all_primitives
from sgdcheck.language.printing.printer import typeset
from sgdcheck.language.terms import Proposition, Term
from sgdcheck.language.traversal import walk
from sgdcheck.numerics.exact import laws as exact_laws
from sgdcheck.numerics.exact.evaluation import evaluator as exact
from sgdcheck.numerics.exact.evaluation import primitives as exact_primitives
from sgdcheck.numerics.montecarlo import evaluation, samplers, scope  # noqa: F401  (`evaluation` loads the rules)
from sgdcheck.numerics.montecarlo import primitives as float_primitives
from support.random_terms import random_terms

ABSTRACT = {Term, Proposition, Notation, model.Declared, model.Law, PopulationLaw, model.Indexed}
ABSTRACT |= {Node, operators.Repeated, operators.Mapping}


def constructs(base):
    modules = [import_module(module.name) for module in walk_packages(language.__path__, "sgdcheck.language.")]
    classes = {value for module in modules for value in vars(module).values() if isinstance(value, type)}
    return {kind for kind in classes if issubclass(kind, base)} - ABSTRACT


TABLES = {
    "printing": (typeset, Node, set()),
    "conditions": (own_conditions, Node, set()),
    "normal form": (normal_form, Term, set()),
    "SymPy": (to_sympy, Term, set()),
    # A function is not a value: the rule of the primitive that takes it evaluates its body.
    "enumeration": (exact.value_rules, Term, {Lambda}),
    "sampling": (scope.value_rules, Term, {Lambda, operators.Limit, model.Previous}),  # a step binds its Previous
    # Nothing is known of any law, and an instance makes one up.
    "averages": (kernel_laws.average, model.Law, {model.AnyLaw}),
    "outcomes": (exact_laws.outcomes_of, model.Law, {model.AnyLaw}),
    "samplers": (samplers.sampler_for, model.Law, set()),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_has_a_rule_for_every_construct(name):
    table, base, unsupported = TABLES[name]
    assert {kind for kind in constructs(base) if table.dispatch(kind) is table.dispatch(object)} == unsupported


@pytest.mark.parametrize("judge", [exact_primitives, float_primitives])
def test_a_numeric_judge_has_a_value_for_every_primitive(judge):
    assert set(judge.VALUES) == set(all_primitives())


def test_the_random_terms_have_every_construct():
    nodes = list(walk(*islice(random_terms(0), 2000)))
    takes_function = any("function" in primitive.signature.takes for primitive in all_primitives())
    missing = (constructs(Term) | constructs(model.Law)) - set(map(type, nodes))
    assert missing == (set() if takes_function else {Lambda})
    calls = {(node.primitive, node.is_lifted) for node in nodes if isinstance(node, Call)}
    assert calls >= {(f, lifted) for f in all_primitives() for lifted in (False, f.signature.is_pointwise)}
