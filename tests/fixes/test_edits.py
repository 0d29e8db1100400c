"""The edits that fixes and mutants are made of."""

from sgdcheck import (
    E,
    Var,
    define,
    draw,
    family,
    indices,
    integers,
    matrices,
    mean,
    norm,
    reals,
    subset,
    total,
    vectors,
)
from sgdcheck.fixes.edits import edits
from sgdcheck.language.notation import Named
from sgdcheck.language.traversal import find

N, M, d = integers("N M d")
i, t = indices("i t")
a, b = reals("a b")
u, v = vectors("u v", d)
A, B = matrices("A B", d, d)
x = family("x", N)
z = draw("z")


def kind_of(wrong, right, context=()):
    return next((edit.kind for edit in edits(wrong, context) if edit.proposition is right), None)


def test_each_kind_of_slip_is_undone():
    slips = [
        ("sign", a + b, a - b),
        ("sign", -a + b, a + b),
        ("index", x[t], x[t - 1]),
        ("index", x[t + 1], x[t]),
        ("index", total(x[i], i, 2, N), total(x[i], i, 1, N)),
        ("index", a / N, a / (N - 1)),
        ("index", a ** (t + 1), a**t),
        ("constant", 4 * a, 2 * a),
        ("square", a * b, a * b**2),
        ("square", a**t * b * a, a**t * b * a**t),
        ("square", norm(u), norm(u) ** 2),
        ("transpose", u * v, u.T * v),
        ("transpose", u.T * A * v, u.T * A.T * v),
        ("expectation", z**2, E(z**2)),
        ("expectation", E(z) ** 2, E(z**2)),
        ("order", u.T * A * B * v, u.T * B * A * v),
        ("factor", a * b + 1, 2 * a * b + 1),
        ("factor", a * b + 1, a + 1),
        ("name", u.T * u + v.T * v, u.T * v + v.T * v),
        ("matrix factor", u.T * v + u.T * A * u, u.T * A * v + u.T * A * u),
        ("term", a + b + 1, a + b),
    ]
    assert [kind_of(Var(z).equals(wrong), Var(z).equals(right)) for _, wrong, right in slips] == [
        kind for kind, _, _ in slips
    ]
    assert kind_of(a.equals(b), a <= b) == "relation"


def test_a_slip_that_was_copied_is_undone_everywhere():
    assert kind_of((a / N).equals(b / N), (a / (N - 1)).equals(b / (N - 1))) == "index"


def test_a_lost_factor_may_come_from_the_assumptions():
    assert kind_of(a <= 1 + a, a <= 1 + b * a) is None
    assert kind_of(a <= 1 + a, a <= 1 + b * a, [b > 0]) == "factor"


def test_a_literal_zero_takes_the_shape_that_an_edit_gives():
    assert kind_of((u * v * A).equals(0), (u.T * v * A).equals(0)) == "transpose"


def test_no_result_comes_twice_and_none_is_the_original():
    original = Var(mean(x, over=subset("S", N, M))).equals((N - M) / (M * N) * a)
    results = [edit.proposition for edit in edits(original)]
    assert len({original, *results}) == len(results) + 1 > 50
    assert results == [edit.proposition for edit in edits(original)]


def test_an_edited_use_of_a_definition_means_what_it_says():
    y = define("y", x[i] / N + x[i - 1], index=i)
    results = [edit.proposition for edit in edits(y[t + 1].equals(y[N]))]
    assert y[t].equals(y[N]) in results
    assert all(use is y[use.indices[0]] for result in results for use in find(Named, result))


def test_descriptions():
    words = {edit.proposition: edit.description for edit in edits((a + 2 * b).equals(a / N))}
    assert words[(a - 2 * b).equals(a / N)] == "write - before 2 b on the left"
    assert words[(a + 2 * b).equals(a / (N - 1))] == "write a/(N - 1) for a/N on the right"
    assert words[a + 2 * b <= a / N] == "write ≤ for ="
