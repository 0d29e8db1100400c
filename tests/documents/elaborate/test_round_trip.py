"""Printing a term as LaTeX and reading it back gives the same term."""

from fractions import Fraction
from itertools import islice

import pytest

from sgdcheck.language.model import Recurrence
from sgdcheck.language.nodes import Node
from sgdcheck.language.primitives import Call
from sgdcheck.language.primitives.constants import PI
from sgdcheck.language.primitives.elementwise import COLUMN
from sgdcheck.language.primitives.record import Infix
from sgdcheck.language.printing import latex, name_as_latex
from sgdcheck.language.printing.printer import Printer
from sgdcheck.language.printing.styles import LATEX
from sgdcheck.language.terms import Mul, Negative, Number, Quotient, Symbol
from sgdcheck.language.traversal import find, substitute
from support.random_terms import FEATURES, random_terms

SETTING = r"""
let N, M, d, n: integer
let \alpha, \beta: real
let u, v: vector(d)
let A, B: matrix(d, d)
let H: symmetric(d)
let a_i, p_i: real for i = 1..N
let g_i: vector(d) for i = 1..N
let f: function(d)
let C: set(d)
let h(z): vector(d) for z: sample
draw X_i: real for i = 1..n
draw x_t: vector(d); y_t: real for t = 1..
draw S: subset(N, M)
draw J: index(N)
draw K: index(N, p)
draw b_i: bernoulli(p_i) for i = 1..N
draw \sigma: permutation(N)
draw Z: normal(\alpha, \beta^2)
draw z: sample
draw q_t: vector(d) given the past for t = 1..
"""
DECLARED = {"N", "M", "d", "n", "t", r"\alpha", r"\beta", "u", "v", "A", "B", "H", "C"}


def shape_of(value, bound=()):
    """The tree, but for what the page does not show: the letters of bound variables, and where a sign attaches."""
    if isinstance(value, tuple):
        return tuple(shape_of(item, bound) for item in value)
    if not isinstance(value, Node):
        return name_as_latex(value) if isinstance(value, str) else value
    if value in bound:
        return "bound", bound.index(value)
    if isinstance(value, Number):
        return ("-", -value.value) if value.value < 0 else value.value
    inner = (*value.binds, *bound) if find(Symbol, *value.binds) else bound
    parts = shape_of(
        value.values(), value.binds if hasattr(value, "ranges") or isinstance(value, Recurrence) else inner
    )
    if isinstance(value, Negative):
        return "-", *parts
    if isinstance(value, Quotient) and all(isinstance(part, Fraction) for part in parts):
        return parts[0] / parts[1]
    if isinstance(value, Mul) and isinstance(parts[0], tuple) and parts[0][0] == "-":
        return "-", (Mul, parts[0][1], parts[1])
    return type(value), *parts


def recursions(term):
    """Declarations of the term's recursions, or None if one uses a variable that the term binds."""
    lines = []
    for recurrence in find(Recurrence, term):
        if any(symbol.name not in DECLARED for symbol in recurrence.free_symbols):
            return None
        time = Symbol("s", "index")
        printer = Printer(LATEX, term, time)
        label = recurrence.slots[0].name.removesuffix("}")
        step = substitute(recurrence.steps[0], {recurrence.time: time})
        lines.append(f"define {label}, 0}} = {printer.show(recurrence.starts[0][0])}")
        lines.append(f"define {label}, s}} = {printer.show(step)} for s = 1..")
    return lines


def is_refused(call):
    """On a page, exp(A) may not be meant entry by entry, and a function has a name. Nor is A_{:, j} read."""
    if "function" in call.primitive.signature.takes or (call.primitive is COLUMN and call.free_symbols):
        return True
    return call.is_lifted and call.shape.is_square and not isinstance(call.primitive.written, Infix)


@pytest.mark.parametrize("seed", range(4))
def test_a_printed_term_reads_back_the_same(items, seed):
    stream = random_terms(seed, depth=3 + seed % 2, features=[name for name in FEATURES if name != "definitions"])
    stream = (term for term in stream if term is not PI())  # on the left of =, a lone \pi would be defined
    drawn = ((term, recursions(term)) for term in stream if not any(map(is_refused, find(Call, term))))
    terms, lines = zip(*islice((pair for pair in drawn if pair[1] is not None), 100), strict=True)
    declarations = SETTING + "\n".join(line for each in lines for line in each)
    found = items(declarations, *(latex(term.equals(term)) for term in terms))
    assert len(found) == len(terms)
    for term, item in zip(terms, found, strict=True):
        assert item.statement, f"{item.unread} in {latex(term)}"
        assert shape_of(item.statement.conclusion.left) == shape_of(term), latex(term)


def test_different_terms_have_different_shapes():
    terms = list(dict.fromkeys(islice(random_terms(9), 200)))
    assert len({shape_of(term) for term in terms}) == len({latex(term) for term in terms})
