"""Reading a display under what the text around it says."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sgdcheck.documents.declarations.entries import Assumption, Declared
from sgdcheck.documents.document import Caution, Fact, Gap, place_of
from sgdcheck.documents.elaborate.elaborator import Formula as Elaborated
from sgdcheck.documents.elaborate.elaborator import Link, Scope, faults
from sgdcheck.documents.infer.model import conventions, lines
from sgdcheck.documents.infer.model.closure import Closure, key_of
from sgdcheck.documents.infer.model.gaps import gaps
from sgdcheck.documents.infer.model.lines import Line
from sgdcheck.documents.infer.model.model import Model
from sgdcheck.documents.infer.model.written import Written
from sgdcheck.documents.infer.notation.document import Sketched
from sgdcheck.documents.infer.notation.spelling import Name
from sgdcheck.documents.infer.prose.clues import Defined, Said, Supposed
from sgdcheck.documents.infer.reading import Reading
from sgdcheck.documents.infer.survey import Survey
from sgdcheck.documents.sources import Formula, Source
from sgdcheck.documents.syntax.lexer import lex_display
from sgdcheck.documents.syntax.tokens import Stop, spell
from sgdcheck.language.model import Source as DrawSource
from sgdcheck.language.operators import Expectation
from sgdcheck.language.terms import Proposition, Relation
from sgdcheck.language.traversal import find

MOST_ATTEMPTS = 6


@dataclass
class Inferred:
    """A display as it is read, with a caution for each link. `lines` are the declarations that were inferred."""

    formula: Elaborated
    cautions: list[Caution]
    lines: list[Line]

    def has(self, text: str) -> bool:
        return any(line.text == text for line in self.lines)


class Inference:
    def __init__(self, source: Source) -> None:
        self.survey = Survey(source)
        self.notation = self.survey.notation

    def context(self, formula: Formula) -> list[Fact]:
        """What a formula defines or assumes."""
        facts = []
        for clue in dict.fromkeys(self.survey.purpose(formula).settled.values()):
            place = place_of(clue.said.place)
            if isinstance(clue, Defined):
                facts.append(Fact(place, "definition", f"define {clue.relation.chain.text}", "stated"))
            elif isinstance(clue, Supposed):
                facts.append(Fact(place, "assumption", f"assume {clue.text}", "stated"))
        return facts

    def read(self, formula: Formula, written: Scope, given: Sequence[Assumption]) -> Inferred:
        """Leave out each definition and hypothesis that has no meaning, and try again."""
        start, rejected = self._start(formula, written, given), set[object]()
        for _ in range(MOST_ATTEMPTS):
            model = self._model(formula, self.survey.claims(formula), written, rejected)
            hypotheses = [line for clue in model.closure.hypotheses if (line := lines.hypothesis(model, clue))]
            possible, usual = list(conventions.possible(model)), list(conventions.usual(model))
            inferred = [*lines.declarations(model), *hypotheses, *conventions.signs(model)]
            reading = start.under(inferred)
            failed = reading.failed | set(map(key_of, model.indices.moving()))
            if failed <= rejected:
                break
            rejected = rejected | failed
        cautious = reading.under(possible)
        variants = zip(reading.formula.links, cautious.formula.links, cautious.under(usual).formula.links, strict=True)
        known = list(gaps(model))
        cautions = [_caution(self._gaps(formula, model, known, links[0]), *links) for links in variants]
        return Inferred(
            replace(reading.formula, links=list(map(_if_understood, reading.formula.links))), cautions, inferred
        )

    def stated_hypotheses(self, formula: Formula, written: Scope) -> list[Declared]:
        """For a display whose names are all declared: what the text assumes of those names."""
        names, own = Written(self.notation, written), self.survey.purpose(formula).settled.values()
        view = self.survey.record.view(self.survey.sentence(formula))
        clues = [clue for clue in view.all(Supposed) if clue not in own and clue.name in names]
        if not clues:
            return []
        model = self._model(formula, self.notation.of(formula), written, ())
        bearing = (clue for clue in model.closure.hypotheses if clue in clues)
        known = (clue for clue in bearing if all(name in names or model.indices.is_free(name) for name in clue.names))
        reading = self._start(formula, written, ()).under(filter(None, (lines.hypothesis(model, c) for c in known)))
        return [part for part in reading.sources if part not in faults(reading.scope) and part not in reading.given]

    def _start(self, formula: Formula, written: Scope, given: Sequence[Assumption]) -> Reading:
        lexed = lex_display(formula.text, [*self.notation.words, *written.words])
        for word in self.notation.words:
            written = written.knowing(word)
        return Reading(lexed, self.survey.purpose(formula).settled, written, given)

    def _model(
        self, formula: Formula, claims: Sequence[Sketched], written: Scope, rejected: Collection[object]
    ) -> Model:
        sentence = self.survey.sentence(formula)
        here, view = Said(sentence, formula.start, "sentence"), self.survey.record.view(sentence)
        nearby, names = self.survey.nearby(formula), Written(self.notation, written)
        return Model(Closure(self.notation, view, claims, here, nearby, rejected, names))

    def _gaps(self, formula: Formula, model: Model, known: list[tuple[Name, Gap]], link: Link) -> list[Gap]:
        """Those that bear on one link."""
        names = model.closure.behind(name for part in self.notation.implied(spell(link.tokens)) for name in part.names)
        names |= {name for clue in model.closure.hypotheses if clue.name in names for name in clue.names}
        is_equation = isinstance(link.outcome, Relation) and link.outcome.operator == "="
        own = [gap for name, gap in known if name in names and not (gap.is_bound and is_equation)]
        if self.survey.purpose(formula).is_hypothetical:
            own.append(Gap("the text may not mean it to hold in general", is_grave=True))
        return own


def _caution(gaps: list[Gap], link: Link, cautious: Link, generous: Link) -> Caution:
    possible = {claim: fact for claim, fact in cautious.hypotheses.items() if claim not in link.hypotheses}
    usual = {claim: fact for claim, fact in generous.hypotheses.items() if claim not in cautious.hypotheses}
    return Caution(tuple(dict.fromkeys(gaps)), possible, usual, is_guessed=True)


def _if_understood(link: Link) -> Link:
    """The expectation of what is taken for a constant would be that constant, whatever the author meant."""
    if isinstance(link.outcome, Stop) or not any(map(_has_constant_mean, (link.outcome, *link.hypotheses))):
        return link
    return replace(
        link, outcome=Stop(link.sign, "the text does not say what is random here", "Declare it with `draw`.")
    )


def _has_constant_mean(claim: Proposition) -> bool:
    return bool(find(Expectation, claim)) and not find(DrawSource, claim)
