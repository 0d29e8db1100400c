"""A plain evaluator, one outcome at a time in Fractions, to test the fast one against."""

import operator
from fractions import Fraction
from itertools import combinations, permutations
from math import comb

import numpy as np

from sgdcheck.language import laws, model, notation, operators, propositions, terms
from sgdcheck.language.primitives import Call
from sgdcheck.language.traversal import step_at

RATIONAL = {"abs": abs, "max": max, "min": min, "binomial": comb}
COMPARE = {
    "=": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
}


class Undrawn(Exception):
    """An outcome is asked for a draw that it does not have yet."""


class Outcome:
    """Draws made so far. Those that `inherits` accepts come from an outer outcome."""

    def __init__(self, drawn, inherits=lambda key: False, outer=None):
        self.drawn, self.inherits, self.outer = drawn, inherits, outer

    def __getitem__(self, key):
        if self.inherits(key):
            return self.outer[key]
        if key not in self.drawn:
            raise Undrawn(self.drawn, key)
        return self.drawn[key]


def matrix(value):
    array = np.array(value, dtype=object)
    return array.reshape((*array.shape, 1, 1)[:2])


class Reference:
    def __init__(self, instance):
        self.instance = instance

    def law(self, source, indices):
        """Pairs of a probability and the values of the slots."""
        if isinstance(source.law, model.AnyLaw):
            law = self.instance.laws[source]
            return list(zip(law.probabilities, law.outcomes, strict=True))
        bound = {name: matrix(index) for name, index in zip(source.binds, indices, strict=False)}
        if isinstance(source.law, laws.Bernoulli):
            p = self.number(source.law.probability, bound, None)
            return [(weight, (value,)) for weight, value in ((1 - p, 0), (p, 1)) if weight]
        members = range(1, int(self.number(source.law.population, bound, None)) + 1)
        match source.law:
            case laws.WeightedIndex(_, member, weight):
                return [(self.number(weight, {member: matrix(i)}, None), (i,)) for i in members]
            case laws.Subset(_, size):
                chosen = combinations(members, int(self.number(size, bound, None)))
                values = [[int(i in subset) for i in members] for subset in chosen]
            case laws.Permutation():
                values = list(permutations(members))
            case laws.UniformIndex():
                values = list(members)
        return [(Fraction(1, len(values)), (value,)) for value in values]

    def outcomes(self, compute, inherits=lambda key: False, outer=None):
        """`compute` on every outcome of the draws that it asks for, with its probability."""
        pending = [(Fraction(1), {})]
        while pending:
            probability, drawn = pending.pop()
            try:
                yield probability, compute(Outcome(drawn, inherits, outer))
            except Undrawn as missing:
                owner, key = missing.args
                if owner is not drawn:
                    raise
                pending += [(probability * p, {**drawn, key: values}) for p, values in self.law(*key)]

    def number(self, term, bound, outcome):
        return self.value(term, bound, outcome).item()

    def expectation(self, term, bound, outcome):
        times = [self.number(given.time, bound, None) for given in term.given if isinstance(given, model.Past)]
        events = [given for given in term.given if isinstance(given, terms.Proposition)]
        seen = {g: self.value(g, bound, outcome) for g in term.given if isinstance(g, terms.Term)}

        def is_past(key):
            source, indices = key
            if not times or (source.ranges and not indices):
                return False
            return not source.is_timed or indices[0] < max(times)

        def compute(inner):
            fits = all((self.value(given, bound, inner) == value).all() for given, value in seen.items())
            fits = fits and all(self.holds(event, bound, inner) for event in events)
            return self.value(term.body, bound, inner) if fits else None

        kept = [(p, value) for p, value in self.outcomes(compute, is_past, outcome) if value is not None]
        return sum(p * value for p, value in kept) / sum(p for p, _ in kept)

    def holds(self, event, bound, outcome):
        match event:
            case terms.Relation(left, sign, right):
                return COMPARE[sign](self.number(left, bound, outcome), self.number(right, bound, outcome))
            case propositions.In(element, subset):
                return self.value(subset, bound, outcome)[int(self.number(element, bound, outcome)) - 1, 0] == 1
            case propositions.Not(operand):
                return not self.holds(operand, bound, outcome)
        return all(self.holds(part, bound, outcome) for part in event.parts)

    def function(self, term, at, whole):
        key = whole((*term.indices, *(a for a in term.arguments if a.sort == "sample")))
        u = np.array([entry for a in term.arguments if a.sort != "sample" for entry in at(a).flat], dtype=object)
        return matrix(
            [
                u @ f.curvature @ u * Fraction(1, 2)
                + f.slope @ u
                + f.offset
                + sum(jump / 2 * max(u[0] - position, 0) ** 2 for position, jump in f.kinks)
                for f in self.instance.function(term.function, key).entries
            ]
        )

    def value(self, term, bound, outcome):
        def at(part):
            return self.value(part, bound, outcome)

        def whole(parts):
            return tuple(int(at(part).item()) for part in parts)

        def zeros():
            return np.full(whole(terms.ONE if s is None else s for s in term.shape.values()), Fraction(0), object)

        def unit():
            return zeros() + np.eye(len(zeros()), dtype=object)

        match term:
            case terms.Number(value):
                return matrix(value)
            case terms.Symbol():
                return bound[term] if term in bound else matrix(self.instance.values[term])
            case terms.Zero():
                return zeros()
            case terms.Identity():
                return unit()
            case notation.Notation():
                return at(term.meaning)
            case terms.Add(left, right):
                return at(left) + at(right)
            case terms.Negative(operand):
                return -at(operand)
            case terms.Mul(left, right):
                return at(left) * at(right) if left.is_scalar or right.is_scalar else at(left) @ at(right)
            case terms.Quotient(above, below):
                return at(above) / Fraction(at(below).item())
            case terms.Power(base, exponent):
                product = unit()
                for _ in range(whole([exponent])[0]):
                    product = product @ at(base)
                return product
            case terms.Transpose(operand):
                return at(operand).T
            case operators.Trace(operand):
                return matrix(at(operand).trace())
            case terms.Entry(operand, positions):
                return matrix(at(operand)[tuple(p - 1 for p in (*whole(positions), 1)[:2])])
            case operators.Indicator(event):
                return matrix(int(self.holds(event, bound, outcome)))
            case Call(primitive, arguments) if primitive.name in RATIONAL and term.is_scalar:
                return matrix(RATIONAL[primitive.name](*(at(a).item() for a in arguments)))
            case operators.Repeated(index, low, high, body):
                first, last = whole((low, high))
                total = zeros() if isinstance(term, operators.Sum) else unit()
                for inner in ({**bound, index: matrix(i)} for i in range(first, last + 1)):
                    if isinstance(term, operators.Product):
                        factor = self.value(body, inner, outcome)
                        total = factor @ total if term.descending else total @ factor
                    elif term.where is None or self.holds(term.where, inner, outcome):
                        total = total + self.value(body, inner, outcome)
                return total
            case operators.Expectation():
                return self.expectation(term, bound, outcome)
            case operators.At(variable, body, argument):
                return self.value(body, {**bound, variable: at(argument)}, outcome)
            case model.Member(family, indices):
                return matrix(self.instance.member(family, whole(indices)))
            case model.Apply():
                return self.function(term, at, whole)
            case model.Draw(source, which, indices):
                return matrix(outcome[source, whole(indices)][which])
            case model.Image(permutation, position):
                return matrix(at(permutation)[whole([position])[0] - 1, 0])
            case model.Iterate(recurrence, which, time):
                (now,) = whole([time])
                if now < recurrence.first_step:
                    return at(recurrence.starts[which][now - recurrence.first])
                return at(step_at(recurrence, which, terms.as_term(now)))
        raise NotImplementedError(type(term).__name__)
