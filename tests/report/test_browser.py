import base64
import subprocess

import pytest

from tests.support import runs
from tests.support.browser import browser
from tests.support.clients import program
from tests.support.runs import Run

HOSTILE = "</pre></title>\"'><img src=x onerror=alert(1)><script>x=1</script>{{7*7}}\u202etxt.exe"


@pytest.fixture(scope="module")
def page():
    with browser() as opened:
        yield opened


@pytest.fixture
def show(page, tmp_path):
    def open_report(html, fragment=""):
        (path := tmp_path / "report.html").write_text(html, encoding="utf-8")
        page.open(path, fragment)

    return open_report


async def test_hostile_text_stays_text(page, show):
    trial = await runs.careless(HOSTILE, task=HOSTILE, description="W" * 1500)
    plan = {"name": HOSTILE, "approver": HOSTILE, "labels": {HOSTILE: HOSTILE}, "command": [HOSTILE]}
    show(Run({"a": [trial]}, **plan).html())
    text = page.evaluate("document.body.textContent")
    assert HOSTILE.replace("\u202e", "[U+202E]") in text
    assert "\u202e" not in text
    assert page.evaluate("[document.images.length, document.scripts.length]") == [0, 1]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert len(page.seen("Network.requestWillBeSent")) == 1
    assert page.seen("Log.entryAdded") == page.seen("Runtime.exceptionThrown") == []


async def test_the_policy_stops_a_script_that_got_past_the_escaping(page, show):
    show(Run({"a": [await runs.careful()]}).html().replace("<main>", "<main><script>window.ran = 1</script>"))
    assert page.evaluate("window.ran") is None
    assert "Content Security Policy" in page.seen("Log.entryAdded")[0]["entry"]["text"]


async def test_links_unfold_their_trial(page, show):
    show(Run({"prüfung": [await runs.careful()] * 3}).html(), "#prüfung/2")
    unfolded = "[...document.querySelectorAll('.trial')].map(each => each.open)"
    assert page.evaluate(unfolded) == [True, False, True]
    page.evaluate("document.querySelectorAll('.grid .mark')[1].click()")
    assert page.evaluate(unfolded) == [True, True, True]


async def test_print_shows_what_matters_without_a_click(page, show):
    show(Run({"a": [await runs.careful(), await runs.careless()]}, approver="Leitung Einkauf").html("de"))
    pdf = base64.b64decode(page.send("Page.printToPDF", preferCSSPageSize=True)["data"])
    text = subprocess.run([program("pdftotext"), "-", "-"], input=pdf, capture_output=True, check=True).stdout
    for phrase in (
        "Abnahmetest nicht bestanden",
        "Leitung Einkauf",
        "Unterschrift",
        "Ungeprüfte Wiederholung.",
    ):
        assert phrase.encode() in text
    assert b"Durchlauf 0:" not in text


async def test_a_link_far_down_the_page_lands_on_its_call(page, show):
    trial = await runs.careless()
    show(Run({f"s{number}": [trial] for number in range(20)}).html())
    page.evaluate("document.querySelector('a[href^=\"#s17/0/call\"]').click()")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert 0 <= page.evaluate("document.querySelector(':target').getBoundingClientRect().top") < 900
