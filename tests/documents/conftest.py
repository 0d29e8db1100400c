import pytest

from sgdcheck.documents.reader import read
from sgdcheck.language.printing import text


def understood(item):
    """A link in a few words: the statement, or what is wrong."""
    if item.unread:
        return f"unread at {item.unread.token}: {item.unread.problem}"
    if item.statement.fault:
        return f"ill-formed: {item.statement.fault.message}"
    return text(item.statement.conclusion)


@pytest.fixture
def document(tmp_path):
    """Read a page of Markdown, with a declarations file if one is given. Nothing is inferred unless asked."""

    def read_page(page, side=None, **options):
        path = tmp_path / "page.md"
        path.write_text(page, encoding="utf-8")
        if side is not None:
            options["declarations"] = tmp_path / "page.sgdcheck"
            options["declarations"].write_text(side, encoding="utf-8")
        return read(path, **{"infer": False, **options})

    return read_page


@pytest.fixture
def items(document):
    """The links of some displays under some declarations."""

    def read_displays(declarations, *formulas):
        displays = "".join(f"\n$$\n{formula}\n$$\n" for formula in formulas)
        return document(f"<!-- sgdcheck\n{declarations.strip()}\n-->\n{displays}").items

    return read_displays


@pytest.fixture
def links(items):
    return lambda declarations, *formulas: [understood(item) for item in items(declarations, *formulas)]
