"""The templates, and the frame that makes a body into a page which needs no other file and no network."""

from __future__ import annotations

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sgdcheck.reports.content import outline, wording
from sgdcheck.reports.content.diagram import diagram_under
from sgdcheck.reports.markup import mathml, words, wrapping
from sgdcheck.reports.markup.changes import compared
from sgdcheck.reports.output import PAGE_MARK


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(math=_math, prose=mathml.prose, paragraphs=outline.paragraphs)
    environment.filters.update(words=words.words, sentence=words.sentence, declaration=words.declaration)
    environment.globals.update(outline=outline, wording=wording, diagram_under=diagram_under, compared=compared)
    return environment


def _math(formula: mathml.Printed | None, display: bool = True) -> Markup:
    return mathml.typeset(formula.latex, formula.text, display=display) if formula else Markup()


def framed(template: str, title: str, layout: str, **values: object) -> str:
    """`layout` is a class of the style sheet, for the width of the page."""
    body = wrapping.with_stops_kept(_environment().get_template(template).render(title=title, **values))
    frame = _environment().get_template("frame.html")
    return frame.render(
        title=title, layout=layout, mark=Markup(PAGE_MARK), font=mathml.font_for(body), body=Markup(body)
    )
