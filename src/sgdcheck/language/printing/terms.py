"""How each term is printed, with only the brackets that its meaning needs."""

from __future__ import annotations

import re

from sgdcheck.language import laws, model, notation, operators, propositions, terms
from sgdcheck.language.arrays import WrittenOut
from sgdcheck.language.extremes import as_extreme
from sgdcheck.language.integrals import Integral
from sgdcheck.language.primitives import Call, Lambda
from sgdcheck.language.primitives.record import Infix, Prefix, Template
from sgdcheck.language.printing.printer import Level, Piece, Printer, is_call_at, name_of, rule, typeset
from sgdcheck.language.terms import ONE, Proposition, Symbol, Term
from sgdcheck.language.traversal import substitute

# Names

rule(Symbol, lambda term, out: out.named(term.name))
rule(model.Member | model.Draw, lambda term, out: out.named(term.slot.name, term.indices))
rule(model.Apply, lambda term, out: out.named(term.slot.name, term.indices, term.arguments))
rule(model.Previous, lambda term, out: out.named(term.slot.name, (out.time - term.lag if term.lag else out.time,)))
rule(model.Image, lambda term, out: out.named(term.permutation.slot.name, term.permutation.indices, (term.position,)))
rule(terms.Identity, lambda term, out: out.named("I", () if out.dimensions == [term.size] else (term.size,)))


@typeset.register
def _iterate(term: model.Iterate, out: Printer) -> Piece:
    extreme = as_extreme(term.recurrence)
    if extreme is None:
        return out.named(term.slot.name, (term.time,))
    ends = (str(extreme.first), out.show(extreme.variable), out.show(term.time))
    limits = out.style.subscript(f" {out.style.sign('<=')} ".join(ends))
    return out.prefix(out.style.function("\\" + extreme.which) + limits, extreme.term)


@typeset.register
def _named(term: notation.Named, out: Printer) -> Piece:
    if term.operator and len(term.arguments) == 1:
        return _operate(out, out.named(term.name, term.indices).code, term.arguments[0])
    return out.named(term.name, term.indices, term.arguments)


@typeset.register
def _zero(term: terms.Zero, out: Printer) -> Piece:
    shape = term.declared_shape
    sizes = f" {out.style.sign('times')} ".join(map(out.show, shape.sizes))
    zero = "0" + (out.style.subscript(sizes) if sizes else "")
    return Piece(zero + out.style.sign("transpose"), Level.FACTOR) if shape.rows is None else Piece(zero)


# Arithmetic

rule(terms.Negative, lambda term, out: Piece("-" + out.at_least(Level.PRODUCT, term.operand).code, Level.SIGNED))
rule(terms.Transpose, lambda term, out: _raised(out, term.operand, out.style.sign("transpose")))


@typeset.register
def _number(term: terms.Number, out: Printer) -> Piece:
    value = term.value
    if value < 0:
        return Piece("-" + out.show(terms.Number(-value)), Level.SIGNED)
    return (
        Piece(str(value))
        if value.denominator == 1
        else typeset(terms.as_term(value.numerator) / value.denominator, out)
    )


@typeset.register
def _power(term: terms.Power, out: Printer) -> Piece:
    value = terms.constant_value(term.exponent)
    exponent = str(value) if value is not None and value.denominator > 1 else out.show(term.exponent)
    return _raised(out, term.base, out.style.superscript(exponent))


def _raised(out: Printer, base: Term, script: str) -> Piece:
    return Piece(out.at_least(Level.ATOM, base).code + script, Level.FACTOR)


@typeset.register
def _entry(term: terms.Entry, out: Printer) -> Piece:
    return Piece(out.style.fence("[", out.show(term.operand), "]") + out.style.subscript(out.listed(term.positions)))


@typeset.register
def _add(term: terms.Add, out: Printer) -> Piece:
    additions = [term]
    while isinstance(additions[-1].left, terms.Add):  # a loop, since a long sum is a deep tree
        additions.append(additions[-1].left)
    code = out.beside(additions[-1].left, additions[-1].right).code
    for addition in reversed(additions):
        piece = out.beside(addition.right, addition.left)
        if piece.level == Level.SIGNED:
            code += " - " + piece.code[1:]
        else:
            code += " + " + (out.bracket(piece.code) if piece.level == Level.SUM else piece.code)
    return Piece(code, Level.SUM)


@typeset.register
def _multiply(term: terms.Mul, out: Printer) -> Piece:
    first, second = _factor(out, term.left, Level.SIGNED), _factor(out, term.right, Level.PRODUCT)
    if isinstance(term.right, terms.Mul) and second.level == Level.PRODUCT:
        second = Piece(out.bracket(second.code))
    if first.open:
        first = Piece(out.bracket(first.code))
    starts_with_number = re.match("[0-9]", second.code) or (first.code[-1:].isdigit() and _is_fraction(term.right))
    reads_as_call = re.match(r"(\\left)?[(\[]", second.code) and first.code.endswith(out.callable_names)
    between = out.style.sign("dot") if starts_with_number or reads_as_call else " "
    return Piece(first.code + between + second.code, min(first.level, Level.PRODUCT), second.open)


@typeset.register
def _quotient(term: terms.Quotient, out: Printer) -> Piece:
    if out.style.is_latex:
        return Piece(f"\\frac{{{out.show(term.numerator)}}}{{{out.show(term.denominator)}}}", Level.FACTOR)
    above = _factor(out, term.numerator, Level.PRODUCT)
    code = out.bracket(above.code) if above.open else above.code
    return Piece(f"{code}/{out.at_least(Level.FACTOR, term.denominator).code}", Level.PRODUCT)


def _factor(out: Printer, term: Term, level: Level) -> Piece:
    is_slashed = _is_fraction(term) and not out.style.is_latex
    return out.at_least(Level.ATOM if is_slashed else level, term)


def _is_fraction(term: Term) -> bool:
    return isinstance(term, terms.Quotient) or (isinstance(term, terms.Number) and term.value.denominator > 1)


# Functions and norms

rule(Lambda, lambda term, out: Piece(out.map(term.variable, term.body)))
rule(operators.Trace, lambda term, out: out.call("tr", term.operand))
rule(notation.Inner, lambda term, out: Piece(out.style.fence("⟨", out.listed((term.left, term.right)), "⟩")))
rule(operators.SpectralNorm, lambda term, out: Piece(_barred(out, term.operand) + out.style.subscript("2")))
rule(notation.Norm, lambda term, out: Piece(_norm(out, term)))
rule(notation.SquaredNorm, lambda term, out: Piece(_norm(out, term) + out.style.superscript("2"), Level.FACTOR))


@typeset.register
def _call(call: Call, out: Printer) -> Piece:
    written, arguments = call.primitive.written, call.arguments
    if isinstance(written, Infix):
        sign = written.spellings[0] if out.style.is_latex else written.text
        return Piece(f" {sign} ".join(out.at_least(Level.FACTOR, part).code for part in arguments), Level.INFIX)
    # Lifted, |v| would read as a norm, and exp(A) as the exponential of a matrix.
    if isinstance(written, Template) and not call.is_lifted:
        template = written.latex if out.style.is_latex else written.text
        if template is not None:
            code = re.sub(r"#(\d)", lambda number: out.show(arguments[int(number[1]) - 1]), template)
            return Piece(code, Level.ATOM if written.is_fenced else Level.FACTOR)
    head = out.style.function(written.spellings[0] if isinstance(written, Prefix) else call.primitive.name)
    if call.is_lifted and call.shape.is_square:
        head += out.style.subscript(out.style.sign("circ"))
    return Piece(head + out.bracket(out.listed(arguments)), Level.FACTOR)


@typeset.register
def _written_out(term: WrittenOut, out: Printer) -> Piece:
    if not out.style.is_latex:
        return Piece("[" + "; ".join(map(out.listed, term.rows)) + "]")
    rows = r" \\ ".join(" & ".join(map(out.show, row)) for row in term.rows)
    return Piece(rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}")


@typeset.register
def _indicator(term: operators.Indicator, out: Printer) -> Piece:
    return Piece(out.style.sign("indicator") + out.style.fence("[", out.event(term.event), "]"))


def _barred(out: Printer, operand: Term) -> str:
    return out.style.fence("‖", out.show(operand), "‖")


def _norm(out: Printer, norm: notation.Norm | notation.SquaredNorm) -> str:
    code = _barred(out, norm.operand)
    if norm.weight is not None:
        return code + out.style.subscript(out.show(norm.weight))
    return code + out.style.subscript("F") if len(norm.operand.shape.sizes) == 2 else code


# Moments

rule(operators.Expectation, lambda term, out: _given(out, out.style.sign("E"), "[]", out.show(term.body), term.given))
rule(notation.Probability, lambda term, out: _given(out, out.style.sign("Pr"), "()", out.event(term.event), term.given))


@typeset.register
def _variance(term: notation.Variance, out: Printer) -> Piece:
    if term.operand.shape.is_vector:  # on a page, Var of a vector is as often its covariance matrix
        return out.prefix(out.style.function("tr"), notation.Covariance(term.operand, term.operand, term.given))
    return _given(out, out.style.function("Var"), "()", out.show(term.operand), term.given)


@typeset.register
def _covariance(term: notation.Covariance, out: Printer) -> Piece:
    return _given(out, out.style.function("Cov"), "()", out.listed(dict.fromkeys((term.left, term.right))), term.given)


def _given(out: Printer, head: str, fences: str, inside: str, given: notation.Conditions) -> Piece:
    if given:
        known = (out.event(item) if isinstance(item, Proposition) else out.show(item) for item in given)
        inside += f" {out.style.sign('given')} {', '.join(known)}"
    return Piece(head + out.style.fence(fences[0], inside, fences[1]), Level.FACTOR)


# Binders

rule(operators.At, lambda term, out: _evaluated(out, out.at_least(Level.ATOM, term.body).code, term))


@typeset.register
def _sum(term: operators.Sum, out: Printer) -> Piece:
    events = () if term.where is None else propositions.conjuncts(term.where)
    if events and _spans_population(term, events[0]):
        limits = out.style.subscript(out.listed(events))
    else:
        start = ", ".join([out.equation(term.index, term.low), *map(out.show, events)])
        limits = out.style.subscript(start) + out.style.superscript(out.show(term.high))
    return out.prefix(out.style.sign("sum") + limits, term.body)


def _spans_population(total: operators.Sum, event: Proposition) -> bool:
    if not isinstance(event, propositions.In) or event.element is not total.index or total.low is not ONE:
        return False
    source = event.subset.source
    law = substitute(source.law, dict(zip(source.binds, event.subset.indices, strict=False)))
    return isinstance(law, laws.PopulationLaw) and law.population is total.high


@typeset.register
def _product(term: operators.Product, out: Printer) -> Piece:
    limits = out.style.subscript(out.equation(term.index, term.low)) + out.style.superscript(out.show(term.high))
    head = out.style.sign("descending" if term.descending else "product") + limits
    return Piece(f"{head} {out.at_least(Level.FACTOR, term.body).code}", Level.PRODUCT, open=True)


@typeset.register
def _series(term: notation.Series, out: Printer) -> Piece:
    limits = out.style.subscript(out.equation(term.index, term.low)) + out.style.superscript(out.style.sign("infinity"))
    return out.prefix(out.style.sign("sum") + limits, term.body)


@typeset.register
def _integral(term: Integral, out: Printer) -> Piece:
    high = out.style.sign("infinity") if term.high is None else out.show(term.high)
    head = out.style.sign("integral") + out.style.subscript(out.show(term.low)) + out.style.superscript(high)
    return Piece(f"{head} {out.at_least(Level.PRODUCT, term.body).code} d{out.show(term.variable)}", Level.PRODUCT)


@typeset.register
def _limit(term: operators.Limit, out: Printer) -> Piece:
    sign, end = out.style.sign, term.index
    match term.body:
        case operators.Sum(index, low, high, body, None) if high is end:
            if end not in (*low.free_symbols, *body.free_symbols):
                return typeset(notation.Series(index, low, body), out)
    below = out.style.subscript(f"{out.show(end)} {sign('to')} {sign('infinity')}")
    return out.prefix(sign("limit") + below, term.body)


@typeset.register
def _gradient(term: operators.Gradient, out: Printer) -> Piece:
    body, nabla = term.body, out.style.sign("nabla")
    if isinstance(body, model.Apply | notation.Named) and is_call_at(body, term.variable):
        return Piece(nabla + out.named(name_of(body), body.indices, (*body.arguments[:-1], term.argument)).code)
    head = nabla.strip() + out.style.subscript(out.show(term.variable))
    return _evaluated(out, head + out.bracket(out.show(body)), term)


@typeset.register
def _operator_inverse(term: operators.OperatorInverse, out: Printer) -> Piece:
    return _operate(out, out.map(term.variable, term.body) + out.style.superscript("-1"), term.argument)


def _operate(out: Printer, operator: str, argument: Term) -> Piece:
    return out.prefix(f"{operator} {out.style.sign('circ')}", argument)


def _evaluated(out: Printer, code: str, at: operators.At | operators.Gradient) -> Piece:
    barred = f"\\left.{code}\\right|" if out.style.is_latex else code + "|"
    return Piece(barred + out.style.subscript(out.equation(at.variable, at.argument)), Level.FACTOR)
