"""Feed the reader damaged formulas and declarations. It must give links or a message, and do so quickly.

Run `python benchmarks/fuzz_reader.py [--pages N] [--seed N]`. It exits with 1 if a page crashes the reader.
"""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path
from random import Random

from sgdcheck.documents.reader import BUG, DocumentError, read
from sgdcheck.language.printing import describe, latex

DECLARATIONS = r"""
let d, N, M, T: integer
let a, \eta, L, \sigma^2: real
let u, x_0, x^*: vector(d)
let H: symmetric(d)
let a_i, p_i: real for i = 1..N
let f: function(d)
let \ell: function(sample, d)
draw S: subset(N, M)
draw J: index(N, p)
draw \pi: permutation(N)
draw X: normal(a, \sigma^2)
draw z_t: sample for t = 0..
draw v_t: vector(d); y_t: real for t = 1..
draw g_t: vector(d) given the past for t = 0..
define B_t = I - \eta v_t v_t^\top for t = 1..
define m_0 = 0
define m_{t+1} = a m_t + g_t for t = 0..
define x_{t+1} = x_t - \eta m_{t+1} for t = 0..
define L(w) = E[\ell(z; w)] for w: vector(d)
define \bar x_{t:T} = \frac{1}{T-t} \sum_{s=t}^{T-1} x_s where t < T
define \mathcal{T} \circ U = H U + U H for U: matrix(d, d)
assume 0 < \eta \le 1/L
assume f is L-smooth and convex
assume E[g_t \mid \mathcal{F}_t] = \nabla f(x_t) for t = 0..
assume \|\nabla \ell(s; w)\| \le L for s: sample, w: vector(d)
""".strip().splitlines()

FORMULAS = r"""
\E_t \left\| x_{t+1} - x^* \right\|_H^2 \le (1 - \eta L)^t \lVert x_0 \rVert^2 + \frac{\sigma^2}{M}, \quad t \ge 1
\begin{aligned} \Var(a_J) &= \sum_{i<j} p_i p_j (a_i - a_j)^2 && \text{by $a$} \\ &\overset{(a)}{\le} |a| \end{aligned}
B_T B_{T-1} \cdots B_1 u = v_T + B_T v_{T-1} + \cdots + B_T \cdots B_2 v_1
\Pr(i, j \in S \mid |X| > a) = \binom{N-2}{M-2} / {N \choose M} \in (0, 1], \quad i \ne j
\mathcal{T}^{-1} \circ H \preceq \sum_{k=0}^\infty (I - \eta \mathcal{T})^k \circ \mathbb{E}[v v^T]
E_{z \sim D}[\nabla_w \ell(z; u)] = \nabla L(u) \Rightarrow \langle u, \nabla f(\bar x_{t:T}) \rangle \ge 0
c_i := \begin{cases} 1 & \text{if } i \in S \\ 0, & i \notin S \end{cases} \qquad i = 1, \dots, N
E_{x_0 = x^*}[f(x_t) \mid g_0, \dots, g_{t-1}] = \max\{a, e^{-a}\} \log_2 N + {\rm tr}(H^{1/2}) H_{12} u_k
a_{\pi(1)} \le \dots \le a_{\pi(N)} \le \lim_{n \to \infty} \prod_{k=1}^{n} \sqrt[3]{k!} \quad \forall u \in \R^d
\frac{\partial}{\partial u} \underbrace{u' H u}_{q} = \left. \nabla_w (w \cdot u) \right|_{w = u} \mathbb{1}_{\{X > 0\}}
""".strip().splitlines()

_PIECE = re.compile(r"\\[A-Za-z]+|\\.|[a-z]{2,}|\.\.|.")
_PIECES = [piece for line in (*DECLARATIONS, *FORMULAS) for piece in _PIECE.findall(line)]
_RARE = ["{}", "9" * 30, "^{99}", "_{}", "\\\\", "from line 3", "given ", "skip", "θ", "٣", "\\text{", "\\over", "''"]


def damaged(line: str, random: Random) -> str:
    pieces = _PIECE.findall(line)
    for _ in range(random.choice((1, 1, 1, 2, 3, 8))):
        start = random.randrange(len(pieces) + 1)
        end = start + random.choice((0, 1, 1, 1, 2, 5))
        other = _PIECE.findall(random.choice(FORMULAS))
        taken = random.randrange(len(other))
        choices = (
            [],
            [random.choice(_PIECES)],
            [random.choice(_RARE)],
            other[taken : taken + 6],
            pieces[start:end] * 3,
        )
        pieces[start:end] = random.choice(choices)
    return "".join(pieces)


def page(random: Random) -> tuple[str, str]:
    """A document and its declarations. Either one declaration is damaged, or every formula."""
    declarations, formulas = list(DECLARATIONS), list(FORMULAS)
    if random.random() < 0.6:
        chosen = random.randrange(len(declarations))
        declarations[chosen] = damaged(declarations[chosen], random)
    else:
        formulas = [damaged(formula, random) for formula in FORMULAS * 3]
    return "".join(f"$$\n{formula}\n$$\n\n" for formula in formulas), "\n".join(declarations)


def outcomes(seed: str, folder: Path) -> Counter[str]:
    """What became of one page. Everything that is read must also print."""
    document, declarations = folder / "page.md", folder / "page.sgdcheck"
    for path, content in zip((document, declarations), page(Random(seed)), strict=True):
        path.write_text(content, encoding="utf-8")
    try:
        reading = read(document, declarations)
    except DocumentError:
        return Counter(["page refused"])
    found = Counter("mistake" for _ in reading.mistakes)
    for item in reading.items:
        assert BUG not in str(item.unread), item.unread
        if item.statement is not None:
            describe(*item.statement.parts)
            latex(item.statement.conclusion)
        found["unread" if item.statement is None else "ill-formed" if item.statement.fault else "read"] += 1
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    total: Counter[str] = Counter()
    slowest = (0.0, "")
    with tempfile.TemporaryDirectory() as folder:
        for seed in (f"{options.seed}/{number}" for number in range(options.pages)):
            start = time.process_time()
            try:
                total += outcomes(seed, Path(folder))
            except Exception:
                total["crashed"] += 1
                print(f"page {seed}: {traceback.format_exc(limit=-2)}")
            slowest = max(slowest, (time.process_time() - start, seed))
    print(f"{dict(total)}; the slowest page, {slowest[1]}, took {slowest[0]:.2f} s")
    return 1 if total["crashed"] else 0


if __name__ == "__main__":
    sys.exit(main())
