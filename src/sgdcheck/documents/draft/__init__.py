"""A first block of declarations for a document, inferred from how it uses its symbols."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sgdcheck.documents.draft.assumptions import assumptions
from sgdcheck.documents.draft.lines import Line, read_lines
from sgdcheck.documents.draft.survey import Survey
from sgdcheck.documents.draft.writing import Proposal, Writer
from sgdcheck.documents.reader import DocumentError, read
from sgdcheck.documents.sources import Source, Unreadable, scan
from sgdcheck.documents.sources.document import FilePath
from sgdcheck.documents.syntax.tokens import flatten

__all__ = ["draft"]

HEADING = "# A draft: check each guess, and assume what the text assumes. A wrong line here gives wrong verdicts."
REMARK_COLUMN = 56
MOST_REFUSALS = 40
MOST_MACROS_NAMED = 8


def draft(path: FilePath, macros: FilePath | None = None, encoding: str = "utf-8") -> str:
    """The block, as a comment in the document's format. It also serves as a file for `--declarations`."""
    source = scan(path, macros, encoding)
    lines = read_lines(source)
    writer = Writer(Survey(lines))
    proposals = [*writer.declarations(), *assumptions(source, writer)]
    if not proposals:
        advice = [*source.notes, *_unknown_macros(lines)]
        raise Unreadable("\n".join([f"{path}: it has no formula with a symbol to declare", *advice]))
    remarks = [HEADING, *(f"# {each}" for each in _unknown_macros(lines))]
    return _as_comment([*remarks, *map(_line, _accepted(proposals, path, macros, encoding))], source)


def _unknown_macros(lines: list[Line]) -> list[str]:
    tokens = (token for line in lines for member in line.tokens for token in flatten(member))
    unknown = dict.fromkeys(token.text for token in tokens if token.kind == "bad" and not token.remark)
    named = " ".join([name for name in unknown if name.startswith("\\")][:MOST_MACROS_NAMED])
    return [f"Formulas with {named} were left out. Name the file that defines these with --macros."] if named else []


def _accepted(proposals: list[Proposal], path: FilePath, macros: FilePath | None, encoding: str) -> list[Proposal]:
    """Read the document with the draft, and turn each line that the reader refuses into a comment that says why."""
    proposals = list(proposals)
    with TemporaryDirectory() as folder:
        side = Path(folder, "draft")
        for _ in range(MOST_REFUSALS):
            side.write_text("\n".join(map(_line, proposals)), encoding=encoding, errors="replace")
            try:
                mistakes = read(path, side, macros, encoding=encoding).mistakes
            except DocumentError:
                return proposals
            matches = (re.match(rf"{re.escape(str(side))}:(\d+):\d+: (.*?)(?:\. |\.?$)", text) for text in mistakes)
            if not (refusals := {int(match[1]) - 1: match[2] for match in matches if match}):
                return proposals
            for line, why in sorted(refusals.items(), reverse=True):
                refused = proposals[line]
                comment = Proposal(refused.text, f"not accepted: {why}", active=False)
                proposals[line : line + 1] = [comment, refused.instead] if refused.instead else [comment]
    # Only definitions and assumptions can be refused for long, and displays can stand in for the former.
    return [replace(each, active=each.active and each.text.startswith("let")) for each in proposals]


def _line(proposal: Proposal) -> str:
    text = proposal.text if proposal.active else f"# {proposal.text}"
    return f"{text:<{REMARK_COLUMN}}  # {proposal.remark}" if proposal.remark else text


def _as_comment(lines: list[str], source: Source) -> str:
    if source.format == "latex":
        return "".join(f"%sgdcheck {line}\n" for line in lines)
    body = "".join(line.replace("-->", "- ->").replace("<!--", "< !--") + "\n" for line in lines)
    return f"<!-- sgdcheck\n{body}-->\n"
