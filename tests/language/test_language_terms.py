"""Shapes, faults, sharing, and numbers as users type them."""

import inspect
import pickle
from fractions import Fraction

import numpy as np
import pytest

import sgdcheck as sc
from sgdcheck import E, total, tr
from sgdcheck.language.terms import SCALAR, Number, Shape, Zero, as_term, constant_value

N, M, d = sc.sizes("N M d")
i, t = sc.indices("i t")
p = sc.reals("p")
u, v = sc.vectors("u v", d)
A, R = sc.matrices("A", d, d), sc.matrices("R", N, d)
a = sc.family("a", N)
X, x, z = sc.draw("X"), sc.draw("x", d, over=sc.span(t, 1)), sc.sample("z")
S, f = sc.subset("S", N, M), sc.function("f", d)


@pytest.mark.parametrize(
    ("term", "shape"),
    [
        (u.T * v, SCALAR),
        (u * v.T, Shape(d, d)),
        (R * u, Shape(N)),
        (u.T * R.T, Shape(None, N)),
        (p * R / 2, Shape(N, d)),
        ((u.T * v) * R, Shape(N, d)),
        (A**t, Shape(d, d)),
        (sc.inner(R, R), SCALAR),
        (sc.Var(x), SCALAR),
        (sc.Cov(x, R * x), Shape(d, N)),
        (sc.gradient(tr(R.T * R), R), Shape(N, d)),
        (total(x[t], t, 1, N), Shape(d)),
        (R.entry(1, d), SCALAR),
    ],
    ids=str,
)
def test_shape(term, shape):
    assert term.fault is None
    assert term.shape is shape


FAULTS = {
    "no transpose is supplied": (lambda: u * v, "a vector(d) cannot be multiplied by a vector(d)"),
    "sizes must fit at every size": (lambda: R * R, "cannot be multiplied"),
    "a 1 by 1 matrix is no scalar": (lambda: sc.matrices("C", 1, 1) * A, "cannot be multiplied"),
    "a scalar is not promoted": (lambda: A + 1, "a matrix(d, d) and a scalar cannot be added"),
    "a row is not a column": (lambda: u.equals(v.T), "cannot be compared"),
    "vectors have no order": (lambda: u <= v, "there is no order"),
    "dividing by a vector": (lambda: p / u, "a denominator must be a scalar"),
    "the square of a vector": (lambda: u**2, "has no powers"),
    "a cube root of a matrix": (lambda: A ** Fraction(1, 3), "integer or half"),
    "the trace of an oblong": (lambda: tr(R), "has no trace"),
    "a real index": (lambda: a[p], "an index must be an integer"),
    "too many indices": (lambda: a[1, 2], "takes 1 index"),
    "too few coordinates": (lambda: A.entry(1), "does not have 1 coordinate"),
    "an index in its own limits": (lambda: total(a[i], i, 1, i), "used in its own limits"),
    "arithmetic on a subset": (lambda: S + 1, "is a set, not a number"),
    "arithmetic on a sample": (lambda: 2 * z, "is a sample, not a number"),
    "an argument of the wrong shape": (lambda: f(p), "takes a vector(d)"),
    "an event between vectors": (lambda: sc.Pr(u.equals(v)), "is not an event"),
    "a random parameter": (lambda: sc.bernoulli("b", X), "cannot be random"),
    "a random premise": (lambda: sc.for_every(i, a[i] > 0, X > 0), "cannot be random"),
    "a bare draw of unlike laws": (lambda: sc.bernoulli("b", a[i], over=sc.span(i, 1, N)), "takes 1 index"),
    "a step that uses its own value": (lambda: sc.recursion("w", t, 0, lambda w: w[t])[1], "not yet defined"),
    "a step that looks past the start": (lambda: sc.recursion("w", t, 0, lambda w: w[t - 2])[1], "not yet defined"),
    "a step of another shape": (lambda: sc.recursion("w", t, u, lambda w: u.T * w[t - 1])[1], "is a scalar"),
    "a fault inside a notation": (lambda: sc.norm(u, R) ** 2, "gives no norm"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_term_with_no_meaning_carries_its_fault_and_line(name):
    build, message = FAULTS[name]
    fault = build().fault
    assert message in fault.message
    assert fault.place[:2] == (__file__, build.__code__.co_firstlineno)


def test_a_fault_names_the_innermost_subterm_and_the_line_that_built_it():
    line = inspect.currentframe().f_lineno + 1
    inner = u * v
    fault = (E(tr(inner + A)) <= 1).fault
    assert fault.subterm is inner
    assert fault.place.line == line
    assert (u * v).fault.place.line == line + 4


def test_the_literal_zero_takes_any_shape():
    assert (A >= 0).right is Zero(A.shape)
    assert (0 - u).left is Zero(u.shape)
    assert (u.equals(p - p)).fault


def test_equal_terms_are_one_object_even_after_pickling():
    term = E(total(a[i] * x[i], i, S))
    assert term is E(total(a[i] * x[i], i, S))
    assert pickle.loads(pickle.dumps(term)) is term
    assert p + 1 is not 1 + p


@pytest.mark.parametrize(
    ("term", "is_random"),
    [
        (X, True),
        (E(X), False),
        (E(X, given=x), True),
        (E(X, given=X > 0), False),
        (E(X, given=sc.past(t)), True),
        (sc.Var(X), False),
        (total(1, i, S), True),
        (sc.recursion("w", t, 0, lambda w: w[t - 1] + X)[1], True),
        (sc.recursion("w", t, 0, lambda w: w[t - 1] + E(X))[1], False),
    ],
    ids=str,
)
def test_randomness(term, is_random):
    assert term.is_random == is_random


@pytest.mark.parametrize(
    ("term", "is_integer"),
    [
        (N * M - 1, True),
        (N**2, True),
        (total(i, i, 1, N), True),
        (N / 1, False),
        (N**-1, False),
        (N**M, False),
        (N + p, False),
    ],
    ids=str,
)
def test_integers(term, is_integer):
    assert term.is_integer == is_integer


@pytest.mark.parametrize(
    ("typed", "exact"),
    [
        (3, 3),
        (np.int64(3), 3),
        (Fraction(2, 7), "2/7"),
        (0.1, "1/10"),
        (1 / 3, "1/3"),
        (1e-9, "1/1000000000"),
        (-2.5, "-5/2"),
    ],
)
def test_a_number_means_what_was_typed(typed, exact):
    assert as_term(typed) is Number(Fraction(exact))


@pytest.mark.parametrize("typed", [2**0.5, 0.1 + 0.2, float("inf"), float("nan"), True, "1", None, 1j, [1]], ids=repr)
def test_what_is_not_an_exact_number_is_refused(typed):
    with pytest.raises(TypeError):
        as_term(typed)


def test_a_numpy_number_on_the_left_makes_a_term():
    assert np.float64(0.5) * u is Fraction(1, 2) * u


def test_constant_value():
    assert constant_value(-(as_term(1) / 2) + 2) == Fraction(3, 2)
    assert constant_value(as_term(1) / 0) is None
    assert constant_value(0 * p) is None


def test_a_relation_is_not_true_or_false():
    with pytest.raises(TypeError, match="two relations"):
        _ = 0 <= p <= 1


def test_a_family_does_not_iterate_for_ever():
    for endless in (a, x):
        with pytest.raises(TypeError):
            list(endless)
