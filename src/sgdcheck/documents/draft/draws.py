"""Which names are random, and with what law."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from sgdcheck.documents.draft import habits
from sgdcheck.documents.draft.definitions import reached
from sgdcheck.documents.draft.lines import Line, expressions
from sgdcheck.documents.draft.names import Name
from sgdcheck.documents.draft.occurrences import Limits, Occurrence
from sgdcheck.documents.draft.survey import Survey
from sgdcheck.documents.syntax.tokens import key, spell

_NAMED_LAWS = {
    r"\mathcal{N}": "normal",
    r"\mathrm{Bernoulli}": "bernoulli",
    r"\mathrm{Ber}": "bernoulli",
}


@dataclass(frozen=True)
class Law:
    """`written` is empty for any law of the name's shape. `sizes` are the integers that it needs."""

    written: str
    why: str
    sizes: tuple[str, ...] = ()


def find_draws(survey: Survey) -> dict[Name, Law]:
    """By stem, since the bare `x` of a random family is one more draw."""
    laws: dict[Name, Law] = {}
    for finder in (_designs, _samples, _stated):
        for name, law in finder(survey):
            if name not in survey.definitions:
                laws.setdefault(name.stem, law)
    _explain_expectations(survey, laws)
    return laws


def _occurrences(survey: Survey) -> Iterator[Occurrence]:
    return (each for name in survey.names for each in survey.uses[name])


def _designs(survey: Survey) -> Iterator[tuple[Name, Law]]:
    """Subsets, random indices and permutations."""
    size = survey.size()
    needs = (size,) if size.isalpha() else ()
    every = [each for found in survey.by_line.values() for each in found]
    summed_over = {
        key(limits.high): limits for each in every for limits in each.context.sums.values() if not limits.low
    }
    for occurrence in _occurrences(survey):
        name, context = occurrence.use.name, occurrence.context
        written = key(occurrence.use.indices[0]) if name.indices == 1 else ""
        if limits := summed_over.get(name.written(written).replace(" ", "")):
            batch = _batch_size(limits, size)
            yield name, Law(f"subset({size}, {batch})", "sums run over it", (*needs, batch))
        elif name.letter in habits.PERMUTATIONS and name.arguments == 1:
            yield name, Law(f"permutation({size})", "it is applied to positions", needs)
        elif context.role == "index" and name.letter not in survey.spelling.sizes:
            if name.indices or (name.plain.isupper() and context.mean is not None):
                yield name, Law(f"index({size})", "it picks a member of a family", needs)
        elif context.role == "averaged" and name == Name(name.letter) and name.letter in "ij":
            yield name, Law(f"index({size})", "an expectation is taken over it", needs)


def _batch_size(limits: Limits, population: str) -> str:
    """The M of (1/M) times the sum."""
    fractions = [factor.head.arguments for factor in limits.row if factor.head.text == r"\frac"]
    below = [key(denominator) for _, denominator in fractions]
    return next((size for size in (*below, "M", "B") if len(size) == 1 and size.isalpha() and size != population), "M")


def _samples(survey: Survey) -> Iterator[tuple[Name, Law]]:
    for name in survey.names:
        for position in sample_positions(survey, name):
            for occurrence in survey.uses[name]:
                if use := survey.shapes.sole_use(occurrence.use.arguments[position]):
                    yield use.name, Law("sample", f"{name.letter} is applied to it")


def sample_positions(survey: Survey, function: Name) -> list[int]:
    """The arguments that are always a name such as z or ξ."""

    def is_sample(position: int) -> bool:
        uses = [survey.shapes.sole_use(each.use.arguments[position]) for each in survey.uses[function]]
        names = [use.name.plain for use in uses if use]
        return bool(names) and all(name in habits.SAMPLES for name in names)

    return [position for position in range(function.arguments) if is_sample(position)]


def _stated(survey: Survey) -> Iterator[tuple[Name, Law]]:
    """From `x \\sim ...`, and from the subscript of an expectation."""
    for line, found in survey.by_line.items():
        if line.signs == (r"\sim",):
            drawn = [each.use.name for each in found if each.context.member == 0 and each.context.role == "value"]
            yield from ((name, Law(_named_law(line, survey), f"{line.where} gives its law")) for name in drawn)
    for occurrence in _occurrences(survey):
        if occurrence.context.role == "averaged" and occurrence.use.name.letter not in habits.INDICES:
            yield occurrence.use.name, Law("", "an expectation is taken over it")


def _named_law(line: Line, survey: Survey) -> str:
    factors = line.members[1].summands[0].factors if line.members[1] else ()
    if len(factors) != 2 or factors[0].head.text not in _NAMED_LAWS or factors[1].fence != "()":
        return ""
    law, parameters = _NAMED_LAWS[factors[0].head.text], expressions(factors[1].inside[0])
    return (
        f"{law}({', '.join(spell(each.tokens) for each in parameters)})"
        if len(parameters) == 1 + (law == "normal")
        else ""
    )


def _explain_expectations(survey: Survey, laws: dict[Name, Law]) -> None:
    """Each expectation should have something random in it. The shortest ones leave the least choice."""
    bodies: dict[int, list[Name]] = {}
    for occurrence in _occurrences(survey):
        if occurrence.context.mean is not None and occurrence.context.role in ("value", "index"):
            name = occurrence.use.name
            bodies.setdefault(occurrence.context.mean, []).append(survey.averaged(name) or name)
    inside = [reached(names, survey.definitions) for names in bodies.values()]
    for names in sorted(inside, key=len):
        candidates = [name for name in names if _may_be_random(survey, name) and _likelihood(survey, name) > 0.5]
        if candidates and not any(name.stem in laws for name in names):
            best = max(candidates, key=lambda name: _likelihood(survey, name))
            laws[best.stem] = Law("", "expectations are taken of it")
    for name in dict.fromkeys(name for names in inside for name in names):
        if _may_be_random(survey, name) and name.plain in habits.RANDOM and _share_inside(survey, name) == 1:
            laws.setdefault(name.stem, Law("", "it occurs only in expectations and definitions"))


def _may_be_random(survey: Survey, name: Name) -> bool:
    is_fixed = "*" in name.decoration or "_0" in name.decoration or name.arguments
    is_fixed = is_fixed or any(other.stem == name and each.is_recursive for other, each in survey.definitions.items())
    return name in survey.names and name not in survey.definitions and not is_fixed and not survey.is_integer(name)


def _share_inside(survey: Survey, name: Name) -> float:
    """How many of its displayed uses stand in an expectation or a definition."""
    defining = {definition.line for definition in survey.definitions.values()}
    found = [each.context for each in survey.uses[name] if each.context.line.formula.display]
    return sum(each.mean is not None or each.line in defining for each in found) / max(len(found), 1)


def _likelihood(survey: Survey, name: Name) -> float:
    habit = (
        1 - habits.RANDOM.index(name.plain) / 100 if name.plain in habits.RANDOM else -(name.letter in habits.SCALARS)
    )
    return _share_inside(survey, name) + habit + 0.5 * bool(name.indices)
