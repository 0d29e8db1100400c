"""Using equations: multiply them until they meet the goal, then solve for a combination."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from sgdcheck.kernel.cells import refine
from sgdcheck.kernel.certificates import Checker, Combination, Multiple, Refused, Step, Total
from sgdcheck.kernel.coefficients import Coefficient
from sgdcheck.kernel.forms import Monomial, Poly, Unsupported
from sgdcheck.tactics.linear import Echelon, Vector
from sgdcheck.tactics.matching import Pattern, occurrences, opened, patterns_of

MAX_ROWS = 600


def value_of(checker: Checker, step: Step) -> Poly | None:
    """None if the kernel refuses the step: matching only guesses."""
    try:
        return checker.value(step).poly
    except (Refused, Unsupported):
        return None


def patterns(checker: Checker, *signs: str) -> list[Pattern]:
    nf = checker.nf
    if ("patterns", signs) not in nf.cache:
        facts = [(number, fact) for number, fact in enumerate(checker.setting.facts) if fact.sign in signs]
        nf.cache["patterns", signs] = [pattern for n, fact in facts for pattern in patterns_of(nf, n, fact)]
    found: list[Pattern] = nf.cache["patterns", signs]
    return found


def monomials_of(checker: Checker, polys: Sequence[Poly]) -> list[Monomial]:
    """As they stand, and with their sums aligned."""
    both = [*polys, *refine(checker.nf, polys)]
    return list(dict.fromkeys(monomial for poly in both for monomial in poly.terms))


class Equations:
    """Multiples of the hypotheses' equations. They remove the heaviest monomials, or `backwards` the lightest."""

    def __init__(self, checker: Checker, backwards: bool = False) -> None:
        self.checker, self._backwards = checker, backwards
        self.rows: dict[Poly, Step] = {}
        self._tried: set[tuple[int, Monomial]] = set()

    @cached_property
    def _patterns(self) -> list[Pattern]:
        return patterns(self.checker, "=")

    @cached_property
    def _leading(self) -> list[Pattern]:
        heaviest: dict[int, tuple[int, ...]] = {}
        for pattern in self._patterns:
            heaviest[pattern.number] = max(pattern.weight, heaviest.get(pattern.number, ()))
        return [pattern for pattern in self._patterns if pattern.weight == heaviest[pattern.number]]

    def rewrite(self, monomials: Iterable[Monomial]) -> list[Monomial]:
        """Add the multiples that rewrite these monomials to lighter ones, and those again. Returns all that it met."""
        pending = list(dict.fromkeys(monomials))
        for monomial in pending:  # the list grows as we go
            pending += [new for new in self._meet(self._leading, monomial) if new not in pending]
        return pending

    def widen(self, monomials: Iterable[Monomial]) -> list[Monomial]:
        """Use the equations once from right to left, too."""
        met = list(monomials)
        return self.rewrite(met + [new for monomial in met for new in self._meet(self._patterns, monomial)])

    def _meet(self, among: list[Pattern], monomial: Monomial) -> list[Monomial]:
        fresh = [pattern for pattern in among if (id(pattern), monomial) not in self._tried]
        self._tried.update((id(pattern), monomial) for pattern in fresh)
        nf, met = self.checker.nf, []
        target = opened(monomial) if fresh and len(self.rows) < MAX_ROWS else None
        for pattern in fresh if target else ():
            assert target is not None
            for found in occurrences(nf, pattern, target):
                step = Total(Multiple(found.instance, nf.product(*found.rest.atoms)), tuple(found.rest.bound))
                if (poly := value_of(self.checker, step)) and poly not in self.rows:
                    self.rows[poly] = step
                    met += poly.terms
        return list(dict.fromkeys(met))

    def reduce(self, polys: Sequence[Poly]) -> list[tuple[Poly, list[tuple[Coefficient, Step]]]]:
        """What is left of each form modulo the equations, and the multiples that were taken from it."""
        steps = list(self.rows.values())
        aligned = refine(self.checker.nf, [*polys, *self.rows])
        span: Echelon[Monomial] = Echelon(self._pivot)
        for number, poly in enumerate(aligned[len(polys) :]):
            span.add(poly.terms, number)
        reduced = (span.reduce(poly.terms) for poly in aligned[: len(polys)])
        return [(Poly(rest.items()), [(c, steps[n]) for n, c in taken.items()]) for rest, taken in reduced]

    def _pivot(self, row: Vector[Monomial]) -> Monomial | None:
        """The heaviest monomial whose coefficient we may divide by."""
        ordered = sorted(row, key=_heaviness, reverse=not self._backwards)
        return next((monomial for monomial in ordered if self.checker.nf.reals.has_sign(row[monomial], "!=")), None)

    def cancel(self, poly: Poly) -> tuple[Poly, Combination]:
        rest, taken = self.reduce([poly])[0]
        return rest, Combination(tuple(taken))


def _heaviness(monomial: Monomial) -> tuple[bool, int, int, Monomial]:
    atoms = [atom for part in monomial for atom in part.atoms if not atom.is_guard]
    is_hidden = any(atom.head in ("oracle", "conditional") for atom in atoms)
    return is_hidden, len(atoms), sum(v.is_world for part in monomial for v in part.bound), monomial
