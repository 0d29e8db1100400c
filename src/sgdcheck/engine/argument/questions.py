"""The few questions whose answers would decide the most links."""

from __future__ import annotations

from dataclasses import dataclass

from sgdcheck.engine.results import Result, Run

MOST_QUESTIONS = 5


@dataclass(frozen=True)
class OpenQuestion:
    """`answer` is a line of declarations, with `...` where the author must fill it in."""

    problem: str
    answer: str
    links: tuple[Result, ...]  # those that wait for it, in order

    @property
    def comment(self) -> str:
        """The answer as it is pasted into the file of the first link."""
        is_latex = self.links[0].file.lower().endswith(".tex")
        return f"%sgdcheck {self.answer}" if is_latex else f"<!-- sgdcheck {self.answer} -->"

    @property
    def worth(self) -> float:
        """A link that waits for three answers counts as a third."""
        return sum(1 / len(link.gaps) for link in self.links)


def open_questions(run: Run, most: int = MOST_QUESTIONS) -> list[OpenQuestion]:
    waiting: dict[tuple[str, str, str], list[Result]] = {}
    for page in run.pages:
        for result in page.results:
            for gap in result.gaps:
                waiting.setdefault((page.file, gap.problem, gap.answer), []).append(result)
    asked = [OpenQuestion(problem, answer, tuple(links)) for (_, problem, answer), links in waiting.items()]
    return sorted(asked, key=lambda question: -question.worth)[:most]
