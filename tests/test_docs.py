"""The Python examples of the README and the manual, each page from top to bottom, and their links."""

import re
import shutil
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from sgdcheck.frontends.api import check
from sgdcheck.language.claims import REGISTRY
from sgdcheck.language.primitives import record
from sgdcheck.numerics.exact.evaluation.primitives import VALUES as EXACT_VALUES
from sgdcheck.numerics.montecarlo.primitives import VALUES as SAMPLED_VALUES
from sgdcheck.prover import registry

ROOT = Path(__file__).parents[1]


def examples(page):
    """Each ```python fence, padded so that a traceback gives its line in the page."""
    tokens = MarkdownIt().parse(page.read_text("utf-8"))
    fences = [token for token in tokens if token.type == "fence" and token.info.strip() == "python"]
    return ["\n" * (fence.map[0] + 1) + fence.content for fence in fences]


MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = [page for page in MANUAL if examples(page)]


@pytest.fixture(autouse=True)
def forget_new_functions():
    with patch.dict(record.REGISTRY), patch.dict(EXACT_VALUES), patch.dict(SAMPLED_VALUES):
        yield


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_their_claims_hold(page, tmp_path, monkeypatch):
    for folder in ROOT.glob("examples"):
        shutil.copytree(folder, tmp_path / folder.name)
    monkeypatch.chdir(tmp_path)
    registry.load_rules()
    for table in ("RULES", "SUGGESTERS"):  # a page may add rules, which other tests must not see
        monkeypatch.setattr(registry, table, list(getattr(registry, table)))
    namespace = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, str(page), "exec"), namespace)
    for claim in namespace.get(REGISTRY, ()):
        result = check(claim)
        if claim.is_erratum:
            assert not result.lapsed, result
        else:
            assert {part.verdict for part in (result, *result.links)} <= {"proved", claim.expect}, result


def anchors(page):
    """As GitHub makes them: a heading in lower case, with hyphens for spaces and no other punctuation."""
    tokens = MarkdownIt().parse(page.read_text("utf-8"))
    headings = (text.content for opening, text in pairwise(tokens) if opening.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    tokens = MarkdownIt().enable("table").parse(page.read_text("utf-8"))
    inline = (child for token in tokens for child in token.children or ())
    for link in filter(None, (child.attrs.get("href") or child.attrs.get("src") for child in inline)):
        url = urlsplit(link)
        target = page.parent / unquote(url.path) if url.path else page
        if not url.scheme and (not target.exists() or (url.fragment and unquote(url.fragment) not in anchors(target))):
            yield link


def test_every_relative_link_and_anchor_resolves():
    assert [(page.name, link) for page in MANUAL for link in broken_links(page)] == []


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# It's `here`\n[a](#its-here) [b](page.md#gone) ![c](gone.png) [d](https://example.org)", "utf-8")
    assert list(broken_links(page)) == ["page.md#gone", "gone.png"]
