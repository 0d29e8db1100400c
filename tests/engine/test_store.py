"""The cache saves time, and changes nothing else."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from sgdcheck import check, claim, reals
from sgdcheck.engine import judge
from sgdcheck.engine import store as stores
from sgdcheck.engine.judging import evidence
from sgdcheck.engine.store import FILE_NAME, Store
from sgdcheck.prover import dependencies, prove
from sgdcheck.prover.recall import key_of

CLAIMS = """
    X = draw("X")
    cube = claim("cube", a**3 >= 0, assuming=[a > 0, b > 0])
    claim("user", a**3 + 2 >= 2, assuming=[a > 1, b > 0], by=cube)
    claim("variance", E(X) ** 2 <= E(X**2))
    claim("false", a**2 >= a)
"""

LEANING = r"""<!-- sgdcheck
let N: integer
assume N \ge 2
-->
$$ \sum_{k=1}^N 1/k^2 \le 7/4 - 1/N $$
$$ \sum_{k=1}^N 1/k^2 \le 7/4 $$
"""


@pytest.fixture
def check_anew(write, command):
    """The command, as if in a process that has proved nothing yet."""
    file = write("claims_a.py", CLAIMS)

    def check_anew(*options):
        for function in (prove._alone, prove._with_lemmas, evidence._may_hold):
            function.cache_clear()
        return command("check", file, "--json", *options)

    return check_anew


def test_a_warm_run_searches_for_nothing_and_gives_the_same_json(check_anew, monkeypatch):
    cold = check_anew()
    assert list(cold.verdicts.values()) == ["proved", "proved", "proved", "refuted"]
    for module, name in ((prove, "_verified"), (dependencies, "trimmed"), (evidence.montecarlo, "simulate")):
        monkeypatch.setattr(module, name, None)
    assert check_anew().out == cold.out


def test_entries_under_the_wrong_keys_are_refused(check_anew, cache):
    cold = check_anew()
    stored = entries(cache)
    proofs = [text for text in stored.values() if '"certificate"' in text]
    searches = {key: text for key, text in stored.items() if text in proofs or text.startswith(prove.FAILED)}
    replace_entries(cache, {key: next(proof for proof in proofs if proof != text) for key, text in searches.items()})
    replace_entries(cache, {key: "" for key, text in stored.items() if '"_Entry"' in text})
    assert len(set(proofs)) > 1
    assert check_anew().verdicts == cold.verdicts


def entries(cache):
    with closing(sqlite3.connect(cache / FILE_NAME)) as database:
        return dict(database.execute("SELECT key, text FROM entries"))


def replace_entries(cache, texts):
    """With right checksums, as no accident would."""
    with closing(sqlite3.connect(cache / FILE_NAME)) as database, database:
        for key, text in texts.items():
            database.execute("REPLACE INTO entries VALUES (?, ?, ?)", (key, text, stores._checksum(key, text)))


@pytest.mark.parametrize("forgery", ["the verdict alone", "another statement's entry"])
def test_a_stored_verdict_counts_only_with_a_proof_of_its_own_statement(check_anew, cache, forgery):
    cold = check_anew()
    judgements = {key: text for key, text in entries(cache).items() if '"_Entry"' in text}
    (false,) = (key for key, text in judgements.items() if "refuted" in text)
    true = next(text for text in judgements.values() if '"_Entry", [],' in text and "proved" in text)
    replace_entries(cache, {false: judgements[false].replace("refuted", "proved") if "alone" in forgery else true})
    assert check_anew().out == cold.out


def test_links_that_have_only_moved_are_not_judged_again(write, command, monkeypatch):
    before = command("check", write("a.md", LEANING), "--json")
    Path("a.md").write_text("\n" + LEANING)
    cold = command("check", "a.md", "--json", "--no-cache")
    assert before.results["a.md:6:23"]["lemmas"] == ["a.md:5:23"]
    assert cold.results["a.md:7:23"]["lemmas"] == ["a.md:6:23"]
    monkeypatch.setattr(judge, "where_defined", None)
    assert command("check", "a.md", "--json").out == cold.out


def test_nothing_is_written_unasked(check_anew, cache):
    check_anew("--no-cache")
    assert check(reals("a") ** 2 + 7 >= 0)
    assert not cache.exists()


def put(store, key, text):
    with store.opened() as session:
        session.put(key, text)


def get(store, key):
    with store.opened() as session:
        return session.get(key)


def test_an_entry_counts_only_unchanged_and_for_its_own_version(tmp_path):
    put(Store(tmp_path, "one"), "key", "some text")
    assert (get(Store(tmp_path, "one"), "key"), get(Store(tmp_path, "two"), "key")) == ("some text", None)
    file = tmp_path / FILE_NAME
    file.write_bytes(file.read_bytes().replace(b"some text", b"same text"))
    assert get(Store(tmp_path, "one"), "key") is None


def test_a_damaged_file_is_replaced(tmp_path):
    store = Store(tmp_path, "")
    (tmp_path / FILE_NAME).write_bytes(b"no database" * 1000)
    assert get(store, "key") is None
    put(store, "key", "text")
    assert get(store, "key") == "text"


def test_a_folder_that_cannot_be_made_is_an_empty_store(tmp_path):
    (tmp_path / "file").touch()
    put(store := Store(tmp_path / "file" / "cache", ""), "key", "text")
    assert get(store, "key") is None


def test_a_locked_file_is_a_miss(tmp_path, monkeypatch):
    monkeypatch.setattr(stores, "PATIENCE", 0)
    put(store := Store(tmp_path, ""), "key", "text")
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as other_run:
        other_run.execute("BEGIN EXCLUSIVE")
        assert get(store, "key") is None
    assert get(store, "key") == "text"


def test_a_full_store_loses_its_oldest_entries(tmp_path):
    store = Store(tmp_path, "", max_bytes=2**16)
    for n in range(60):
        put(store, str(n), "x" * 3000)
    assert (tmp_path / FILE_NAME).stat().st_size <= 2**16
    assert get(store, "0") is None and (get(store, "58") or get(store, "59"))


def test_a_key_is_the_content_and_not_the_name():
    a = reals("a")
    first, renamed, other = (claim(name, a**2 >= bound).statement for name, bound in (("x", 0), ("y", 0), ("z", -1)))
    assert key_of(first) == key_of(renamed) != key_of(other)


def test_a_users_own_class_has_no_key():
    @dataclass
    class Mine:
        number: int

    assert key_of(Mine(1)) is None
