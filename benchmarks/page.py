"""How the page of a long paper responds in a browser, beside the same paper with a tenth of the links.

    python benchmarks/page.py [LINKS]

One section is judged, and its results stand for those of its copies. It needs chromium and playwright.
"""

import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

from sgdcheck.documents.sources import scan
from sgdcheck.engine.runner import run
from sgdcheck.reports.content.outline import outline
from sgdcheck.reports.page.index import index_page

SECTION = r"""\section{A step}
Let $f: \mathbb{R}^d \to \mathbb{R}$ be $L$-smooth, let $x, z \in \mathbb{R}^d$, and let $0 < \eta \le 1/L$. Then
\begin{align}
  f(x - \eta \nabla f(x)) &\le f(x) - \eta \|\nabla f(x)\|^2 + \frac{L}{2} \|\eta \nabla f(x)\|^2 \\
  &= f(x) - \eta \left(1 - \frac{L \eta}{2}\right) \|\nabla f(x)\|^2 \\
  &\le f(x) - \frac{\eta}{2} \|\nabla f(x)\|^2 \le f(x) , \\
  \|x - \eta \nabla f(x) - z\|^2 &= \|x - z\|^2 - \eta \langle \nabla f(x), x - z \rangle + \eta^2 \|\nabla f(x)\|^2 .
\end{align}
"""

ACTIONS = {
    "open a mark": "location.hash = [...document.querySelectorAll('a.mark')].at(-2).hash",
    "filter": "document.querySelector('input[value=refuted]').click()",
    "show all again": "document.querySelector('input[value=all]').click()",
    "search": "const box = document.querySelector('[type=search]'); box.value = 'langle';"
    "box.dispatchEvent(new Event('input', {bubbles: true}))",
}
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done, 50)))"


def long_page(checked, file, links):
    (page,) = checked.pages
    copies, lines = links // len(page.results), SECTION.count("\n")
    file.write_text(SECTION * copies, encoding="utf-8")
    results = [
        replace(result, id=f"{result.id}+{copy}", line=result.line + copy * lines)
        for copy in range(copies)
        for result in page.results
    ]
    longer = replace(checked, pages=(replace(page, results=tuple(results), source=scan(file)),))
    return index_page(longer, outline(longer), {})


def busy_times(browser, address):
    """The processor time of the tab's main thread, which other programs do not distort."""
    tab = browser.new_page(viewport={"width": 1360, "height": 900})
    session = tab.context.new_cdp_session(tab)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def so_far():
        tab.evaluate(PAINTED)
        return next(
            m["value"] for m in session.send("Performance.getMetrics")["metrics"] if m["name"] == "TaskDuration"
        )

    tab.goto(address, timeout=0)
    times = {"load": so_far()}
    for name, script in ACTIONS.items():
        before = so_far()
        tab.evaluate(f"() => {{ {script} }}")
        times[name] = so_far() - before
    return times


def main(links):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        paper, page = Path(folder, "paper.tex"), Path(folder, "index.html")
        paper.write_text(SECTION, encoding="utf-8")
        checked = run([paper], jobs=0)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for number in (links // 10, links):
            began = time.process_time()
            page.write_text(long_page(checked, paper, number), encoding="utf-8")
            print(f"{number} links: {page.stat().st_size / 1e6:.1f} MB, written in {time.process_time() - began:.1f} s")
            for name, seconds in busy_times(browser, page.as_uri()).items():
                print(f"  {name:16}{1000 * seconds:6.0f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 300)
