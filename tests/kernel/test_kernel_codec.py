"""A proof survives being written as JSON, and no other text is taken for one."""

import json

import pytest

from sgdcheck import E, claim, norm, total
from sgdcheck.kernel.interface import (
    Certificate,
    Goal,
    Proof,
    Refused,
    Square,
    atoms_in,
    close,
    constant,
    dump_proof,
    load_proof,
)
from sgdcheck.language.claims import Statement
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Inner
from sgdcheck.language.tables import Malformed, _descendants, _parameters, from_json, to_json
from sgdcheck.language.terms import Term
from sgdcheck.prover.prove import theorem_of
from support.kernel_kit import A, H, N, X, a, d, i, p, q, t, u, v, walk, x

SQUARES = Statement(2 * (u.T * v) <= norm(u) ** 2 + norm(v) ** 2)
SAMPLE = {
    "squares": SQUARES,
    "moments": Statement(E(X) ** 2 <= E(X**2) + q, (q >= 0,)),
    "matrices": Statement(A.T * H * A >= 0, (H >= 0,)),
    "sums": Statement(total(a[i], i, 1, N) ** 2 <= N * total(a[i] ** 2, i, 1, N)),
    "induction": Statement(E(walk[t]).equals(t * E(x[1]))),
    "lemma": claim("user", q**3 + 2 >= 2, assuming=q > 1, by=claim("cube", q**3 >= 0, assuming=q > 0)).statement,
}


def stored(statement):
    theorem = theorem_of(statement)
    return theorem.goal, dump_proof(theorem.proof, theorem.proof.lemmas())


def is_refused(goal, text, lemmas=()):
    try:
        load_proof(goal, text if isinstance(text, str) else json.dumps(text), lemmas)
    except Refused:
        return True
    return False


@pytest.mark.parametrize("statement", SAMPLE.values(), ids=SAMPLE)
def test_a_proof_comes_back_as_it_was_written(statement):
    theorem, (goal, text) = theorem_of(statement), stored(statement)
    loaded = load_proof(goal, text, theorem.proof.lemmas())
    assert (loaded.goal, loaded.cites) == (theorem.goal, theorem.cites)
    assert dump_proof(loaded.proof, theorem.proof.lemmas()) == text


def test_the_fields_of_every_class_of_node_can_be_read():
    for cls in _descendants(Node):
        if cls is not Node and cls.__module__.startswith("sgdcheck"):
            assert len(_parameters(cls)[0]) == len(cls.field_names)


def test_truncated_text_is_refused():
    goal, text = stored(SQUARES)
    assert all(is_refused(goal, text[:end]) for end in range(0, len(text), 37))


def test_a_field_of_the_wrong_type_is_refused():
    goal, text = stored(SQUARES)
    for n, row in enumerate(json.loads(text)["rows"]):
        for field in range(len(row)):
            for wrong in (1.5, {"row": n}, {"row": -1}):
                document = json.loads(text)
                document["rows"][n][field] = wrong
                assert is_refused(goal, document), (row, field, wrong)


def test_a_proof_of_another_statement_is_refused():
    goal, text = stored(SQUARES)
    assert is_refused(goal.showing(3 * (u.T * v) <= norm(u) ** 2 + norm(v) ** 2), text)
    goal, text = stored(SAMPLE["moments"])
    assert is_refused(Goal((), goal.conclusion), text)


def test_a_missing_or_other_lemma_is_refused():
    goal, text = stored(SAMPLE["lemma"])
    assert all(is_refused(goal, text, lemmas) for lemmas in ((), [None], [theorem_of(SQUARES)]))


def test_a_changed_coefficient_is_refused():
    goal, text = stored(SQUARES)
    assert '["Fraction", -1, 1]' in text
    assert all(is_refused(goal, text.replace('"Fraction", -1, 1', f'"Fraction", {new}')) for new in ("1, 1", "-1, 0"))


def test_steps_cannot_be_missing_added_or_made_up():
    goal, text = stored(SQUARES)
    document = json.loads(text)
    for steps in ([], document["value"] * 2, [["assumption"]], [["absurd"]], [["trust"]], [["certificate", None]]):
        assert is_refused(goal, document | {"value": steps})


DOUBLING = [["Shape", None, None], ["Symbol", "a", "real", {"row": 0}]]
DOUBLING += [["Add", {"row": n}, {"row": n}] for n in range(1, 60)]


@pytest.mark.parametrize(
    "text",
    ["[" * 10**5 + "]" * 10**5, "9" * 10**5, " " * 2**22 + "1", json.dumps({"rows": DOUBLING, "value": {"row": 60}})],
    ids=["deep", "huge number", "long", "doubling"],
)
def test_huge_values_are_refused(text):
    assert is_refused(stored(SQUARES)[0], text)
    with pytest.raises(Malformed):
        from_json(text, Term)


@pytest.mark.parametrize(
    ("old", "new"),
    [("Inner", "Outer"), ("Inner", "os.system"), ("Inner", "Theorem"), ('"real"', '"complex"'), ("Inner", "Mul")],
)
def test_a_term_is_made_only_by_a_known_class_and_its_checks(old, new):
    text = to_json(Inner(u, v) + p)
    assert from_json(text, Term) is Inner(u, v) + p
    with pytest.raises(Malformed):
        from_json(text.replace(old, new), Term)


def test_an_atom_cannot_claim_what_holds_only_of_other_arguments():
    """If the root of -1 could pass for a norm, its square would show that -1 >= 0."""
    goal = Goal((d >= 1, norm(u) >= 0), p - 1 >= p)
    nf = goal.checker().nf
    root = next(atom for atom in atoms_in(nf.lower(norm(u))) if atom.head == "sqrt")
    forged = Proof("certificate", (Certificate(Square(nf.product(root.with_args([close((), constant(-1))])))),))
    with pytest.raises(Refused, match="no atom like sqrt"):
        load_proof(goal, dump_proof(forged))
