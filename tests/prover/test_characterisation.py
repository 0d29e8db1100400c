"""The search uses the facts of a primitive that the kernel has no rule for."""

import sgdcheck as sc
from sgdcheck import E, inner, norm
from sgdcheck.language.claims import Statement
from sgdcheck.language.primitives import Lambda
from sgdcheck.language.primitives.record import Signature
from sgdcheck.language.propositions import ForAll
from sgdcheck.language.terms import Symbol
from sgdcheck.language.traversal import fresh
from sgdcheck.prover.prove import prove
from support.kernel_kit import X, d, f, left_by, p, q, t, u, v


def proves(conclusion, *hypotheses):
    return prove(Statement(conclusion, hypotheses))


def test_the_prover_cites_the_facts_of_the_calls_in_a_goal(new_primitive):
    def facts(x, radius):
        y = fresh(Symbol("y", "real", x.shape), x, radius)
        nearest = onto_ball(x, radius)
        return [
            norm(nearest) ** 2 <= radius**2,
            ForAll((y,), (norm(y) ** 2 <= radius**2,), inner(x - nearest, y - nearest) <= 0),
        ]

    signature = Signature(("vector", "scalar"), "vector")
    onto_ball = new_primitive(
        "ball", signature=signature, domain=lambda x, r: [r > 0], facts=facts, theorem="a projection"
    )
    inside = norm(v) ** 2 <= p**2
    attempt = proves(norm(onto_ball(u, p) - v) ** 2 <= norm(u - v) ** 2, inside)
    assert (attempt.proved, attempt.cites) == (True, ("a projection",))
    assert proves(norm(onto_ball(u, p) - onto_ball(v, p)) ** 2 <= norm(u - v) ** 2).proved
    noise = sc.draw("g", shape=d, over=sc.span(t, 1))
    w = sc.recursion("w", t, u, lambda w: onto_ball(w[t - 1] - noise[t], p))
    assert proves(E(norm(w[t + 1] - v) ** 2) <= E(norm(w[t] - noise[t + 1] - v) ** 2), inside).proved
    needed, _ = left_by("cite", p >= 0, [], "characterisation", onto_ball(X * u, q))[-2:]
    assert needed.conclusion is (q > 0)


def test_a_function_can_be_an_argument(new_primitive):
    def facts(function):
        y = fresh(function.variable, function)
        return [ForAll((y,), (), function(lowest(function)) <= function(y))]

    lowest = new_primitive("lowest", signature=Signature(("function",), "vector"), facts=facts)
    best = lowest(Lambda(u, f(u)))
    assert proves(f(best) <= f(v)).cites == ("the definition of lowest",)
    assert not proves(f(best) < f(v)).proved
