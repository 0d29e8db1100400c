"""A function that has a record and two value rules is read, printed, differentiated, proved, enumerated and sampled."""

import pytest

import sgdcheck as sc
from sgdcheck import E, check, gradient, hadamard, inner, norm, tanh
from sgdcheck.documents.reader import read

N, d = sc.sizes("N d")
a, b = sc.reals("a b")
u, v, w = sc.vectors("u v w", d)
A = sc.matrices("A", d, d)
X, g = sc.draw("X"), sc.draw("g", shape=d)


@pytest.fixture
def link(tmp_path):
    def read_link(formula):
        page = tmp_path / "page.md"
        declarations = "let d: integer\nlet a, b: real\nlet u, v, w: vector(d)\nlet A: matrix(d, d)"
        page.write_text(f"<!-- sgdcheck\n{declarations}\n-->\n\n$$\n{formula}\n$$\n", encoding="utf-8")
        (item,) = read(page).items
        return item

    return read_link


def judged_by_all_three(true, false):
    right, wrong = check(true), check(false)
    assert (right.verdict, right.errors, right.simulation.status) == ("proved", (), "consistent")
    assert right.enumeration.instances > 0
    assert wrong.verdict == "refuted"


def test_tanh_is_read_and_printed(link):
    claim = tanh(a) ** 2 <= norm(tanh(u)) ** 2
    assert link(r"\tanh^2 a \le \|\operatorname{tanh}(u)\|^2").statement.conclusion is claim
    assert link(sc.latex(claim)).statement.conclusion is claim
    assert str(claim) == "(tanh(a))² ≤ ‖tanh(u)‖²"
    assert "matrix" in link(r"\tanh(A) = A").unread.problem
    assert "not supported" in link(r"\tanh^{-1}(a) = a").unread.problem


def test_tanh_is_differentiated_by_every_judge():
    slope = E(gradient(tanh(a * X), a))
    judged_by_all_three(slope.equals(E(X * (1 - tanh(a * X) ** 2))), slope.equals(E(1 - tanh(a * X) ** 2)))


def test_tanh_is_bounded_in_the_mean():
    judged_by_all_three(E(tanh(X) ** 2) <= E(X**2), E(tanh(X)) <= E(X))


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (tanh(a) < 1, tanh(a) <= 0.9),
        (abs(tanh(a) - tanh(b)) <= abs(a - b), abs(tanh(a) - tanh(b)) <= abs(a - b) / 2),
        (tanh(-a).equals(-tanh(a)), tanh(-a).equals(tanh(a))),
        (norm(tanh(u)) ** 2 <= norm(u) ** 2, norm(tanh(u)) ** 2 <= 1),
    ],
    ids=str,
)
def test_what_follows_from_the_facts_of_tanh_is_proved(true, false):
    assert (check(true).verdict, check(false).verdict) == ("proved", "refuted")


def test_a_layer_is_derived():
    assert sc.derive(E(X * A * tanh(u))).matches(E(X) * A * tanh(u))


def test_the_elementwise_product_is_read_and_printed(link):
    claim = (a * hadamard(u, v) + w).equals(hadamard(hadamard(A * u, v), w))
    assert link(r"a u \odot v + w = (A u) ⊙ v \odot w").statement.conclusion is claim
    assert link(sc.latex(claim)).statement.conclusion is claim
    assert str(claim) == "a (u ⊙ v) + w = ((A u) ⊙ v) ⊙ w"
    assert "do not fit" in link(r"u \odot A = u").statement.fault.message


@pytest.mark.parametrize("side", [r"A u \odot v", r"A \odot A u", r"u^\top v \odot w", r"u \odot v / 2", r"\odot u"])
def test_an_elementwise_product_of_unclear_reach_is_not_read(side, link):
    assert link(f"{side} = w").unread.token == r"\odot"


def test_the_elementwise_product_is_differentiated_by_every_judge():
    slope = E(gradient(norm(hadamard(g, u)) ** 2, u))
    judged_by_all_three(slope.equals(2 * hadamard(E(hadamard(g, g)), u)), slope.equals(2 * hadamard(E(g), u)))


def test_the_elementwise_square_of_a_normal_vector_has_exact_moments():
    z = sc.normal("z", u, sc.identity(d))
    second = inner(v, E(hadamard(z, z) - hadamard(u, u)))
    i = sc.indices("i")
    judged_by_all_three(second.equals(sc.total(v.entry(i), i, 1, d)), second.equals(0))


def test_an_elementwise_product_is_derived_and_shows_in_a_residual():
    assert sc.derive(E(A * hadamard(u, X * v))).matches(E(X) * A * hadamard(v, u))
    assert "⊙" in check(hadamard(u, v).equals(2 * hadamard(v, u))).residual.text
