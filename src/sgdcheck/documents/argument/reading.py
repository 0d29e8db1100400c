"""The argument of a whole document."""

from __future__ import annotations

from collections.abc import Sequence

from sgdcheck.documents.argued import Argument
from sgdcheck.documents.argument.layout import Display, Layout, ids
from sgdcheck.documents.argument.reasons import reasons
from sgdcheck.documents.argument.references import dangling
from sgdcheck.documents.argument.targets import Targets
from sgdcheck.documents.argument.theorems import theorems
from sgdcheck.documents.document import place_of
from sgdcheck.documents.infer.prose.sentences import sentences
from sgdcheck.documents.infer.survey import Survey
from sgdcheck.documents.sources import Source


def read_argument(source: Source, displays: Sequence[Display], survey: Survey | None) -> Argument:
    layout = Layout(survey.sentences if survey else sentences(source.paragraphs), displays)
    record = survey.record if survey else None
    return Argument(
        chains=tuple(ids(chain) for display in displays for chain in display.chains),
        reasons=tuple(reasons(Targets(source, layout, record))),
        theorems=tuple(theorems(layout, record)),
        dangling=tuple((place_of(place), label) for place, label in dangling(source, layout.sentences)),
    )
