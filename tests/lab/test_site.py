"""The exported site, opened from its files in a browser that has no network."""

import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from nrlib.storage.files import NOTEBOOKS

NAMES = sorted(path.stem for path in NOTEBOOKS.glob("*.ipynb"))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    export = subprocess.run([sys.executable, "-m", "nrlib", "export", "--out", folder], capture_output=True, text=True)
    assert (export.returncode, export.stderr) == (0, "")  # Sphinx warns of a link that it cannot place
    return folder


@pytest.fixture
def page(browser):
    with browser.new_context(offline=True) as context:
        failed = []
        context.on("requestfailed", lambda request: failed.append(request.url))
        yield context.new_page()
        assert not [url for url in failed if not url.startswith("file:")]


def test_every_notebook_has_a_page_with_its_figures(site):
    pages = sorted((site / "notebooks").glob("*.html"))
    assert [page.stem for page in pages] == NAMES
    assert all("<img" in page.read_text(encoding="utf-8") for page in pages)


def test_every_link_and_picture_arrives(site, page):
    places, links = set(), set()
    for path in site.rglob("*.html"):
        if "_static" not in path.parts:
            page.goto(path.as_uri())
            ids = page.eval_on_selector_all("[id]", "found => found.map(element => element.id)")
            places |= {path.as_uri(), *(f"{path.as_uri()}#{name}" for name in ["", *ids])}
            links |= set(page.eval_on_selector_all("a[href]", "found => found.map(link => decodeURI(link.href))"))
            assert page.eval_on_selector_all("img", "found => found.every(picture => picture.naturalWidth)"), path
    own = {link for link in links if link.startswith("file:")}
    assert (site / "docs/arithmetic.html").as_uri() + "#intervals-and-verdicts" in own
    assert own <= places


def test_next_leads_through_the_course_and_previous_leads_back(site, page):
    page.goto((site / "index.html").as_uri())
    for name in NAMES:
        page.goto(page.locator("a.next-page").evaluate("link => link.href"))
        assert Path(page.url).stem == name
    page.locator("a.prev-page").click()
    expect(page.locator(".sidebar-tree .current-page")).to_contain_text(NAMES[-2][:2])


def test_search_finds_a_page_by_a_word_in_its_text(site, page):
    page.goto((site / "index.html").as_uri())
    page.get_by_placeholder("Search").fill("Nesterov")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results a[href*='docs/training.html']")).to_be_visible()


def test_equations_are_typeset(site, page):
    page.goto((site / "notebooks/05_dg_maml.html").as_uri())
    expect(page.locator("div.math mjx-container").first).to_be_visible()
    expect(page.locator(".math:not(:has(mjx-container)), mjx-merror")).to_have_count(0)
