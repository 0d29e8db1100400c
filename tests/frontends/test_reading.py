"""Each verdict on a document shows what it rests on, and a run ends with what to ask."""

STEP = r"""
Let $f: \mathbb{R}^d \to \mathbb{R}$ be convex.

Let $a \ge 1$ be real, and define $b = 2a$. Then
$$ \eta b \ge \eta $$
and
$$ b \ge 3 . $$
"""

OPEN = r"""
Let $a$ and $b$ be real numbers. We have
$$ a \le a + c^3 + u v $$
and
$$ b \le b + \operatorname{gap}(b) $$
and
$$ 2 b \le 2 b + \operatorname{gap}(a) . $$
"""


def origins(result):
    return {(premise["text"], premise["basis"], premise["line"]) for premise in result["reading"]}


def test_a_proof_lists_only_what_it_uses_with_its_line(write, command):
    proved, refuted = command("check", "--json", write("a.md", STEP)).results.values()
    assert (proved["verdict"], refuted["verdict"]) == ("proved", "refuted")
    used = {(r"assume a \ge 1", "stated", 3), (r"assume \eta > 0", "convention", 4), ("define b = 2a", "stated", 3)}
    assert used <= origins(proved)
    assert [premise["statement"] for premise in proved["reading"] if premise["statement"]] == proved["uses"]
    assert (r"assume a \ge 1", "stated", 3) in origins(refuted)


def test_the_terminal_marks_a_convention_and_sources_a_counterexample(write, command):
    out = command("check", write("a.md", STEP)).out
    assert "a.md:4:11: proved, taking by convention: η > 0\n" in out
    assert "assuming        a ≥ 1  (line 3)" in out
    assert "reading         define b = 2a  (line 3)" in out
    verbose = command("check", "-v", "a.md").out
    assert "uses            a ≥ 1  (line 3)\n                  η > 0  (convention)" in verbose


def test_the_context_has_each_fact_once(write, command):
    context = command("check", "--json", write("a.md", STEP + "Also\n$$ \\eta a \\ge \\eta . $$")).data["context"]
    texts = [fact["text"] for fact in context]
    assert r"assume \eta > 0" in texts
    assert len(texts) == len(set(texts))


def test_an_undecided_link_takes_two_lines_unless_verbose(write, command):
    lines = command("check", write("a.md", OPEN)).out.splitlines()
    assert [line.split(": ")[1] for line in lines[0:6:2]] == ["unchecked"] * 3
    assert "  statement " in command("check", "-v", "a.md").out


def test_the_question_that_decides_most_comes_first(write, command):
    first = command("check", "--json", write("a.md", OPEN)).data["questions"][0]
    assert "gap" in first["answer"]
    assert (first["line"], len(first["links"])) == (4, 2)


def test_a_pasted_answer_decides_its_link(write, command):
    claim = r"\[ f(y) \ge f(x) + \langle \nabla f(x), y - x \rangle \]"
    before = "Let $x, y \\in \\mathbb{R}^d$.\n\\begin{lemma} Let $f$ be convex. \\end{lemma}\nWe have\n"
    done = command("check", "--json", write("a.tex", before + claim))
    (question,) = done.data["questions"]
    assert question["paste"] == "%sgdcheck assume f is convex"
    assert question["paste"] in command("check", "a.tex").out
    done = command("check", "--json", write("a.tex", f"{before}{question['paste']}\n{claim}"))
    assert (list(done.verdicts.values()), done.data["questions"]) == (["proved"], [])
