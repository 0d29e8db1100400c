"""From a normal form back to a term."""

import pytest

from sgdcheck import E, inner, total, tr
from sgdcheck.prover.readback import read_back, transposed
from support.kernel_kit import A, B, H, N, X, Y, a, c, f, i, p, q, u, v
from support.prover_kit import checker_for

TERMS = [
    (p + q) ** 2 - q,
    u.T * A * B.T * v,
    A.T * u * inner(u, v),
    u.T * A,
    u * v.T - H,
    tr(A * B),
    total(a[i] * c[i] ** 2, i, 1, N),
    E(X**2) * E(Y) - X,
    f(u - p * f(v) * v),
]


@pytest.mark.parametrize("term", TERMS, ids=str)
def test_a_term_is_read_back_with_its_shape_and_its_normal_form(term):
    nf = checker_for().nf
    written = read_back(nf, nf.lower(term), term.shape, [term])
    assert written.shape is term.shape and nf.lower(written) == nf.lower(term)


def test_what_cancels_is_gone_and_a_squared_norm_is_written_as_one():
    nf, term = checker_for().nf, inner(u + v, u + v) - 2 * inner(u, v) - inner(v, v)
    assert str(read_back(nf, nf.lower(term), term.shape, [term])) == "‖u‖²"


def test_a_transpose_is_moved_inside_and_a_symmetric_matrix_needs_none():
    assert str(transposed(A.T * H)) == str(H * A)
