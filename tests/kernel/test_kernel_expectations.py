"""The laws, independence and conditioning: each gives an identity, and not one that is nearly it."""

import pytest

import sgdcheck as sc
from sgdcheck import E, Pr, Var, absolute, indicator, is_in, mean, past, total
from sgdcheck.kernel.normal_form import laws
from sgdcheck.language.model import Law
from support.kernel_kit import (
    H,
    J,
    M,
    N,
    S,
    T,
    W,
    X,
    Y,
    a,
    b,
    by_algebra,
    c,
    i,
    is_refuted,
    j,
    k,
    p,
    q,
    s,
    t,
    u,
    walk,
    x,
)

K, K2 = sc.random_index("K", N, c), sc.random_index("K'", N)
picks = sc.random_index("I", N, over=M)
batches = sc.subset("B", N, M, over=sc.span(t, 1))
coins = sc.bernoulli("b", c[i], over=sc.span(i, 1, N))
pi = sc.permutation("pi", N)
Z, z = sc.normal("Z", p, q), sc.normal("z", u, H)
xi, eta = sc.joint({"xi": None, "eta": None}, over=sc.span(t, 1))
g = sc.oracle("g", over=sc.span(t, 1))
untimed = sc.draw("v", over=N)
descent = sc.recursion("theta", t, p, lambda theta: theta[t - 1] - g[t])
ahead = sc.recursion("r", t, 0, lambda r: r[t - 1] + x[t + 1])
started = sc.recursion("r", t, X, lambda r: r[t - 1] + x[t])
noisy = sc.recursion("v", t, 0, lambda v: (1 - xi[t]) * v[t - 1] - eta[t])

spread = total((a[i] - mean(a)) ** 2, i, 1, N) / N
inside = [is_in(member, S) for member in (1, 2, 3)]


def size_of_sum(low, high):
    return absolute(total(x[s], s, low, high))


# A term, what it equals, what it does not, and any hypotheses.
LAWS = {
    "Subset: one member": (Pr(is_in(i, S)), M / N, 1 / N),
    "Subset: a pair": (Pr(*inside[:2]), M * (M - 1) / (N * (N - 1)), M**2 / N**2),
    "Subset: three": (
        Pr(*inside),
        M * (M - 1) * (M - 2) / (N * (N - 1) * (N - 2)),
        M * (M - 1) ** 2 / (N * (N - 1) ** 2),
    ),
    "Subset: its size": (total(1, i, S), M, N),
    "Subset: part of it": (E(total(indicator(is_in(i, S)), i, 2, N)), M - M / N, M),
    "Subset: the variance": (Var(mean(a, over=S)), (N - M) / (N - 1) * spread / M, (1 - M / N) * spread / M),
    "Subset: two draws": (Pr(is_in(1, batches[1]), is_in(1, batches[2])), M**2 / N**2, M / N),
    "UniformIndex": (E(a[J]), mean(a), total(a[i], i, 1, N)),
    "UniformIndex: its range": (indicator(J >= 1, J <= N), 1, indicator(J < N)),
    "UniformIndex: with replacement": (Var(total(a[picks[k]], k, 1, M) / M), spread / M, spread),
    "UniformIndex: two draws": (Pr(J.equals(K2)), 1 / N, 1),
    "WeightedIndex": (E(a[K]), total(c[i] * a[i], i, 1, N), mean(a)),
    "Bernoulli": (Var(b), p * (1 - p), p),
    "Bernoulli: its range": (indicator(b >= 0, b <= 1), 1, indicator(b >= 1)),
    "Bernoulli: a family": (
        E(total(coins[i], i, 1, N) ** 2),
        total(c[i], i, 1, N) ** 2 + total(c[i] - c[i] ** 2, i, 1, N),
        total(c[i], i, 1, N) ** 2,
    ),
    "Normal": (E((Z - p) ** 4), 3 * q**2, q**2),
    "Normal: a vector": (E(z * z.T), H + u * u.T, H),
    "Permutation": (E(a[pi(1)]), mean(a), a[1]),
    "Permutation: two positions": (
        E(W[pi(1), pi(2)]),
        total(total(W[i, j], j, 1, N, where=i.differs_from(j)), i, 1, N) / (N * (N - 1)),
        total(total(W[i, j], j, 1, N), i, 1, N) / N**2,
    ),
    "Permutation: onto": (
        total(a[pi(i)] * c[pi(i)], i, 1, N),
        total(a[i] * c[i], i, 1, N),
        total(a[pi(i)] * c[i], i, 1, N),
    ),
    "Permutation: one to one": (indicator(pi(1).equals(pi(2))), 0, indicator(pi(1).equals(2))),
}

INDEPENDENCE = {
    "two sources": (E(X * Y * X), E(X**2) * E(Y), E(X) ** 2 * E(Y)),
    "values drawn together": (E(xi[1] * eta[1] * eta[2]), E(xi * eta) * E(eta), E(xi) * E(eta) ** 2),
    "the bare copy": (E(x * x[1]), E(x) ** 2, E(x**2)),
    "a sum of copies": (Var(total(x[s], s, 1, t)), t * Var(x), t**2 * Var(x)),
    "a random index": (E(untimed[J] * untimed[1] * indicator(J.equals(1))), E(untimed**2) / N, E(untimed) ** 2 / N),
    "an iterate and the next draw": (E(walk[t] * x[t + 1]), E(walk[t]) * E(x), E(walk[t] * walk[t + 1])),
    "an iterate and its own draw": (E(walk[t + 1] * x[t + 1]), E(walk[t]) * E(x) + E(x**2), E(walk[t + 1]) * E(x)),
    "a step that looks ahead": (
        E(ahead[t] * x[t + 2] * x[t + 1]),
        E(ahead[t] * x[t + 1]) * E(x),
        E(ahead[t]) * E(x) ** 2,
    ),
    "a random start": (E(started[t] * X * Y), E(started[t] * X) * E(Y), E(started[t]) * E(X) * E(Y)),
    "a factor and noise from one sample": (
        E((1 - xi[t + 1]) * noisy[t] * eta[t + 1]),
        E(noisy[t]) * E((1 - xi) * eta),
        E(noisy[t]) * E(1 - xi) * E(eta),
    ),
    "a product of draws": (
        E(sc.product(x[s], s, 1, t) * x[t + 1] * x[1]),
        E(sc.product(x[s], s, 1, t) * x[1]) * E(x),
        E(sc.product(x[s], s, 1, t)) * E(x) ** 2,
        t >= 1,
    ),
    "a sum inside a function": (
        E(size_of_sum(1, t) * x[t + 1] * x[1]),
        E(size_of_sum(1, t) * x[1]) * E(x),
        E(size_of_sum(1, t)) * E(x) ** 2,
        t >= 1,
    ),
}

CONDITIONING = {
    "given a draw": (E(X * Y, given=X), X * E(Y), X * Y),
    "given a multiple": (E(X, given=2 * X + 1), X, E(X)),
    "given a square": (E(X * Y, given=X**2), E(X, given=X**2) * E(Y), X * E(Y)),
    "given a sum": (E(X * x, given=X + Y), E(X, given=X + Y) * E(x), X * E(x)),
    "given one of two values": (E(xi[1] * eta[1], given=xi[1]), xi[1] * E(eta[1], given=xi[1]), xi[1] * E(eta)),
    "given one value, the other is not known": (
        E(xi[1] ** 2 * eta[1], given=xi[1]),
        xi[1] ** 2 * E(eta[1], given=xi[1]),
        xi[1] ** 2 * eta[1],
    ),
    "given one copy": (E(total(x[s], s, 1, t + 1), given=x[1]), x[1] + t * E(x), (t + 1) * E(x)),
    "given a subset": (E(mean(a, over=S) * X, given=S), mean(a, over=S) * E(X), mean(a) * E(X)),
    "given an event": (Pr(is_in(2, S), given=is_in(1, S)) * Pr(is_in(1, S)), Pr(*inside[:2]), M**2 / N**2, N >= 2),
    "given an integer": (E(J, given=J + 1), J, E(J)),
    "the past ends before its time": (E(x[t] * x[t + 1], given=past(t + 1)), x[t] * E(x), x[t] * x[t + 1]),
    "the past has draws with no time": (E(X * untimed[1], given=past(1)), X * untimed[1], E(X) * E(untimed)),
    "the past lacks the bare copy": (E(x, given=past(t)), E(x), x),
    "the past has earlier iterates": (E(walk[t + 1], given=past(t + 1)), walk[t] + E(x), walk[t + 1]),
    "tower": (E(X * E(absolute(X + Y), given=X)), E(X * absolute(X + Y)), E(X) * E(absolute(X + Y))),
    "no tower for what is not given": (E(E(X, given=X + Y) * x), E(X) * E(x), E(E(X, given=X + Y) * X)),
    "oracle: tower": (
        E(descent[t] * E(g[t + 1], given=past(t + 1))),
        E(descent[t] * g[t + 1]),
        E(descent[t]) * E(g[t + 1]),
    ),
    "oracle: earlier values are known": (
        E(g[t] * g[t + 1], given=past(t + 1)),
        g[t] * E(g[t + 1], given=past(t + 1)),
        g[t] * g[t + 1],
    ),
}
IDENTITIES = LAWS | INDEPENDENCE | CONDITIONING

# An equation, hypotheses under which it holds, and weaker ones under which it does not.
CONDITIONAL = {
    "members must differ": (Pr(is_in(i, S), is_in(j, S)).equals(M * (M - 1) / (N * (N - 1))), [i < j], [i <= j]),
    "a subset must be everything": (total(a[i], i, S).equals(total(a[i], i, 1, N)), [M >= N], [M >= N - 1]),
    "times must differ": (E(x[s] * x[t]).equals(E(x) ** 2), [s < t], [s <= t]),
    "a draw must be later than the iterate": (E(walk[s] * x[t]).equals(E(walk[s]) * E(x)), [s < t], [s <= t]),
    "an iterate must be in the past": (E(walk[s], given=past(t)).equals(walk[s]), [s < t], [s <= t]),
    "a draw must not be in the past": (E(x[s], given=past(t)).equals(E(x)), [s >= t], [s >= t - 1]),
    "a sum must end before the draw": (
        E(size_of_sum(1, T) * x[t]).equals(E(size_of_sum(1, T)) * E(x)),
        [t > T],
        [t >= T],
    ),
    "the smaller past wins": (
        E(E(g[k], given=past(s)), given=past(t)).equals(E(g[k], given=past(s))),
        [s <= t],
        [s <= t + 1],
    ),
    "what is given must not vanish": (E(X, given=p * X).equals(X), [p > 0], [p >= 0]),
}

# An oracle may depend on all that came before it, which few instances show.
ORACLES = {
    "an earlier draw": (
        E(g[t + 1] * x[t + 1]).equals(E(g[t + 1]) * E(x)),
        E(g[t + 1] * x[t]).equals(E(g[t + 1]) * E(x)),
    ),
    "a draw with no time": (E(g[t] * x).equals(E(g[t]) * E(x)), E(g[t] * X).equals(E(g[t]) * E(X))),
    "its own earlier value": (E(g[1] * x[1]).equals(E(g[1]) * E(x)), E(g[1] * g[2]).equals(E(g[1]) * E(g[2]))),
    "its law changes": (E(x[1]).equals(E(x[2])), E(g[1]).equals(E(g[2]))),
    "the past tells of it": (E(x[t], given=past(t)).equals(E(x[t])), E(g[t], given=past(t)).equals(E(g[t]))),
}


@pytest.mark.parametrize("name", IDENTITIES)
def test_identity_and_its_near_miss(name):
    term, right, wrong, *hypotheses = IDENTITIES[name]
    assert by_algebra(term.equals(right), *hypotheses)
    assert not by_algebra(term.equals(wrong), *hypotheses)
    assert is_refuted(term.equals(wrong), *hypotheses)


@pytest.mark.parametrize("name", CONDITIONAL)
def test_identity_needs_its_hypotheses(name):
    equation, enough, too_weak = CONDITIONAL[name]
    assert by_algebra(equation, *enough)
    assert not by_algebra(equation, *too_weak)
    assert is_refuted(equation, *too_weak)


@pytest.mark.parametrize("name", ORACLES)
def test_an_oracle_is_independent_only_of_what_is_not_in_its_past(name):
    right, wrong = ORACLES[name]
    assert by_algebra(right)
    assert not by_algebra(wrong)


def test_every_law_has_a_row():
    registered = {law.__name__ for law in laws.average.registry if issubclass(law, Law)}
    assert registered <= {name.partition(":")[0] for name in LAWS}


@pytest.mark.parametrize("size", [1, 2])
def test_a_weight_with_a_pole_multiplies_an_empty_sum(size):
    """For N below a moment's order, 1/(N - k) is 1/0."""
    everyone = sc.subset("S", size, size)
    values = sc.family("a", size)
    cube = E(total(values[i], i, everyone) ** 3)
    assert by_algebra(cube.equals(total(values[i], i, 1, size) ** 3))
    assert not by_algebra(cube.equals(0))
