"""From files to clean LaTeX: the formulas and declaration lines of a document, with the place of every character."""

from .document import FORMATS, Declaration, Formula, Source, scan, scan_declarations
from .text import Place, Text, Unreadable

__all__ = ["FORMATS", "Declaration", "Formula", "Place", "Source", "Text", "Unreadable", "scan", "scan_declarations"]
