"""Terms and propositions, with only the brackets that their meaning needs."""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from sgdcheck.language import laws, model, notation, operators, propositions, terms
from sgdcheck.language.extremes import as_extreme
from sgdcheck.language.nodes import Node
from sgdcheck.language.primitives import Call, Lambda
from sgdcheck.language.primitives.record import Infix, Prefix, Template
from sgdcheck.language.printing.names import without_subscript
from sgdcheck.language.printing.styles import Style
from sgdcheck.language.terms import ONE, Proposition, Symbol, Term
from sgdcheck.language.traversal import substitute, walk

_LAW_NAMES: dict[type, str] = {laws.UniformIndex: "index"}


class Level(IntEnum):
    """How tightly a printed term holds together."""

    SUM = 1
    INFIX = 2
    SIGNED = 3
    PRODUCT = 4
    FACTOR = 5
    ATOM = 6


class Piece(NamedTuple):
    """A printed term. One that is `open`, such as a sum over i, would swallow a factor on its right."""

    code: str
    level: Level = Level.ATOM
    open: bool = False


class Printer:
    """Prints the parts of `root`. `time` is the present, inside the step of a recurrence."""

    def __init__(self, style: Style, root: Node, time: Symbol | None = None) -> None:
        self.style, self.root = style, root
        self.time = Symbol("t", "index") if time is None else time

    def show(self, node: Node) -> str:
        if isinstance(node, Term):
            return self.term(node).code
        if isinstance(node, Proposition):
            return self.proposition(node)
        return self.declaration(node)

    def listed(self, nodes: Iterable[Node]) -> str:
        return ", ".join(self.show(node) for node in nodes)

    def bracket(self, code: str) -> str:
        return self.style.fence("(", code, ")")

    def at_least(self, level: Level, term: Term) -> Piece:
        piece = self.term(term)
        return piece if piece.level >= level else Piece(self.bracket(piece.code))

    def call(self, function: str, *arguments: Node) -> Piece:
        return Piece(self.style.function(function) + self.bracket(self.listed(arguments)), Level.FACTOR)

    def named(self, name: str, indices: tuple[Term, ...] = (), arguments: tuple[Term, ...] = ()) -> Piece:
        code = self.style.name(name)
        if indices:
            stem, label = without_subscript(name)
            labels = [self.style.name(label)] if label else []
            code = self.style.name(stem) + self.style.subscript(", ".join([*labels, self.listed(indices)]))
        if arguments:
            return Piece(code + self.bracket(self.listed(arguments)))
        return Piece(code, Level.FACTOR if re.search(r"[\^']", name) else Level.ATOM)

    def term(self, term: Term) -> Piece:
        for kind in (self._name, self._arithmetic, self._function, self._moment, self._binder):
            if piece := kind(term):
                return piece
        return self.call(type(term).__name__, *term.children)

    def _name(self, term: Term) -> Piece | None:
        match term:
            case Symbol(name):
                return self.named(name)
            case model.Member() | model.Draw():
                return self.named(term.slot.name, term.indices)
            case model.Apply():
                return self.named(term.slot.name, term.indices, term.arguments)
            case model.Iterate(recurrence, _, last) if extreme := as_extreme(recurrence):
                ends = (str(extreme.first), self.show(extreme.variable), self.show(last))
                limits = self.style.subscript(f" {self.style.sign('<=')} ".join(ends))
                return self._prefix(self.style.function("\\" + extreme.which) + limits, extreme.term)
            case model.Iterate():
                return self.named(term.slot.name, (term.time,))
            case model.Previous():
                return self.named(term.slot.name, (self.time - term.lag if term.lag else self.time,))
            case model.Image(permutation, position):
                return self.named(permutation.slot.name, permutation.indices, (position,))
            case notation.Named(operator=True, arguments=(argument,)):
                return self._operate(self.named(term.name, term.indices).code, argument)
            case notation.Named():
                return self.named(term.name, term.indices, term.arguments)
            case terms.Identity(size):
                return self.named("I", () if self._dimensions == [size] else (size,))
            case terms.Zero(shape):
                sizes = f" {self.style.sign('times')} ".join(self.show(size) for size in shape.sizes)
                zero = "0" + (self.style.subscript(sizes) if sizes else "")
                return Piece(zero + self.style.sign("transpose"), Level.FACTOR) if shape.rows is None else Piece(zero)
        return None

    @cached_property
    def _dimensions(self) -> list[Term]:
        """The sizes that a bare I could be taken to have."""
        shapes = (node for node in walk(self.root) if isinstance(node, terms.Shape))
        return list(dict.fromkeys(size for shape in shapes for size in shape.sizes))

    @cached_property
    def _called(self) -> tuple[str, ...]:
        """The names that would read as a call in front of a bracket."""
        names = [node.slot.name for node in walk(self.root) if isinstance(node, model.Function)]
        names += [node.name for node in walk(self.root) if isinstance(node, notation.Named) and node.arguments]
        return tuple(self.style.name(name) for name in names)

    def _arithmetic(self, term: Term) -> Piece | None:
        match term:
            case terms.Number(value):
                return self._number(value)
            case terms.Add():
                return self._sum(term)
            case terms.Negative(operand):
                return Piece("-" + self.at_least(Level.PRODUCT, operand).code, Level.SIGNED)
            case terms.Mul(left, right):
                return self._product(left, right)
            case terms.Quotient(numerator, denominator):
                return self._quotient(numerator, denominator)
            case terms.Power(base, exponent):
                return Piece(self.at_least(Level.ATOM, base).code + self._exponent(exponent), Level.FACTOR)
            case terms.Transpose(operand):
                return Piece(self.at_least(Level.ATOM, operand).code + self.style.sign("transpose"), Level.FACTOR)
            case terms.Entry(operand, positions):
                code = self.style.fence("[", self.show(operand), "]")
                return Piece(code + self.style.subscript(self.listed(positions)))
        return None

    def _number(self, value: Fraction) -> Piece:
        if value < 0:
            return Piece("-" + self._number(-value).code, Level.SIGNED)
        if value.denominator == 1:
            return Piece(str(value))
        return self._quotient(terms.as_term(value.numerator), terms.as_term(value.denominator))

    def _exponent(self, exponent: Term) -> str:
        value = terms.constant_value(exponent)
        if value is not None and value.denominator > 1:
            return self.style.superscript(str(value))
        return self.style.superscript(self.show(exponent))

    def _sum(self, total: terms.Add) -> Piece:
        additions = [total]
        while isinstance(additions[-1].left, terms.Add):  # a loop, since a long sum is a deep tree
            additions.append(additions[-1].left)
        code = self._beside(additions[-1].left, additions[-1].right).code
        for addition in reversed(additions):
            piece = self._beside(addition.right, addition.left)
            if piece.level == Level.SIGNED:
                code += " - " + piece.code[1:]
            else:
                code += " + " + (self.bracket(piece.code) if piece.level == Level.SUM else piece.code)
        return Piece(code, Level.SUM)

    def _beside(self, term: Term, neighbour: Term) -> Piece:
        """A zero needs no size where its neighbour shows it."""
        is_evident = isinstance(term, terms.Zero) and not isinstance(neighbour, terms.Zero)
        return Piece("0") if is_evident and term.shape is neighbour.shape else self.term(term)

    def _product(self, left: Term, right: Term) -> Piece:
        first, second = self._factor(left, Level.SIGNED), self._factor(right, Level.PRODUCT)
        if isinstance(right, terms.Mul) and second.level == Level.PRODUCT:
            second = Piece(self.bracket(second.code))
        if first.open:
            first = Piece(self.bracket(first.code))
        starts_with_number = re.match("[0-9]", second.code) or (first.code[-1:].isdigit() and _is_fraction(right))
        reads_as_call = re.match(r"(\\left)?[(\[]", second.code) and first.code.endswith(self._called)
        between = self.style.sign("dot") if starts_with_number or reads_as_call else " "
        return Piece(first.code + between + second.code, min(first.level, Level.PRODUCT), second.open)

    def _factor(self, term: Term, level: Level) -> Piece:
        is_slashed = _is_fraction(term) and not self.style.is_latex
        return self.at_least(Level.ATOM if is_slashed else level, term)

    def _quotient(self, numerator: Term, denominator: Term) -> Piece:
        if self.style.is_latex:
            return Piece(f"\\frac{{{self.show(numerator)}}}{{{self.show(denominator)}}}", Level.FACTOR)
        above = self._factor(numerator, Level.PRODUCT)
        code = self.bracket(above.code) if above.open else above.code
        return Piece(f"{code}/{self.at_least(Level.FACTOR, denominator).code}", Level.PRODUCT)

    def _function(self, term: Term) -> Piece | None:
        match term:
            case Call():
                return self._call(term)
            case Lambda(variable, body):
                return Piece(self._map(variable, body))
            case operators.Trace(operand):
                return self.call("tr", operand)
            case operators.Indicator(event):
                return Piece(self.style.sign("indicator") + self.style.fence("[", self.event(event), "]"))
            case notation.Inner(left, right):
                return Piece(self.style.fence("⟨", self.listed((left, right)), "⟩"))
            case operators.SpectralNorm(operand):
                return Piece(self.style.fence("‖", self.show(operand), "‖") + self.style.subscript("2"))
            case notation.Norm(operand, weight):
                return Piece(self._norm(operand, weight))
            case notation.SquaredNorm(operand, weight):
                return Piece(self._norm(operand, weight) + self.style.superscript("2"), Level.FACTOR)
        return None

    def _call(self, call: Call) -> Piece:
        written, arguments = call.primitive.written, call.arguments
        if isinstance(written, Infix):
            sign = written.spellings[0] if self.style.is_latex else written.text
            return Piece(f" {sign} ".join(self.at_least(Level.FACTOR, part).code for part in arguments), Level.INFIX)
        # Lifted, |v| would read as a norm, and exp(A) as the exponential of a matrix.
        if isinstance(written, Template) and not call.is_lifted:
            template = written.latex if self.style.is_latex else written.text
            if template is not None:
                code = re.sub(r"#(\d)", lambda number: self.show(arguments[int(number[1]) - 1]), template)
                return Piece(code, Level.ATOM if written.is_fenced else Level.FACTOR)
        head = self.style.function(written.spellings[0] if isinstance(written, Prefix) else call.primitive.name)
        if call.is_lifted and call.shape.is_square:
            head += self.style.subscript(self.style.sign("circ"))
        return Piece(head + self.bracket(self.listed(arguments)), Level.FACTOR)

    def _norm(self, operand: Term, weight: Term | None) -> str:
        code = self.style.fence("‖", self.show(operand), "‖")
        if weight is not None:
            return code + self.style.subscript(self.show(weight))
        return code + self.style.subscript("F") if len(operand.shape.sizes) == 2 else code

    def _moment(self, term: Term) -> Piece | None:
        match term:
            case operators.Expectation(body, given):
                return self._given(self.style.sign("E"), "[]", self.show(body), given)
            case notation.Probability(event, given):
                return self._given(self.style.sign("Pr"), "()", self.event(event), given)
            case notation.Variance(operand, given) if operand.shape.is_vector:
                # On a page, Var of a vector is as often its covariance matrix.
                return self._prefix(self.style.function("tr"), notation.Covariance(operand, operand, given))
            case notation.Variance(operand, given):
                return self._given(self.style.function("Var"), "()", self.show(operand), given)
            case notation.Covariance(left, right, given):
                operands = self.listed(dict.fromkeys((left, right)))
                return self._given(self.style.function("Cov"), "()", operands, given)
        return None

    def _given(self, head: str, fences: str, inside: str, given: notation.Conditions) -> Piece:
        if given:
            known = (self.event(item) if isinstance(item, Proposition) else self.show(item) for item in given)
            inside += f" {self.style.sign('given')} {', '.join(known)}"
        return Piece(head + self.style.fence(fences[0], inside, fences[1]), Level.FACTOR)

    def _binder(self, term: Term) -> Piece | None:
        sign, below, above = self.style.sign, self.style.subscript, self.style.superscript
        match term:
            case operators.Sum():
                return self._prefix(sign("sum") + self._sum_limits(term), term.body)
            case operators.Product(index, low, high, body, descending):
                limits = below(self._equation(index, low)) + above(self.show(high))
                head = sign("descending" if descending else "product") + limits
                return Piece(f"{head} {self.at_least(Level.FACTOR, body).code}", Level.PRODUCT, open=True)
            case notation.Series(index, low, body):
                return self._prefix(sign("sum") + below(self._equation(index, low)) + above(sign("infinity")), body)
            case operators.Limit(end, operators.Sum(index, low, high, body, None)) if high is end and end not in (
                *low.free_symbols,
                *body.free_symbols,
            ):
                return self.term(notation.Series(index, low, body))
            case operators.Limit(index, body):
                return self._prefix(sign("limit") + below(f"{self.show(index)} {sign('to')} {sign('infinity')}"), body)
            case operators.Gradient():
                return self._gradient(term)
            case operators.OperatorInverse(variable, body, argument):
                return self._operate(self._map(variable, body) + above("-1"), argument)
            case operators.At(variable, body, argument):
                return self._evaluated(self.at_least(Level.ATOM, body).code, variable, argument)
        return None

    def _prefix(self, head: str, body: Term) -> Piece:
        return Piece(f"{head} {self.at_least(Level.PRODUCT, body).code}", Level.PRODUCT, open=True)

    def _operate(self, operator: str, argument: Term) -> Piece:
        return self._prefix(f"{operator} {self.style.sign('circ')}", argument)

    def _equation(self, left: Term, right: Term) -> str:
        return f"{self.show(left)} = {self.show(right)}"

    def _sum_limits(self, total: operators.Sum) -> str:
        events = () if total.where is None else propositions.conjuncts(total.where)
        if events and _spans_population(total, events[0]):
            return self.style.subscript(self.listed(events))
        start = ", ".join([self._equation(total.index, total.low), *map(self.show, events)])
        return self.style.subscript(start) + self.style.superscript(self.show(total.high))

    def _gradient(self, gradient: operators.Gradient) -> Piece:
        body, nabla = gradient.body, self.style.sign("nabla")
        if _is_call_at(body, gradient.variable) and isinstance(body, model.Apply | notation.Named):
            name = body.name if isinstance(body, notation.Named) else body.slot.name
            return Piece(nabla + self.named(name, body.indices, (*body.arguments[:-1], gradient.argument)).code)
        head = nabla.strip() + self.style.subscript(self.show(gradient.variable))
        return self._evaluated(head + self.bracket(self.show(body)), gradient.variable, gradient.argument)

    def _evaluated(self, code: str, variable: Symbol, value: Term) -> Piece:
        barred = f"\\left.{code}\\right|" if self.style.is_latex else code + "|"
        return Piece(barred + self.style.subscript(self._equation(variable, value)), Level.FACTOR)

    def _map(self, variable: Symbol, body: Term) -> str:
        """A function: by its name, where it has one."""
        if _is_call_at(body, variable) and isinstance(body, model.Apply | notation.Named) and len(body.arguments) == 1:
            return self.named(body.name if isinstance(body, notation.Named) else body.slot.name, body.indices).code
        return self.bracket(f"{self.show(variable)} {self.style.sign('mapsto')} {self.show(body)}")

    def event(self, event: Proposition) -> str:
        return self.listed(event.parts) if isinstance(event, propositions.All) else self.show(event)

    def proposition(self, claim: Proposition) -> str:
        sign, words = self.style.sign, self.style.words
        match claim:
            case terms.Relation(left, operator, right):
                is_order = left.shape.is_square and right.shape.is_square and operator not in ("=", "!=")
                relation = sign("psd" + operator if is_order else operator)
                return f"{self._beside(left, right).code} {relation} {self._beside(right, left).code}"
            case propositions.In(element, subset):
                return f"{self.show(element)} {sign('in')} {self.show(subset)}"
            case propositions.Not(propositions.In(element, subset)):
                return f"{self.show(element)} {sign('notin')} {self.show(subset)}"
            case propositions.Not(propositions.Converges(limit)):
                return self.show(limit) + words(" does not converge")
            case propositions.Not(operand):
                return sign("not") + self.bracket(self.show(operand))
            case propositions.All(parts):
                return self._conjunction(parts) or words("true")
            case propositions.ForAll():
                return self._quantified(claim)
            case propositions.InClass(variable, body, name, constant):
                if constant is None:
                    return self._map(variable, body) + words(f" is {name}")
                size = self.at_least(Level.ATOM, constant).code
                return self._map(variable, body) + words(" is ") + size + words(f"-{name}")
            case propositions.Converges(limit):
                return self.show(limit) + words(" converges")
            case propositions.Invertible(matrix):
                return self.show(matrix) + words(" is invertible")
            case propositions.InvertibleOperator(variable, body):
                return self._map(variable, body) + words(" is invertible")
        return self.call(type(claim).__name__, *claim.children).code

    def _conjunction(self, parts: tuple[Proposition, ...]) -> str:
        shown = (self.bracket(self.show(p)) if isinstance(p, propositions.ForAll) else self.show(p) for p in parts)
        return self.style.words(" and ").join(shown)

    def _quantified(self, claim: propositions.ForAll) -> str:
        body = self._conjunction((claim.body,))
        if not claim.variables:
            return f"{self._conjunction(claim.premises)} {self.style.sign('implies')} {body}"
        premises, ranges = list(claim.premises), []
        for variable in claim.variables:
            low, high = _take_bound(premises, variable, ">="), _take_bound(premises, variable, "<=")
            if low is None:
                premises += [] if high is None else [variable <= high]
            ranges.append(self.show(variable if low is None else model.Range(variable, low, high)))
        rest = self.style.words(" with ") + self._conjunction(tuple(premises)) if premises else ""
        return body + self.style.sign("gap") + self.style.words("for all ") + ", ".join(ranges) + rest

    def declaration(self, node: Node) -> str:
        sign = self.style.sign
        match node:
            case terms.Shape(rows, columns):
                sizes = (ONE, columns) if rows is None and columns is not None else node.sizes
                script = f" {sign('times')} ".join(self.at_least(Level.PRODUCT, size).code for size in sizes)
                return sign("reals") + (self.style.superscript(script) if sizes else "")
            case model.Past(time):
                if self.style.is_latex:
                    return r"\mathcal{F}" + self.style.subscript("<" + self.show(time))
                return self.call("past", time).code
            case model.Range(index, low, None):
                return f"{self.show(index)} {sign('>=')} {self.show(low)}"
            case model.Range(index, low, Term() as high):
                return f"{self._equation(index, low)}, {sign('dots')}, {self.show(high)}"
            case model.Slot(name):
                return self.style.name(name)
            case model.Family() | model.Function():
                return self.named(node.slot.name, node.binds).code
            case model.Source() | model.Recurrence():
                return ", ".join(self.named(slot.name, node.binds).code for slot in node.slots)
            case model.AnyLaw():
                return self.style.words("any law")
            case laws.WeightedIndex(population, _, weight):
                return self.call("index", population, weight).code
        return self.call(_LAW_NAMES.get(type(node), type(node).__name__.lower()), *node.children).code


def _is_fraction(term: Term) -> bool:
    return isinstance(term, terms.Quotient) or (isinstance(term, terms.Number) and term.value.denominator > 1)


def _is_call_at(body: Term, variable: Symbol) -> bool:
    """Whether the body is f(..., variable), with the variable nowhere else."""
    if not isinstance(body, model.Apply | notation.Named) or body.arguments[-1:] != (variable,):
        return False
    return all(variable not in other.free_symbols for other in (*body.indices, *body.arguments[:-1]))


def _spans_population(total: operators.Sum, event: Proposition) -> bool:
    if not isinstance(event, propositions.In) or event.element is not total.index or total.low is not ONE:
        return False
    source = event.subset.source
    law = substitute(source.law, dict(zip(source.binds, event.subset.indices, strict=False)))
    return isinstance(law, laws.PopulationLaw) and law.population is total.high


def _take_bound(premises: list[Proposition], variable: Symbol, operator: str) -> Term | None:
    """Remove the premise that bounds an integer variable on one side, and give the bound."""
    for premise in premises:
        is_bound = isinstance(premise, terms.Relation) and (premise.left, premise.operator) == (variable, operator)
        if is_bound and isinstance(premise, terms.Relation) and variable.is_integer and premise.right.is_integer:
            premises.remove(premise)
            return premise.right
    return None
