"""Finding, in a normal form, the functions that are applied to whole arrays entry by entry."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from sgdcheck.kernel.interface import ONE, Atom, Closure, Component, Poly, Var, close, primitive_of
from sgdcheck.language.primitives.elementwise import HADAMARD

LIFTED = "lifted"
"""The head of an atom that only reading back makes: an entry of the primitive that `detail` names, at some arrays."""


def as_array_entries(bound: Sequence[Var], atoms: Sequence[Atom]) -> list[Atom]:
    """The same product, summed over `bound`, with whole arrays where matrix notation needs them."""
    factors = list(map(_of_call, atoms))
    while pair := _multiplied_entrywise(bound, factors):
        for atom in pair:
            factors.remove(atom)
        scalars = [close((), Poly([((Component((), (atom,)),), ONE)])) for atom in pair]
        factors.append(_lifted(HADAMARD.name, scalars, _axes(pair[0])))
    return factors


def _multiplied_entrywise(bound: Sequence[Var], atoms: list[Atom]) -> tuple[Atom, Atom] | None:
    """Two with the same axes, one of which is used more often than a product of matrices could use it."""
    uses = Counter(axis for atom in atoms for axis in _axes(atom))
    crowded = {axis for axis, count in uses.items() if count > (2 if axis in bound else 1)}
    pairs = combinations([atom for atom in atoms if crowded.intersection(_axes(atom))], 2)
    return next((pair for pair in pairs if _axes(pair[0]) == _axes(pair[1])), None)


def _axes(atom: Atom) -> list[Var]:
    return sorted({at.single for at in atom.coordinates if isinstance(at.single, Var) and at.single.size})


def _of_call(atom: Atom) -> Atom:
    """exp(u[a] + c) is the entry a of exp(u + c), and as such can be multiplied by a matrix."""
    primitive, axes = primitive_of(atom), sorted(variable for variable in atom.free if variable.size)
    if primitive is None or not primitive.signature.is_pointwise or len(axes) not in (1, 2):
        return atom
    return _lifted(primitive.name, [atom.closure(position) for position in range(len(atom.args))], axes)


def _lifted(name: str, scalars: list[Closure], axes: list[Var]) -> Atom:
    arrays = (scalar if scalar.free.isdisjoint(axes) else close(axes, scalar.body) for scalar in scalars)
    return Atom(LIFTED, (*arrays, *(axis.affine for axis in axes)), detail=(name,), rank=len(axes))
