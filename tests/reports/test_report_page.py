"""The page, in a real browser."""

import re
import shutil
from dataclasses import replace

import pytest

from sgdcheck.engine.judge import judge
from sgdcheck.engine.loading import load
from sgdcheck.engine.options import Options
from sgdcheck.engine.results import Run
from sgdcheck.engine.tasks import assemble, unjudged
from sgdcheck.reports.content.outline import outline
from sgdcheck.reports.page.index import index_page

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on the PATH")
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=chromium, args=[*QUIET, "--disable-sync", "--no-first-run"])
        yield launched
        launched.close()


@pytest.fixture
def tab(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 800}, offline=True)
    context.set_default_timeout(120_000)  # only a backstop
    yield context.new_page()
    context.close()


@pytest.fixture
def page(tab, users_report):
    tab.goto((users_report / "index.html").as_uri())
    return tab


REPORTS = ["users_report", "bundled_report", "notes_report", "paper_report", "note_report"]
PHONE = {"width": 360, "height": 740}

# The formulas that reach past the box that they scroll in, or past the page.
CUT_OFF = """() => [...document.querySelectorAll("math")].filter((math) => {
  const box = math.closest(".display, .formula, li, p, body");
  return !math.closest(".scrolls") && math.getBoundingClientRect().right > box.getBoundingClientRect().right + 2;
}).map((math) => math.textContent)"""


def judged_if_quick(task):
    is_quick = task.question.erratum or (task.question.headline and task.question.id.startswith("minibatch."))
    return judge(task, Options(narrate=True)) if is_quick else unjudged(task)


@pytest.fixture(scope="module")
def notes_report(tmp_path_factory):
    """Every statement of the two bundled notes. Only the errata are judged, and the main results on mini-batches."""
    sources, _ = load((), Options())
    pages = [
        replace(source.page, results=assemble(source.tasks, [judged_if_quick(task) for task in source.tasks]))
        for source in sources
        if source.page.chapter.name.endswith(("minibatch", "least_squares"))
    ]
    run, folder = Run(pages=tuple(pages)), tmp_path_factory.mktemp("notes")
    (folder / "index.html").write_text(index_page(run, outline(run), {}), encoding="utf-8")
    return folder


@pytest.fixture
def paper(tab, paper_report):
    tab.goto((paper_report / "index.html").as_uri())
    return tab


def titles(page):
    return page.locator("article:visible h4").all_text_contents()


def pages_of(folder):
    return sorted(folder.rglob("*.html"))


@pytest.mark.parametrize("report", REPORTS)
def test_each_page_asks_for_nothing_typesets_everything_and_fits(tab, request, report):
    requests, complaints = [], []
    tab.on("request", lambda made: requests.append(made.url))
    tab.on("console", lambda message: complaints.append(message.text))  # a blocked request shows here
    tab.on("pageerror", complaints.append)
    addresses = [file.as_uri() for file in pages_of(request.getfixturevalue(report))]
    for address in addresses:
        tab.goto(address)
        tab.evaluate("document.querySelector('[name=unfold]')?.click()")
        # So that all the cards of a document are laid out, after its text.
        tab.evaluate("document.documentElement.classList.remove('scripted')")
        tab.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        assert tab.locator("math").count() > 20
        assert tab.locator(".untypeset").count() == 0
        assert tab.evaluate("document.fonts.ready.then(fonts => [...fonts].map(font => font.status))") == ["loaded"]
        assert tab.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        links = tab.eval_on_selector_all("a[href^='#']", "links => links.map(a => a.getAttribute('href').slice(1))")
        ids = tab.eval_on_selector_all("[id]", "targets => targets.map(target => target.id)")
        assert set(links) <= set(ids)
        assert len(ids) == len(set(ids))
        for width in (1280, PHONE["width"]):
            tab.set_viewport_size({"width": width, "height": 800})
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
            assert tab.evaluate(CUT_OFF) == []
        tab.evaluate("document.querySelectorAll('pre, code, merror').forEach(quoted => quoted.remove())")
        assert re.findall(r"\\[A-Za-z]+|[_^]\{|\*\*|`\w+` is", tab.inner_text("body")) == []
    assert [url for url in requests if not url.startswith("data:")] == addresses
    assert complaints == []


def test_the_first_screen_gives_the_finding(page, users_run):
    header = page.locator("header")
    assert header.bounding_box()["height"] < 800
    assert header.locator(".finding").inner_text() == (
        "The main result is proved. 1 statement is wrong. There are 2 errata; 1 changes a conclusion. "
        "1 statement could not be checked."
    )
    assert header.locator(".counts b").all_inner_texts() == [str(count) for count in users_run.counts.values()]
    assert header.locator(".errata a").all_inner_texts() == ["Line 8, column 14", "A grave `one`", "A slip"]


def test_the_counts_say_why_they_exceed_the_errata(page):
    assert "2 errata account for 3 that fail" in page.inner_text("header")


def test_the_filter_shows_one_verdict(page):
    everything = titles(page)
    expected = {
        "proved": ["The correction"],
        "refuted": ["A grave `one`", "It spreads"],
        "ill-formed": ["A slip"],
        "unchecked": ["[No instance](missing.html)"],
        "all": everything,
    }
    for verdict, shown in expected.items():
        page.check(f"input[value={verdict}]")
        assert titles(page) == shown
    assert len(everything) == 5


def test_the_search_finds_words_and_latex(page):
    page.get_by_label("Search").fill("transpose IS missing")
    assert titles(page) == ["A slip"]
    assert page.inner_text("output") == "1 of 7"
    page.get_by_label("Search").fill(r"a \ge 0")
    assert titles(page) == ["[No instance](missing.html)"]


def test_a_link_reaches_a_claim_that_the_filter_hides_and_there_is_a_way_back(page):
    page.check("input[value=refuted]")
    page.locator(".correction a").click()
    page.get_by_role("button", name="Back to: A grave").click()
    page.locator(".back").wait_for(state="hidden")
    assert page.url.endswith("#mine.no-correction")
    assert "The correction" in titles(page)
    page.check("input[value=ill-formed]")
    assert titles(page) == ["A slip"]


def test_an_erratum_is_worked_through(page):
    card = page.locator("article", has=page.get_by_role("heading", name="A grave"))
    assert "line 9" in card.locator(".place").inner_text()
    assert "Left side" in card.locator(".failure").inner_text()
    assert "proved" in card.locator(".correction").inner_text()


def test_a_users_words_stay_text(page):
    assert page.title() == "A check of 2 files"
    assert page.locator("img").count() == 0
    text = page.inner_text("main")
    assert '<script>document.title = "owned"</script>' in text
    assert '<img src="missing.png"' in text
    assert "prices of $5 and $6" in text


def test_print_keeps_the_claims_and_the_wrong_links_and_drops_the_controls(page):
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4, less the margins
    assert not page.locator(".filter").is_visible()
    assert titles(page)[5:] == ["line 8"]
    assert page.evaluate(CUT_OFF) == []


def test_the_dark_theme_is_light_on_dark(page):
    colours = "['color', 'backgroundColor'].map(name => getComputedStyle(document.documentElement)[name])"
    page.emulate_media(color_scheme="dark")
    ink, ground = (int(re.findall(r"\d+", colour)[1]) for colour in page.evaluate(colours))
    assert ground < 50 < 200 < ink


def test_the_first_tab_stop_skips_to_the_content(page):
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.tagName") == "MAIN"


def test_a_lesson_opens_as_a_page_with_its_notebook_to_download(tab, bundled_report):
    tab.goto((bundled_report / "index.html").as_uri())
    tab.get_by_role("link", name="Mini-batch variance and the finite").click()
    assert tab.locator("h1").inner_text() == "Mini-batch variance and the finite population correction"
    assert tab.locator("img").count() == 2
    assert "minus half the squares" in tab.text_content("main")
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download the notebook").click()
    beside = bundled_report / "lessons" / download.value.suggested_filename
    assert download.value.path().read_bytes() == beside.read_bytes()


# The page of a document.


def open_card(page, mark):
    mark.click()
    card = page.locator(f"article.open[id='{mark.get_attribute('href')[1:]}']")
    card.wait_for()
    return card


def test_a_paper_is_shown_as_it_was_written(paper):
    headings = paper.locator(".paper :is(h2, h3, .lead)").all_inner_texts()
    assert headings[:5] == ["A short note on gradient steps", "Abstract", "1 Setting", "Lemma 1 (Descent)", "Proof"]
    text = paper.inner_text(".paper")
    assert "The step (1) lowers" in text
    assert "<script>alert(1)</script> is only text" in text
    assert "A comment" not in text
    assert "in inline formulas" in paper.inner_text(".reading")
    assert titles(paper) == []


def test_a_note_in_markdown_is_too_and_runs_nothing(tab, note_report):
    tab.goto((note_report / "index.html").as_uri())
    assert tab.title() == "note.md"
    assert tab.inner_text(".paper h2 em") == "again"
    assert tab.inner_text(".paper .lead") == "Lemma (The other sign)"
    assert "Unlike (1), this has a slip" in tab.inner_text(".paper")
    assert tab.text_content(".paper pre") == 'print("<b>$a = b$</b>")'
    assert tab.locator(".paper :is(img, script, a:not([href^='#']))").count() == 0
    assert tab.locator(".paper td").count() == 2


def test_a_mark_tells_its_verdict_without_colour(paper):
    signs = "marks => marks.map(mark => [mark.textContent, getComputedStyle(mark, '::after').content[1]].join(''))"
    marks = paper.eval_on_selector_all("a.mark", signs)
    assert marks[:5] == ["≤✓", "≤✓", "=✓", "≤✓", "=✗"]
    assert marks[-1] == "=?"
    assert paper.locator("a.mark.refuted").first.get_attribute("title") == "Line 42: refuted"


@pytest.mark.parametrize("size", [{"width": 1280, "height": 800}, PHONE], ids=["desktop", "phone"])
def test_a_wrong_sign_opens_beside_its_fix_and_counterexample(paper, size):
    paper.set_viewport_size(size)
    mark = paper.locator("a.mark.refuted").first
    card = open_card(paper, mark)
    assert card.locator("h4").inner_text() == "Lemma 2, line 42"
    assert card.locator(".correction .added").all_text_contents() == ["2"]
    assert "Left side" in card.locator(".failure").inner_text()
    assert 0 < card.locator("h4").bounding_box()["y"] < size["height"]
    box = mark.bounding_box()
    assert paper.evaluate("([x, y]) => document.elementFromPoint(x, y).title", [box["x"] + 8, box["y"] + 8])
    assert paper.evaluate(CUT_OFF) == []
    paper.keyboard.press("Escape")
    assert titles(paper) == []


def test_aligned_rows_that_fit_are_not_broken(paper):
    starts = "rows => rows.map(row => [...row.querySelectorAll('math')].map(piece => piece.getBoundingClientRect().x))"
    rows = paper.eval_on_selector_all(".aligned .right", starts)
    assert max(map(len, rows)) > 3
    assert [sorted(row) for row in rows] == rows


def test_a_stop_stays_with_its_formula(paper):
    assert paper.locator(".paper .inline .stopped").first.text_content().endswith(",")


def test_without_scripts_the_cards_follow_the_text(browser, paper_report):
    with browser.new_context(java_script_enabled=False, offline=True) as context:
        tab = context.new_page()
        tab.goto((paper_report / "index.html").as_uri())
        assert len(titles(tab)) == tab.locator("a.mark").count() == 7
        assert "the descent lemma" in tab.locator("article").first.inner_text()


def test_a_card_that_was_never_opened_is_not_parsed_but_is_searched(paper):
    assert paper.locator("article:not(.wrong) math").count() == 0
    paper.get_by_label("Search").fill("notation is not supported")
    assert paper.locator("a.mark:not(.faded)").get_attribute("class") == "mark unchecked"


def test_opening_a_mark_does_not_move_the_text(paper):
    paper.evaluate("document.querySelector('main').scrollIntoView()")
    for mark in paper.locator("a.mark").all()[:2]:
        before = mark.bounding_box()
        open_card(paper, mark)
        assert mark.bounding_box() == before


def test_a_proved_sign_opens_its_steps_each_with_a_reason(paper):
    card = open_card(paper, paper.locator("a.mark").first)
    reasons = card.locator(".proof .why").all_inner_texts()
    assert len(reasons) == card.locator(".proof .formula").count() > 0
    assert "descent lemma" in " ".join(reasons)
    assert not card.locator(".certificate").is_visible()


def test_a_hypothesis_leads_to_its_sentence(paper):
    card = open_card(paper, paper.locator("a.mark").first)
    card.locator(".hypotheses li", has_text="smooth").get_by_role("link", name="line 16").click()
    sentence = "[...CSS.highlights.get('sentence') ?? []].join('').normalize('NFKD').trim()"
    paper.wait_for_selector(".back")
    assert re.fullmatch(r"Let f:.* be L-smooth\.", paper.evaluate(sentence))
    assert card.is_visible()


def test_a_wrong_line_shows_what_rests_on_it(paper):
    card = open_card(paper, paper.locator("a.mark.refuted").first)
    assert paper.locator(".mark.resting").get_attribute("title") == "Line 47: refuted"
    card.get_by_role("link", name="line 47").click()
    paper.locator("article.open", has_text="follows from an earlier line that is wrong: Lemma 2").wait_for()
    assert paper.locator(".review li").count() == 1
    assert paper.inner_text(".review li").endswith("Line 47 rests on it.")


def test_next_goes_through_what_the_filter_shows(paper):
    paper.check("input[value=proved]")
    assert "out of reach" not in paper.inner_text(".paper")
    open_card(paper, paper.locator("a.mark").first)
    paper.get_by_role("button", name="Next").click()
    paper.locator("article.open", has_text="Proof of Lemma 1, line 30").wait_for()
    paper.check("input[value=refuted]")
    assert titles(paper) == []


def test_the_search_finds_a_line_of_a_paper(paper):
    paper.get_by_label("Search").fill("line 31")
    assert paper.locator("a.mark:not(.faded)").get_attribute("title") == "Line 31: proved"


def test_the_summary_is_copied_with_its_formulas_as_latex(paper):
    paper.context.grant_permissions(["clipboard-read", "clipboard-write"])
    paper.get_by_role("button", name="Copy").click()
    paper.get_by_role("button", name="Copied").wait_for()
    opening, first, *_ = paper.evaluate("navigator.clipboard.readText()").split("\n\n")
    assert "Of 7 relations, 4 are proved" in opening
    assert first.startswith(r"1. Lemma 2, line 42: $\|y - z\|^2 = ")
    assert r"- 2 \eta" in first
