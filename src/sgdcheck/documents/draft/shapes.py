"""Which names are scalars, vectors and matrices: the reading that breaks the fewest rules.

A document may hold ill-formed lines, so no rule is absolute. Each has a weight, and z3 finds the
cheapest reading. Sizes are then told apart by following which axes must agree.
"""

from __future__ import annotations

from functools import reduce
from typing import Literal, NamedTuple, TypeAlias

import z3

from sgdcheck.documents.draft import habits
from sgdcheck.documents.draft.lines import Line, expressions, script_of, sole_expression
from sgdcheck.documents.draft.names import Name, Spelling, Use, content, is_mean
from sgdcheck.documents.syntax.parser import Expression, Factor, Listing
from sgdcheck.documents.syntax.tokens import Tokens, key, split
from sgdcheck.runtime.solver import Solver

Rank: TypeAlias = Literal["scalar", "vector", "matrix"]
Subject: TypeAlias = Name | tuple[Name, int]
"""A name, or one of the arguments of a function."""

STATED, RULE, SIGN, HABIT, DEFAULT = 40, 8, 6, 3, 1
"""The weights of `x \\in R^d`, a shape rule, a sign such as a norm, a letter's usual meaning, and being a scalar."""

SOLVER_STEPS = 20_000_000
_HAS = {"scalar": "(and (not {0}) (not {1}))", "vector": "(and {0} (not {1}))", "matrix": "(and {0} {1})"}
_PSD = (r"\preceq", r"\succeq", r"\prec", r"\succ")


class Form(NamedTuple):
    """Two axes, each the name of a truth value in the solver: whether there are rows, and columns."""

    rows: str
    columns: str

    @property
    def T(self) -> Form:
        return Form(self.columns, self.rows)


SCALAR = Form("false", "false")


class Shapes:
    def __init__(self, spelling: Spelling, lines: list[Line]) -> None:
        self.spelling = spelling
        self.forms: dict[Subject, Form] = {}
        self.axes: list[str] = []
        self.script: list[str] = []
        self.wishes: dict[str, int] = {}
        self.agreeing: list[tuple[str, str]] = []
        self.products: list[tuple[Form, Form, Form]] = []
        self.stated: dict[str, str] = {}  # the sizes that the document gives to axes
        self.symmetric: dict[Name, None] = {}
        self.weight = RULE
        for line in lines:
            self.weight = RULE if line.formula.display else RULE // 2
            self.line(line)
        self.present = self.solve()
        self.sizes = self.name_sizes()

    def of(self, subject: Subject) -> tuple[str, ...]:
        """The sizes of its axes: none for a scalar."""
        form = self.forms.get(subject.stem if isinstance(subject, Name) else (subject[0].stem, subject[1]), SCALAR)
        return tuple(self.sizes[axis] for axis in form if axis in self.present)

    def unknown(self) -> Form:
        self.axes += [f"r{len(self.axes)}", f"c{len(self.axes)}"]
        return Form(*self.axes[-2:])

    def wish(self, condition: str, weight: int) -> None:
        self.wishes[condition] = min(self.wishes.get(condition, 0) + weight, STATED)

    def want(self, form: Form, rank: Rank, weight: int) -> None:
        self.wish(_HAS[rank].format(*form), weight)

    def same(self, first: Form, second: Form) -> Form:
        if first != second:
            self.wish(f"(and (= {first.rows} {second.rows}) (= {first.columns} {second.columns}))", self.weight)
            self.agreeing += zip(first, second, strict=True)
        return first

    def times(self, left: Form, right: Form) -> Form:
        if SCALAR in (left, right):
            return right if left == SCALAR else left
        product = self.unknown()
        left_scalar, right_scalar = (_HAS["scalar"].format(*form) for form in (left, right))
        self.script.append(f"(assert (= {product.rows} (ite {left_scalar} {right.rows} {left.rows})))")
        self.script.append(f"(assert (= {product.columns} (ite {right_scalar} {left.columns} {right.columns})))")
        self.wish(f"(or {left_scalar} {right_scalar} (= {left.columns} {right.rows}))", self.weight)
        self.products.append((left, right, product))
        return product

    def subject(self, subject: Subject) -> Form:
        if subject not in self.forms:
            form = self.forms[subject] = self.unknown()
            self.script.append(f"(assert (=> {form.columns} {form.rows}))")
            if isinstance(subject, Name):
                self.follow_habits(subject, form)
            else:
                self.want(form, "vector", DEFAULT + 1)
        return self.forms[subject]

    def follow_habits(self, name: Name, form: Form) -> None:
        is_capital = name.plain.lstrip("\\")[:1].isupper()
        self.want(form, "scalar", HABIT if name.letter in habits.SCALARS or name.arguments else DEFAULT)
        self.wish(f"(not {_HAS['vector' if is_capital else 'matrix'].format(*form)})", DEFAULT if is_capital else HABIT)
        if any(font in name.letter for font in ("mathbf", "boldsymbol", "vec")):
            self.wish(form.rows, SIGN)

    def line(self, line: Line) -> None:
        forms = [member and self.expression(member) for member in line.members]
        for position, sign in enumerate(line.signs):
            left, right = forms[position : position + 2]
            if sign == r"\in" and (space := line.members[position + 1]):
                for member in expressions(line.listings[position]):
                    self.membership(self.expression(member), space)
            elif left and right and sign not in (r"\sim", r"\to", r"\subset", r"\notin", r"\mapsto"):
                self.relation(left, sign, right)
        for left_member, sign, right_member in line.links():
            uses = [self.sole_use(member) for member in (left_member, right_member) if sign in _PSD]
            self.symmetric.update(dict.fromkeys(use.name.stem for use in uses if use))

    def relation(self, left: Form, sign: str, right: Form) -> None:
        self.same(left, right)
        if sign in _PSD:
            self.want(self.same(left, left.T), "matrix", SIGN)
        elif sign in ("<", ">", r"\le", r"\ge"):
            self.want(left, "scalar", SIGN)

    def sole_use(self, expression: Expression | None) -> Use | None:
        found = next(self.spelling.row((expression.factor,))) if expression and expression.factor else None
        return found if isinstance(found, Use) else None

    def membership(self, form: Form, space: Expression) -> None:
        if space.factor is None or space.factor.head.text != r"\mathbb{R}":
            return
        raised = [content(script) for script in space.factor.scripts if script.text == "^"]
        sizes = [key(size) for size in split(raised[0], r"\times")] if raised else []
        sizes = [size for size in sizes if size not in ("+", "1")]
        self.want(form, "matrix" if len(sizes) > 1 else "vector" if sizes else "scalar", STATED)
        self.stated.update({axis: size for axis, size in zip(form, sizes, strict=False) if size in self.spelling.sizes})

    def expression(self, expression: Expression) -> Form:
        return reduce(self.same, [self.row(list(self.spelling.row(each.factors))) for each in expression.summands])

    def row(self, items: list[Use | Factor]) -> Form:
        signs = [item.head.text for item in items if isinstance(item, Factor) and not item.fence]
        if r"\circ" in signs or signs in ([r"\dots"], ["0"]) and len(items) == 1:
            return self.unknown()
        form = SCALAR
        while items:
            item = items.pop(0)
            form = self.times(form, self.use(item) if isinstance(item, Use) else self.factor(item, items))
        return form

    def use(self, use: Use) -> Form:
        name = use.name.stem
        if name.letter in ("I", r"\mathbf{I}", "O") and not name.arguments:
            form = self.unknown()
            self.want(self.same(form, form.T), "matrix", SIGN)
            return form
        form = self.subject(name)
        for position, argument in enumerate(use.arguments):
            self.same(self.subject((name, position)), self.expression(argument))
        if use.derivative:
            self.want(form, "scalar", SIGN)
            form = self.subject((name, variable_position(use))) if use.arguments else self.unknown()
            if any(script.text == "^" for script in use.derivative.scripts):
                form = self.times(form, form.T)
        if any("/2" in key(content(script)) or "frac" in key(content(script)) for script in use.scripts):
            self.symmetric.setdefault(name)
        return self.raised(form, use.scripts, name.plain.isupper())

    def raised(self, form: Form, scripts: Tokens, is_capital: bool = False) -> Form:
        for script in scripts:
            exponent = key(content(script))
            if script.text == "'" or (script.text == "^" and exponent in ("T", r"\top")):
                self.wish(f"(or {form.rows} {form.columns})", SIGN)
                form = form.T
            elif script.text == "^":
                self.same(form, form.T)
                if exponent == "-1" and is_capital:
                    self.want(form, "matrix", HABIT)
            elif script.text == "_":
                form = SCALAR
        return form

    def factor(self, factor: Factor, rest: list[Use | Factor]) -> Form:
        """The form of a factor. An operator takes its operand out of `rest`."""
        if factor.is_sign("/") and rest:
            self.want(self.row([rest.pop(0)]), "scalar", self.weight)
        if factor.head.kind == "function" or is_mean(factor):
            return self.operator(factor, rest)
        inside = [self.expression(member) for listing in factor.inside for member in _values(listing)]
        if not inside:
            return SCALAR
        if factor.fence == r"\|":
            self.norm(inside[0], sole_expression(script_of(factor, "_")))
        elif factor.fence.startswith(r"\langle") and len(inside) == 2:
            self.want(self.same(*inside), "vector", SIGN)
        elif factor.head.text == r"\frac" and len(inside) == 2:
            self.want(inside[1], "scalar", self.weight)
            return self.raised(inside[0], factor.scripts)
        elif factor.head.text == r"\sqrt" or factor.fence == "|":
            self.want(inside[0], "scalar", HABIT)
        else:
            return self.raised(inside[0], factor.scripts) if len(inside) == 1 else self.unknown()
        return SCALAR

    def norm(self, form: Form, subscript: Expression | None) -> None:
        self.wish(form.rows, SIGN)
        weight = self.sole_use(subscript)
        if weight and weight.name.letter == "F":
            self.want(form, "matrix", SIGN)
            return
        self.want(form, "vector", HABIT)
        if weight and weight.name.plain.lstrip("\\")[:1].isupper():
            self.symmetric.setdefault(weight.name.stem)
            self.want(self.use(weight), "matrix", SIGN)
            self.same(self.times(self.use(weight), form), form)

    def operator(self, factor: Factor, rest: list[Use | Factor]) -> Form:
        if factor.head.text in ("E", r"\mathbb{E}", r"\mathbf{E}") or not rest:
            return SCALAR
        bracket = rest[0] if isinstance(rest[0], Factor) and rest[0].fence in ("()", "[]", r"\{\}") else None
        if bracket:
            rest.pop(0)
        operands = [self.expression(member) for member in _values(bracket.inside[0])] if bracket else [self.row(rest)]
        if factor.head.text == "Cov" and operands:
            return self.times(operands[0], operands[-1].T)
        for operand in operands:
            if factor.head.text == "tr":
                self.want(self.same(operand, operand.T), "matrix", SIGN)
            elif factor.head.text in ("exp", "log"):
                self.want(operand, "scalar", self.weight)
        return SCALAR

    def solve(self) -> frozenset[str]:
        """The axes that are there."""
        return Solver().run(self._optimise)

    def _optimise(self, context: z3.Context) -> frozenset[str]:
        declared = [f"(declare-const {axis} Bool)" for axis in self.axes]
        wished = [f"(assert-soft {condition} :weight {weight})" for condition, weight in self.wishes.items()]
        solver = z3.Optimize(ctx=context)
        solver.set(rlimit=SOLVER_STEPS, ctrl_c=False)
        solver.from_string("\n".join([*declared, *self.script, *wished]))
        solver.check()  # out of steps, its model is the best reading so far
        model = solver.model()
        return frozenset(axis.name() for axis in model.decls() if z3.is_true(model[axis]))

    def name_sizes(self) -> dict[str, str]:
        """A size for each axis: the document's own, or else `d`, with others only where a matrix is not square."""
        classes = _Classes()
        for first, second in (*self.agreeing, *self.axes_of_products()):
            if first in self.present and second in self.present:
                classes.join(first, second)
        names = {classes.find(axis): size for axis, size in reversed(self.stated.items())}
        matrices = [form for form in self.forms.values() if form.columns in self.present]
        for name in self.forms:
            if isinstance(name, Name) and self.may_be_symmetric(name):
                form = self.forms[name]
                classes.join(form.rows, form.columns)
        names = {classes.find(axis): size for axis, size in names.items()}
        taken = [
            name.letter for name, form in self.forms.items() if isinstance(name, Name) and form.rows in self.present
        ]
        spare = [size for size in ("d", "n", "m", "p", "q", "D") if size not in taken] or ["d_0"]
        usual = next(iter(self.stated.values()), spare[0])
        for form in matrices:
            columns = names.setdefault(classes.find(form.columns), usual)
            names.setdefault(classes.find(form.rows), next((size for size in spare if size != columns), usual))
        return {axis: names.get(classes.find(axis), usual) for axis in self.axes}

    def may_be_symmetric(self, name: Name) -> bool:
        form = self.forms.get(name.stem, SCALAR)
        return form.columns in self.present and (name.stem in self.symmetric or name.plain in habits.SYMMETRIC)

    def axes_of_products(self) -> list[tuple[str, str]]:
        pairs = []
        for left, right, product in self.products:
            left_scalar, right_scalar = (self.present.isdisjoint(form) for form in (left, right))
            pairs += [(product.rows, (right if left_scalar else left).rows), (left.columns, right.rows)]
            pairs += [(product.columns, (left if right_scalar else right).columns)]
        return pairs


def variable_position(use: Use) -> int:
    """Which argument a gradient is taken in: the first that does not look like a sample."""
    letters = [argument.tokens[0].text.rpartition("{")[2].rstrip("}") for argument in use.arguments]
    return next((position for position, letter in enumerate(letters) if letter not in habits.SAMPLES), 0)


def _values(listing: Listing) -> list[Expression]:
    """The items of a bracket that are values, and not events or conditions."""
    return [item.members[0] for item in listing.items if not item.signs]


class _Classes:
    """Union-find."""

    def __init__(self) -> None:
        self.parents: dict[str, str] = {}

    def find(self, item: str) -> str:
        while (parent := self.parents.get(item, item)) != item:
            self.parents[item] = self.parents.get(parent, parent)
            item = parent
        return item

    def join(self, first: str, second: str) -> None:
        self.parents[self.find(first)] = self.find(second)
