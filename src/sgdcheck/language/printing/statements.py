"""How each proposition, and each part of a declaration, is printed."""

from __future__ import annotations

from sgdcheck.language import laws, model, propositions, terms
from sgdcheck.language.primitives.convex import as_membership
from sgdcheck.language.printing.printer import Level, Piece, Printer, rule, typeset
from sgdcheck.language.terms import ONE, Proposition, Symbol, Term

# Propositions

rule(propositions.In, lambda claim, out: _joined(out, claim.element, "in", claim.subset))
rule(propositions.All, lambda claim, out: Piece(_conjunction(out, claim.parts) or out.style.words("true")))
rule(propositions.Converges, lambda claim, out: _said(out, out.show(claim.limit), "converges"))
rule(propositions.Invertible, lambda claim, out: _said(out, out.show(claim.matrix), "is invertible"))
rule(propositions.InvertibleOperator, lambda claim, out: _said(out, out.map(*claim.values()), "is invertible"))


def _joined(out: Printer, left: Term, sign: str, right: Term) -> Piece:
    return Piece(f"{out.beside(left, right).code} {out.style.sign(sign)} {out.beside(right, left).code}")


def _said(out: Printer, subject: str, words: str) -> Piece:
    return Piece(subject + out.style.words(" " + words))


@typeset.register
def _relation(claim: terms.Relation, out: Printer) -> Piece:
    is_order = claim.left.shape.is_square and claim.right.shape.is_square and claim.operator not in ("=", "!=")
    return _joined(out, claim.left, "psd" + claim.operator if is_order else claim.operator, claim.right)


@typeset.register
def _big_o(claim: propositions.BigO, out: Printer) -> Piece:
    sign = out.style.sign("=" if claim.is_two_sided else "<=")
    return Piece(f"{out.show(claim.term)} {sign} {out.named('O', (), (claim.bound,)).code}")


@typeset.register
def _not(claim: propositions.Not, out: Printer) -> Piece:
    if inside := as_membership(claim):
        return _joined(out, inside[0], "in", inside[1])
    match claim.operand:
        case propositions.In(element, subset):
            return _joined(out, element, "notin", subset)
        case propositions.Converges(limit):
            return _said(out, out.show(limit), "does not converge")
    return Piece(out.style.sign("not") + out.bracket(out.show(claim.operand)))


@typeset.register
def _in_class(claim: propositions.InClass, out: Printer) -> Piece:
    function, words = out.map(claim.variable, claim.body), out.style.words
    if claim.constant is None:
        return _said(out, function, f"is {claim.function_class}")
    size = out.at_least(Level.ATOM, claim.constant).code
    return Piece(function + words(" is ") + size + words(f"-{claim.function_class}"))


def _conjunction(out: Printer, parts: tuple[Proposition, ...]) -> str:
    shown = (out.bracket(out.show(p)) if isinstance(p, propositions.ForAll) else out.show(p) for p in parts)
    return out.style.words(" and ").join(shown)


@typeset.register
def _for_all(claim: propositions.ForAll, out: Printer) -> Piece:
    body = _conjunction(out, (claim.body,))
    if not claim.variables:
        return Piece(f"{_conjunction(out, claim.premises)} {out.style.sign('implies')} {body}")
    premises, ranges = list(claim.premises), []
    for variable in claim.variables:
        low, high = _take_bound(premises, variable, ">="), _take_bound(premises, variable, "<=")
        if low is None:
            premises += [] if high is None else [variable <= high]
        ranges.append(out.show(variable if low is None else model.Range(variable, low, high)))
    rest = out.style.words(" with ") + _conjunction(out, tuple(premises)) if premises else ""
    return Piece(body + out.style.sign("gap") + out.style.words("for all ") + ", ".join(ranges) + rest)


def _take_bound(premises: list[Proposition], variable: Symbol, operator: str) -> Term | None:
    """Remove the premise that bounds an integer variable on one side, and give the bound."""
    for premise in premises:
        is_bound = isinstance(premise, terms.Relation) and (premise.left, premise.operator) == (variable, operator)
        if is_bound and isinstance(premise, terms.Relation) and variable.is_integer and premise.right.is_integer:
            premises.remove(premise)
            return premise.right
    return None


# Declarations

rule(model.Slot, lambda slot, out: out.named(slot.name))
rule(model.Family | model.Function, lambda node, out: out.named(node.slot.name, node.binds))
rule(model.Law, lambda law, out: out.call(type(law).__name__.lower(), *law.children))
rule(model.AnyLaw, lambda law, out: Piece(out.style.words("any law")))
rule(laws.UniformIndex, lambda law, out: out.call("index", law.population))
rule(laws.WeightedIndex, lambda law, out: out.call("index", law.population, law.weight))


@typeset.register
def _slots(node: model.Source | model.Recurrence, out: Printer) -> Piece:
    return Piece(", ".join(out.named(slot.name, node.binds).code for slot in node.slots))


@typeset.register
def _shape(shape: terms.Shape, out: Printer) -> Piece:
    sizes = (ONE, shape.columns) if shape.rows is None and shape.columns is not None else shape.sizes
    script = f" {out.style.sign('times')} ".join(out.at_least(Level.PRODUCT, size).code for size in sizes)
    return Piece(out.style.sign("reals") + (out.style.superscript(script) if sizes else ""))


@typeset.register
def _past(past: model.Past, out: Printer) -> Piece:
    if out.style.is_latex:
        return Piece(r"\mathcal{F}" + out.style.subscript("<" + out.show(past.time)))
    return out.call("past", past.time)


@typeset.register
def _range(span: model.Range, out: Printer) -> Piece:
    if span.high is None:
        return _joined(out, span.index, ">=", span.low)
    return Piece(f"{out.equation(span.index, span.low)}, {out.style.sign('dots')}, {out.show(span.high)}")
