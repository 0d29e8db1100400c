"""A name is only ever printed: renaming a file, a claim or a symbol changes no verdict."""

import random
from string import Template

import pytest

from sgdcheck import run

SEEDS = range(3)
FILES = ["draft#2", "two words", "ξ.v2", "-x", "a:1:1", "test", "it's"]
IDS = ["a#1", "b", "link 2", "é", "x.y.z", "0", "lemma", "#"]
# No letter here is notation by itself, as E, I and e are. Both cases occur, and those that texts use by habit.
LETTERS = [*"abcdghijkmnpqrstuvwxyzABCDGHKLMNQRSTUWXYZ", r"\eta", r"\gamma", r"\mu", r"\sigma", r"\theta", r"\xi"]

DOCUMENT = r"""
<!-- sgdcheck
let @N, @M, @d: integer
let @a, @b: real
let @u, @v: vector(@d)
let @x_{@i}: real for @i = 1..@N
draw @S: subset(@N, @M)
define @m = \frac{1}{@N} \sum_{@i=1}^{@N} @x_{@i}
let @w_0: real
define @w_{@t+1} = (1 - @a) @w_{@t} for @t = 0..
assume 0 < @a
assume @a < 1
-->
$$ \mathbb{E}[\frac{1}{@M} \sum_{@i \in @S} @x_{@i}] = @m $$
$$ \mathbb{E}[\sum_{@i \in @S} @x_{@i}] = @N @m $$
$$ 2 \langle @u, @v \rangle \le \|@u\|^2 + \|@v\|^2 $$
$$ @w_{@t} = (1 - @a)^{@t} @w_0 $$
$$ @w_{@t+1}^2 \le @w_{@t}^2 $$
$$ @u = @a $$
$$ \frac{@b}{@b} = 1 $$
"""
DOCUMENT_VERDICTS = ["proved", "refuted", "proved", "proved", "proved", "ill-formed", "proved"]

MODULE = r"""
from sgdcheck import *

N, M, d = sizes(r"@N @M @d")
i, t = indices(r"@i @t")
a, b, w0 = reals(r"@a @b @m")
u, v = vectors(r"@u @v", d)
x, S = family(r"@x", N), subset(r"@S", N, M)
w = recursion(r"@w", t, w0, lambda w: (1 - a) * w[t - 1])
small = [a > 0, a < 1]

spread = total((x[i] - mean(x)) ** 2, i, 1, N) / (N - 1)
claim("@id0", Var(mean(x, over=S)).equals((1 - M / N) * spread / M))
claim("@id1", Var(mean(x, over=S)).equals(spread / M))
step = claim("@id2", w[t + 1] ** 2 <= (1 - a) * w[t] ** 2, assuming=small, for_all=t)
claim("@id3", w[t] ** 2 <= (1 - a) ** t * w0**2, assuming=small, for_all=t, by=[induction(t), step])
claim("@id4", chain(2 * inner(u, v)).at_most(norm(u) ** 2 + norm(v) ** 2).at_most(2 * norm(u) ** 2))
claim("@id5", u.equals(a))
claim("@id6", b >= 0, assuming=[a > 1, a < 0])
"""
MODULE_VERDICTS = ["proved", "refuted", "proved", "proved", "refuted", "proved", "refuted", "ill-formed", "unchecked"]

SYMBOLS = "NMdabuvxiSmwt"


class WithNames(Template):
    delimiter, idpattern = "@", r"id\d|[A-Za-z]"


def renamed(text, seed):
    """The text under names that the seed chooses, and a stem for its file."""
    rng = random.Random(seed)
    symbols = dict(zip(SYMBOLS, rng.sample(LETTERS, len(SYMBOLS)), strict=True))
    ids = {f"id{n}": id for n, id in enumerate(rng.sample(IDS, len(IDS)))}
    return WithNames(text).substitute(symbols | ids), FILES[seed % len(FILES)]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("text", "suffix", "verdicts"),
    [(DOCUMENT, ".md", DOCUMENT_VERDICTS), (MODULE, ".py", MODULE_VERDICTS)],
    ids=["document", "claims"],
)
def test_renaming_changes_no_verdict(write, text, suffix, verdicts, seed):
    text, stem = renamed(text, seed)
    checked = run(write(stem + suffix, text, header=False), jobs=0)
    assert not checked.problems
    assert [result.verdict for result in checked.results] == verdicts, f"{text}\n{checked!r}"
