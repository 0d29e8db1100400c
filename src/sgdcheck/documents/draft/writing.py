"""Write what was inferred as declarations."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sgdcheck.documents.draft import habits
from sgdcheck.documents.draft.definitions import Definition
from sgdcheck.documents.draft.draws import find_draws, sample_positions
from sgdcheck.documents.draft.names import Name
from sgdcheck.documents.draft.shapes import Subject
from sgdcheck.documents.draft.survey import Survey
from sgdcheck.documents.syntax.tokens import Tokens, spell

_PLACEHOLDERS = ("u", "v", "w", "p", "q")


@dataclass(frozen=True)
class Proposal:
    """A line of the draft. One that is not `active` is left as a comment, for the author to take or leave."""

    text: str
    remark: str = ""
    active: bool = True
    instead: Proposal | None = None  # if the reader refuses this one


def typed(tokens: Tokens) -> str:
    """Tokens as an author would type them."""
    spaced = re.sub(r"(?<=[^\s({\[^_=,])([-+=])(?![^{}]*\})", r" \1 ", spell(tokens))
    spaced = re.sub(r"([_^]\w|\})(?=[A-Za-z])", r"\1 ", re.sub(r"\\[lr]Vert ?", r"\\|", spaced))
    return " ".join(spaced.split())


class Writer:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.laws = find_draws(survey)
        self.sizes: dict[str, None] = {}  # those that the types and ranges need

    def declarations(self) -> list[Proposal]:
        survey = self.survey
        plain = [name for name in survey.names if name not in survey.definitions and name.stem not in self.laws]
        counts = [name.letter for name in plain if name == Name(name.letter) and survey.is_integer(name)]
        others = [name for name in plain if name.letter not in counts or name != Name(name.letter)]
        definitions = [survey.definitions[name] for name in survey.definitions if name in survey.names]
        defined = [proposal for each in definitions if each.can_be_copied for proposal in self.define(each)]
        usual = {name: proposal for name in others if (proposal := self.usual_meaning(name))}
        others = [name for name in others if name not in usual]
        defined += usual.values()
        drawn = list(self.draws())
        for name in others:
            self.let(name)  # to learn the sizes, since one of them may be among these names
        lets = self.lets([name for name in others if name != Name(name.letter) or name.letter not in self.sizes])
        free = {"i", "j", *(letter for name in survey.names for letter in survey.variables(name))}
        integers = [letter for letter in {**dict.fromkeys(counts), **self.sizes} if letter not in free]
        return [*([Proposal(f"let {', '.join(integers)}: integer")] if integers else []), *lets, *drawn, *defined]

    def is_sample(self, letter: str) -> bool:
        return (law := self.laws.get(Name(letter))) is not None and law.written == "sample"

    def usual_meaning(self, name: Name) -> Proposal | None:
        """Of a name that no formula defines: a bar is a mean, and a star is the same above as below."""
        survey = self.survey
        if name.decoration == "^*" and (other := name._replace(decoration="_*")) in survey.names and not name.indices:
            return Proposal(f"define {name.written()} = {other.written()}", "guess: another spelling")
        if family := survey.averaged(name):
            (letter,), ((_, high),) = survey.variables(family), survey.ranges(family)
            mean = rf"\frac{{1}}{{{high}}} \sum_{{{letter}=1}}^{{{high}}} {self.written(family)}"
            return Proposal(f"define {name.letter} = {mean}", "guess: the bar is a mean")
        return None

    def lets(self, names: list[Name]) -> list[Proposal]:
        """Names of one type share a line."""
        by_type: dict[str, list[str]] = {}
        for name in names:
            written, kind = self.let(name)
            by_type.setdefault(kind, []).append(written)
        return [Proposal(f"let {', '.join(written)}: {kind}", _doubt(kind)) for kind, written in by_type.items()]

    def let(self, name: Name) -> tuple[str, str]:
        """The name as it is declared, and its type with any clauses."""
        spans = self.spans(name)
        if not name.arguments:
            kind = "integer" if self.survey.is_integer(name) else self.type_of(name)
            return self.written(name), kind + _clauses(spans)
        samples = sample_positions(self.survey, name)
        takes = ["sample" if k in samples else self.type_of((name, k)) for k in range(name.arguments)]
        vector = re.fullmatch(r"vector\((.*)\)", takes[-1])
        if vector and self.type_of(name) == "real" and takes[:-1] in ([], ["sample"]):
            return self.written(name), f"function({', '.join([*takes[:-1], vector[1]])})" + _clauses(spans)
        letters = [*_PLACEHOLDERS, *(f"u_{k}" for k in range(name.arguments))][: name.arguments]
        types = [f"{letter}: {kind}" for letter, kind in zip(letters, takes, strict=True)]
        return f"{self.written(name)}({', '.join(letters)})", self.type_of(name) + _clauses(spans + types)

    def written(self, name: Name) -> str:
        return name.written(",".join(self.survey.variables(name)))

    def type_of(self, subject: Subject) -> str:
        sizes = self.survey.shapes.of(subject)
        self.sizes.update(dict.fromkeys(sizes))
        if len(sizes) < 2:
            return f"vector({sizes[0]})" if sizes else "real"
        is_symmetric = (
            isinstance(subject, Name) and sizes[0] == sizes[1] and self.survey.shapes.may_be_symmetric(subject)
        )
        return f"symmetric({sizes[0]})" if is_symmetric else f"matrix({sizes[0]}, {sizes[1]})"

    def spans(self, name: Name) -> list[str]:
        ranges = self.survey.ranges(name)
        self.sizes.update(dict.fromkeys(high for _, high in ranges if high.isalpha() and len(high) == 1))
        return [
            f"{letter} = {low}..{high}" for letter, (low, high) in zip(self.survey.variables(name), ranges, strict=True)
        ]

    def draws(self) -> Iterator[Proposal]:
        """Draws of any law over the same range are put together, which assumes the least."""
        together: dict[str, list[tuple[str, str]]] = {}
        random = [name for name in self.survey.names if name.stem in self.laws and name not in self.survey.definitions]
        for name in random:
            if not name.indices and any(other.indices and other.stem == name for other in random):
                continue
            law, clauses = self.laws[name.stem], _clauses(self.spans(name))
            self.sizes.update(dict.fromkeys(law.sizes))
            if law.written:
                yield Proposal(f"draw {self.written(name)}: {law.written}{clauses}", f"guess: {law.why}")
            elif name.plain == "g" and clauses.endswith("..") and self.survey.shapes.of(name):
                text = f"draw {self.written(name)}: {self.type_of(name)} given the past{clauses}"
                yield Proposal(text, "guess: an oracle, of which only `assume` says more")
            else:
                together.setdefault(clauses, []).append((f"{self.written(name)}: {self.type_of(name)}", law.why))
        for clauses, drawn in together.items():
            why = drawn[0][1] if len(drawn) == 1 else "drawn together; part them if they are independent"
            yield Proposal(f"draw {'; '.join(text for text, _ in drawn)}{clauses}", f"guess: {why}")

    def define(self, definition: Definition) -> Iterator[Proposal]:
        name, line, survey = definition.target.name, definition.line, self.survey
        spans = [
            f"{letter} = {low}..{high}"
            for letter, (low, high) in zip(definition.variables, survey.ranges(name), strict=True)
        ]
        if definition.is_recursive:
            offsets, start = definition.offsets(), survey.start(name)
            starts = ", ".join(name.written(str(start + k)) for k in range(offsets[0] - min(offsets)))
            yield Proposal(f"let {starts}: {self.type_of(name)}", "guess: where the sequence starts")
            spans = [f"{definition.variables[0]} = {survey.first_step(name)}.."]
        elif any(letter in survey.spelling.sizes and letter not in habits.INDICES for letter in definition.variables):
            spans = []  # a subscript such as the T of an average is a size, and not the index of a family
        samples = sample_positions(survey, name)
        types = [
            f"{letter}: {'sample' if k in samples or self.is_sample(letter) else self.type_of((name, k))}"
            for k, letter in enumerate(definition.parameters)
        ]
        target = name.written(",".join(definition.target.index_keys))
        target += f"({', '.join(definition.parameters)})" if definition.parameters else ""
        text = f"define {target} = {typed(line.tokens[1])}{_clauses(spans + types)}"
        remark = line.where if line.signs[0] == ":=" else f"guess: {line.where} is a definition"
        yield Proposal(text, remark, instead=self.lets([name])[0])


def _clauses(parts: list[str]) -> str:
    return f" for {', '.join(parts)}" if parts else ""


def _doubt(kind: str) -> str:
    doubts = ["type", *(["range"] if ".." in kind else []), *(["symmetry"] if "symmetric" in kind else [])]
    return "guess: " + ", ".join(doubts)
