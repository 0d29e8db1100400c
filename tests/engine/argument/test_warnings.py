"""Each warning, beside the nearest texts that must not get it."""

import pytest

from sgdcheck import run

PREAMBLE = r"""\documentclass{article}
\newtheorem{lemma}{Lemma}\newtheorem{assumption}{Assumption}
\begin{document}
"""
BOTH = r"Let $f: \mathbb{R} \to \mathbb{R}$ be convex and $L$-smooth, and let $x, y \in \mathbb{R}$. "
DESCENT = r"f(y) \le f(x) + \nabla f(x) (y - x) + \frac{L}{2} (y - x)^2"
TANGENT = r"f(y) \ge f(x) + \nabla f(x) (y - x)"
REALS = "Let $a$, $b$, $c$ and $d$ be real numbers. "
NUMBERED = REALS + r"Assume that \[ a \le b \tag{1} \] and assume that \[ c \le d . \tag{2} \]" + "\n\n"
NUMBERED += r"Then \[ c - d \le 0 . \]" + "\n\n"


@pytest.fixture
def checked(write):
    def checked(body, name="a.tex"):
        text = PREAMBLE + body + "\n\\end{document}\n" if name.endswith(".tex") else body
        done = run(write(name, text), jobs=0)
        assert not [note for note in done.pages[0].notes if "warnings may be missing" in note]
        return done

    return checked


@pytest.fixture
def codes(checked):
    """The warnings on a text whose every link is proved."""

    def codes(body, name="a.tex"):
        done = checked(body, name)
        assert {result.verdict for result in done.results} == {"proved"}
        return [warning.code for warning in done.warnings]

    return codes


def lemma(statement, proof=None):
    return rf"\begin{{lemma}} {statement} \end{{lemma}}" + (rf"\begin{{proof}} {proof} \end{{proof}}" if proof else "")


@pytest.mark.parametrize(
    "body",
    [
        BOTH + rf"By convexity, \[ {DESCENT} . \]",
        BOTH + rf"Then \[ {TANGENT} \quad \text{{(by smoothness of $f$)}} \]",
        BOTH.replace("convex and ", "") + rf"By convexity we have \[ {DESCENT} . \]",
        NUMBERED + r"Hence \[ a + c \overset{(2)}{\le} b + c . \]",
        NUMBERED + r"By (2), \[ 2a \le 2b . \]",
        NUMBERED + r"由式 (2) 可得 \[ 2a \le 2b . \]",
        NUMBERED + r"Hence \[ a + c \stackrel{(a)}{\le} b + c , \] where (a) follows from (2).",
        NUMBERED + r"Hence \begin{align*} a + c &\le b + c && \text{by (2)} \\ &= c + b . \end{align*}",
        BOTH + rf"Then \begin{{equation}} {TANGENT} \label{{t}} \end{{equation}} By \eqref{{t}}, \[ {DESCENT} . \]",
    ],
)
def test_a_reason_that_is_no_help(codes, body):
    assert codes(body) == ["wrong-reason"]


@pytest.mark.parametrize(
    "body",
    [
        BOTH + rf"By smoothness, \[ {DESCENT} . \]",
        BOTH + rf"By convexity of $\|\cdot\|^2$ and Taylor's formula, \[ {DESCENT} . \]",
        NUMBERED + r"Hence \[ a + c \overset{(1)}{\le} b + c \overset{(2)}{\le} b + d . \]",
        NUMBERED + r"By (2), \[ a + c \le b + d . \]",  # it leaves out a reason, as authors do
        NUMBERED + r"By (2), \[ a + c \le b + c \le b + d . \]",
        NUMBERED + r"Hence \[ a + c \overset{(2)}{\le} b + c , \] where in (2) we bound the first term.",
        NUMBERED + r"Unlike (2), this gives \[ 2a \le 2b . \]",
        NUMBERED + r"We have \[ 2cd \le c^2 + d^2 \tag{3} \] and so by (3), \[ 3a \le a^2 + 1 + b . \]",
    ],
)
def test_a_reason_that_may_be_right(codes, body):
    assert codes(body) == []


def test_an_assumption_that_repeats_the_text_is_a_reason_for_all_that_it_says(codes):
    assumption = r"\begin{assumption} $f$ is convex and $L$-smooth. \end{assumption}"
    assert codes(BOTH.replace(" and $L$-smooth", "") + assumption + rf"By Assumption 1, \[ {TANGENT} . \]") == []


def test_a_cited_assumption_that_is_no_help(codes):
    assumptions = "".join(rf"\begin{{assumption}} ${bound}$. \end{{assumption}}" for bound in (r"a \le b", r"b \le c"))
    assert codes(REALS + assumptions + r"By Assumption 2, \[ a + c \le b + c . \]") == ["wrong-reason"]


def test_a_wrong_reason_names_the_right_one(checked):
    (warning,) = checked(NUMBERED + r"By (2), \[ 2a \le 2b . \]").results[-1].warnings
    assert warning.message == "this step is true, but it does not follow from (2): it needs a ≤ b (line 4)"


@pytest.mark.parametrize(
    ("chain", "expected"),
    [
        (r"a \le a + 1 \ge a - 1", ["chain-turns"]),
        (r"a \le a + 1 = 1 + a > a - 1", ["chain-turns"]),
        (r"a \le a + 1 < a + 2", []),
        (r"a \le a + 1, \qquad a + 1 \ge a - 1", []),
        (r"-1 \le \underbrace{a^2}_{\ge 0}", []),
    ],
)
def test_a_chain_that_turns_round(codes, chain, expected):
    assert codes(rf"{REALS} Then \[ {chain} \]") == expected


@pytest.mark.parametrize(
    ("proof", "expected"),
    [
        (r"We have \[ 2ab \le a^2 + b^2 + 1 , \] as claimed.", ["proof-falls-short"]),
        (r"We have \[ 2ab \ge -a^2 - b^2 . \]", ["proof-falls-short"]),
        (r"We have \[ 2ab = a^2 + b^2 - (a - b)^2 . \]", []),
        (r"We have \[ 2ab \le 2ab + (a - b)^2 = a^2 + b^2 . \]", []),
        (r"We have \[ 2ab \le 2a^2 + 2b^2 - 2ab . \]", []),  # it only needs rearranging
        (r"We have \[ 2ab \le a^2 + b^2 + c^2 . \]", []),  # c may be chosen
        (r"We have \[ 2ab \le a^2 + b^2 + 1 . \] Now scale both numbers.", []),
    ],
)
def test_a_proof_that_falls_short(codes, proof, expected):
    assert codes(REALS + lemma(r"We have \[ 2ab \le a^2 + b^2 . \]", proof)) == expected


@pytest.mark.parametrize(
    ("claim", "proof", "expected"),
    [
        ("Then", r"\[ a - b \le 0 \]", ["unused-hypothesis"]),
        ("Then", r"\[ c - d \le 0 \]", []),
        ("Then $d - c$ has a square root, and", r"\[ a - b \le 0 \]", []),
    ],
)
def test_a_hypothesis_that_is_never_needed(codes, claim, proof, expected):
    statement = rf"Assume that $a \le b$ and $c \le d$. {claim} \[ a + c + d \le b + c + d . \]"
    assert codes(REALS + lemma(statement, f"Clearly {proof}")) == expected


def test_a_hypothesis_may_be_needed_where_nothing_was_proved(checked):
    statement = r"Assume that $a \le b$ and $c \le d$. Then \[ a + c + d \le b + c + d . \]"
    assert not checked(REALS + lemma(statement, r"Clearly \[ a \unknown b \le 0 \]")).warnings


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        (r"If $a \le 2b$, then", ["stronger-declaration"]),
        ("We have", ["stronger-declaration"]),
        ("Under Assumption 1, we have", ["stronger-declaration"]),
        (r"If $a \leq b$, then", []),
        ("Under the same conditions, we have", []),
    ],
)
def test_a_declaration_that_outlasts_its_lemma(codes, hypothesis, expected):
    declared = "%sgdcheck let a, b: real\n%sgdcheck assume b > 0\n%sgdcheck assume a \\le b\n"
    first = r"\begin{assumption} $b > 0$. \end{assumption}" + lemma(r"If $a \le b$, then \[ 2a \le 2b . \]")
    assert codes(declared + first + lemma(rf"{hypothesis} \[ 3a \le 3b . \]")) == expected


def test_a_declaration_that_the_lemma_denies(codes):
    declared = "%sgdcheck let f: function(real)\n%sgdcheck let x, y: real\n%sgdcheck assume f is convex\n"
    assert codes(declared + lemma(rf"Even without convexity, \[ {TANGENT} . \]")) == ["stronger-declaration"]


@pytest.mark.parametrize(
    ("prose", "name", "expected"),
    [
        (r"See \eqref{eq:two}.", "a.tex", ["no-such-label"]),
        ("See \\ref{two}. % \\label{two}\n", "a.tex", ["no-such-label"]),
        (r"See \eqref{eq:one} on \pageref{LastPage}, and \figref{plot}.", "a.tex", []),
        (r"See \eqref{eq:two}. \input{appendix}", "a.tex", []),
        (r"See \eqref{eq:two}.", "a.md", ["no-such-label"]),
    ],
)
def test_a_reference_to_no_label(codes, prose, name, expected):
    assert codes(r"\begin{equation} 1 + 1 = 2 \label{eq:one} \end{equation}" + f"\n\n{prose}", name) == expected


def test_a_typed_number_that_no_line_has(codes):
    text = "$$ 1 + 1 = 2 \\tag{1} $$\n\nBy (%s), we get\n$$ 2 + 2 = 4 $$"
    assert codes(text % 7, "a.md") == ["no-such-label"]
    assert codes(text % 1, "a.md") == []


def test_a_warning_changes_the_status_only_when_asked(write, command):
    done = command("check", "--json", write("a.md", r"$$ 1 \le 2 \ge 0 $$"))
    assert done.status == 0
    assert done.data["warnings"] == done.results["a.md:1:12"]["warnings"] != []
    strict = command("check", "--strict-argument", "a.md")
    assert strict.status == 1
    assert "a.md:1:12: warning: the chain turns round here, ≤ and then ≥" in strict.out
    assert command("check", "--strict-argument", write("b.md", r"$$ 1 \le 2 \le 3 $$")).status == 0


def test_lines_that_rest_on_a_wrong_one(write, command):
    proof = "We have \\[ (a + b)^2 = a^2 + b^2 . \\tag{1} \\]\nSo \\[ 2 (a + b)^2 = 2a^2 + 2b^2 . \\]\n"
    body = REALS + lemma("We have \\[ (a + b)^2 \\ge 0 . \\]\n", proof) + "By (1), \\[ a^2 + b^2 \\ge 0 . \\]"
    done = command("check", "--json", write("a.tex", PREAMBLE + body + "\n\\end{document}"))
    theorem, wrong, consequence, citing = done.results.values()
    assert (wrong["verdict"], wrong["rests_on"], wrong["consequence"]) == ("refuted", [], False)
    assert (consequence["rests_on"], consequence["consequence"]) == ([wrong["id"]], True)
    assert wrong["id"] in theorem["rests_on"]
    assert citing["rests_on"] == [wrong["id"]]
    out = command("check", "a.tex").out
    assert out.count("counterexample") == 1
    assert "1 fault found." in out
    assert f"{wrong['id']}: note: resting on this: " in out
