"""The report and the review, in Chromium."""

import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

from tests.layouts import save
from tests.surveys import LENGTHS, lengths, table, wall

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the page's tests need Chromium on the PATH")
MARKED_PIXELS = """() => {
  const canvas = document.getElementById("lines");
  const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
  return pixels.filter((value, index) => index % 4 === 3 && value).length;
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def tab(browser):
    """Opens a page, which may neither raise an error nor ask another host for anything."""
    context, faults = browser.new_context(viewport=dict(width=1100, height=750)), []

    def open_page(address):
        page = context.new_page()
        page.on("pageerror", faults.append)
        own = re.compile(r"file:|data:|http://127\.0\.0\.1:")
        page.on("request", lambda request: own.match(request.url) or faults.append(request.url))
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert not faults


@pytest.fixture(autouse=True)
def results(survey):
    wide = wall(1)
    wide[36:44, 20:220] = 16
    photos = {"deck/<b>é.png": wall(), "pier/b.png": wide, "pier/c.png": np.full_like(wide, 160)}
    for name, photo in photos.items():
        save(Path("in", name), photo)
    survey("in", "--mm-per-px=1", "--width-classes=3,6")


class Server:
    def __init__(self):
        command = [sys.executable, "-m", "crack_mm", "review", "out", "--no-browser"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.link = self.process.stdout.readline().split()[-1]

    def stop(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        self.process.communicate()


@pytest.fixture
def serve():
    servers = []
    yield lambda: servers.append(Server()) or servers[-1]
    for server in servers:
        server.process.kill()


def report():
    return Path("out/report.html").absolute().as_uri()


def on_screen(page, x, y):
    box, (left, top) = (
        page.locator("#stage").bounding_box(),
        page.evaluate(f"stage.toScreen([{x}, {y}])"),
    )
    return box["x"] + left, box["y"] + top


def click(page, *points):
    for point in points:
        page.mouse.click(*on_screen(page, *point))


def shown_lengths(page):
    return [int(text.split()[1]) for text in page.locator("#crack-list li").all_inner_texts()]


def saved(page):
    expect(page.locator("#status")).to_have_text("Saved.")


def first_column(page, section):
    return page.locator(f"#{section} tbody td:first-child").all_inner_texts()


@pytest.mark.parametrize("single", [False, True])
def test_the_headline_leads_to_its_crack_in_the_viewer(tab, cli, single):
    if single:
        cli("report", "out", "sent/r.html")
        shutil.rmtree("out")
    page = tab(Path("sent/r.html").absolute().as_uri() if single else report())
    page.get_by_role("link", name="at the widest").click()
    expect(page.locator("#photo-name")).to_contain_text("pier/b.png")
    expect(page.locator("#crack-list [aria-pressed=true]")).to_contain_text("8.0 ± 0.8 mm")
    page.wait_for_function("stage.layers[0]?.image.naturalWidth === 240")
    assert page.evaluate(MARKED_PIXELS) > 1000
    page.keyboard.press("m")
    assert page.evaluate(MARKED_PIXELS) == 0
    page.keyboard.press("n")
    expect(page.locator("#photo-name")).to_contain_text("deck/<b>é.png")
    page.keyboard.press("p")
    page.keyboard.press("Escape")
    expect(page.locator("#viewer")).to_be_hidden()


def test_the_viewer_zooms_and_pans_with_a_true_scale_bar(tab):
    page = tab(report() + "#photo=0")
    start, zoom = on_screen(page, 100, 100), page.evaluate("stage.zoom")
    page.mouse.move(*start)
    page.mouse.wheel(0, -120)
    page.wait_for_function(f"stage.zoom > {zoom}")
    assert on_screen(page, 100, 100) == pytest.approx(start, abs=1)
    page.mouse.down()
    page.mouse.move(start[0] + 40, start[1] + 30, steps=2)
    page.mouse.up()
    page.keyboard.press("ArrowLeft")
    assert on_screen(page, 100, 100) == pytest.approx((start[0] + 100, start[1] + 30), abs=1)
    bar = page.locator("#scale-bar")
    drawn = on_screen(page, int(bar.inner_text().split()[0]), 0)[0] - on_screen(page, 0, 0)[0]
    assert bar.bounding_box()["width"] == pytest.approx(drawn, abs=1)


def test_tables_sort_and_filter_and_fit_a_phone(tab):
    page = tab(report())
    assert first_column(page, "photos") == ["pier/b.png", "deck/<b>é.png", "pier/c.png"]
    page.locator("#photos").get_by_role("button", name="Photo").click()
    assert first_column(page, "photos") == ["deck/<b>é.png", "pier/b.png", "pier/c.png"]
    page.get_by_role("link", name="3 to 6").click()
    expect(page.locator("#cracks tbody td:first-child")).to_have_text(["deck/<b>é.png, 1"])
    page.get_by_role("link", name="pier", exact=True).click()
    expect(page.locator("#photos tbody tr")).to_have_count(2)
    page.get_by_label("Name").fill("C.PNG")
    assert first_column(page, "photos") == ["pier/c.png"]
    page.set_viewport_size(dict(width=390, height=750))
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_printing_drops_no_photo(tab, survey):
    for seed in range(60):
        save(Path(f"in/more/{seed}.png"), wall(seed + 9))
    survey("in")
    page = tab(report())
    page.evaluate("window.print = () => {}; printReport()")
    page.pdf(path="printed.pdf")
    text = "".join(sheet.extract_text() for sheet in PdfReader("printed.pdf").pages)
    assert text.count(".png: not reviewed") == 62


def test_each_correction_survives_a_kill_and_can_be_undone(tab, serve):
    def reject(page):
        click(page, (120, 40))
        page.keyboard.press("r")

    def confirm(page):
        page.keyboard.press("]")
        page.get_by_role("button", name="Confirm").click()

    def draw(page):
        page.get_by_role("button", name="Draw a crack").click()
        page.mouse.move(*on_screen(page, 30, 140))
        page.mouse.down()
        page.mouse.move(*on_screen(page, 105, 140), steps=5)
        page.mouse.up()
        page.keyboard.press("Enter")

    def leave_out(page):
        page.keyboard.press("l")
        click(page, (160, 80), (200, 80), (200, 120), (160, 120))
        page.get_by_role("button", name="Finish").click()

    def scale(page):
        page.keyboard.press("s")
        click(page, (20, 20), (220, 20))
        page.keyboard.type("400\n")

    def check(page):
        page.get_by_role("button", name="Mark as checked").click()

    steps = {
        reject: [120],
        confirm: [120],
        draw: [120, 80],
        leave_out: [100, 80],
        scale: [200, 160],
        check: [200, 160],
    }
    server = serve()
    page = tab(server.link + "#photo=0")
    for correct, expected in steps.items():
        page.evaluate("review.requests")
        correct(page)
        saved(page)
        server.stop()
        server = serve()
        page = tab(server.link + "#photo=0")
        assert shown_lengths(page) == pytest.approx(expected, abs=2), correct
    assert "Not reviewed" not in page.locator("#crack-list").inner_text()
    assert lengths("deck/<b>é.png") == pytest.approx(expected, abs=2)
    page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="checked by a person")).to_contain_text("1")
    page.get_by_role("link", name="deck/<b>é.png", exact=True).click()
    for _ in steps:
        page.get_by_role("button", name="Undo").click()
        saved(page)
    server.stop(signal.SIGTERM)
    assert lengths("deck/<b>é.png") == LENGTHS
    assert table("images")[0]["corrected"] == "False"


def test_two_tabs_lose_nothing(tab, serve):
    server = serve()
    first, second = (tab(server.link + "#photo=0") for _ in range(2))
    for page in (first, second):
        page.evaluate("review.requests")
    for page, row, key in ((first, 40, "r"), (second, 100, "c")):
        click(page, (120, row))
        page.keyboard.press(key)
        saved(page)
    first.keyboard.press("k")
    expect(first.locator("#status")).to_contain_text("changed elsewhere")
    server.stop(signal.SIGTERM)
    assert [(row["length"], row["reviewed"]) for row in table()][:1] == [("120.0", "True")]
    first.keyboard.press("k")
    expect(first.locator("#status")).to_contain_text("Not saved")
