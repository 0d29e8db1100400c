"""The names of symbols, which are LaTeX spellings or plain words such as `gamma` and `xbar`."""

import re
import unicodedata
from functools import lru_cache

_GREEK_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon
    phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega
    varepsilon vartheta varphi varrho varsigma varpi ell"""
LETTERS = dict(zip(_GREEK_NAMES.split(), "αβγδϵζηθικλμνξπρστυϕχψωΓΔΘΛΞΠΣΥΦΨΩεϑφϱςϖℓ", strict=True))
"""The control words that are letters."""

_SIGNS = {
    **LETTERS,
    "nabla": "∇",
    "partial": "∂",
    "circ": "∘",
    "bullet": "•",
    "sum": "∑",
    "star": "*",
    "ast": "*",
    "infty": "∞",
    "prime": "'",
    "dagger": "†",
    "top": "ᵀ",
    "perp": "⊥",
}
_ACCENTS = {
    **dict.fromkeys(("bar", "overline"), "\u0304"),
    **dict.fromkeys(("hat", "widehat"), "\u0302"),
    **dict.fromkeys(("tilde", "widetilde"), "\u0303"),
    "check": "\u030c",
    "breve": "\u0306",
    "dot": "\u0307",
    "ddot": "\u0308",
    "vec": "\u20d7",
    "underline": "\u0332",
}
_ALPHABETS = {"mathcal": "SCRIPT", "mathscr": "SCRIPT", "mathbb": "DOUBLE-STRUCK", "mathbf": "BOLD"}
_FONTS = ("mathrm", "mathit", "mathsf", "mathtt", "text", "textrm", "operatorname", "boldsymbol", "bm", "mathfrak")
_DECORATED = re.compile(
    rf"\\({'|'.join([*_ACCENTS, *_ALPHABETS, *_FONTS])})(?![A-Za-z])\s*(?:\{{([^{{}}]*)\}}|([^\\{{]))"
)
_SUBSCRIPTED = re.compile(
    r"(?P<stem>[^_]*)_(?:\{(?P<braced>(?:[^{}]|\{[^{}]*\})*)\}|(?P<bare>\\[A-Za-z]+|.))(?P<rest>(?:[\^'][^_]*)?)"
)
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


@lru_cache(maxsize=4096)
def name_as_latex(name: str) -> str:
    """A name with a backslash or a brace is LaTeX already."""
    if "\\" in name or "{" in name:
        return name
    base, *scripts = re.split(r"([_^])", name)
    if not scripts and (numbered := re.fullmatch(r"([A-Za-z]+)(\d+)('*)", base)):
        return f"{_word(numbered[1])}_{braced(numbered[2])}{numbered[3]}"
    words = [re.sub(r"[A-Za-z]{2,}", lambda found: _word(found[0]), part) for part in (base, *scripts[1::2])]
    marked = (mark + _script(word) for mark, word in zip(scripts[::2], words[1:], strict=True))
    return words[0] + "".join(marked)


def without_subscript(name: str) -> tuple[str, str]:
    """The name and its own subscript, which indices join: member i of `z_t` is z_{t,i}."""
    found = _SUBSCRIPTED.fullmatch(name_as_latex(name))
    if found is None or found["stem"].count("{") != found["stem"].count("}"):
        return name, ""
    return found["stem"] + found["rest"], found["braced"] or found["bare"] or ""


def _script(word: str) -> str:
    core = word.rstrip("'")
    return braced(core) + word[len(core) :]


def _word(word: str) -> str:
    if len(word) == 1:
        return word
    if word in _SIGNS:
        return "\\" + word
    for accent in ("bar", "hat", "tilde"):
        stem = word.removesuffix(accent)
        if stem != word and (len(stem) == 1 or stem in LETTERS):
            return f"\\{accent}{{{_word(stem)}}}"
    return f"\\mathrm{{{word}}}"


def braced(script: str) -> str:
    return script if len(script) == 1 else f"{{{script}}}"


@lru_cache(maxsize=4096)
def name_as_text(name: str) -> str:
    if formula := re.fullmatch(r"\\llbracket (.*)\\rrbracket", name):  # one that was not read stays as it was typed
        return f"⟦{formula[1]}⟧"
    plain = re.sub(r"\\([A-Za-z]+) ?", lambda found: _SIGNS.get(found[1], found[0]), name_as_latex(name))
    changes = 1
    while changes:
        plain, changes = _DECORATED.subn(lambda found: _decorate(found[1], found[2] or found[3] or ""), plain)
    plain = re.sub(r"\^(?:\{(-?\d+)\}|(\d))", lambda found: superscript(found[1] or found[2]), plain)
    plain = re.sub(r"\{(\w+|.)\}", r"\1", plain)
    return unicodedata.normalize("NFC", re.sub(r"[_^]\*", "*", plain).replace("\\", "").replace(" ", ""))


def _decorate(command: str, letters: str) -> str:
    if command in _ACCENTS:
        return letters + _ACCENTS[command]
    if command in _ALPHABETS:
        return "".join(_in_alphabet(_ALPHABETS[command], letter) for letter in letters)
    return letters


def _in_alphabet(alphabet: str, letter: str) -> str:
    case = "CAPITAL" if letter.isupper() else "SMALL"
    # Unicode files some of these letters, such as the script L, without the word MATHEMATICAL.
    for prefix in ("MATHEMATICAL ", ""):
        try:
            return unicodedata.lookup(f"{prefix}{alphabet} {case} {letter.upper()}")
        except KeyError:
            continue
    return letter


def superscript(digits: str) -> str:
    return digits.translate(_SUPERSCRIPTS)
