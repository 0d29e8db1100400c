"""From files to clean LaTeX: the formulas and declaration lines of a document, with the place of every character."""

from .contents import FORMATS, Declaration, Formula, Source
from .document import scan, scan_declarations
from .text import Place, Text, Unreadable

__all__ = ["FORMATS", "Declaration", "Formula", "Place", "Source", "Text", "Unreadable", "scan", "scan_declarations"]
