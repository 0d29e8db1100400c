"""A first block of declarations for a document, inferred from how it uses its symbols."""

from __future__ import annotations

from collections.abc import Iterable

from sgdcheck.documents.draft.assumptions import assumptions
from sgdcheck.documents.draft.lines import read_lines
from sgdcheck.documents.draft.survey import Survey
from sgdcheck.documents.draft.writing import Proposal, Writer
from sgdcheck.documents.sources import Source, Unreadable, scan
from sgdcheck.documents.sources.document import FilePath

__all__ = ["draft"]

HEADING = "# A draft: check each guess, and assume what the text assumes. A wrong line here gives wrong verdicts."
REMARK_COLUMN = 56


def draft(path: FilePath, macros: FilePath | Iterable[FilePath] | None = None, encoding: str = "utf-8") -> str:
    """The block, as a comment in the document's format. It also serves as a file for `--declarations`."""
    source = scan(path, macros, encoding)
    writer = Writer(Survey(read_lines(source)))
    proposals = [*writer.declarations(), *assumptions(source, writer)]
    if not proposals:
        raise Unreadable(f"{path}: it has no formula with a symbol to declare")
    return _as_comment([HEADING, *map(_line, proposals)], source)


def _line(proposal: Proposal) -> str:
    text = proposal.text if proposal.active else f"# {proposal.text}"
    return f"{text:<{REMARK_COLUMN}}  # {proposal.remark}" if proposal.remark else text


def _as_comment(lines: list[str], source: Source) -> str:
    if source.format == "latex":
        return "".join(f"%sgdcheck {line}\n" for line in lines)
    body = "".join(line.replace("-->", "- ->").replace("<!--", "< !--") + "\n" for line in lines)
    return f"<!-- sgdcheck\n{body}-->\n"
