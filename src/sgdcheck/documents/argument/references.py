"""References to no label. A file that may be part of a longer text has none, since the label may stand elsewhere."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from sgdcheck.documents.argument import wording
from sgdcheck.documents.infer.prose.sentences import Sentence
from sgdcheck.documents.sources import Place, Reference, Source

_COMMAND = re.compile(rf"{wording.REFERENCE_COMMAND}\{{([^{{}}]*)\}}")
_TYPED = re.compile(r"(?:\b(?:by|from|using)\s+(?:eq\.?\s*|equation\s+)?|(?:由|根据|利用)式?\s*)[(（](\d+)[)）]", re.I)
_OF_ANOTHER_TEXT = re.compile(r"\s*(?:of|in|from)\b")
_HAS_OTHER_LABELS = re.compile(r"\\(?:external\w*document|zexternaldocument|includeonly)|\{subfiles\}")
_OF_PACKAGES = ("lastpage", "totpages", "verylastpage")


def dangling(source: Source, sentences: Sequence[Sentence]) -> list[tuple[Place, str]]:
    text = "\n".join(page.plain for page in source.pages.values())
    if source.format == "latex":
        text = re.sub(r"(?<!\\)%.*", "", text)
        is_whole = r"\begin{document}" in text and not _HAS_OTHER_LABELS.search(text)
    else:
        is_whole = any(formula.labels for formula in source.formulas)
    if not is_whole or source.has_unread_inputs:
        return []
    elsewhere = _COMMAND.sub("", text)
    unknown = [(place, label) for place, label in _commands(source, sentences) if label not in source.labels]
    found = [(place, label) for place, label in unknown if not _may_be_made(label, elsewhere)]
    return sorted(dict.fromkeys((*found, *_typed_numbers(source, sentences, text))), key=lambda pair: pair[0].order)


def _commands(source: Source, sentences: Sequence[Sentence]) -> Iterator[tuple[Place, str]]:
    r"""Only LaTeX's own commands: another, such as `\figref`, may add a prefix."""
    for part in (part for sentence in sentences for part in sentence.parts.values()):
        if isinstance(part, Reference) and _COMMAND.match(source.line(part.start), part.start.column - 1):
            yield part.start, part.label
    for formula in source.formulas:
        for command in _COMMAND.finditer(formula.text.string):
            yield from ((formula.text.place(command.start()), label.strip()) for label in command[1].split(","))


def _may_be_made(label: str, text: str) -> bool:
    """A package may take a label as `label=x`, or put a prefix before an argument, as tcolorbox does."""
    argument = label.rpartition(":")[2] if "tcbtheorem" in text else label
    spelled = rf"label\w*(?:\[\w+\])?\s*[={{:\s]+{re.escape(label)}(?![\w:-])|[}}\]]\s*\{{{re.escape(argument)}\}}"
    return label.lower() in _OF_PACKAGES or bool(re.search(r"[\\#]", label) or re.search(spelled, text))


def _typed_numbers(source: Source, sentences: Sequence[Sentence], text: str) -> Iterator[tuple[Place, str]]:
    """The (7) of "by (7)", where every number is typed and nothing else in the text is numbered 7."""
    is_automatic = re.search(
        r"\\begin\{(?:equation|align|gather|multline|eqnarray|enumerate)\}|\\label|\{#|:label:", text
    )
    if is_automatic or not any(re.fullmatch(r"\(\d+\)", label) for label in source.labels):
        return
    elsewhere = _TYPED.sub("", text)
    for sentence in sentences:
        for cited in _TYPED.finditer(sentence.text):
            number = cited[1]
            is_elsewhere = re.search(rf"[(（]\s*{number}\s*[)）]|^\s*{number}[.)]", elsewhere, re.MULTILINE)
            if not (
                f"({number})" in source.labels or is_elsewhere or _OF_ANOTHER_TEXT.match(sentence.text, cited.end())
            ):
                yield sentence.place, f"({number})"
