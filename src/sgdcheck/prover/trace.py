"""What a search tried, as a tree in which goals and the rules tried on them alternate."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sgdcheck.kernel.interface import Goal


@dataclass
class TraceNode:
    subject: Goal | str
    """A goal, or the name of a rule."""
    steps: int = 0
    is_proved: bool = False
    reasons: dict[str, None] = field(default_factory=dict)
    """Why it stopped, in order."""
    children: list[TraceNode] = field(default_factory=list)


class Tracer:
    def __init__(self) -> None:
        self.root = self.current = TraceNode("the search")

    @contextmanager
    def trying(self, subject: Goal | str) -> Iterator[TraceNode]:
        """A rule that found nothing to do is left out, and so is all that led to a proof."""
        parent, node = self.current, TraceNode(subject)
        self.current = node
        try:
            yield node
        finally:
            self.current = parent
            parent.steps += node.steps
            if node.is_proved:
                node.children.clear()
                node.reasons.clear()
            if node.children or node.reasons or isinstance(subject, Goal):
                parent.children.append(node)

    def note(self, reason: str) -> None:
        self.current.reasons[reason] = None


def trace_lines(node: TraceNode, above: Goal | None = None, depth: int = 0) -> Iterator[tuple[int, str]]:
    """Each with its depth. A goal is shown by how it differs from the goal `above` it."""
    heading = _difference(node.subject, above) if isinstance(node.subject, Goal) else node.subject
    outcome = "proved" if node.is_proved else "; ".join(node.reasons) or "failed"
    yield depth, f"{heading} [{node.steps} steps] {outcome}"
    for child in node.children:
        yield from trace_lines(child, node.subject if isinstance(node.subject, Goal) else above, depth + 1)


def _difference(goal: Goal, above: Goal | None) -> str:
    if above is None:
        return f"show {goal.conclusion}"
    heading = "show the same" if goal.conclusion is above.conclusion else f"show {goal.conclusion}"
    if added := [str(hypothesis) for hypothesis in goal.hypotheses if hypothesis not in above.hypotheses]:
        return f"{heading}, given {' and '.join(added)}"
    if len(goal.hypotheses) < len(above.hypotheses):
        return f"{heading}, from {len(goal.hypotheses)} of the {len(above.hypotheses)} hypotheses"
    return heading
