"""The rules for sums and expectations on which the derivations in SymPy rest."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Add, Indexed, IndexedBase, KroneckerDelta, Sum, symbols, sympify

from sgdcheck.derivations.symbolic import E, Random, assert_equal, expand_sums, show

N, M, i, j = symbols("N M i j", integer=True, positive=True)
x, y, X = IndexedBase("x"), IndexedBase("y"), IndexedBase(Random("X"))

POLYNOMIALS = st.recursive(
    st.sampled_from([x[i], x[j], y[i, j], KroneckerDelta(i, j), N, sympify(2)]),
    lambda parts: (
        st.builds(lambda a, b: a - b, parts, parts)
        | st.builds(lambda a, b: a * b, parts, parts)
        | st.builds(
            lambda a, index, size: Sum(a, (index, 1, size)), parts, st.sampled_from([i, j]), st.sampled_from([N, M])
        )
    ),
    max_leaves=4,
)


def value(expr, at):
    """With each sum written out, and numbers for the members."""
    if isinstance(expr, Sum):
        *inner, (index, _, size) = expr.limits
        body = Sum(expr.function, *inner) if inner else expr.function
        return Add(*(value(body, at | {index: sympify(n)}) for n in range(1, at[size] + 1)))
    if isinstance(expr, Indexed):
        return sum(7 ** (place + 1) * at[index] ** 2 for place, index in enumerate(expr.indices))
    return expr.func(*(value(part, at) for part in expr.args)) if expr.args else at.get(expr, expr)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(POLYNOMIALS, POLYNOMIALS, st.sampled_from([N, M]))
def test_expanding_keeps_the_value(outer, inner, size):
    expr = Sum(outer * Sum(inner, (j, 1, size)), (i, 1, N))
    at = {N: 3, M: 2, i: 1, j: 2}
    assert value(expand_sums(expr), at) == value(expr, at)


def test_the_order_of_sums_and_the_names_of_indices_do_not_matter():
    assert_equal(Sum(y[i, j], (i, 1, N), (j, 1, M)), swapped=Sum(y[j, i], (i, 1, M), (j, 1, N)))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (Sum(x[i], (i, 1, N)) ** 2, Sum(x[i] ** 2, (i, 1, N))),
        (Sum(y[i, j], (i, 1, N), (j, 1, M)), Sum(y[j, i], (i, 1, N), (j, 1, M))),
        (Sum(KroneckerDelta(i, j), (i, 1, N), (j, 1, M)), N),
        (E(X[i] * X[j]), E(X[i]) * E(X[j])),
        (E(X[i] * E(X[i])), E(X[i] ** 2)),
    ],
)
def test_near_misses_differ(left, right):
    with pytest.raises(AssertionError):
        assert_equal(left, other=right)


@pytest.mark.parametrize("expr", [Sum(x[i], (i, 0, N)), Sum(x[j], (j, 1, i), (i, 1, N)), 1 / Sum(x[i], (i, 1, N))])
def test_what_the_rules_do_not_cover_is_refused(expr):
    with pytest.raises(ValueError, match="must run from 1|not a polynomial"):
        expand_sums(expr)


def test_a_sum_is_shown_after_its_coefficient():
    shown = show(Sum(x[i] - 1, (i, 1, N)) / M)._repr_latex_()
    assert shown == r"$\displaystyle \frac{1}{M} \sum_{i=1}^{N} \left({x}_{i} - 1\right)$"
