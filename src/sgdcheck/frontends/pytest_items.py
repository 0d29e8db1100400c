"""Claims and the links of documents as pytest's tests."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import pytest

from sgdcheck.engine.loading import load_document, repeated_id
from sgdcheck.engine.options import Options
from sgdcheck.engine.printing import short_path
from sgdcheck.engine.results import InputProblem, Question, Result
from sgdcheck.engine.tasks import Task, assemble, claim_tasks
from sgdcheck.frontends.diagnostics import explain, plain
from sgdcheck.language.claims import Claim

CLAIMS = pytest.StashKey[dict[str, Claim]]()


class StatementItem(pytest.Item):
    """One statement, or all the links of an erratum, since any one of them may be the false one."""

    def __init__(self, *, tasks: Sequence[Task], **keywords: Any) -> None:
        super().__init__(**keywords)
        self.tasks = tasks
        self.add_marker("sgdcheck")

    def runtest(self) -> None:
        from sgdcheck.engine.judge import judge

        option = self.config.getoption
        options = Options(seed=option("sgdcheck_seed"), effort=option("sgdcheck_effort"))
        results = assemble(self.tasks, [judge(task, options) for task in self.tasks])
        if failures := [result for result in results if _fails(result)]:
            pytest.fail("\n\n".join(map(_message, failures)), pytrace=False)
        if all(result.verdict == "unchecked" for result in results):
            # Without this keyword, the skip would be reported at this line and not at the document's.
            raise pytest.skip.Exception(results[0].reason or "unchecked", _use_item_location=True)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, max(self.tasks[0].question.line - 1, 0), f"[sgdcheck] {self.name}"


def _fails(result: Result) -> bool:
    if result.conflict or result.alarm or result.is_fault:
        return True
    return not (result.in_document or result.erratum or result.verdict in ("proved", result.expect))


def _message(result: Result) -> str:
    advice = '\nIf numeric evidence is enough for this claim, give it expect="tested".'
    return plain(explain(result)) + (advice if result.verdict == "tested" and not result.erratum else "")


def _items(parent: pytest.Collector, tasks: Iterable[Task]) -> Iterator[pytest.Item]:
    for _, members in groupby(tasks, lambda task: task.group):
        group = list(members)
        for together in [group] if group[0].question.erratum else [[task] for task in group]:
            yield StatementItem.from_parent(parent, name=_name(together[0].question), tasks=together)


def _name(question: Question) -> str:
    """pytest puts the file in front."""
    if not question.in_document:
        return question.id
    return f"{Path(question.file).name}{question.id.removeprefix(question.file)}"


def claim_items(module: pytest.Collector, claims: Sequence[Claim]) -> list[pytest.Item]:
    known = module.config.stash.setdefault(CLAIMS, {})
    for claim in claims:
        first = known.setdefault(claim.id, claim)
        if first is not claim:
            problem = repeated_id(claim_tasks(claim)[0].question, claim_tasks(first)[0].question)
            raise module.CollectError(problem.message)
    return list(_items(module, (task for claim in claims for task in claim_tasks(claim))))


class DocumentFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        source = load_document(Path(short_path(self.path)), Options())
        if isinstance(source, InputProblem):
            raise self.CollectError(source.message)
        if source.problems:
            raise self.CollectError("\n".join(problem.message for problem in source.problems))
        if not source.tasks:
            pytest.skip(f"{source.page.file}: {source.page.advice}")
        return _items(self, source.tasks)
