"""From files to clean LaTeX: a document's formulas, declarations and outline, with the place of every character."""

from sgdcheck.documents.sources.contents import (
    FORMATS,
    Block,
    BlockKind,
    Declaration,
    Formula,
    Paragraph,
    Part,
    Reference,
    Source,
    Words,
)
from sgdcheck.documents.sources.document import scan, scan_declarations
from sgdcheck.documents.sources.text import Place, Text, Unreadable

__all__ = [
    "FORMATS",
    "Block",
    "BlockKind",
    "Declaration",
    "Formula",
    "Paragraph",
    "Part",
    "Place",
    "Reference",
    "Source",
    "Text",
    "Unreadable",
    "Words",
    "scan",
    "scan_declarations",
]
