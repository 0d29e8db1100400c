"""Accepted certificates, corrupted in one place or put to another goal, are refused."""

from dataclasses import fields, replace
from random import Random

import pytest

import sgdcheck as sc
from sgdcheck import E, for_every, norm, span, total, tr
from sgdcheck.kernel.logic.certificates import (
    Combination,
    Conditioned,
    Copy,
    Given,
    Multiple,
    Product,
    Square,
    Step,
    Total,
)
from sgdcheck.kernel.normal_form.coefficients import ONE, Coefficient
from sgdcheck.kernel.normal_form.forms import ACTUAL, Poly, constant, named
from sgdcheck.language.claims import Statement
from sgdcheck.prover.prove import theorem_of
from support.kernel_kit import A, Bench, G, H, N, X, Y, a, accepts, by, c, f, i, is_refuted, p, q, t, u, v, x


def corrupted(value):
    """Every way to change one part of a step: a sign, a size, a term left out, or another hypothesis."""
    if isinstance(value, Coefficient):
        yield from (-value, value * Coefficient.of(2), value + ONE)
    elif isinstance(value, Poly):
        yield from (value.scaled(Coefficient.of(2)), value + constant(1), Poly(list(value)[1:]))
    elif isinstance(value, tuple):
        for place, item in enumerate(value):
            yield from ((*value[:place], new, *value[place + 1 :]) for new in corrupted(item))
            if isinstance(item, tuple):
                yield value[:place] + value[place + 1 :]
    elif isinstance(value, Step):
        if isinstance(value, Given):
            yield from (replace(value, number=value.number + shift) for shift in (-1, 1))
        if isinstance(value, Combination) and len(value.terms) > 1:
            (first, one), (second, other), *rest = value.terms
            if first != second:
                yield Combination(((first, other), (second, one), *rest))
        for field in fields(value):
            inner = getattr(value, field.name)
            yield from (replace(value, **{field.name: new}) for new in corrupted(inner))
            if isinstance(inner, Step):
                yield inner


def variance_bound():
    bench = Bench(E(X).equals(p), E(X**2) <= q)
    square = Total(Square(bench.form(X - p)), (ACTUAL,))
    terms = ((ONE, square), (bench.coefficient(2 * p), bench.given(0)), (ONE, bench.given(1)))
    return bench, Combination(terms), p**2 <= q


def weighted_sum():
    bench = Bench(for_every(span(i, 1, N), a[i] * X >= c[i]), Y >= 1, p > 0)
    step = Product(Total(bench.given(0), (named(i),)), bench.given(1))
    return bench, Combination(((bench.coefficient(p), step),)), p * (Y - 1) * total(a[i] * X - c[i], i, 1, N) >= 0


def congruence():
    bench = Bench(H >= G, (A * v).equals(v))
    square = Square(bench.form(u), ((bench.row, bench.given(0)),))
    equation = Total(Multiple(bench.given(1), bench.form(u)), (bench.row,))
    step = Combination(((ONE, square), (Coefficient.of(-3), equation)))
    return bench, step, u.T * (H - G) * u >= 3 * u.T * (A * v - v)


def conditioned_copy():
    bench = Bench(x >= p, Y >= 0, t >= 1)
    copied = Copy(bench.given(0), bench.draw(x), bench.draw(x[t]))
    return bench, Conditioned(Product(copied, bench.given(1)), (x[t],)), (x[t] - p) * E(Y) >= 0


@pytest.mark.parametrize("made", [variance_bound, weighted_sum, congruence, conditioned_copy])
def test_every_corruption_of_a_certificate_is_refused(made):
    bench, step, conclusion = made()
    assert bench.shows(step, conclusion)
    changed = list(corrupted(step))
    assert len(changed) >= 8
    assert [each for each in changed if bench.shows(each, conclusion)] == []


# A true statement, a false one that is nearly it, and the hypotheses.
FOUND_BY_SEARCH = {
    "Young": (
        2 * u.T * v <= p * norm(u) ** 2 + norm(v) ** 2 / p,
        3 * u.T * v <= p * norm(u) ** 2 + norm(v) ** 2 / p,
        p > 0,
    ),
    "Jensen": (E(X) ** 2 <= E(X**2), E(X) ** 2 <= E(X**2) / 2),
    "trace pairing": (tr(H * G) >= 0, tr(H * G) >= tr(H), H >= 0, G >= 0),
    "descent": (
        f(u - f.gradient(u) / p) <= f(u) - norm(f.gradient(u)) ** 2 / (2 * p),
        f(u - f.gradient(u) / p) <= f(u) - norm(f.gradient(u)) ** 2 / p,
        sc.smooth(f, p),
        p > 0,
    ),
}


@pytest.mark.parametrize("name", FOUND_BY_SEARCH)
def test_no_corruption_of_a_certificate_proves_a_false_goal(name):
    true, false, *hypotheses = FOUND_BY_SEARCH[name]
    assert is_refuted(false, *hypotheses)
    theorem = theorem_of(Statement(true, tuple(hypotheses)))
    assert not accepts(theorem.goal.showing(false), theorem.proof)
    (certificate,), random = theorem.proof.arguments, Random(0)
    for _ in range(40):
        step = certificate.step
        for _ in range(random.randint(1, 3)):
            step = random.choice([*corrupted(step), step])
        assert not accepts(theorem.goal.showing(false), by(step))


@pytest.mark.parametrize("name", ["Young", "trace pairing", "descent"])
def test_a_proof_is_refused_without_a_hypothesis_that_it_uses(name):
    true, _, *hypotheses = FOUND_BY_SEARCH[name]
    theorem = theorem_of(Statement(true, tuple(hypotheses)))
    weaker = tuple(each for each in theorem.goal.hypotheses if each is not hypotheses[0])
    assert not accepts(replace(theorem.goal, hypotheses=weaker), theorem.proof)
