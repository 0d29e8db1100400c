"""Nodes as LaTeX and as plain text."""

from sgdcheck.language.nodes import Node
from sgdcheck.language.printing import statements, terms  # noqa: F401  (they add their rules)
from sgdcheck.language.printing.model import Line, describe
from sgdcheck.language.printing.names import name_as_latex, name_as_text
from sgdcheck.language.printing.printer import Printer
from sgdcheck.language.printing.styles import LATEX, TEXT

__all__ = ["Line", "describe", "latex", "name_as_latex", "name_as_text", "text"]


def latex(node: Node) -> str:
    """LaTeX for math mode, with no delimiters around it."""
    return Printer(LATEX, node).show(node)


def text(node: Node) -> str:
    """One line of Unicode."""
    return Printer(TEXT, node).show(node)
