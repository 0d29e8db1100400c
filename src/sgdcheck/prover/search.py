"""The strategy: which of the kernel's rules to try on a goal, and in what order. It is bounded by a count of steps."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from sgdcheck.kernel.interface import (
    FOLDED,
    Certificate,
    Goal,
    Proof,
    Refused,
    Theorem,
    Unsupported,
    apply_rule,
    instance,
    is_assumed,
)
from sgdcheck.language.claims import Cite, Have, Hint, Induction, Statement, Use
from sgdcheck.language.model import Draw
from sgdcheck.language.propositions import All, ForAll
from sgdcheck.language.terms import Proposition, Relation, Symbol, Term
from sgdcheck.prover import lemmas, questions
from sgdcheck.prover.budgets import (
    ALGEBRA,
    GOAL_STEPS,
    GUESS,
    HIGHEST_LEVEL,
    MAX_CERTIFICATE_STEPS,
    MAX_STEPS,
    REWRITING,
    ROUTINE,
    SHORT_SEARCH,
    SIDE,
    Effort,
    Spent,
    size_of,
)
from sgdcheck.prover.certificates.certifier import Certifier, frontier_of, frontier_of_hypotheses, is_entangled
from sgdcheck.prover.names import LemmaNote, Note
from sgdcheck.prover.rules import limits, preparations
from sgdcheck.prover.rules.sums import divides_under_sums, telescoping, termwise

EXHAUSTED = "The search used all its steps."

Solver = Callable[[Goal], Proof | None]


@dataclass(frozen=True)
class Earlier:
    """An earlier statement that has been proved. A chain needs its links only as they stand."""

    theorem: Theorem
    is_link: bool


class Search:
    def __init__(self, theorem_of: Callable[[Statement], Theorem | None], limit: int = MAX_STEPS) -> None:
        self.theorem_of, self.limit = theorem_of, limit
        self.steps = 0
        self.notes: list[Note] = []
        """Hints that could not be followed."""
        self._certifiers: dict[tuple[Goal, Any], Certifier] = {}
        self._prepared: set[Hint] = set()
        """What has been tried on the way to the present goal."""
        self._results: dict[Any, Any] = {}

    def by(
        self, goal: Goal, rule: str, arguments: Sequence[Any], last: Solver, others: Solver | None = None
    ) -> Proof | None:
        """Apply a rule. `last` solves its last goal, and `others` those before."""
        try:
            subgoals = apply_rule(goal, rule, *arguments)
        except Refused:
            return None
        proofs = []
        for subgoal in subgoals:
            proof = (last if subgoal is subgoals[-1] else others or last)(subgoal)
            if proof is None:
                return None
            proofs.append(proof)
        return Proof(rule, tuple(arguments), tuple(proofs))

    def at(self, effort: Effort, hints: Sequence[Hint] = ()) -> Solver:
        return lambda goal: self.solve(goal, effort, hints)

    def solve(self, goal: Goal, effort: Effort, hints: Sequence[Hint] = ()) -> Proof | None:
        key = (goal, effort, tuple(hints))
        if key not in self._results:
            self._results[key] = None
            try:
                self._results[key] = self._solve(goal, effort, hints)
            except Unsupported as error:
                self.notes.append(f"Beyond the prover: {error}.")
        proof: Proof | None = self._results[key]
        return proof

    def _solve(self, goal: Goal, effort: Effort, hints: Sequence[Hint]) -> Proof | None:
        if is_assumed(goal):
            return Proof("assumption")
        if self.steps > self.limit:
            return None
        if isinstance(goal.conclusion, All | ForAll):
            rule = "split" if isinstance(goal.conclusion, All) else "introduce"
            return self.by(goal, rule, (), self.at(effort, hints))
        if hints:
            return self._follow(goal, effort, hints)
        routes = (
            self._substituting,
            self._closing,
            self._squaring,
            self._cancelling,
            self._passing_to_limits,
            self._telescoping,
            self._preparing,
            self._splitting,
            self._inducting,
            self._term_by_term,
            self._trying_harder,
        )
        return next(filter(None, (route(goal, effort) for route in routes)), None)

    # Hints

    def _follow(self, goal: Goal, effort: Effort, hints: Sequence[Hint]) -> Proof | None:
        """Lemmas and steps first, so that an induction has them too. One that fails is noted and passed over."""
        variables = {hint.variable for hint in hints if isinstance(hint, Induction)}
        hint, *rest = sorted(hints, key=lambda hint: (_is_at(hint, variables), isinstance(hint, Induction)))
        if isinstance(hint, Induction):
            within = replace(effort, inductions=0)
            at_the_start = [other for other in rest if not _is_at(other, {hint.variable})]

            def start_or_step(subgoal: Goal) -> Proof | None:
                is_start = hint.variable in set(goal.conclusion.free_symbols) - set(subgoal.conclusion.free_symbols)
                return self.solve(subgoal, within, at_the_start if is_start else rest)

            return self._induct(goal, hint.variable, hint.start, start_or_step) or self.solve(goal, within, rest)
        return self.given(goal, [hint], Effort(), self.at(effort, rest), self.notes)

    def given(
        self, goal: Goal, hints: Sequence[Hint | Earlier], effort: Effort, then: Solver, notes: list[Note] | None = None
    ) -> Proof | None:
        """Solve the goal with as many of the hints as can be established."""
        if not hints:
            return then(goal)
        reached = []

        def onwards(extended: Goal) -> Proof | None:
            reached.append(extended)
            return self.given(extended, hints[1:], effort, then, notes)

        proof = self._establish(goal, hints[0], effort, onwards)
        if not reached and notes is not None:
            notes.append(_not_established(hints[0]))
        return proof if reached else onwards(goal)

    def _establish(self, goal: Goal, hint: Hint | Earlier, effort: Effort, then: Solver) -> Proof | None:
        if isinstance(hint, Earlier):
            earlier = hint.theorem
            if hint.is_link:
                return self._general(goal, earlier, (), earlier.goal, [], then)
            return None if lemmas.assumes_of_strangers(earlier.goal, goal) else self._use(goal, earlier, (), then)
        if isinstance(hint, Cite):
            return self.by(goal, "cite", (hint.name, *hint.arguments), then, self.at(effort))
        if isinstance(hint, preparations.Aside):
            unrelated = (tuple(each for each in goal.hypotheses if each not in hint.grounds),)
            return self.by(
                goal, "have", (hint.proposition,), then, lambda part: self.by(part, "forget", unrelated, _aside)
            )
        if isinstance(hint, Have):
            wanted = lemmas.for_new_indices(goal, hint.proposition)
            return self.by(goal, "have", (wanted,), then, self.at(effort, hint.hints))
        if isinstance(hint, Use) and (theorem := self.theorem_of(hint.lemma)):
            values = tuple(
                (old, new) for old, new in hint.replacements if isinstance(new, Term) and not isinstance(old, Draw)
            )
            return self._use(goal, theorem, values, then)
        return None

    def _use(self, goal: Goal, theorem: Theorem, values: tuple[tuple[Any, Term], ...], then: Solver) -> Proof | None:
        """Add a lemma for all values of its indices, and then for all values of its arbitrary vectors too."""
        values = tuple((old, new) for old, new in values if not new.is_random)
        try:
            lemma = instance(theorem, values)
        except Refused as error:
            self.notes.append(LemmaNote("The lemma", theorem.goal, f"does not fit: {error}."))
            return None
        known = {symbol for part in goal.parts for symbol in part.free_symbols}
        chosen = [symbol for _, value in values for symbol in value.free_symbols if symbol in known]
        integers, vectors = lemmas.integer_variables(lemma, chosen), lemmas.vector_variables(lemma, chosen)
        reached = []

        def onwards(extended: Goal) -> Proof | None:
            reached.append(extended)
            if vectors and len(reached) == 1 and known.issuperset(vectors):
                return self._general(extended, theorem, values, lemma, integers + vectors, onwards)
            return then(extended)

        first = integers if known.issuperset(vectors) else integers + vectors
        proof = self._general(goal, theorem, values, lemma, first, onwards)
        return proof if reached or not first else self._general(goal, theorem, values, lemma, [], then)

    def _general(
        self, goal: Goal, theorem: Theorem, values: Any, lemma: Goal, variables: list[Symbol], then: Solver
    ) -> Proof | None:
        if not variables:
            return self.by(goal, "lemma", (theorem, values), then, self.at(SIDE))
        wanted = lemmas.generalised(lemma, variables)

        def at_new_symbols(opened: Goal) -> Proof | None:
            names = dict(zip(variables, lemmas.new_symbols(goal, wanted), strict=False))
            renamed = lemmas.composed(values, names, theorem)
            return self.by(opened, "lemma", (theorem, renamed), self.at(ROUTINE), self.at(SIDE))

        def for_all(subgoal: Goal) -> Proof | None:
            if subgoal.conclusion is not wanted:
                return self.solve(subgoal, SIDE)
            return self.by(subgoal, "introduce", (), at_new_symbols)

        return self.by(goal, "have", (wanted,), then, for_all)

    # Certificates

    def certifiers(self, goal: Goal) -> Iterator[Certifier]:
        """Unfolded to the earliest time that the goal mentions, and a step further for a draw or a hypothesis."""
        if questions.has_step_lemma(goal):
            folded = ((FOLDED, 0),)
            yield self._certifier(goal, folded + frontier_of(self._certifier(goal, folded).poly))
        plain = self._certifier(goal, ())
        yield (first := self._certifier(goal, frontier_of(plain.poly)))
        further = frontier_of(plain.poly, 1) if is_entangled(first) else frontier_of_hypotheses(plain)
        if (second := self._certifier(goal, further)).poly != first.poly:
            yield second

    def _certifier(self, goal: Goal, frontier: Any) -> Certifier:
        if (goal, frontier) not in self._certifiers:
            self._certifiers[goal, frontier] = certifier = Certifier(goal, frontier)
            certifier.meter.limit = min(self.limit, MAX_CERTIFICATE_STEPS)
            self.steps += GOAL_STEPS + size_of(certifier.poly.terms)
        return self._certifiers[goal, frontier]

    def _certify(self, certifier: Certifier, level: int) -> Proof | None:
        if level and (certifier.sign not in ("=", ">=", ">") or (certifier.sign == "=" and level > 2)):
            return None
        if (certifier, level) not in self._results:
            if self.steps > self.limit or certifier.meter.spent > certifier.meter.limit:
                return None
            search = certifier.by_wider_algebra if certifier.sign == "=" else certifier.by_squares
            before = certifier.meter.spent
            try:
                self._results[certifier, level] = search(level) if level else certifier.by_algebra()
            except Spent:
                self._results[certifier, level] = None
                self.notes.append(EXHAUSTED)
            self.steps += certifier.meter.spent - before
        found: Certificate | None = self._results[certifier, level]
        return None if found is None else Proof("certificate", (found,))

    def _closing(self, goal: Goal, effort: Effort) -> Proof | None:
        if goal.checker().nf.reals.is_inconsistent():
            return Proof("absurd")
        if (
            effort.sums
            and divides_under_sums(next(self.certifiers(goal)))
            and (proof := self._term_by_term(goal, effort))
        ):
            return proof
        if questions.compares_matrices(goal.conclusion):
            return self._probing(goal, effort)
        # An equation about a time is far more often an induction than a long rewriting.
        is_equation = isinstance(goal.conclusion, Relation) and goal.conclusion.operator == "="
        waits = is_equation and effort.inductions and questions.times_of_goal(goal)
        levels = (0,) if waits or not effort.level else (0, 1)
        return next(
            filter(None, (self._certify(each, level) for each in self.certifiers(goal) for level in levels)), None
        )

    def _probing(self, goal: Goal, effort: Effort) -> Proof | None:
        """A limit of symmetric matrices is symmetric, so pass to the limit before the symmetry becomes a goal."""
        if effort.limits and limits.limits_in(goal.conclusion):
            proof = self._probing(goal, replace(REWRITING, level=min(effort.level, 1)))
            if proof := proof or self._from_finite_terms(goal, ROUTINE):
                return proof
        return self.by(goal, "probe", (), self.at(effort), self.at(replace(effort, level=min(effort.level, 1))))

    def _trying_harder(self, goal: Goal, effort: Effort) -> Proof | None:
        claim = goal.conclusion
        if questions.compares_matrices(claim) or effort in (ALGEBRA, REWRITING):
            return None
        for level in range(1, effort.level + 1):
            if proof := next(
                filter(None, (self._certify(certifier, level) for certifier in self.certifiers(goal))), None
            ):
                return proof
            if proof := self._splitting(goal, effort):
                return proof
        if isinstance(claim, Relation) and claim.operator == "=":
            if effort.level < HIGHEST_LEVEL or not questions.has_inequalities(goal) or questions.times_of_goal(goal):
                return None
            flat = replace(ROUTINE, level=2, splits=0)
            if claim.left.is_scalar:
                return self.given(goal, [Have(claim.left <= claim.right)], flat, self._from_below(goal, flat))
            return self.by(goal, "no_distance", (), self.at(flat))
        hints = [hint for hint in preparations.further(goal) if effort.suggestions > 1]
        for route in preparations.for_truth(goal):
            hints += route
        return self._with(goal, hints, replace(effort, suggestions=1))

    def _from_below(self, goal: Goal, effort: Effort) -> Solver:
        claim = goal.conclusion
        assert isinstance(claim, Relation)
        other = [Have(claim.left >= claim.right)]
        return lambda extended: None if extended == goal else self.given(extended, other, effort, self.at(ALGEBRA))

    def _with(self, goal: Goal, hints: Sequence[Hint], effort: Effort) -> Proof | None:
        """Try again, if any of the hints can be established."""
        new = [hint for hint in hints if hint not in self._prepared]
        self._prepared.update(new)
        try:
            return self.given(goal, new, GUESS, lambda more: None if more == goal else self.solve(more, effort))
        finally:
            self._prepared.difference_update(new)

    def _preparing(self, goal: Goal, effort: Effort) -> Proof | None:
        if not effort.suggestions or questions.compares_matrices(goal.conclusion):
            return None
        hints = [
            *preparations.usual(goal, next(self.certifiers(goal)).rest),
            *(hint for route in preparations.for_truth(goal) for hint in route),
        ]
        if effort.inductions and questions.times_of_goal(goal):
            hints += preparations.for_an_induction(goal)
        return self._with(goal, hints, effort)

    def _cancelling(self, goal: Goal, effort: Effort) -> Proof | None:
        hints = preparations.cancellations(goal) if effort not in (ALGEBRA, REWRITING) else ()
        return next(
            filter(None, (self.by(goal, "have", (each.proposition,), self.at(REWRITING)) for each in hints)), None
        )

    def _squaring(self, goal: Goal, effort: Effort) -> Proof | None:
        hints = list(preparations.without_roots(goal)) if effort.suggestions else []
        return self.given(goal, hints, replace(effort, inductions=0, limits=0), self.at(ALGEBRA)) if hints else None

    # Cases

    def _substituting(self, goal: Goal, effort: Effort) -> Proof | None:
        """A symbol that the hypotheses pin down is replaced by its value."""
        for symbol, value in questions.pinned(goal):
            return self.by(goal, "rewrite", (symbol, value), self.at(effort), lambda each: self._closing(each, ALGEBRA))
        return None

    def _splitting(self, goal: Goal, effort: Effort) -> Proof | None:
        if not effort.splits or questions.compares_matrices(goal.conclusion):
            return None
        for certifier in self.certifiers(goal):
            for relation in questions.open_questions(certifier):
                if not relation.fault and not relation.is_random:
                    return self.by(goal, "cases", (relation,), self.at(replace(effort, splits=effort.splits - 1)))
        return None

    # Induction, sums and limits

    def _inducting(self, goal: Goal, effort: Effort) -> Proof | None:
        if not effort.inductions or questions.compares_matrices(goal.conclusion):
            return None
        within = replace(effort, inductions=effort.inductions - 1, sums=0, limits=0)
        for variable in questions.times_of_goal(goal)[:2]:
            if proof := self._induct(goal, variable, None, self.at(within)):
                return proof
        squared = list(preparations.without_roots(goal)) if effort.suggestions and questions.times_of_goal(goal) else []
        return self.given(goal, squared, replace(effort, limits=0), self.at(ALGEBRA)) if squared else None

    def _induct(self, goal: Goal, n: Symbol, start: Term | None, solver: Solver) -> Proof | None:
        if n not in goal.conclusion.free_symbols:  # `introduce` may have given the variable a new name
            n = next((each for each in goal.conclusion.free_symbols if each.name.rstrip("'") == n.name), n)
        start = questions.least_value(goal, n) if start is None else start
        if start is None:
            return None
        about = [each for each in goal.hypotheses if n in each.free_symbols]
        step = Goal(goal.hypotheses, All(tuple(about)))
        try:
            kept = apply_rule(step, "induction", n, start)[2:-1]
        except Refused:
            return None
        dropped = tuple(each.conclusion for each in kept if not self.solve(each, ALGEBRA))

        def side_or_main(subgoal: Goal) -> Proof | None:
            is_side = subgoal.conclusion in about or subgoal.conclusion is (n >= start)
            return self.solve(subgoal, ROUTINE) if is_side else solver(subgoal)

        def induct(lighter: Goal) -> Proof | None:
            return self.by(lighter, "induction", (n, start), solver, side_or_main)

        if not dropped:
            return induct(goal)
        return self.by(
            goal, "have", (n >= start,), lambda more: self.by(more, "forget", (dropped,), induct), self.at(ALGEBRA)
        )

    def _telescoping(self, goal: Goal, effort: Effort) -> Proof | None:
        return self._adding_up(goal, replace(effort, inductions=0), telescoping(goal)) if effort.sums else None

    def _term_by_term(self, goal: Goal, effort: Effort) -> Proof | None:
        return self._adding_up(goal, effort, termwise(next(self.certifiers(goal))))

    def _adding_up(self, goal: Goal, effort: Effort, relations: Iterator[Proposition]) -> Proof | None:
        if not effort.sums or questions.compares_matrices(goal.conclusion):
            return None
        within, adding = replace(effort, sums=effort.sums - 1), replace(ROUTINE, suggestions=0)
        for proposition in relations:

            def add_up(extended: Goal, terms: Proposition = proposition) -> Proof | None:
                found = next(self.certifiers(extended)).by_adding_up(terms)
                return Proof("certificate", (found,)) if found else self.solve(extended, adding)

            if proof := self.by(goal, "have", (proposition,), add_up, self.at(within)):
                return proof
        return None

    def _passing_to_limits(self, goal: Goal, effort: Effort) -> Proof | None:
        if not effort.limits or questions.compares_matrices(goal.conclusion) or not limits.limits_in(goal.conclusion):
            return None
        if proof := self._from_finite_terms(goal, ALGEBRA):
            return proof
        fewer = replace(effort, limits=effort.limits - 1)
        known = [*limits.from_hypotheses(goal), *limits.geometric_equations(goal), *limits.fixed_points(goal)]

        def with_more(extended: Goal) -> Proof | None:
            return None if extended == goal else self.solve(extended, fewer)

        proof = self._in_the_limit(goal, known, with_more) if effort.limits > 1 else None
        return proof or self._from_finite_terms(goal, replace(fewer, level=min(fewer.level, 2)))

    def _from_finite_terms(self, goal: Goal, effort: Effort) -> Proof | None:
        passages = limits.from_finite_terms(goal)
        return next(
            filter(None, (self.by(goal, "limit", each, self.at(ROUTINE), self.at(effort)) for each in passages)), None
        )

    def _in_the_limit(self, goal: Goal, passages: list[limits.Passage], then: Solver) -> Proof | None:
        if not passages:
            return then(goal)
        reached = []

        def onwards(extended: Goal) -> Proof | None:
            reached.append(extended)
            return self._in_the_limit(extended, passages[1:], then)

        proof = self.by(goal, "limit", passages[0], onwards, self.at(replace(ROUTINE, inductions=1)))
        return proof if reached else onwards(goal)


@lru_cache(maxsize=256)
def _aside(goal: Goal) -> Proof | None:
    """With steps of its own, so that what is left for the main goal does not depend on this cache."""
    return Search(lambda _: None, SHORT_SEARCH).solve(goal, GUESS)


def _is_at(hint: Hint, variables: set[Symbol]) -> bool:
    """A lemma at the variable of an induction belongs in its step, where it can use the hypothesis."""
    return isinstance(hint, Use) and any(not variables.isdisjoint(new.free_symbols) for _, new in hint.replacements)


def _not_established(hint: Hint | Earlier) -> Note:
    before, after = "The hint", "could not be established."
    if isinstance(hint, Earlier):
        return LemmaNote(before, hint.theorem.goal, after)
    if isinstance(hint, Use):
        return LemmaNote(
            before, Goal((), hint.lemma.conclusion) if hint.lemma.fault else lemmas.goal_of(hint.lemma), after
        )
    subject = hint.name if isinstance(hint, Cite) else hint.proposition if isinstance(hint, Have) else hint.variable
    return f"{before} {subject} {after}"
