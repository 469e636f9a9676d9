"""report.html in a real browser."""

import shutil

import pytest
from toys import Linear, attack_given

from wordflip import Run
from wordflip.runs.summary import summarise

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def visit(tab):
    """Opens a page, which may ask for nothing else and log no error."""
    complaints, requests = [], []
    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(error),
        "request": lambda request: requests.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def visit(path):
        tab.goto(path.as_uri())
        assert requests[-1:] == [path.as_uri()]
        return tab

    visit.complaints = complaints
    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (complaints, len(requests)) == ([], 1)


@pytest.fixture
def page(visit, run):
    return visit(run.folder / "report.html")


def listed(page):
    headings = page.locator("#list .about > :first-child").all_text_contents()
    return [int(heading.removeprefix("Row ")) for heading in headings]


def test_the_verdict_comes_first_with_what_it_holds_for(page):
    header = page.inner_text("header")
    assert page.inner_text("h1") == "Word changes flipped the model on 6 of 7 attacked texts."
    for words in ("87.5%", "12.5%", "2.2% to 47.1%", "given substitutes", "meaning not checked"):
        assert words in header
    assert "a proof for those texts alone" in page.inner_text(".outcomes")
    assert "Changing 1 word flips 71.4%" in page.inner_text("main")
    classes = page.locator("table").nth(1).locator("tbody tr").all_inner_texts()
    assert [row.split("\t")[:4] for row in classes] == [
        ["good", "7", "85.7%", "14.3%"],
        ["bad", "1", "100.0%", "0.0%"],
    ]


def test_marks_rebuild_both_texts_and_markup_stays_text(page, run):
    page.click("text=Show the whole text")
    read = """(nodes, dropped) => nodes.map((node) => [...node.childNodes]
        .filter((child) => child.nodeName !== dropped)
        .map((child) => child.textContent).join(""))"""
    records = [run.results[row] for row in listed(page)]
    texts = page.locator("#list .text")
    assert texts.evaluate_all(read, "INS") == [record.original for record in records]
    assert texts.evaluate_all(read, "DEL") == [record.adversarial for record in records]
    assert page.title() == "wordflip: <i>my|model</i>"
    assert page.locator("img, i, ins b, table b").count() == 0
    assert page.locator("script").count() == 2


def test_the_policy_stops_a_script_that_got_in(page, visit):
    page.evaluate(
        """() => document.body.append(Object.assign(
            document.createElement("script"), { textContent: "document.title = 'owned'" }))"""
    )
    assert page.title() != "owned"
    assert "Content Security Policy" in visit.complaints.pop()


def test_search_filter_and_sort(page):
    assert listed(page) == [0, 1, 3, 4, 5, 2]
    page.select_option("#order", "before")
    assert listed(page)[:2] == [5, 4]
    page.select_option("#order", "row")
    for words, rows in [("FINE", [0, 3]), ("cafe\u0301 great", [0]), ("<img", [1]), ("zzz", [])]:
        page.fill("#search", words)
        assert listed(page) == rows
    assert page.inner_text("#count") == "No row matches."
    page.fill("#search", "")
    page.select_option("#label", "bad")
    assert listed(page) == [5]
    page.select_option("#label", "")
    page.select_option("#outcome", "robust")
    assert "none of 2 texts flips" in page.inner_text("#list")
    page.select_option("#outcome", "")
    assert listed(page) == list(range(9))


def test_by_keyboard_alone(page):
    press = page.keyboard.press
    for key in ("Tab", "Tab", "Tab"):  # The link that skips ahead, the table, its first swap.
        press(key)
    assert page.evaluate("document.activeElement.textContent") == "great → fine"
    press("Enter")
    assert listed(page) == [0, 3]
    press("/")
    page.keyboard.type("today")
    assert listed(page) == [0]


def test_on_a_phone_in_the_dark(page):
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate(background) != light
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_25000_rows_are_drawn_a_page_at_a_time(run, visit, tmp_path):
    first = run.results[0]
    records = [first.model_copy(update={"row": n, "queries": 30_000 - n}) for n in range(25_000)]
    manifest = run.manifest.model_copy(update={"rows": len(records)})
    large = Run(manifest, summarise(records, manifest), None, records)
    page = visit(large.to_html(tmp_path / "large.html"))
    page.select_option("#order", "queries")
    page.click("#more")
    assert listed(page) == list(range(24_999, 24_899, -1))
    assert page.inner_text("#count") == "Showing 100 of 25,000."


def test_a_hollow_run_warns_and_is_small(visit, tmp_path):
    rows = [{"premise": "前提", "hypothesis": "很好", "label": "good", "substitutes": {}}]
    attack_given(Linear({}, 2), rows, out=tmp_path)
    page = visit(tmp_path / "report.html")
    assert page.inner_text("h1") == "This run does not show whether the model is robust."
    assert "Nothing could be edited" in page.inner_text("[role=alert]")
    assert "Premise: 前提" in page.inner_text("#list")
    assert (tmp_path / "report.html").stat().st_size < 20_000
