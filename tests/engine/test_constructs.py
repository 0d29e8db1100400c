"""Sets, corners, entrywise arithmetic and second order, from the page to a proof or a counterexample.

The cases are model-labelled. Each false one is a near miss of the true one before it.
"""

import re
from pathlib import Path

import pytest

import sgdcheck as sc
from sgdcheck.documents.reader import read
from sgdcheck.kernel.interface import Refused
from sgdcheck.language.claims import Statement
from sgdcheck.language.primitives.convex import membership
from sgdcheck.language.terms import as_term
from sgdcheck.numerics.exact.judge import examine
from sgdcheck.prover.prove import prove
from support.kernel_kit import d, f, left_by, p, u, v

X = sc.convex_set("X", d)
r = sc.function("r", d, differentiable=False)


def labelled():
    for path in sorted(Path(__file__).with_name("cases").glob("*.md")):
        lines = path.read_text(encoding="utf-8").splitlines()
        for item in read(path, infer=False).items:
            label = re.search(r"<!-- (\w+) -->", lines[item.place.line - 1])[1]
            yield pytest.param(item.statement, label == "true", id=f"{path.stem}:{item.place.line}")


@pytest.mark.parametrize(("statement", "is_true"), list(labelled()))
def test_what_is_true_is_proved_and_its_near_miss_is_refuted(statement, is_true):
    if is_true:
        found = examine(statement, instances=2)
        assert (prove(statement).proved, found.witness, found.counterexample) == (True, True, None)
    else:
        assert examine(statement, effort="deep", shrink=False).counterexample is not None


def test_a_fact_is_given_only_with_its_premises():
    nearest = sc.project(u, X)
    *needed, _ = left_by("cite", p >= 0, [], "fact", nearest, as_term(1), v)
    assert membership(v, X) in [goal.conclusion for goal in needed]
    for arguments in ((as_term(1), p), (as_term(2), v), (as_term(-1), v)):
        with pytest.raises(Refused):
            left_by("cite", p >= 0, [], "fact", nearest, *arguments)


def test_optimality_over_a_set_needs_both_points_in_it():
    w = sc.vectors("w", d)
    *needed, _ = left_by("cite", p >= 0, [], "minimiser over a set", w, f(w), u, X, v)
    assert {membership(u, X), membership(v, X)} < {goal.conclusion for goal in needed}


def test_a_function_with_corners_has_no_gradient():
    assert r.gradient(u).fault and sc.gradient(f(u) + r(2 * u), u).fault and r.hessian(u).fault
    assert not sc.gradient(f(u) * r(v), u).fault


def test_a_subgradient_is_unique_only_without_corners():
    w = sc.vectors("w", d)
    both = (sc.convex(r), r.has_subgradient(v, u), r.has_subgradient(w, u))
    assert not prove(Statement(v.equals(w), both), thorough=False).proved


@pytest.mark.parametrize(
    "claim",
    [
        sc.total(1 / sc.indices("t"), sc.indices("t"), 1, sc.sizes("T")) <= 8,
        sc.total(abs(u.entry(sc.indices("j"))), sc.indices("j"), 1, d) <= 6 * sc.norm(u),
        abs(sc.normal("z", 0, 1)) <= 6,
    ],
    ids=str,
)
def test_a_counterexample_that_lies_far_out_is_found(claim):
    assert examine(Statement(claim), effort="deep", shrink=False).counterexample is not None


@pytest.mark.parametrize(
    ("prose", "formula", "understood", "assumed"),
    [
        (r"Let $C$ be a closed convex set and $z \in C$.", r"\|P_C(x) - z\| \le 1", "‖Π_C(x) - z‖ ≤ 1", "z ∈ C"),
        (r"Let $r$ be convex.", r"\|\mathrm{prox}_{\eta r}(x)\| \le 1", "‖prox_{r, η}(x)‖ ≤ 1", "r is convex"),
        (
            r"Suppose that $f$ has an $M$-Lipschitz Hessian.",
            r"\|\nabla^2 f(x)\| \le M",
            "‖∇²f(x)‖_2 ≤ M",
            "f is M-Hessian-Lipschitz",
        ),
        (r"All is element-wise. Let $u \in \mathbb{R}^d$, $c > 0$.", r"\|u^2\| \le c", "‖u ⊙ u‖ ≤ c", "c > 0"),
    ],
)
def test_the_prose_declares_them(tmp_path, prose, formula, understood, assumed):
    (path := tmp_path / "page.md").write_text(f"{prose} Then\n\n$$ {formula} $$\n", encoding="utf-8")
    (item,) = read(path).items
    assert str(item.statement.conclusion) == understood
    assert assumed in map(str, item.statement.assumptions)


def test_a_set_that_is_not_called_convex_has_no_known_projection(tmp_path):
    page = r"Let $C$ be a non-convex set. Then $$ \|\Pi_C(x) - \Pi_C(y)\| \le \|x - y\| $$"
    (path := tmp_path / "page.md").write_text(page, encoding="utf-8")
    (item,) = read(path).items
    assert item.statement is None or not prove(item.statement).proved


def test_a_scalar_is_not_added_to_a_vector_unless_that_is_meant(tmp_path):
    page = "<!-- sgdcheck\nlet d: integer\nlet u: vector(d)\n-->\n\n$$ u + 1 = u $$\n\n$$ u^2 = u $$\n"
    (path := tmp_path / "page.md").write_text(page, encoding="utf-8")
    assert all(item.statement.fault for item in read(path, infer=False).items)
