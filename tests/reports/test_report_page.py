"""The page, in a real browser."""

import re
import shutil

import pytest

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
    yield context.new_page()
    context.close()


@pytest.fixture
def page(tab, users_report):
    tab.goto((users_report / "index.html").as_uri())
    return tab


def titles(page):
    return page.locator("article:visible h4").all_inner_texts()


@pytest.mark.parametrize("report", ["users_report", "bundled_report"])
def test_the_page_asks_for_nothing_and_typesets_everything(tab, request, report):
    address = (request.getfixturevalue(report) / "index.html").as_uri()
    requests, complaints = [], []
    tab.on("request", lambda made: requests.append(made.url))
    tab.on("console", lambda message: complaints.append(message.text))  # a blocked request shows here
    tab.on("pageerror", complaints.append)
    tab.goto(address)
    tab.get_by_label("unfold proofs").check()

    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert complaints == []
    assert tab.locator("details:not([open])").count() == 0
    assert tab.locator("math").count() > 20
    assert tab.locator(".untypeset, merror").count() == 0
    assert tab.evaluate("document.fonts.ready.then(fonts => [...fonts].map(font => font.status))") == ["loaded"]
    assert tab.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    tab.evaluate("document.querySelectorAll('pre').forEach(quoted => quoted.remove())")
    assert re.findall(r"\\[A-Za-z]+|[_^]\{", tab.inner_text("body")) == []
    links = tab.eval_on_selector_all("a[href^='#']", "links => links.map(a => a.getAttribute('href').slice(1))")
    assert set(links) <= set(tab.eval_on_selector_all("[id]", "targets => targets.map(target => target.id)"))


def test_the_first_screen_gives_the_finding(page, users_run):
    header = page.locator("header")
    assert header.bounding_box()["height"] < 800
    assert header.locator(".finding").inner_text() == (
        "The main result is proved. 1 statement is wrong. There are 2 errata; 1 changes a conclusion. "
        "1 statement could not be checked."
    )
    assert header.locator(".counts b").all_inner_texts() == [str(count) for count in users_run.counts.values()]
    assert header.locator(".errata a").all_inner_texts() == ["Line 8, column 14", "A grave `one`", "A slip"]


def test_the_filter_shows_one_verdict(page):
    everything = titles(page)
    expected = {
        "proved": ["The correction", "Line 6, column 14"],
        "refuted": ["A grave `one`", "It spreads", "Line 8, column 14"],
        "ill-formed": ["A slip"],
        "unchecked": ["[No instance](missing.html)"],
        "all": everything,
    }
    for verdict, shown in expected.items():
        page.check(f"input[value={verdict}]")
        assert titles(page) == shown
    assert len(everything) == 7


def test_a_link_reaches_a_claim_that_the_filter_hides(page):
    page.check("input[value=refuted]")
    page.locator(".correction a").click()
    assert "The correction" in titles(page)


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


@pytest.mark.parametrize("report", ["users_report", "bundled_report"])
def test_the_page_fits_a_phone(tab, request, report):
    tab.set_viewport_size({"width": 360, "height": 740})
    tab.goto((request.getfixturevalue(report) / "index.html").as_uri())
    tab.get_by_label("unfold proofs").check()
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_print_keeps_the_claims_and_drops_the_controls(page):
    page.emulate_media(media="print")
    assert not page.locator(".filter").is_visible()
    assert len(titles(page)) == 7
