"""From files to clean LaTeX: the formulas and declaration lines of a document, with the place of every character."""

from sgdcheck.documents.sources.contents import FORMATS, Declaration, Formula, Source
from sgdcheck.documents.sources.document import scan, scan_declarations
from sgdcheck.documents.sources.text import Place, Text, Unreadable

__all__ = ["FORMATS", "Declaration", "Formula", "Place", "Source", "Text", "Unreadable", "scan", "scan_declarations"]
