"""From a normal form back to a term in matrix notation.

Nothing rests on this being right: `read_back` lowers what it has built, and compares.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import count

from sgdcheck.kernel.interface import (
    ACTUAL,
    Affine,
    Atom,
    Closure,
    Coefficient,
    Component,
    Monomial,
    Normaliser,
    Poly,
    Renaming,
    Unsupported,
    Var,
    open_closure,
    open_monomial,
    primitive_of,
)
from sgdcheck.language import terms
from sgdcheck.language.model import Apply, Draw, Image, Iterate, Member, Past
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named, SquaredNorm
from sgdcheck.language.operators import Expectation, Gradient, Indicator, Limit, Product, SpectralNorm, Sum, Trace
from sgdcheck.language.primitives import primitive_named
from sgdcheck.language.propositions import All, In
from sgdcheck.language.terms import Identity, Proposition, Shape, Symbol, Term, Transpose, Zero, as_term, relate
from sgdcheck.language.traversal import fresh, walk
from sgdcheck.prover.entrywise import LIFTED, as_array_entries


@dataclass(frozen=True)
class Factor:
    """A term, the variables that its axes stand for, and the other variables that it uses."""

    term: Term
    legs: tuple[Var, ...] = ()
    uses: frozenset[Var] = frozenset()

    def ending_in(self, leg: Var) -> Term:
        """As a row or matrix whose last axis is the leg."""
        return self.term if len(self.legs) == 2 and self.legs[1] == leg else transposed(self.term)

    def starting_with(self, leg: Var) -> Term:
        return self.term if self.legs[0] == leg else transposed(self.term)


def transposed(term: Term) -> Term:
    if isinstance(term, Transpose):
        return term.operand
    if isinstance(term, terms.Mul):
        left, right = term.left, term.right
        return times(left, transposed(right)) if left.is_scalar else times(transposed(right), transposed(left))
    if isinstance(term, Expectation):
        return Expectation(transposed(term.body), term.given)
    if isinstance(term, Sum):
        return Sum(term.index, term.low, term.high, transposed(term.body), term.where)
    if isinstance(term, Named) and transposed(term.value) is transposed(transposed(term.value)):
        return term
    if isinstance(term, terms.Add | terms.Power) and all(transposed(part) is part for part in term.values()):
        return term
    is_symmetric = isinstance(term, Identity) or (isinstance(term, Symbol) and term.kind == "symmetric")
    return term if term.is_scalar or is_symmetric else term.T


def times(left: Term, right: Term) -> Term:
    if left is terms.ONE or right is terms.ONE:
        return right if left is terms.ONE else left
    if isinstance(left, Transpose) and left.operand is right and right.shape.is_vector:
        return SquaredNorm(right)
    if isinstance(right, terms.Mul) and not (flat := times(left, right.left) * right.right).fault:
        return flat
    return left * right


def product_of(factors: Sequence[Term]) -> Term:
    powers = {factor: factors.count(factor) for factor in factors}
    return reduce(times, [factor if n == 1 else factor**n for factor, n in powers.items()], as_term(1))


def signed_sum(parts: Sequence[tuple[bool, Term]], zero: Term = terms.ZERO) -> Term:
    """Each part says whether it is negative."""
    ordered = sorted(parts, key=lambda part: part[0])
    if not ordered:
        return zero
    total = -ordered[0][1] if ordered[0][0] else ordered[0][1]
    for is_negative, term in ordered[1:]:
        total = total - term if is_negative else total + term
    return total


class TermWriter:
    """`symbols` names the variables that are free in what is being read."""

    def __init__(self, nf: Normaliser, context: Sequence[Node]) -> None:
        self.nf = nf
        self.symbols: dict[Var, Symbol] = {}
        self._taken = {symbol.name for node in context for symbol in node.free_symbols}
        shapes = [node for node in walk(*context) if isinstance(node, Shape)]
        self._sizes = {nf.as_affine(nf.lower(size)): size for shape in shapes for size in shape.sizes}

    def symbol(self, variable: Var) -> Symbol:
        if variable not in self.symbols:
            taken = self._taken | {symbol.name for symbol in self.symbols.values()}
            names = (letter + "'" * primes for primes in count() for letter in "ijklmn")
            self.symbols[variable] = Symbol(next(name for name in names if name not in taken), "index")
        return self.symbols[variable]

    def integer(self, affine: Affine) -> Term:
        if affine in self._sizes:
            return self._sizes[affine]
        parts = []
        for term, weight in affine.terms.items():
            value = self.symbol(term) if isinstance(term, Var) else self.tensor(term)
            parts.append((weight < 0, times(as_term(abs(weight)), value)))
        return signed_sum(parts + [(affine.constant < 0, as_term(abs(affine.constant)))] * bool(affine.constant))

    def coefficient(self, value: Coefficient) -> tuple[bool, Term]:
        """Factored, with each factor the way round that is positive, where that is known."""
        number, factors = value.factors()
        above: list[Term] = []
        below: list[Term] = []
        for factor, power in sorted(factors, key=lambda pair: len(list(pair[0].terms()))):
            if self._is_backwards(factor):
                factor, number = -factor, number * (-1) ** abs(power)
            (above if power > 0 else below).extend([self.polynomial(factor)] * abs(power))
        top = product_of([as_term(abs(number.numerator)), *above])
        bottom = product_of([as_term(number.denominator), *below])
        return number < 0, top if bottom is terms.ONE else top / bottom

    def _is_backwards(self, factor: Coefficient) -> bool:
        if len(list(factor.terms())) == 1 or self.nf.reals.has_sign(factor, ">="):
            return False
        negatives = sum(1 if weight < 0 else -1 for weight, _ in factor.terms())
        return self.nf.reals.has_sign(-factor, ">=") or negatives > 0

    def polynomial(self, value: Coefficient) -> Term:
        parts = []
        for weight, powers in value.terms():
            factors = sorted((self.tensor(part.atoms[0]) for part, n in powers for _ in range(n)), key=str)
            parts.append((weight < 0, product_of([as_term(abs(weight)), *factors])))
        return signed_sum(sorted(parts, key=lambda part: (isinstance(part[1], terms.Number), str(part[1]))))

    def poly(self, poly: Poly, axes: Sequence[Var] = ()) -> Term:
        parts = []
        for monomial, coefficient in poly:
            coefficient, term = self.monomial(monomial, coefficient, axes)
            is_negative, scale = self.coefficient(coefficient)
            parts.append((is_negative, times(scale, term)))
        shape = Shape(*(self.integer(axis.size) for axis in axes if axis.size))
        return signed_sum(parts, Zero(shape) if axes else terms.ZERO)

    def monomial(self, monomial: Monomial, coefficient: Coefficient, axes: Sequence[Var]) -> tuple[Coefficient, Term]:
        try:
            factors = [factor for part in monomial for factor in self.component(part, axes)]
            return coefficient, self.assembled(factors, axes)
        except Unsupported:
            bound, atoms = open_monomial(monomial)
            if (lifted := as_array_entries(bound, atoms)) == atoms:
                raise
            return coefficient, self.assembled(self._component(bound, lifted, axes), axes)

    def assembled(self, factors: Sequence[Factor], axes: Sequence[Var]) -> Term:
        """The product of factors that share no leg, with its axes in this order."""
        scalars = product_of([factor.term for factor in factors if not factor.legs])
        others = sorted((factor for factor in factors if factor.legs), key=lambda factor: axes.index(factor.legs[0]))
        if sorted(leg for factor in others for leg in factor.legs) != sorted(axes) or len(axes) > 2:
            raise Unsupported("this is no product of matrices")
        if len(others) == 2:
            return times(scalars, times(others[0].term, transposed(others[1].term)))
        return times(scalars, others[0].starting_with(axes[0])) if others else scalars

    def component(self, part: Component, axes: Sequence[Var]) -> list[Factor]:
        outer = dict(self.symbols)
        try:
            return self._component(*open_monomial((part,)), axes)
        finally:
            self.symbols = outer | {v: symbol for v, symbol in self.symbols.items() if v in part.free}

    def _component(self, bound: list[Var], atoms: list[Atom], axes: Sequence[Var]) -> list[Factor]:
        atoms = _with_worlds_joined(bound, atoms)
        guards = [atom for atom in atoms if atom.head == "ge" and not atom.free.isdisjoint(bound)]
        solid = [atom for atom in atoms if atom not in guards]
        at = [coordinate.single for atom in solid for coordinate in _coordinates(atom, [*bound, *axes])]
        uses = {variable: sum(variable in atom.free for atom in atoms) for variable in bound}
        legs = {v for v in bound if v.size and at.count(v) == 2 and uses[v] <= 2} | set(axes)
        legs -= {v for atom in solid for v in atom.free if v not in (c.single for c in _coordinates(atom, list(legs)))}
        while loose := [atom for atom in solid if 0 < len(_legs_of(atom, legs)) < len(_coordinates(atom, list(legs)))]:
            legs -= set(_legs_of(loose[0], legs))
        factors = [self.factor(atom, legs) for atom in solid]
        pending = [variable for variable in bound if variable not in legs and any(variable in a.free for a in atoms)]
        while pending:
            variable, factors = next(self._summations(pending, factors, guards, legs - set(axes), solid))
            pending.remove(variable)
            guards = [guard for guard in guards if variable not in guard.free]
        return _contracted(factors, legs - set(axes))

    def _summations(
        self, pending: list[Var], factors: list[Factor], guards: list[Atom], inner_legs: set[Var], atoms: list[Atom]
    ) -> Iterator[tuple[Var, list[Factor]]]:
        """Sum over one variable, the innermost that leaves a scalar, vector or matrix."""
        for variable in sorted(pending, key=lambda v: (not v.is_world, sum(v in factor.uses for factor in factors))):
            inside = [factor for factor in factors if variable in factor.uses]
            outside = [factor for factor in factors if variable not in factor.uses]
            fixed = [factor for factor in outside if not any(v.is_world for v in factor.uses) or not variable.is_world]
            while len(legs := _open_legs(inside, inner_legs)) > 2 and (near := _neighbour(fixed, legs, inner_legs)):
                inside.append(near)
                fixed.remove(near)
                outside.remove(near)
            if len(legs) <= 2:
                uses = frozenset().union(*[f.uses for f in inside], *[g.free for g in guards if variable in g.free])
                body = self.assembled(_contracted(inside, inner_legs), legs)
                limits, own = ([atom for atom in each if variable in atom.free] for each in (guards, atoms))
                summed = self.summed(variable, body, limits, uses, own)
                yield variable, [*outside, Factor(summed, tuple(legs), uses - {variable})]
        raise Unsupported("this moment is no product of matrices")

    def summed(self, variable: Var, body: Term, guards: list[Atom], uses: frozenset[Var], atoms: list[Atom]) -> Term:
        """The body, which is made of these atoms, summed over a variable."""
        if variable.is_world:
            if ACTUAL not in uses:
                return Expectation(body)
            times_drawn = [node.indices[0] for node in walk(body) if isinstance(node, Draw) and node.source.oracle]
            iterates = [node for node in walk(body) if isinstance(node, Iterate)]
            return Expectation(body, (Past(times_drawn[0]),) if times_drawn else tuple(iterates[:1]))
        if variable.size:
            return Sum(self.symbol(variable), terms.ONE, self.integer(variable.size), body)
        lows, highs = ([g for g in guards if g.index(0).terms.get(variable) == sign] for sign in (1, -1))
        if not (lows and highs):
            raise Unsupported("the limits of a sum are not plain")
        low, high = variable.affine.minus(lows[0].index(0)), variable.affine.plus(highs[0].index(0))
        where = tuple(self.event(guard) for guard in guards if guard not in (lows[0], highs[0]))
        return Sum(self.symbol(variable), self.integer(low), self.integer(high), body, All(where) if where else None)

    def event(self, guard: Atom) -> Proposition:
        value = guard.index(0)
        positive = Affine({term: n for term, n in value.terms.items() if n > 0}, max(value.constant, 0))
        return relate(self.integer(positive), ">=" if guard.head == "ge" else "=", self.integer(positive.minus(value)))

    def factor(self, atom: Atom, legs: set[Var]) -> Factor:
        own = _legs_of(atom, legs)
        if atom.head == "eq" and own:
            assert own[0].size is not None
            return Factor(Identity(self.integer(own[0].size)), own)
        term = self.tensor(atom)
        if atom.rank and not own:
            term = term.entry(*map(self.integer, atom.coordinates))
        return Factor(term, own, atom.free.difference(own))

    def function(self, closure: Closure, leading: int = 0) -> tuple[list[Var], Term]:
        """The first slots, which are not axes, and the body as a term."""
        slots, body = open_closure(closure)
        worlds = Renaming({slot: ACTUAL.affine for slot in slots[:leading] if slot.is_world})
        return slots[:leading], self.poly(worlds.poly(body), slots[leading:])

    def argument(self, argument: Affine | Closure) -> Term:
        return self.function(argument)[1] if isinstance(argument, Closure) else self.integer(argument)

    def draw(self, draw: Affine, which: int = 0) -> Draw:
        assert isinstance(draw.single, Atom)
        return Draw(draw.single.node, which, tuple(map(self.integer, draw.single.indices(1))))

    def tensor(self, atom: Atom) -> Term:
        """The scalar, vector or matrix that the atom is an entry of."""
        args = atom.args[: len(atom.args) - atom.rank]
        match atom.head:
            case "symbol":
                return as_term(atom.node)
            case "index":
                return self.integer(atom.index(0))
            case "member":
                return Member(atom.node, tuple(map(self.argument, args)))
            case "value" | "oracle":
                return self.draw(atom.index(len(args) - 1), atom.node.which)
            case "centred":
                return self.centred(atom)
            case "ge" | "eq":
                return Indicator(self.event(atom))
            case "in":
                return Indicator(In(self.argument(args[1]), self.draw(atom.index(0))))
            case "image":
                return Image(self.draw(atom.index(0)), self.argument(args[1]))
            case "iterate":
                return Iterate(atom.node, atom.detail[0], self.argument(args[-1]))
            case "apply":
                return self._applied(atom, list(map(self.argument, args)))
            case "conditional":
                givens = (self._given(atom.closure(n)) for n in range(2, len(args)))
                return Expectation(self.function(atom.closure(1), 1)[1], tuple(givens))
            case "limit":
                (index,), body = self.function(atom.closure(0), 1)
                return Limit(self.symbol(index), body)
            case "product":
                (index,), body = self.function(atom.closure(0), 1)
                return Product(self.symbol(index), self.argument(args[1]), self.argument(args[2]), body, atom.detail[0])
        return _operation(atom, list(map(self.argument, args)))

    def centred(self, atom: Atom) -> Term:
        raise Unsupported("only closed forms have centred atoms")

    def _given(self, closure: Closure) -> Term | Past:
        atom = next((part.atoms[0] for monomial in closure.body.terms for part in monomial), None)
        return Past(self.integer(atom.index(1))) if atom and atom.head == "past" else self.function(closure, 1)[1]

    def _applied(self, atom: Atom, args: list[Term]) -> Term:
        split = len(atom.node.ranges)
        if not atom.detail:
            return Apply(atom.node, tuple(args[:split]), tuple(args[split:]))
        point = args[atom.detail[0]]
        args[atom.detail[0]] = variable = fresh(Symbol("u", "real", point.shape), *args)
        return Gradient(variable, Apply(atom.node, tuple(args[:split]), tuple(args[split:])), point)


def _operation(atom: Atom, args: list[Term]) -> Term:
    match atom.head:
        case "reciprocal":
            return 1 / args[0]
        case "power" | "real power" | "matrix power":
            return args[0] ** args[1]
        case "inverse" | "root" if not atom.detail:
            return args[0] ** (-1 if atom.head == "inverse" else Fraction(1, 2))
        case "spectral norm":
            return SpectralNorm(args[0])
        case "event":
            return Indicator(relate(args[0], atom.detail[0], 0))
    if atom.head == LIFTED:
        return primitive_named(atom.detail[0])(*args)
    if primitive := primitive_of(atom):
        return primitive(*args)
    raise Unsupported(f"no term is read from {atom.head}")


def _coordinates(atom: Atom, among: list[Var]) -> tuple[Affine, ...]:
    is_identity = atom.head == "eq" and len(atom.free) == 2 and all(v.size and v in among for v in atom.free)
    return tuple(variable.affine for variable in sorted(atom.free)) if is_identity else atom.coordinates


def _legs_of(atom: Atom, legs: set[Var]) -> tuple[Var, ...]:
    return tuple(v for at in _coordinates(atom, list(legs)) if isinstance(v := at.single, Var) and v in legs)


def _with_worlds_joined(bound: list[Var], atoms: list[Atom]) -> list[Atom]:
    """Worlds that one atom uses are one expectation, over draws that are independent."""
    for position in range(len(atoms)):
        worlds = sorted(variable for variable in atoms[position].free if variable.is_world and variable in bound)
        if len(worlds) > 1:
            atoms = list(map(Renaming(dict.fromkeys(worlds[1:], worlds[0].affine)).atom, atoms))
    return atoms


def _open_legs(factors: Sequence[Factor], inner: set[Var]) -> list[Var]:
    legs = [leg for factor in factors for leg in factor.legs]
    return [leg for leg in legs if leg not in inner or legs.count(leg) == 1]


def _neighbour(factors: list[Factor], legs: list[Var], inner: set[Var]) -> Factor | None:
    touching = [factor for factor in factors if inner.intersection(factor.legs, legs)]
    return min(touching, key=lambda factor: len(set(factor.legs).difference(legs)), default=None)


def _contracted(factors: Sequence[Factor], inner: set[Var]) -> list[Factor]:
    """Multiply along every leg that two of the factors share. A leg that one has twice is a trace."""
    factors = list(factors)
    for leg in sorted(inner):
        ends = [factor for factor in factors if leg in factor.legs]
        if sum(factor.legs.count(leg) for factor in ends) == 2:
            first, last = ends[0], ends[-1]
            legs = tuple(other for factor in ends for other in factor.legs if other != leg)
            term = Trace(first.term) if len(ends) == 1 else times(first.ending_in(leg), last.starting_with(leg))
            term = transposed(term) if term.shape.rows is None else term
            factors = [factor for factor in factors if leg not in factor.legs]
            factors.append(Factor(term, legs, first.uses | last.uses))
    return factors


def read_back(nf: Normaliser, poly: Poly, shape: Shape, context: Sequence[Node]) -> Term | None:
    """A term with this normal form, if we can write one."""
    try:
        term = TermWriter(nf, context).poly(poly, nf.axes(shape))
        term = transposed(term) if shape.rows is None else term
        return term if not term.fault and nf.lower(term) == poly else None
    except Unsupported:
        return None
