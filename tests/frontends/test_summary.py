"""The summary line says how much has no proof."""

from sgdcheck.engine.results import Page, Result, Run
from sgdcheck.frontends.diagnostics import plain, summary


def line(*verdicts, **page):
    results = tuple(Result(id=str(n), verdict=verdict) for n, verdict in enumerate(verdicts))
    return plain(summary(Run(pages=(Page(file="a.md", kind="document", title="a", results=results, **page),))))


def test_only_a_run_that_is_all_proved_has_no_reservation():
    assert line("proved").startswith("Nothing wrong was found. 1 statement")


def test_it_counts_what_is_unchecked_passed_over_or_only_tested():
    shown = line("proved", "unchecked", "tested", passed_over=2, notes=("An input was not read.",))
    assert shown.startswith("Nothing wrong was found, but 3 of 5 went unchecked and 1 was only tested.")
    assert shown.endswith("; 2 more relations passed over; see 1 note on what was not judged")


def test_a_fault_does_not_hide_what_was_passed_over():
    assert line("refuted", passed_over=1).endswith("1 refuted; 1 more relation passed over")
