"""The signs that differ between LaTeX and plain text."""

import re
from typing import ClassVar

from sgdcheck.language.printing.names import braced, name_as_latex, name_as_text, superscript

_SIGNS = {
    "=": ("=", "="),
    "!=": (r"\ne", "≠"),
    "<=": (r"\le", "≤"),
    ">=": (r"\ge", "≥"),
    "<": ("<", "<"),
    ">": (">", ">"),
    "psd<=": (r"\preceq", "⪯"),
    "psd>=": (r"\succeq", "⪰"),
    "psd<": (r"\prec", "≺"),
    "psd>": (r"\succ", "≻"),
    "in": (r"\in", "∈"),
    "notin": (r"\notin", "∉"),
    "not": (r"\neg", "not "),
    "implies": (r"\implies", "⟹"),
    "mapsto": (r"\mapsto", "↦"),
    "to": (r"\to", "→"),
    "drawn": (r"\sim", "~"),
    "infinity": (r"\infty", "∞"),
    "dots": (r"\dots", "…"),
    "given": (r"\mid", "|"),
    "circ": (r"\circ", "∘"),
    "times": (r"\times", "×"),
    "dot": (r" \cdot ", "·"),
    "gap": (r" \quad ", "  "),
    "nabla": (r"\nabla ", "∇"),
    "transpose": (r"^\top", "ᵀ"),
    "sum": (r"\sum", "∑"),
    "integral": (r"\int", "∫"),
    "product": (r"\prod", "∏"),
    "descending": (r"\overleftarrow{\prod}", "←∏"),
    "limit": (r"\lim", "lim"),
    "E": (r"\mathbb{E}", "E"),
    "Pr": (r"\Pr", "Pr"),
    "indicator": (r"\mathbf{1}", "𝟙"),
    "reals": (r"\mathbb{R}", "ℝ"),
}


class Style:
    """Plain text."""

    is_latex: ClassVar[bool] = False

    def sign(self, key: str) -> str:
        return _SIGNS[key][0 if self.is_latex else 1]

    def name(self, name: str) -> str:
        return name_as_text(name)

    def function(self, name: str) -> str:
        """The name is a word, or a command of LaTeX."""
        return name.removeprefix("\\")

    def words(self, words: str) -> str:
        return words

    def fence(self, opening: str, inside: str, closing: str) -> str:
        return opening + inside + closing

    def subscript(self, script: str) -> str:
        return "_" + braced(script.replace(" ", ""))

    def superscript(self, script: str) -> str:
        return superscript(script) if re.fullmatch(r"-?\d+", script) else "^" + braced(script.replace(" ", ""))


class LatexStyle(Style):
    is_latex = True
    _FENCES: ClassVar = {"‖": r"\|", "⟨": r"\langle ", "⟩": r"\rangle"}
    _TALL = re.compile(r"\\(frac|sum|prod|binom|left)")

    def name(self, name: str) -> str:
        return name_as_latex(name)

    def function(self, name: str) -> str:
        return name if name.startswith("\\") else f"\\operatorname{{{name}}}"

    def words(self, words: str) -> str:
        return f"\\text{{{words}}}"

    def fence(self, opening: str, inside: str, closing: str) -> str:
        left, right = self._FENCES.get(opening, opening), self._FENCES.get(closing, closing)
        # A bar does not show which way it faces, so one that could be mistaken gets \left and \right too.
        if self._TALL.search(inside) or opening == "|" or (opening == "‖" and "|" in inside):
            return f"\\left{left}{inside}\\right{right}"
        return f"{left}{inside} {right}" if closing == "⟩" else left + inside + right

    def subscript(self, script: str) -> str:
        return "_" + braced(_tight(script))

    def superscript(self, script: str) -> str:
        return "^" + braced(_tight(script))


def _tight(script: str) -> str:
    return re.sub(r" ([-+=]) ", r"\1", script)


TEXT, LATEX = Style(), LatexStyle()
