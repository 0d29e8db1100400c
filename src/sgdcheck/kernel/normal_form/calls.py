"""The atoms that stand for calls of primitives, and what their records say of them as polynomials for z3."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal, TypeAlias

from sgdcheck.kernel.normal_form.coefficients import Coefficient
from sgdcheck.kernel.normal_form.forms import Affine, Atom, Component, Unsupported, flatten
from sgdcheck.language.primitives import Call, Primitive, primitive_named
from sgdcheck.language.primitives.elementary import ABS, BINOMIAL, SQRT
from sgdcheck.language.propositions import ForAll, conjuncts
from sgdcheck.language.terms import (
    Add,
    Mul,
    Negative,
    Number,
    Power,
    Proposition,
    Quotient,
    Relation,
    Term,
    constant_value,
)
from sgdcheck.language.traversal import find

Sign: TypeAlias = Literal["=", "!=", ">=", ">"]
SignRule: TypeAlias = list[tuple[Coefficient, Sign]]
"""Each is `value sign 0`. The last follows from the others."""

OWN_HEADS = {SQRT: "sqrt", ABS: "abs", BINOMIAL: "binomial"}
"""The primitives that the normal form has rewriting rules for. Any other is an atom with the head `call`."""

_SIGNS: dict[str, Sign] = {"=": "=", "!=": "!=", ">=": ">=", ">": ">", "<=": ">=", "<": ">"}


def primitive_of(atom: Atom) -> Primitive | None:
    if atom.head == "call":
        return primitive_named(atom.detail[0])
    return next((primitive for primitive, head in OWN_HEADS.items() if head == atom.head), None)


def unknown(atom: Atom) -> Coefficient:
    return Coefficient.generator(Component((), (atom,)))


def number(affine: Affine) -> Coefficient:
    total = Coefficient.of(affine.constant)
    for term, weight in affine.terms.items():
        total += Coefficient.of(weight) * unknown(term if isinstance(term, Atom) else Atom("index", (term.affine,)))
    return total


def scalar_argument(atom: Atom, position: int) -> Coefficient:
    argument = atom.args[position]
    return number(argument) if isinstance(argument, Affine) else flatten(argument.body)


@lru_cache(maxsize=2**8)
def known_values(primitive: Primitive) -> dict[tuple[object, ...], Coefficient]:
    """From facts such as exp(0) = 1, which the normal form rewrites by."""
    values: dict[tuple[object, ...], Coefficient] = {}
    for fact in primitive.generic_call.facts if primitive.signature.is_of_scalars else ():
        match fact:
            case Relation(Call(called, arguments), "=", Number(value)) if called is primitive:
                if None not in (point := tuple(map(constant_value, arguments))):
                    values[point] = Coefficient.of(value)
    return values


@lru_cache(maxsize=2**12)
def polynomial_facts(atom: Atom, other: Atom | None = None) -> tuple[SignRule, ...]:
    """The facts of a `call` atom that are polynomial in its value and its arguments.

    With another such atom, those that quantify over one real: for exp(a) and exp(b), the fact that
    exp(x) >= exp(y) (1 + x - y) for all y, at x = a and y = b. Any other fact is left to `cite`.
    """
    call = primitive_named(atom.detail[0]).generic_call
    values = _values(atom, call)
    sign_rules = []
    for fact in (part for stated in call.facts for part in conjuncts(stated)):
        variables, premises, body = fact.values() if isinstance(fact, ForAll) else ((), (), fact)
        for instance in _instances(fact, variables, other):
            try:
                sign_rules.append([_signed(part, {**values, **instance}) for part in (*call.domain, *premises, body)])
            except Unsupported:
                continue
    return tuple(sign_rules)


def _values(atom: Atom, call: Call) -> dict[Term, Coefficient]:
    arguments = {argument: scalar_argument(atom, position) for position, argument in enumerate(call.arguments)}
    return {**arguments, call: unknown(atom)}


def _instances(fact: Proposition, variables: Sequence[Term], other: Atom | None) -> Iterator[dict[Term, Coefficient]]:
    if other is None and not variables:
        yield {}
    elif other is not None and len(variables) == 1 and variables[0].sort == "real":
        call = primitive_named(other.detail[0])(*variables)
        if not call.fault and call.is_scalar and call in find(Call, fact):
            yield _values(other, call)


def _signed(relation: Proposition, values: Mapping[Term, Coefficient]) -> tuple[Coefficient, Sign]:
    if not isinstance(relation, Relation):
        raise Unsupported(f"{relation} is no relation")
    gap = _polynomial(relation.left, values) - _polynomial(relation.right, values)
    return -gap if "<" in relation.operator else gap, _SIGNS[relation.operator]


def _polynomial(term: Term, values: Mapping[Term, Coefficient]) -> Coefficient:
    if term in values:
        return values[term]
    if (value := constant_value(term)) is not None:
        return Coefficient.of(value)
    match term:
        case Add(left, right):
            return _polynomial(left, values) + _polynomial(right, values)
        case Negative(operand):
            return -_polynomial(operand, values)
        case Mul(left, right):
            return _polynomial(left, values) * _polynomial(right, values)
        case Quotient(numerator, denominator) if divisor := constant_value(denominator):
            return _polynomial(numerator, values) * Coefficient.of(1 / divisor)
        case Power(base, Number(exponent)) if exponent.denominator == 1 and exponent > 0:
            return _polynomial(base, values) ** int(exponent)
    raise Unsupported(f"{term} is no polynomial")
