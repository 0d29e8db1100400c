"""Differentiating a normal form."""

from __future__ import annotations

from collections.abc import Sequence

from sgdcheck.kernel.normal_form.algebra import Algebra, Draft
from sgdcheck.kernel.normal_form.forms import Affine, Atom, Closure, Poly, Unsupported, Var, equal, sum_of
from sgdcheck.kernel.normal_form.labelling import open_closure, open_monomial


def differentiate(algebra: Algebra, poly: Poly, variable: Var, at: Sequence[Affine]) -> Poly:
    """The derivative in the coordinates `at` of the real value that `variable` stands for."""
    results = []
    for monomial, coefficient in poly:
        draft = Draft(*open_monomial(monomial))
        for atom in draft.using(variable):
            derivative = _of_atom(algebra, atom, variable, at)
            results.append(algebra.expand(draft.without(atom), derivative).scaled(coefficient))
    return sum_of(results)


def _of_atom(algebra: Algebra, atom: Atom, variable: Var, at: Sequence[Affine]) -> Poly:
    if atom.head == "variable":
        return algebra.product(*map(equal, atom.coordinates, at))
    if atom.head != "apply" or atom.detail:
        raise Unsupported(f"the derivative of a term with {'a gradient' if atom.detail else atom.head} in it")
    results = []
    for position, argument in enumerate(atom.args):
        if isinstance(argument, Closure) and variable in argument.free:
            slots, inner = open_closure(argument)
            args = (*atom.args, *(slot.affine for slot in slots))
            outer = algebra.product(Atom("apply", args, atom.node, (position,), atom.rank + len(slots)))
            results.append(algebra.multiply(outer, differentiate(algebra, inner, variable, at), slots))
    return sum_of(results)
