"""The output of `check --json`. It holds no timings, so that one seed always gives the same text."""

from __future__ import annotations

import json
import math
from dataclasses import asdict
from typing import Any

from sgdcheck.documents.document import Fact
from sgdcheck.engine.argument.questions import OpenQuestion, open_questions
from sgdcheck.engine.results import ArgumentWarning, Premise, PrintedFormula, ReadableStep, Result, Run, as_text

SCHEMA = 1


def dumps(run: Run) -> str:
    document = {
        "schema": SCHEMA,
        "seed": run.seed,
        "effort": run.effort,
        "status": int(run.status),
        "counts": run.counts,
        "cited": sum(result.cited for result in run.results),
        "problems": [asdict(problem) for problem in run.problems],
        "notes": [
            {"file": page.file, "message": note} for page in run.pages for note in (*page.notes, page.advice) if note
        ],
        "passed_over": sum(page.passed_over for page in run.pages),
        "context": [_fact(fact) for fact in dict.fromkeys(fact for page in run.pages for fact in page.context)],
        "warnings": [_warning(warning) for warning in run.warnings],
        "questions": [_question(question) for question in open_questions(run)],
        "results": [_result(result) for result in run.results],
    }
    return json.dumps(document, indent=2)


def _fact(fact: Fact) -> dict[str, Any]:
    file, line, _, cell = fact.place
    in_notebook = {} if cell is None else {"cell": cell}
    return {"file": file, "line": line, **in_notebook, "role": fact.role, "text": fact.text, "basis": fact.basis}


def _premise(premise: Premise) -> dict[str, Any]:
    return {**_fact(premise.fact), "statement": _latex(premise.formula), "in_force": premise.in_force}


def _warning(warning: ArgumentWarning) -> dict[str, Any]:
    return {name: value for name, value in asdict(warning).items() if value is not None}


def _question(question: OpenQuestion) -> dict[str, Any]:
    first = question.links[0]
    in_notebook = {} if first.cell is None else {"cell": first.cell}
    asked = {"question": question.problem, "answer": question.answer, "paste": question.comment}
    return {"file": first.file, "line": first.line, **in_notebook, **asked, "links": list(map(_id, question.links))}


def _id(result: Result) -> str:
    return result.id if result.cell is None else f"{result.file}:{result.line}:{result.column}"


def _result(result: Result) -> dict[str, Any]:
    fix = result.fix
    return {
        "id": _id(result),
        "file": result.file,
        "line": result.line,
        **{name: value for name, value in (("column", result.column), ("cell", result.cell)) if value is not None},
        "statement": _latex(result.statement),
        "verdict": result.verdict,
        "erratum": result.erratum,
        "assumptions": [assumption.latex for assumption in result.assumptions],
        "conditions": [condition.latex for condition in result.conditions],
        "granted": [fact.latex for fact in result.granted],
        "conventions": result.conventions,
        "needs": [hypothesis.latex for hypothesis in result.needs] or None,
        "cites": result.cites,
        "cited": result.cited,
        "proof": [_step(step) for step in result.steps] or None,
        "counterexample": _counterexample(result),
        "reason": result.reason,
        "text": result.statement.text if result.statement else None,
        "lemmas": result.lemmas,
        "uses": [used if isinstance(used, str) else used.latex for used in result.uses],
        "reading": [_premise(premise) for premise in result.reading],
        "rests_on": result.rests_on,
        "consequence": result.is_consequence,
        "warnings": [_warning(warning) for warning in result.warnings],
        "residual": _latex(result.residual),
        **({"trace": [{"depth": step.depth, "text": step.text} for step in result.trace]} if result.trace else {}),
        "fix": fix and {"description": fix.description, "statement": fix.statement.latex, "verdict": fix.verdict},
        "enumeration": _record(result.enumeration, "counterexample"),
        "simulation": _record(result.simulation),
        "conflict": result.conflict,
        "alarm": result.alarm,
        "errors": result.errors,
    }


def _step(step: ReadableStep) -> dict[str, Any]:
    return {
        "statement": step.statement.latex,
        "reason": step.reason_text,
        "text": step.statement.text,
        "depth": step.depth,
        "heading": as_text(step.heading) or None,
    }


def _counterexample(result: Result) -> dict[str, Any] | None:
    record = _record(result.counterexample, "latex_values", "latex_lhs", "latex_rhs", "table")
    return record and record | {"workings": [side.latex for side in result.workings]}


def _latex(formula: PrintedFormula | None) -> str | None:
    return formula.latex if formula else None


def _record(evidence: Any, *left_out: str) -> dict[str, Any] | None:
    if evidence is None:
        return None
    return {name: _finite(value) for name, value in asdict(evidence).items() if name not in left_out}


def _finite(value: Any) -> Any:
    """JSON has no infinity."""
    return None if isinstance(value, float) and not math.isfinite(value) else value
