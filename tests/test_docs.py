"""The Python examples of the README and the manual, each page from top to bottom."""

import shutil
from pathlib import Path
from unittest.mock import patch

import pytest
from markdown_it import MarkdownIt

from sgdcheck.frontends.api import check
from sgdcheck.language.claims import REGISTRY
from sgdcheck.language.primitives import record
from sgdcheck.numerics.exact.evaluation.primitives import VALUES as EXACT_VALUES
from sgdcheck.numerics.montecarlo.primitives import VALUES as SAMPLED_VALUES

ROOT = Path(__file__).parents[1]


def examples(page):
    """Each ```python fence, padded so that a traceback gives its line in the page."""
    tokens = MarkdownIt().parse(page.read_text("utf-8"))
    fences = [token for token in tokens if token.type == "fence" and token.info.strip() == "python"]
    return ["\n" * (fence.map[0] + 1) + fence.content for fence in fences]


PAGES = [page for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md"))] if examples(page)]


@pytest.fixture(autouse=True)
def forget_new_functions():
    with patch.dict(record.REGISTRY), patch.dict(EXACT_VALUES), patch.dict(SAMPLED_VALUES):
        yield


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_their_claims_hold(page, tmp_path, monkeypatch):
    for folder in ROOT.glob("examples"):
        shutil.copytree(folder, tmp_path / folder.name)
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, str(page), "exec"), namespace)
    for claim in namespace.get(REGISTRY, ()):
        result = check(claim)
        if claim.is_erratum:
            assert not result.lapsed, result
        else:
            assert {part.verdict for part in (result, *result.links)} <= {"proved", claim.expect}, result
