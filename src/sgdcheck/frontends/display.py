"""The views that a result or a run has at a prompt and in a notebook. Each loads its printer on first use."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sgdcheck.engine.views import VIEWS

if TYPE_CHECKING:
    from sgdcheck.engine.results import Result, Run


def install_views() -> None:
    VIEWS.update({"result": _result_text, "result in Markdown": _result_markdown, "run": _run_text})


def _result_text(result: Result) -> str:
    from sgdcheck.frontends.diagnostics import explain, plain

    unproved_links = (link for link in result.links if not link)
    return plain(line for shown in (result, *unproved_links) for line in explain(shown))


def _result_markdown(result: Result) -> str:
    from sgdcheck.reports.markup.markdown import result_markdown

    return result_markdown(result)


def _run_text(run: Run) -> str:
    from sgdcheck.frontends.diagnostics import findings, plain, problem_lines, questions, summary

    return plain([*findings(run), *questions(run), *problem_lines(run), *summary(run)])
