"""A claim with O(·) is judged by a plain one: itself with a constant written in, or a lower bound that outgrows it."""

from __future__ import annotations

from collections.abc import Iterable

from sgdcheck.engine.judging.as_stated import as_stated
from sgdcheck.engine.judging.panel import Panel
from sgdcheck.engine.judging.verdict import Judgement, where_defined
from sgdcheck.engine.options import Options
from sgdcheck.engine.results import Decision, Evidence
from sgdcheck.engine.tasks import Task
from sgdcheck.language.claims import Statement
from sgdcheck.language.orders import LARGE, growing
from sgdcheck.language.propositions import BigO, conjuncts
from sgdcheck.prover import growth
from sgdcheck.prover import prove as prover


def judged(task: Task, statement: Statement, claim: BigO, options: Options, panel: Panel) -> Judgement:
    def first_proved(candidates: Iterable[Statement]) -> Judgement | None:
        for plain in candidates:
            if panel.ask("the prover", lambda: prover.is_soon_proved(plain)):  # noqa: B023  (it is called at once)
                judgement = as_stated(
                    task.question, where_defined(task.question, plain, options, panel), options, panel
                )
                if judgement.decision.verdict == "proved" or judgement.decision.conflict:
                    return judgement
        return None

    when = "".join(f", for {symbol} ≥ {LARGE}" for symbol in growing(claim))
    if denied := first_proved(growth.denials(statement, claim)):
        reason = f"{conjuncts(denied.statement.conclusion)[-1]}{when}, and that outgrows {claim.bound}"
        if denied.decision.conflict:
            return denied
        if task.caution.gaps:
            reason = f"as it was read, {reason}; but {task.caution.gaps[0].problem}"
            return Judgement(statement, Evidence(), Decision(verdict="unchecked", reason=reason))
        return Judgement(statement, Evidence(cites=denied.evidence.cites), Decision(verdict="refuted", reason=reason))
    if shown := first_proved(growth.witnesses(statement, claim)):
        decision = Decision(verdict="proved", reason=f"{shown.statement.conclusion}{when}")
        return shown if shown.decision.conflict else Judgement(statement, shown.evidence, decision)
    reason = "no constant was found for the O(·), and no bound that outgrows it. State the constant."
    return Judgement(statement, Evidence(), Decision(verdict="unchecked", reason=panel.failures or reason))
