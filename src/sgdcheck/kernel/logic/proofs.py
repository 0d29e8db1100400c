"""Goals, the rules that reduce a goal to others, and `verify`, which alone makes a theorem."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from inspect import signature
from typing import Any

from sgdcheck.kernel.axioms.classical import HOLD_ON_EVERY_OUTCOME, THEOREMS
from sgdcheck.kernel.logic.certificates import Certificate, Checker, Refused, insist
from sgdcheck.kernel.logic.facts import Frontier, lower_proposition, setting_for
from sgdcheck.kernel.normal_form.background import Barred
from sgdcheck.kernel.normal_form.forms import Unsupported
from sgdcheck.language import operators, terms
from sgdcheck.language.analysis.relations import mirrored
from sgdcheck.language.conditions import declared_facts, fixed_declarations
from sgdcheck.language.model import Indexed, Member, Source
from sgdcheck.language.nodes import Node
from sgdcheck.language.notation import Notation, SquaredNorm
from sgdcheck.language.operators import Limit
from sgdcheck.language.propositions import All, Converges, ForAll, Invertible, InvertibleOperator, conjuncts
from sgdcheck.language.terms import Operator, Proposition, Relation, Shape, Symbol, Term
from sgdcheck.language.traversal import apply, find, fresh, rebuild, substitute, walk


@dataclass(frozen=True)
class Goal:
    """For all values of the symbols, the hypotheses imply the conclusion."""

    hypotheses: tuple[Proposition, ...]
    conclusion: Proposition

    @property
    def parts(self) -> tuple[Proposition, ...]:
        return (*self.hypotheses, self.conclusion)

    def assuming(self, *added: Proposition) -> Goal:
        parts = (part for proposition in (*self.hypotheses, *added) for part in conjuncts(proposition))
        return Goal(tuple(dict.fromkeys(parts)), self.conclusion)

    def showing(self, conclusion: Proposition) -> Goal:
        return Goal(self.hypotheses, conclusion)

    def checker(self, frontier: Frontier = (), barred: Barred = frozenset()) -> Checker:
        setting = setting_for(self.hypotheses, frontier, barred)
        setting.nf.work = 0  # the limit is on one goal, however many have shared the setting
        return Checker(setting, [each for each in fixed_declarations(*self.parts) if isinstance(each, Source)])


@dataclass(frozen=True)
class Proof:
    """A rule with its arguments, and a proof of each goal that it leaves."""

    rule: str
    arguments: tuple[Any, ...] = ()
    premises: tuple[Proof, ...] = ()

    def walk(self) -> Iterator[Proof]:
        """This proof and all that lie within it, but not those of its lemmas."""
        yield self
        for premise in self.premises:
            yield from premise.walk()

    def lemmas(self) -> list[Theorem]:
        return [step.arguments[0] for step in self.walk() if step.rule == "lemma"]


_KERNEL = object()


@dataclass(frozen=True, eq=False)
class Theorem:
    goal: Goal
    proof: Proof
    cites: tuple[str, ...]
    _maker: object = field(repr=False, default=None)

    def __post_init__(self) -> None:
        insist(self._maker is _KERNEL, "only the kernel makes theorems")
        object.__setattr__(self, "_maker", None)  # so that a changed copy is refused too


def verify(goal: Goal, proof: Proof) -> Theorem:
    """Replay a proof. What the declarations take for granted becomes part of the hypotheses."""
    goal = goal.assuming(*declared_facts(*goal.parts))
    cites: set[str] = set()
    pending = [(goal, proof)]
    while pending:
        current, step = pending.pop()
        subgoals = apply_rule(current, step.rule, *step.arguments)
        insist(
            len(subgoals) == len(step.premises),
            "{} leaves {} goals for {}",
            step.rule,
            len(subgoals),
            current.conclusion,
        )
        cites |= _cites(current, step)
        pending += zip(subgoals, step.premises, strict=True)
    return Theorem(goal, proof, tuple(sorted(cites)), _KERNEL)


def apply_rule(goal: Goal, rule: str, *arguments: Any) -> list[Goal]:
    """The goals that are left. Any declaration that the rule brings in must be shown to make sense."""
    insist(rule in RULES, "there is no rule {}", rule)
    try:
        subgoals = RULES[rule](goal, *arguments)
    except Unsupported as error:
        raise Refused(str(error)) from error
    for part in (part for subgoal in (goal, *subgoals) for part in subgoal.parts):
        insist(not part.fault and not part.looks_back, "{}", part.fault or part)
    return subgoals


def _cites(goal: Goal, proof: Proof) -> set[str]:
    if proof.rule in ("certificate", "absurd"):
        return _closing_cites(goal, proof.arguments[0] if proof.arguments else None)
    if proof.rule == "cite":
        return {THEOREMS[proof.arguments[0]](*proof.arguments[1:])[0]}
    return set(proof.arguments[0].cites) if proof.rule == "lemma" else set()


def _closing_cites(goal: Goal, evidence: Certificate | None) -> set[str]:
    """Of a certificate, or of `absurd`. A background theorem is cited unless the goal also closes without it."""
    frontier = evidence.frontier if evidence else ()
    checker = goal.checker(frontier)  # its setting is the one that the rule has just used
    barred: Barred = frozenset()
    needed = set()
    for theorem in sorted(checker.setting.background_theorems):
        stricter = goal.checker(frontier, barred | {theorem})
        try:
            _close(stricter, goal, evidence)
            checker, barred = stricter, barred | {theorem}
        except (Refused, Unsupported):
            needed.add(theorem)
    return needed | (checker.cites(evidence.step, goal.conclusion) if evidence else set())


def _declarations(goal: Goal, *new: Node) -> list[Goal]:
    """A law that a proof brings in must be a law: its weights would otherwise prove anything."""
    old = set(fixed_declarations(*goal.parts))
    insist(set(find(Source, *new)) <= set(fixed_declarations(*new)), "a law changes with a bound variable")
    sources = [source for source in find(Source, *new) if source not in old]
    needed = [fact for fact in declared_facts(*sources) if fact not in goal.hypotheses]
    insist(old.issuperset(find(Source, *needed)), "a new law is defined through another")
    return [goal.showing(fact) for fact in needed]


def certificate(goal: Goal, evidence: Certificate) -> list[Goal]:
    _close(goal.checker(evidence.frontier), goal, evidence)
    return []


def _close(checker: Checker, goal: Goal, evidence: Certificate | None) -> None:
    """By a certificate, or with none by a contradiction."""
    if evidence is None:
        insist(checker.nf.reals.is_inconsistent(), "the scalar hypotheses are not known to contradict each other")
        return
    insist(not isinstance(goal.conclusion, ForAll | All), "a certificate shows one relation")
    wanted = lower_proposition(checker.nf, goal.conclusion)
    shown = checker.value(evidence.step)
    enough = {"=": ("=",), ">=": ("=", ">=", ">"), ">": (">",), "!=": ("!=", ">"), "psd": ()}[wanted.sign]
    insist(shown.sign in enough, "a certificate of {} 0 does not show {}", shown.sign, goal.conclusion)
    insist(checker.is_zero(wanted.poly - shown.poly), "the certificate does not add up to {}", goal.conclusion)


def assumption(goal: Goal) -> list[Goal]:
    insist(is_assumed(goal), "{} is not a hypothesis", goal.conclusion)
    return []


def is_assumed(goal: Goal) -> bool:
    """Whether the conclusion is a hypothesis, perhaps with another name for a quantifier's one variable.

    Under such a quantifier, a ≤ b may also be written b ≥ a.
    """
    claim = goal.conclusion
    return claim in goal.hypotheses or any(_is_renamed(claim, hypothesis) for hypothesis in goal.hypotheses)


def _is_renamed(first: Proposition, second: Proposition) -> bool:
    match first, second:
        case ForAll((u,), premises, body), ForAll((v,), others, other) if (u.kind, u.shape) == (v.kind, v.shape):
            common = fresh(u, first, second, u, v)
            opened = substitute(ForAll((), premises, body), {u: common})
            spellings = (other, mirrored(other)) if isinstance(other, Relation) else (other,)
            return any(opened is substitute(ForAll((), others, own), {v: common}) for own in spellings)
    return False


def absurd(goal: Goal) -> list[Goal]:
    _close(goal.checker(), goal, None)
    return []


def split(goal: Goal) -> list[Goal]:
    if not isinstance(goal.conclusion, All):
        raise Refused(f"{goal.conclusion} is not a conjunction")
    return [goal.showing(part) for part in goal.conclusion.parts]


def introduce(goal: Goal, *taken: Node) -> list[Goal]:
    """To show something for all values, show it for new symbols. They also avoid the names in `taken`."""
    claim = goal.conclusion
    if not isinstance(claim, ForAll):
        raise Refused(f"{claim} has no quantifier")
    symbols: dict[Symbol, Symbol] = {}
    for variable in claim.variables:
        symbols[variable] = fresh(variable, *goal.parts, *taken, *symbols.values())
    opened = substitute(ForAll((), claim.premises, claim.body), symbols)
    varying = (node for node in walk(claim) if isinstance(node, Indexed | Shape | terms.Identity))
    insist(all(set(node.free_symbols).isdisjoint(claim.variables) for node in varying), "a law or a size is quantified")
    return [goal.assuming(*opened.premises).showing(opened.body)]


def have(goal: Goal, proposition: Proposition) -> list[Goal]:
    return [*_declarations(goal, proposition), goal.showing(proposition), goal.assuming(proposition)]


def forget(goal: Goal, dropped: tuple[Proposition, ...]) -> list[Goal]:
    """What is left must still say that its laws are laws."""
    kept = Goal(tuple(each for each in goal.hypotheses if each not in dropped), goal.conclusion)
    needed = declared_facts(*find(Source, *kept.parts))
    return [kept.assuming(*(fact for fact in needed if fact in goal.hypotheses))]


_OPPOSITE: dict[Operator, Operator] = {"=": "!=", "!=": "=", "<=": ">", "<": ">=", ">=": "<", ">": "<="}


def cases(goal: Goal, relation: Relation) -> list[Goal]:
    insist(relation.left.is_scalar and not relation.is_random, "{} need not be simply true or false", relation)
    opposite = Relation(relation.left, _OPPOSITE[relation.operator], relation.right)
    return [*_declarations(goal, relation), goal.assuming(relation), goal.assuming(opposite)]


def _substituted(parts: Iterable[Proposition], values: Mapping[Any, Term]) -> tuple[Proposition, ...]:
    """With fixed values of the right type for symbols, and for families given as x[i]."""
    whole = All(tuple(parts))
    sources = find(Source, whole)
    replacements: dict[Node, Node] = {}
    for old, new in values.items():
        insist(isinstance(old, Symbol | Member) and not new.is_random, "{} cannot be replaced by {}", old, new)
        insist(new.sort == old.sort or (old.sort, new.sort) == ("real", "integer"), "{} is not {}", new, old.sort)
        insist(new.shape is substitute(old.shape, values), "{} has not the shape of {}", new, old)
        insist(_kind(old) != "symmetric" or _kind(new) == "symmetric", "{} is not declared symmetric", new)
        if isinstance(old, Member):
            insist(len(values) == 1, "a family is replaced on its own")
            whole, *sources = _with_family((whole, *sources), old, new)
        else:
            replacements[old] = new
    insist(len({substitute(each, replacements) for each in sources}) == len(sources), "two draws would become one")
    return substitute(whole, replacements).parts


def _put(goal: Goal, symbol: Symbol, value: Term) -> Goal:
    """The goal with a value for one symbol. Families that differ must stay apart."""
    insist(isinstance(symbol, Symbol), "{} is not a symbol", symbol)
    declared = [node for node in walk(*goal.parts) if isinstance(node, Indexed | Symbol) and node is not symbol]
    insist(len({substitute(each, {symbol: value}) for each in declared}) == len(declared), "two names would become one")
    *hypotheses, conclusion = _substituted(goal.parts, {symbol: value})
    return Goal(tuple(hypotheses), conclusion)


def _kind(term: Term) -> str:
    return term.kind if isinstance(term, Symbol) else term.slot.kind if isinstance(term, Member) else ""


def _with_family(roots: tuple[Node, ...], pattern: Member, value: Term) -> list[Any]:
    """Put `value` for every member of a family, innermost first."""
    indices = [index for index in dict.fromkeys(pattern.indices) if isinstance(index, Symbol)]
    insist(len(indices) == len(pattern.indices), "{} needs distinct plain indices", pattern)
    outside = set(value.free_symbols).difference(pattern.indices)
    insist(all(outside.isdisjoint(node.binds) for node in walk(*roots)), "a symbol of {} would be captured", value)
    done: dict[Node, Node] = {}

    def visit(node: Node) -> Node:
        if node not in done:
            new = rebuild(node, visit)
            is_member = isinstance(node, Member) and node.family is pattern.family
            done[node] = apply(value, dict(zip(indices, new.values()[1], strict=True))) if is_member else new
        return done[node]

    return [visit(root) for root in roots]


def rewrite(goal: Goal, symbol: Symbol, value: Term) -> list[Goal]:
    """Put a value for a symbol that equals it."""
    return [*_declarations(goal, value), goal.showing(symbol.equals(value)), _put(goal, symbol, value)]


def instance(theorem: Theorem, values: Iterable[tuple[Any, Term]]) -> Goal:
    pairs = list(values)
    parts = _substituted(theorem.goal.parts, {old: new for old, new in pairs if not isinstance(old, Member)})
    for old, new in pairs:
        if isinstance(old, Member):
            parts = _substituted(parts, {substitute(old, {k: v for k, v in pairs if isinstance(k, Symbol)}): new})
    return Goal(parts[:-1], parts[-1])


def lemma(goal: Goal, theorem: Theorem, values: tuple[tuple[Any, Term], ...]) -> list[Goal]:
    """Use a theorem at some values. Each of its hypotheses must be shown there."""
    insist(isinstance(theorem, Theorem), "a lemma must be a theorem")
    used = instance(theorem, values)
    needed = [goal.showing(each) for each in used.hypotheses]
    exist = [each for each in used.hypotheses if isinstance(each, Converges | Invertible | InvertibleOperator)]
    return [*_declarations(goal, *used.parts), *needed, goal.assuming(*exist, used.conclusion)]


def induction(goal: Goal, n: Symbol, start: Term) -> list[Goal]:
    """The hypotheses that mention n must hold at n whenever they hold at n + 1."""
    insist(n.is_integer and start.is_integer and not start.is_random, "induction is on an integer")
    insist(n not in start.free_symbols, "the start {} depends on {}", start, n)
    insist(not any(n in source.free_symbols for source in find(Source, *goal.parts)), "a law depends on {}", n)
    varying = [each for each in goal.hypotheses if n in each.free_symbols]
    step = _put(goal, n, n + 1).assuming(n >= start)
    return [
        goal.showing(n >= start),
        _put(goal, n, start),
        *(step.showing(each) for each in varying),
        step.assuming(*varying, goal.conclusion),
    ]


def quadratic_form(goal: Goal, *taken: Node) -> list[Goal]:
    """A matrix is PSD when it is symmetric and u'Au >= 0 for a new vector u."""
    match goal.conclusion:
        case Relation(left, operator, right) if left.shape.is_square and operator not in ("=", "!="):
            u = fresh(Symbol("u", "real", Shape(left.shape.rows)), *goal.parts, *taken)
            form = goal.showing(Relation(u.T * left * u, operator, u.T * right * u))
            symmetry = goal.showing((left - right).equals((left - right).T))
            return [symmetry, form if "=" in operator else form.assuming(SquaredNorm(u) > 0)]
    raise Refused(f"{goal.conclusion} does not compare matrices")


def no_distance(goal: Goal) -> list[Goal]:
    match goal.conclusion:
        case Relation(left, "=", right):
            return [goal.showing(SquaredNorm(left - right) <= 0)]
    raise Refused(f"{goal.conclusion} is not an equation")


def _is_continuous(node: Node, symbols: set[Symbol]) -> bool:
    """Whether the node is a polynomial in the symbols."""
    if symbols.isdisjoint(node.free_symbols) or isinstance(node, Symbol):
        return True
    match node:
        case Notation():
            return _is_continuous(node.meaning, symbols)
        case terms.Add() | terms.Negative() | terms.Mul() | terms.Transpose() | operators.Trace() | Relation():
            return all(_is_continuous(child, symbols) for child in node.children)
        case terms.Quotient(part, _) | operators.Expectation(part, ()) | operators.Sum(body=part):
            others = [child for child in node.children if child is not part]
        case terms.Power(part, terms.Number(value)) if value >= 0 and value.denominator == 1:
            others = []
        case operators.OperatorInverse(argument=part):
            others = [node.body]
        case _:
            return False
    is_once = node.children.count(part) == 1
    return is_once and _is_continuous(part, symbols) and all(symbols.isdisjoint(each.free_symbols) for each in others)


def limit(
    goal: Goal, template: Relation, places: tuple[tuple[Symbol, Limit, int], ...], start: Term, *taken: Node
) -> list[Goal]:
    """A relation that is not strict passes to the limit.

    Each symbol of `places` stands in the template for a convergent sequence at the time n + offset.
    If the template is a formula for one of them in terms of the others, then that one converges too.
    """
    symbols = {symbol for symbol, _, _ in places}
    insist(all(isinstance(end, Limit) and isinstance(offset, int) for _, end, offset in places), "this is no limit")
    insist(len(symbols) == len(places), "a symbol stands for two sequences")
    insist(template.operator in ("=", "<=", ">="), "{} need not hold in the limit", template)
    insist(_is_continuous(template, symbols), "{} is not a polynomial in the limits", template)
    insist(all(symbol.kind == "real" and not end.is_random for symbol, end, _ in places), "a limit is fixed and real")
    insist(all(symbol.shape is end.shape for symbol, end, _ in places), "a limit has the wrong shape")
    insist(start.is_integer and not start.is_random, "a sequence starts at a fixed time")
    ends = [end for _, end, _ in places]
    n = fresh(Symbol("n", "index"), *goal.parts, template, start, *ends, *taken)
    finite = {symbol: substitute(end.body, {end.index: n + offset if offset else n}) for symbol, end, offset in places}
    is_formula = template.operator == "=" and template.left not in template.right.free_symbols
    needed = [end for symbol, end, _ in places if not (is_formula and symbol is template.left)]
    return [
        *_declarations(goal, template, *ends),
        *(goal.showing(Converges(end)) for end in dict.fromkeys(needed)),
        goal.assuming(n >= start).showing(substitute(template, finite)),
        goal.assuming(*map(Converges, ends), substitute(template, {symbol: end for symbol, end, _ in places})),
    ]


def cite(goal: Goal, name: str, *arguments: Node) -> list[Goal]:
    insist(name in THEOREMS, f"no theorem is called {name!r}; there are: {', '.join(THEOREMS)}")
    are_fixed = not any(argument.is_random for argument in arguments)
    insist(are_fixed or name in HOLD_ON_EVERY_OUTCOME, "{} is cited for fixed terms only", name)
    parameters = signature(THEOREMS[name], eval_str=True).parameters.values()
    least = sum(each.default is each.empty for each in parameters)
    fits = all(map(isinstance, arguments, (each.annotation for each in parameters)))
    wanted = ", ".join(each.name for each in parameters)
    insist(fits and least <= len(arguments) <= len(parameters), "{} takes other arguments: {}", name, wanted)
    _, premises, conclusions = THEOREMS[name](*arguments)
    return [*_declarations(goal, *arguments), *map(goal.showing, premises), goal.assuming(*conclusions)]


RULES: dict[str, Callable[..., list[Goal]]] = {
    rule.__name__: rule
    for rule in (
        *(certificate, assumption, absurd, split, introduce, have, forget, cases),
        *(rewrite, lemma, induction, quadratic_form, no_distance, limit, cite),
    )
}
