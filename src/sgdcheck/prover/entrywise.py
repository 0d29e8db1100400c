"""Finding, in a normal form, the functions that are applied to whole arrays entry by entry."""

from __future__ import annotations

from collections.abc import Sequence

from sgdcheck.kernel.interface import Atom, Closure, Var, close, primitive_of

LIFTED = "lifted"
"""The head of an atom that only reading back makes: an entry of the primitive that `detail` names, at some arrays."""


def as_array_entries(bound: Sequence[Var], atoms: Sequence[Atom]) -> list[Atom]:
    """The same product, summed over `bound`, with whole arrays where matrix notation needs them."""
    return list(map(_of_call, atoms))


def _of_call(atom: Atom) -> Atom:
    """exp(u[a] + c) is the entry a of exp(u + c), and as such can be multiplied by a matrix."""
    primitive, axes = primitive_of(atom), sorted(variable for variable in atom.free if variable.size)
    if primitive is None or not primitive.signature.is_pointwise or len(axes) not in (1, 2):
        return atom
    return _lifted(primitive.name, [atom.closure(position) for position in range(len(atom.args))], axes)


def _lifted(name: str, scalars: list[Closure], axes: list[Var]) -> Atom:
    arrays = (scalar if scalar.free.isdisjoint(axes) else close(axes, scalar.body) for scalar in scalars)
    return Atom(LIFTED, (*arrays, *(axis.affine for axis in axes)), detail=(name,), rank=len(axes))
