"""Exact values as plain text and as LaTeX."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations_with_replacement
from math import factorial

import numpy as np

from sgdcheck.language.model import Family, Function, Member, Slot
from sgdcheck.language.nodes import Node
from sgdcheck.language.printing import latex, text
from sgdcheck.language.terms import Symbol, as_terms
from sgdcheck.numerics.exact.evidence import Cell
from sgdcheck.numerics.exact.instance import Array, ConcreteFunction, Indices, Irrational, PiecewiseQuadratic, Value

_DIGITS = 12


def shown(node: Node) -> Cell:
    return Cell(text(node), latex(node))


def words(plain: str) -> Cell:
    return Cell(plain, rf"\text{{{plain}}}" if plain and not plain.isdigit() else plain)


def joined(*parts: Cell | str) -> Cell:
    """A string is the same in both forms."""
    cells = [part if isinstance(part, Cell) else Cell(part, part) for part in parts]
    return Cell("".join(cell.text for cell in cells), "".join(cell.latex for cell in cells))


def listing(cells: Sequence[Cell], separator: str = ", ") -> Cell:
    return Cell(separator.join(cell.text for cell in cells), rf"{separator}\ ".join(cell.latex for cell in cells))


def together(cells: Sequence[Cell]) -> Cell:
    return cells[0] if len(cells) == 1 else joined(Cell("(", r"\left("), listing(cells), Cell(")", r"\right)"))


def value(exact: Value) -> Cell:
    """A vector or matrix with one entry is shown as that entry."""
    if isinstance(exact, Irrational):
        return _irrational(exact)
    if isinstance(exact, Fraction):
        size = rf"\frac{{{abs(exact.numerator)}}}{{{exact.denominator}}}"
        return Cell(str(exact), str(exact) if exact.denominator == 1 else "-" * (exact < 0) + size)
    if exact.size == 1:
        return value(exact.item())
    rows = [[value(entry) for entry in row] for row in exact.reshape(len(exact), -1)]
    body = r" \\ ".join(" & ".join(cell.latex for cell in row) for row in rows)
    lines = [listing(row).text if exact.ndim == 1 else f"[{listing(row).text}]" for row in rows]
    return Cell(f"[{', '.join(lines)}]", rf"\begin{{pmatrix}} {body} \end{{pmatrix}}")


def box(corners: Array) -> Cell:
    """A convex set, from two ends for each coordinate."""
    sides = [joined("[", listing([value(end) for end in sorted(ends)]), "]") for ends in corners]
    return Cell(" × ".join(side.text for side in sides), r" \times ".join(side.latex for side in sides))


def _irrational(number: Irrational) -> Cell:
    if number.square is not None:
        return joined(Cell("sqrt(", r"\sqrt{"), value(number.square), Cell(")", "}"))
    enclosure = str(number.ball.str(_DIGITS, radius=True))
    return Cell(enclosure, rf"\text{{{enclosure}}}".replace("+/-", r"} \pm \text{"))


def function(declaration: Function, key: Indices, concrete: ConcreteFunction) -> tuple[Cell, Cell]:
    """A name such as f_1(u), and its formula. The coordinates of all the numeric arguments are u_1, u_2, ..."""
    count = len(declaration.ranges)
    family = Family(declaration.ranges, Slot(declaration.slot.name))
    name = shown(Member(family, as_terms(key[:count])) if count else Symbol(declaration.slot.name))
    arguments = [words(str(label)) for label in key[count:]] + [Cell("u", "u")] * bool(len(concrete.entries[0].slope))
    formulas = [_formula(entry) for entry in concrete.entries]
    return joined(name, "(", listing(arguments), ")"), together(formulas)


def _formula(entry: PiecewiseQuadratic) -> Cell:
    size = len(entry.slope)
    u = [Cell(f"u_{j + 1}", f"u_{{{j + 1}}}") if size > 1 else Cell("u", "u") for j in range(size)]
    terms = [
        (entry.curvature[i, i] / 2, joined(u[i], "^2")) if i == j else (entry.curvature[i, j], joined(u[i], " ", u[j]))
        for i, j in combinations_with_replacement(range(size), 2)
    ]
    for position, jump in entry.kinks:
        excess = _signed_sum([(Fraction(1), u[0]), (-position, None)])
        power = f"^{entry.order}" if entry.order > 1 else ""
        terms.append((jump / factorial(entry.order), joined(Cell("max(", r"\max("), excess, ", 0)", power)))
    return _signed_sum([*terms, *zip(np.asarray(entry.slope), u, strict=True), (entry.offset, None)])


def _signed_sum(terms: Sequence[tuple[Fraction, Cell | None]]) -> Cell:
    parts: list[Cell | str] = []
    for coefficient, factor in terms:
        if coefficient:
            parts.append((" - " if coefficient < 0 else " + ") if parts else "-" * (coefficient < 0))
            if factor is None or abs(coefficient) != 1:
                parts += [value(abs(coefficient)), " " * (factor is not None)]
            parts.append(factor or "")
    return joined(*parts or ["0"])
