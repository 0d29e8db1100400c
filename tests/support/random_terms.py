"""Random well-typed terms over every construct, for testing one interpreter of the language against another.

`terms` is a Hypothesis strategy, whose failures shrink. `random_terms` is a seeded stream, for long runs.
The terms are defined whenever the sizes are at least 1, `M <= N`, the free indices lie in 1..N and `t >= 0`.
`sgdcheck.numerics.exact.building.instances.instances_of(term, count)` gives instances for them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import count
from random import Random
from typing import TypeAlias, TypeVar

from hypothesis import strategies as st

from sgdcheck.language import declare
from sgdcheck.language import functions as fn
from sgdcheck.language.arrays import array
from sgdcheck.language.integrals import integral
from sgdcheck.language.model import Past
from sgdcheck.language.notation import Named, SquaredNorm
from sgdcheck.language.operators import OperatorInverse
from sgdcheck.language.primitives import Lambda, all_primitives
from sgdcheck.language.primitives.convex import convex_set
from sgdcheck.language.primitives.record import Role
from sgdcheck.language.primitives.spectral import det
from sgdcheck.language.propositions import Not
from sgdcheck.language.terms import SCALAR, Proposition, Shape, Symbol, Term, Zero, as_term
from sgdcheck.language.traversal import apply

N, M, d, n = declare.sizes("N M d n")
t = declare.indices("t")
VECTOR, MATRIX = Shape(d), Shape(d, d)
_FRACTIONS = (Fraction(1, 2), Fraction(-3, 2), Fraction(1, 3))

_TIMES = declare.span(t, 1)
_alpha, _beta = declare.reals(r"\alpha \beta")
_u, _v = declare.vectors("u v", d)
_A, _B = declare.matrices("A B", d, d)
_H = declare.symmetric("H", d)
_a, _g, _p = declare.family("a", N), declare.family("g", N, d), declare.family("p", N)
_X = declare.draw("X", over=n)
_x, _y = declare.joint({"x": d, "y": None}, over=_TIMES)
_S = declare.subset("S", N, M)
_J, _K = declare.random_index("J", N), declare.random_index("K", N, _p)
_b = declare.bernoulli("b", _p[declare.indices("i")], over=declare.span(declare.indices("i"), 1, N))
_pi = declare.permutation(r"\sigma", N)
_Z = declare.normal("Z", _alpha, _beta**2)
_z = declare.sample("z")
_f, _h = declare.function("f", d), declare.function("h", "sample", shape=d)
_C = convex_set("C", d)
_q = declare.oracle("q", d, over=_TIMES)


@dataclass(frozen=True)
class _Context:
    """What may be used at a place: indices in 1..N, 1..n, 1..d and 1.., and bound variables."""

    depth: int
    members: tuple[Term, ...] = ()
    copies: tuple[Term, ...] = ()
    coordinates: tuple[Term, ...] = ()
    times: tuple[Term, ...] = ()
    variables: tuple[Symbol, ...] = ()
    random: bool = True

    @property
    def below(self) -> _Context:
        return replace(self, depth=self.depth - 1)

    def new_name(self, letter: str) -> str:
        return f"{letter}_{{{self.depth}}}"


T = TypeVar("T")
Maker: TypeAlias = Callable[[], Term]

FEATURES = (
    "sums",
    "entries",
    "iid",
    "subsets",
    "indices",
    "bernoulli",
    "permutations",
    "normal",
    "events",
    "conditional",
    "recursions",
    "products",
    "functions",
    "oracles",
    "gradients",
    "inverses",
    "limits",
    "elementary",
    "definitions",
)
"""Arithmetic, transposes, traces and plain expectations are always there."""

_SOURCES = ("iid", "subsets", "indices", "bernoulli", "permutations", "normal", "recursions", "functions", "oracles")


def random_terms(seed: int, depth: int = 3, features: Iterable[str] = FEATURES) -> Iterator[Term]:
    """Without end: scalars, vectors and matrices, some of them random. Each uses only a few of the features."""
    allowed, random = tuple(features), Random(seed)
    if unknown := set(allowed) - set(FEATURES):
        raise ValueError(f"unknown features {sorted(unknown)}; choose from {FEATURES}")
    while True:
        sources = [feature for feature in allowed if feature in _SOURCES]
        chosen = random.sample(sources, min(len(sources), random.choice((1, 1, 2))))
        chosen += [feature for feature in allowed if feature not in _SOURCES and random.random() < 0.5]
        yield _Generator(random, _compatible(chosen)).whole_term(depth)


@st.composite
def terms(draw: st.DrawFn, depth: int = 3, features: Iterable[str] = FEATURES) -> Term:
    """The same terms as a strategy. One shrinks to fewer features, to a subterm, and to plainer leaves."""
    sources = [feature for feature in features if feature in _SOURCES]
    chosen = draw(st.lists(st.sampled_from(sources), min_size=1, max_size=2, unique=True)) if sources else []
    chosen += [feature for feature in features if feature not in _SOURCES and draw(st.booleans())]
    return _DrawingGenerator(_DrawnChance(draw), _compatible(chosen)).whole_term(depth)


def _compatible(features: list[str]) -> list[str]:
    """Only polynomials of a normal draw have exact moments."""
    excluded = ("events", "elementary", "inverses", "functions") if "normal" in features else ()
    return [feature for feature in features if feature not in excluded]


@dataclass
class _DrawnChance:
    """The methods of `Random` that the generator uses, with Hypothesis making each choice."""

    draw: st.DrawFn
    labels: Iterator[int] = field(default_factory=count)

    def choice(self, options: Sequence[T]) -> T:
        return options[self.draw(st.integers(0, len(options) - 1))]

    def random(self) -> float:
        return self.draw(st.integers(0, 99)) / 100

    def randrange(self, _limit: int) -> int:
        """It only labels a recursion or a definition, and labels must stay distinct as a term shrinks."""
        return next(self.labels)


class _Generator:
    def __init__(self, random: Random | _DrawnChance, features: list[str]) -> None:
        self.random, self.features = random, features

    def _if(self, feature: str, *makers: Maker, when: object = True) -> list[Maker]:
        return list(makers) if when and feature in self.features else []

    def whole_term(self, depth: int) -> Term:
        term = self.term(self.random.choice((SCALAR, SCALAR, VECTOR, MATRIX)), _Context(depth))
        return fn.E(term) if term.is_random and self.random.random() < 0.7 else term

    def term(self, shape: Shape, at: _Context) -> Term:
        if at.depth <= 0 or self.random.random() < 0.08:
            return self.leaf(shape, at)
        own = {SCALAR: self._scalars, VECTOR: self._vectors, MATRIX: self._matrices}[shape]
        return self.random.choice(self._any_shape(shape, at.below) + own(at.below))()

    def leaf(self, shape: Shape, at: _Context) -> Term:
        fixed: dict[Shape, list[Term]] = {
            SCALAR: [_alpha, _beta, as_term(2), as_term(Fraction(-1, 3)), N, *(_a[i] for i in at.members * 3)],
            VECTOR: [_u, _v, *(_g[i] for i in at.members * 2)],
            MATRIX: [_A, _B, _H, fn.identity(d)],
        }
        choices = fixed[shape] + [variable for variable in at.variables * 3 if variable.shape is shape]
        drawn = [draw for draw in self._draws(at) if draw.shape is shape] if at.random else []
        return self.random.choice(drawn if drawn and self.random.random() < 0.65 else choices)

    def _draws(self, at: _Context) -> list[Term]:
        times = (*at.times * 2, as_term(1), as_term(2), t + 1)
        members = (*at.members, as_term(1))
        by_feature: dict[str, list[Term]] = {
            "iid": [_X, _X[1], *(_X[k] for k in at.copies * 3), _x, _y, *(own[s] for own in (_x, _y) for s in times)],
            "subsets": [fn.mean(_a, over=_S), fn.mean(_g, over=_S), *(fn.indicator(fn.is_in(i, _S)) for i in members)],
            "indices": [_a[_J], _g[_J], _a[_K] / _p[_K], _g[_K]],
            "bernoulli": [_b[i] for i in members],
            "permutations": [own[_pi(i)] for own in (_a, _g) for i in (*members, N)],
            "normal": [_Z],
            "recursions": [own[s] for own in (_x, _y) for s in times],
            "functions": [_h(_z)],
            "oracles": [_q[s] for s in times],
        }
        drawn = [draw for feature in self.features for draw in by_feature.get(feature, ())]
        return drawn + [draw * draw.T for draw in drawn if draw.shape is VECTOR]

    def _any_shape(self, shape: Shape, at: _Context) -> list[Maker]:
        def same() -> Term:
            return self.term(shape, at)

        return [
            lambda: same() + same(),
            lambda: same() - same(),
            lambda: self.term(SCALAR, at) * same(),
            lambda: same() / self.random.choice((N, 2, _alpha**2 + 1, d + 1)),
            lambda: fn.E(self.term(shape, replace(at, random=True))),
            lambda: self._named(shape, at),
            *self._if("sums", *[lambda: self._sum(shape, at)] * 4),
            *self._if("subsets", lambda: self._subset_sum(shape, at), when=at.random),
            *self._if("conditional", *[lambda: fn.E(same(), given=self._given(at))] * 2, when=at.random),
            *self._if("recursions", *[lambda: self._recursion(shape, at)] * 2),
            *self._if("gradients", lambda: self._gradient(shape, at)),
            *self._if("limits", lambda: self._series(shape, at)),
            *self._if("elementary", *[lambda: self._call(shape, at)] * (5 if shape is SCALAR else 2)),
        ]

    def _scalars(self, at: _Context) -> list[Maker]:
        scalar, vector, matrix = (partial(self.term, shape, at) for shape in (SCALAR, VECTOR, MATRIX))
        return [
            lambda: scalar() ** self.random.choice((2, 2, 3)),
            lambda: vector().T * vector(),
            lambda: fn.inner(matrix(), matrix()),
            lambda: SquaredNorm(vector(), self.random.choice((None, _H))),
            lambda: fn.tr(matrix()),
            lambda: fn.Var(self.term(self.random.choice((SCALAR, VECTOR)), replace(at, random=True))),
            *self._if("entries", lambda: self._entry(vector(), at), lambda: self._entry(matrix(), at)),
            *self._if("entries", lambda: self._written_out(at)),
            *self._if("events", lambda: fn.indicator(self._event(at)), lambda: fn.Pr(self._event(at))),
            *self._if("products", lambda: self._product(SCALAR, at), lambda: self.leaf(SCALAR, at) ** t),
            *self._if("functions", lambda: _f(vector())),
            *self._if("inverses", lambda: 1 / (scalar() ** 2 + 1)),
            *self._if("elementary", lambda: fn.norm(vector()), lambda: fn.norm(self.leaf(MATRIX, at))),
            *self._if("elementary", lambda: (scalar() ** 2 + 1) ** self.random.choice(_FRACTIONS)),
            *self._if("definitions", lambda: self._integral(at)),
            *self._if("definitions", lambda: self._table(SCALAR, at), when=at.random and "recursions" in self.features),
        ]

    def _vectors(self, at: _Context) -> list[Maker]:
        return [
            lambda: self.term(MATRIX, at) * self.term(VECTOR, at),
            lambda: (self.term(VECTOR, at).T * self.term(MATRIX, at)).T,
            lambda: -self.term(VECTOR, at) + Zero(VECTOR),
            *self._if("functions", lambda: _f.gradient(self.term(VECTOR, at))),
        ]

    def _matrices(self, at: _Context) -> list[Maker]:
        anew = replace(at, random=True)
        return [
            lambda: self.term(MATRIX, at) * self.term(MATRIX, at),
            lambda: self.term(VECTOR, at) * self.term(VECTOR, at).T,
            lambda: self.term(MATRIX, at).T,
            lambda: self.term(MATRIX, at) ** 2,
            lambda: fn.Cov(self.term(VECTOR, anew), self.term(VECTOR, anew)),
            *self._if("products", lambda: self._product(MATRIX, at), lambda: self.leaf(MATRIX, at) ** t),
            *self._if("inverses", lambda: self._definite(at) ** -1, lambda: self._lyapunov(at)),
        ]

    def _call(self, shape: Shape, at: _Context) -> Term:
        """Any primitive that can give this shape."""
        roles = {SCALAR: ("scalar",), VECTOR: ("vector",), MATRIX: ("square", "matrix")}[shape]
        primitive = self.random.choice([f for f in all_primitives() if f.signature.gives in ("entries", *roles)])
        # Shallow, since an exponential of a deep term overflows.
        inside = replace(at, depth=min(at.depth, 1)) if primitive.analytic else at
        return primitive(
            *primitive.sample(*(self._argument(role, shape, inside) for role in primitive.signature.takes))
        )

    def _argument(self, role: Role, shape: Shape, at: _Context) -> Term:
        if role == "integer":
            return self.random.choice((N, M, d, as_term(2)))
        if role == "convex set":
            return _C
        if role == "function":
            variable = Symbol(at.new_name("w"), "real", VECTOR)
            return Lambda(variable, SquaredNorm(variable - self.term(VECTOR, at)))
        return self.term({"entries": shape, "scalar": SCALAR, "vector": VECTOR}.get(role, MATRIX), at)

    def _written_out(self, at: _Context) -> Term:
        """It has a size of its own, and so stands only inside a scalar."""
        rows = [[self.leaf(SCALAR, at) for _ in range(2)] for _ in range(3)]
        matrix, vector = array(rows[:2]), array(rows[2])
        return self.random.choice((det(matrix), fn.tr(matrix**2), vector.T * matrix * vector))

    def _entry(self, operand: Term, at: _Context) -> Term:
        return operand.entry(*(self.random.choice((*at.coordinates * 3, as_term(1), d)) for _ in operand.shape.sizes))

    def _sum(self, shape: Shape, at: _Context) -> Term:
        index = declare.indices(at.new_name("i"))
        kinds = (
            ["members"] * 3
            + ["copies", "times"] * ("iid" in self.features)
            + ["coordinates"] * ("entries" in self.features)
        )
        kind = self.random.choice(kinds)
        outer: tuple[Term, ...] = getattr(at, kind)
        body = self.term(shape, replace(at, **{kind: (*outer, index)}))  # type: ignore[arg-type]
        low, high, where = as_term(1), {"members": N, "copies": n, "times": t, "coordinates": d}[kind], None
        if outer and self.random.random() < 0.7:
            other = self.random.choice(outer)
            style = self.random.choice(("after", "up to", "below", "apart"))
            low, high = (other + 1, high) if style == "after" else (low, other) if style == "up to" else (low, high)
            where = index < other if style == "below" else index.differs_from(other) if style == "apart" else None
        return fn.total(body, index, low, high, where=where)

    def _subset_sum(self, shape: Shape, at: _Context) -> Term:
        index = declare.indices(at.new_name("j"))
        return fn.total(self.term(shape, replace(at, members=(*at.members, index))), index, _S)

    def _product(self, shape: Shape, at: _Context) -> Term:
        index = declare.indices(at.new_name("s"))
        factor = self.term(shape, replace(at, depth=min(at.depth, 1), times=(index,)))
        return fn.product(factor, index, 1, t, descending=self.random.random() < 0.5)

    def _event(self, at: _Context) -> Proposition:
        first, second = (self.random.choice((*at.members * 2, as_term(1), N)) for _ in range(2))
        events: list[Proposition] = [first.equals(second), first < second, self.leaf(SCALAR, at) >= 0]
        if at.random and "subsets" in self.features:
            inside = fn.is_in(first, _S)
            events += [inside, Not(inside), fn.all_of(inside, fn.is_in(second, _S))] * 2
        if at.random and "indices" in self.features:
            events += [_J.equals(first), _K.differs_from(_J)] * 2
        return self.random.choice(events)

    def _given(self, at: _Context) -> Term | Proposition | Past:
        by_feature: dict[str, list[Term | Proposition | Past]] = {
            "iid": [_X[1], _x[1], _y[t + 1], fn.past(t + 1)],
            "subsets": [_S, fn.is_in(1, _S)],
            "indices": [_J, _K, _J.equals(1)],
            "bernoulli": [_b[1]],
            "permutations": [_pi(1)],
            "functions": [_z],
        }
        options = [option for feature in self.features for option in by_feature.get(feature, ())]
        return self.random.choice([*options * 2, fn.past(self.random.choice((*at.times, as_term(2), t + 1)))])

    def _named(self, shape: Shape, at: _Context) -> Term:
        """A defined function, at an argument that may be random."""
        variable = Symbol(at.new_name("w"), "real", self.random.choice((SCALAR, VECTOR)))
        body = self.term(shape, replace(at, variables=(*at.variables, variable)))
        argument = self.leaf(variable.shape, at)
        if "definitions" not in self.features:
            return apply(body, {variable: argument})
        if self.random.random() < 0.3:  # a mean, which a random argument must stay outside of
            body = fn.E(fn.inner(variable, variable) * body)
        return Named(f"F_{{{self.random.randrange(10**6)}}}", apply(body, {variable: argument}), (), (argument,))

    def _gradient(self, shape: Shape, at: _Context) -> Term:
        variable = Symbol(at.new_name("w"), "real", shape)
        smooth = type(self)(
            self.random, [own for own in self.features if own not in ("events", "elementary", "limits")]
        )
        body = smooth.term(SCALAR, replace(at, variables=(*at.variables, variable)))
        return fn.gradient(body, variable, self.leaf(shape, at))

    def _recursion(self, shape: Shape, at: _Context) -> Term:
        time = declare.indices(at.new_name("s"))
        inside = replace(at, depth=min(at.depth, 1), times=(time,))
        factor = self.term(SCALAR if shape is SCALAR else MATRIX, inside)
        start, forcing = self.leaf(shape, replace(at, random=False)), self.term(shape, inside)
        name = f"r_{{{self.random.randrange(10**6)}}}"
        sequence = declare.recursion(name, time, start, lambda own: factor * own[time - 1] + forcing)
        return sequence[self.random.choice((*at.times, as_term(2), t, t + 1))]  # type: ignore[no-any-return]

    def _table(self, shape: Shape, at: _Context) -> Term:
        """A family of sequences, of which one member changes at each step."""
        time, member = declare.indices(at.new_name("s")), declare.indices(at.new_name("m"))
        start = self.leaf(shape, replace(at, random=False, members=(member,)))
        change = fn.indicator(member.equals(_J)) * self.leaf(shape, replace(at, times=(time,)))
        name, members = f"r_{{{self.random.randrange(10**6)}}}", declare.span(member, 1, N)
        table = declare.recursion(name, time, start, lambda own: own[time - 1, member] + change, over=members)
        return table[self.random.choice((as_term(2), t)), self.random.choice((N, _J))]  # type: ignore[no-any-return]

    def _integral(self, at: _Context) -> Term:
        x = Symbol(at.new_name("x"))
        body = self.leaf(SCALAR, at) * x ** self.random.choice((1, 2, -2))
        return integral(body, x, 1, self.leaf(SCALAR, at) ** 2 + 1)

    def _definite(self, at: _Context) -> Term:
        factor = self.leaf(MATRIX, at)
        return fn.identity(d) + factor * factor.T

    def _lyapunov(self, at: _Context) -> Term:
        unknown, definite = Symbol(at.new_name("Y"), "real", MATRIX), self._definite(replace(at, random=False))
        return OperatorInverse(unknown, definite * unknown + unknown * definite, self.term(MATRIX, at))

    def _series(self, shape: Shape, at: _Context) -> Term:
        index = declare.indices(at.new_name("k"))
        ratio = 1 / (_beta**2 + 2) if shape is SCALAR else (self._definite(replace(at, random=False)) * 2) ** -1
        return fn.series(ratio**index * self.leaf(shape, replace(at, random=False)), index)


class _DrawingGenerator(_Generator):
    """Each subterm is a draw of its own, which lets Hypothesis put a part in place of the whole."""

    def term(self, shape: Shape, at: _Context) -> Term:
        return self.random.draw(_subterm(self, shape, at))


@st.composite
def _subterm(draw: st.DrawFn, parent: _DrawingGenerator, shape: Shape, at: _Context) -> Term:
    if at.depth <= 0:
        draw(st.integers(0, 0))  # the choice that makes a leaf higher up, so that this one can move there
    generator = _DrawingGenerator(replace(parent.random, draw=draw), parent.features)
    return _Generator.term(generator, shape, at)
