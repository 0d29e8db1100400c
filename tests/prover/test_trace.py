"""What a user is shown of a search that failed."""

import json

from sgdcheck import check, indices, reals, sizes, total
from sgdcheck.frontends.cli import main
from sgdcheck.kernel.interface import Goal
from sgdcheck.language.claims import Statement
from sgdcheck.prover.budgets import Effort
from sgdcheck.prover.prove import prove, theorem_of
from sgdcheck.prover.search import Search
from sgdcheck.prover.trace import trace_lines

a, b = reals("a b")
N, k = sizes("N"), indices("k")
BASEL = total(1 / k**2, k, 1, N) <= 1.75  # an induction needs the stronger bound 7/4 − 1/N


def test_the_trace_is_a_tree_of_rules_and_goals_that_shows_where_an_induction_fails():
    lines = list(trace_lines(*prove(Statement(BASEL, (N >= 2,))).trace))
    assert lines[0][0] == 0 and lines[0][1].startswith(f"show {BASEL} [")
    at = next(n for n, (depth, text) in enumerate(lines) if depth == 1 and text.startswith("induction ["))
    subgoals = [text for depth, text in lines[at:] if depth == 2]
    assert subgoals[0].endswith("proved") and any(f"and {BASEL} [" in text and "failed" in text for text in subgoals)


def test_there_is_a_trace_only_of_a_failure_and_only_if_asked():
    assert check(2 * a * b <= a**2 + b**2, trace=True).trace == ()
    assert check(a <= b).trace == ()
    assert "none at level 0" in repr(check(a <= b, trace=True))


def test_the_trace_accounts_for_every_step_and_names_the_budget_that_ran_out():
    search = Search(theorem_of, 70)
    assert search.solve(Goal((N >= 1,), BASEL), Effort()) is None
    (root,) = search.tracer.root.children
    assert root.steps == search.steps > 70
    assert any("the search's 70 steps ran out" in text for _, text in trace_lines(root))


def test_the_command_shows_the_trace_in_the_terminal_and_in_json(tmp_path, capsys):
    page = tmp_path / "square.md"
    page.write_text("<!-- sgdcheck\nlet a: real\n-->\n\n$$ a^2 \\ge a $$\n")
    main(["check", "--jobs", "0", "--trace", str(page)])
    assert "certificate [" in capsys.readouterr().out
    main(["check", "--jobs", "0", "--trace", "--json", str(page)])
    (result,) = json.loads(capsys.readouterr().out)["results"]
    assert result["verdict"] == "refuted" and result["trace"][0]["depth"] == 0
