"""An answer in LaTeX, as a term in the symbols of its exercise.

The reader of documents does the reading. It is given a declaration for each of the exercise's names, and what it makes
of those is then exchanged for the exercise's own terms.
"""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from sgdcheck.documents.reader import DocumentError, read
from sgdcheck.language.laws import Permutation, Subset
from sgdcheck.language.model import Draw, Family, Iterate, Member, Range
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Named
from sgdcheck.language.printing import latex
from sgdcheck.language.terms import Relation, Symbol, Term
from sgdcheck.language.traversal import rebuild


class NotAFormula(ValueError):
    """The message is for the student."""


def read_answer(answer: str, known: Iterable[Term | Family]) -> Term:
    """The answer may have dollar signs around it, and may use any name in what is `known`."""
    answer = " ".join(answer.split()).strip("$")
    if "$" in answer:
        raise NotAFormula("give one formula, with no dollar sign in it")
    names = list(dict.fromkeys(name for item in known for name in _names_in(item)))
    written = [latex(_generic(name)) for name in names]
    declarations = dict.fromkeys(map(_declaration, names))
    *stand_ins, term = _read(declarations, [*written, answer])
    own = {_name_of(stand_in): name for stand_in, name in zip(stand_ins, names, strict=True)}

    def exchanged(node: Node) -> Node:
        name = own.get(_name_of(node))
        if name is None:
            return rebuild(node, exchanged) if node.children else node
        indices = tuple(map(exchanged, node.indices)) if isinstance(node, Member | Draw) else ()
        return name[indices] if indices and isinstance(name, Family | Draw) else name  # type: ignore[index]

    return exchanged(term)  # type: ignore[return-value]


def _read(declarations: Iterable[str], formulas: list[str]) -> list[Term]:
    displays = (f"$$ 0 = {formula} $$" for formula in formulas)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "answer.md")
        file.write_text("\n".join(["<!-- sgdcheck", *declarations, "-->", *displays]), "utf-8", errors="replace")
        try:
            items = read(file, infer=False).items
        except DocumentError as error:
            raise NotAFormula("it cannot be read") from error
    if unread := next((item.unread for item in items if item.unread), None):
        raise NotAFormula(unread.problem)
    links = [item.statement.conclusion for item in items if item.statement]
    sides = [link.right for link in links if isinstance(link, Relation)]
    if len(items) != len(formulas) or len(sides) != len(formulas):
        raise NotAFormula("give one formula, with no relation sign in it")
    return sides


def _names_in(node: Node) -> Iterator[Term | Family]:
    """What a student can type: symbols, families, draws and defined names, but not what those are defined by."""
    if isinstance(node, Named | Iterate):
        yield from (*_names_in(node.shape), node)
    elif isinstance(node, Member):
        yield from _names_in(node.family)
        yield from (name for index in node.indices for name in _names_in(index))
    elif isinstance(node, Draw):
        yield from (*_names_in(node.source), Draw(node.source, node.which))
        yield from (name for index in node.indices for name in _names_in(index))
    else:
        yield from (name for child in node.children for name in _names_in(child) if name not in node.binds)
        if isinstance(node, Symbol | Family):
            yield node


def _ranges(name: Term | Family) -> tuple[Range, ...]:
    return name.ranges if isinstance(name, Family) else name.source.ranges if isinstance(name, Draw) else ()


def _generic(name: Term | Family) -> Term:
    """x_i for the family x."""
    indices = tuple(span.index for span in _ranges(name))
    return name[indices] if isinstance(name, Family | Draw) else name


def _declaration(name: Term | Family) -> str:
    term = _generic(name)
    spans = (
        f"{latex(span.index)} = {latex(span.low)}..{latex(span.high) if span.high else ''}" for span in _ranges(name)
    )
    line = f"{'draw' if term.is_random else 'let'} {latex(term)}: {_type(term)}"
    return f"{line} for {', '.join(spans)}" if _ranges(name) else line


def _type(term: Term) -> str:
    match term.source.law if isinstance(term, Draw) else None:
        case Subset(population, size):
            return f"subset({latex(population)}, {latex(size)})"
        case Permutation(size):
            return f"permutation({latex(size)})"
    rows, columns = term.shape.rows, term.shape.columns
    if rows is None:
        return "integer" if term.is_integer else "real"
    return f"vector({latex(rows)})" if columns is None else f"matrix({latex(rows)}, {latex(columns)})"


def _name_of(node: Node) -> Node:
    """What all the uses of one declared name have in common."""
    match node:
        case Member():
            return node.family
        case Draw():
            return node.source
    return node
