"""One real run on a user's own files, which the tests of the page and of the notebooks share."""

from pathlib import Path

import pytest

from sgdcheck.engine.runner import run
from sgdcheck.reports.write import write_report

MODULE = r'''
r"""Batches <script>document.title = "owned"</script>

An *introduction* with a formula, $\bar{x}$, and prices of $5 and $6.
"""

from sgdcheck import E, chain, claim, define, erratum, family, indices, mean, reals, sizes, subset, total, vectors

N, M = sizes("N M")
i = indices("i")
a = reals("a")
u = vectors("u", N)
x = family("x", N)
S = subset("S", N, M)
x_bar = define(r"\bar{x}", mean(x))
S2 = define("S^2", total((x[i] - x_bar) ** 2, i, 1, N) / (N - 1))
variance = E((mean(x, over=S) - x_bar) ** 2)

fpc = claim(
    "mine.fpc",
    chain(variance)
    .equals(S2 / M - S2 / N, why="count | the pairs")
    .equals((1 - M / N) * S2 / M, why="factor"),
    title="The correction",
    headline=True,
)
erratum("mine.shapes", (u * u).equals(1), remark="A transpose is missing.", title="A slip", source="line 3")
erratum(
    "mine.no-correction",
    variance.equals(S2 / M),
    remark='<img src="missing.png" onerror="document.title = 1">',
    correction=fpc,
    severity="conclusion",
    title="A grave `one`",
    source="line 9",
)
erratum("mine.no-correction.doubled", (2 * variance).equals(2 * S2 / M), remark="The same.", title="It spreads")
claim("mine.vacuous'\")\nraise SystemExit #", a >= 0, assuming=[a > 1, a < 0], title="[No instance](missing.html)")
'''

DOCUMENT = r"""# Squares

<!-- sgdcheck
let a, b: real
-->
$$ (a + b)^2 = a^2 + 2ab + b^2 $$

$$ (a - b)^2 = a^2 + 2ab + b^2 $$
"""


@pytest.fixture(scope="session")
def users_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("user")
    (folder / "claims_batches.py").write_text(MODULE, encoding="utf-8")
    (folder / "squares.md").write_text(DOCUMENT, encoding="utf-8")
    return run([folder / "claims_batches.py", folder / "squares.md"], jobs=0, seed=7)


@pytest.fixture(scope="session")
def users_report(users_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    write_report(users_run, folder)
    return folder


@pytest.fixture(scope="session")
def bundled_report(tmp_path_factory):
    """A part of the bundled derivations, with the lessons."""
    folder = tmp_path_factory.mktemp("bundled")
    write_report(run(select="minibatch.fpc", jobs=0, narrate=True), folder, lessons=True)
    return folder


@pytest.fixture(scope="session")
def paper_report(tmp_path_factory):
    """A LaTeX paper with no declarations."""
    return _report_on("paper.tex", tmp_path_factory.mktemp("paper"))


@pytest.fixture(scope="session")
def note_report(tmp_path_factory):
    return _report_on("note.md", tmp_path_factory.mktemp("note"))


def _report_on(name, folder):
    write_report(run([Path(__file__).parent / "documents" / name], jobs=0, narrate=True), folder)
    return folder
