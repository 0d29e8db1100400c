"""A short run of benchmarks/fuzz_reader.py."""

import runpy
from collections import Counter
from pathlib import Path

FUZZER = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "fuzz_reader.py"))


def test_the_undamaged_page_is_read_whole(items):
    found = items("\n".join(FUZZER["DECLARATIONS"]), *FUZZER["FORMULAS"])
    assert len(found) == 12
    assert [str(item.unread or item.statement.fault) for item in found if item.unread or item.statement.fault] == []


def test_damaged_pages_give_links_or_a_message(tmp_path):
    total = sum((FUZZER["outcomes"](f"test/{number}", tmp_path) for number in range(30)), Counter())
    assert set(total) == {"read", "unread", "ill-formed", "mistake"}
