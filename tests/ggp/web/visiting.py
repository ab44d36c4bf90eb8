"""A person at the page, in headless Chromium."""

import contextlib
import shutil

import pytest

from tests.ggp.web.serving import PATIENCE, open_table

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

DESKTOP = {"viewport": {"width": 1000, "height": 640}}


@contextlib.contextmanager
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")
    expect.set_options(timeout=1000 * PATIENCE)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=["--disable-gpu"])


@contextlib.contextmanager
def visiting(browser, site, device=DESKTOP):
    """Afterwards, no script may have failed."""
    with browser.new_context(**device, reduced_motion="reduce") as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(1000 * PATIENCE)
        page.on("pageerror", lambda error: faults.append(error.stack))
        yield Visitor(page, site)
        assert not faults, faults


class Visitor:
    def __init__(self, page, site):
        self.page, self.site = page, site

    def visit(self, place):
        self.page.goto(f"{self.site.base_url}#/{place}")

    def sit(self, game, seats=None, ply=0, **more):
        self.visit(f"game/{open_table(self.site, game, seats, **more)}")
        self.at_ply(ply)

    def at_ply(self, ply):
        self.page.wait_for_selector(f'.board[data-ply="{ply}"]')

    def click(self, *targets, ply=None):
        """With the mouse, on whatever is uppermost there."""
        for target in targets:
            self.page.mouse.click(*self.middle_of(f'.board [data-target="{target}"]'))
        if ply is not None:
            self.at_ply(ply)

    def middle_of(self, selector):
        box = self.page.locator(selector).last.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def use(self, button):
        self.page.get_by_role("button", name=button, exact=True).click()

    def load(self, record):
        with self.page.expect_file_chooser() as chooser:
            self.use("Load")
        chooser.value.set_files({"name": "my.record", "mimeType": "text/plain", "buffer": record})

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def sees(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)

    def counts(self, selector, count):
        expect(self.page.locator(selector)).to_have_count(count)

    @property
    def table(self):
        return self.page.url.rpartition("/")[2]

    def state(self):
        return self.site.get(f"api/tables/{self.table}").json()["state"]

    def played(self):
        return [move for ply in self.state()["history"] for _, move in ply]
