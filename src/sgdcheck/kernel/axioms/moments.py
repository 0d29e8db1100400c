"""Two classical facts on moment generating functions. Every tail bound is proved from these."""

from __future__ import annotations

from sgdcheck.kernel.normal_form.forms import Unsupported
from sgdcheck.language.conditions import within
from sgdcheck.language.functions import law_of
from sgdcheck.language.laws import Normal
from sgdcheck.language.model import Draw, Past
from sgdcheck.language.operators import Expectation
from sgdcheck.language.primitives.exponential import EXP
from sgdcheck.language.terms import Proposition, Term

Implication = tuple[str, list[Proposition], list[Proposition]]


def hoeffding_lemma(
    rate: Term, value: Term, low: Term, high: Term, mean: Term, past: Past | None = None
) -> Implication:
    _require_fixed(value, rate, low, high, mean)
    given = () if past is None else (past,)
    premises: list[Proposition] = [low <= value, value <= high, Expectation(value, given).equals(mean)]
    bound = EXP(rate * mean + rate**2 * (high - low) ** 2 / 8)
    return "Hoeffding's lemma", premises, [Expectation(EXP(rate * value), given) <= bound]


def normal_exponential(rate: Term, value: Draw) -> Implication:
    _require_fixed(value, rate, *value.indices)
    if not isinstance(law := law_of(value), Normal):
        raise Unsupported(f"{value} is not normal")
    premises = list(within(value.source.ranges, value.indices) if value.indices else ())
    moment = Expectation(EXP(rate * value)).equals(EXP(rate * law.mean + rate**2 * law.variance / 2))
    return "the moment generating function of a normal law", premises, [moment]


def _require_fixed(value: Term, *parameters: Term) -> None:
    if not value.is_scalar or any(parameter.is_random or not parameter.is_scalar for parameter in parameters):
        raise Unsupported("this takes a random scalar, and fixed ones for its parameters")
