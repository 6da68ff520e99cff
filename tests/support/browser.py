"""Real Chromium, and axe-core to audit what it shows."""

import csv
import io
import shutil
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import scripted_server

_AXE = Path(__file__).parents[1] / "connote_gateway" / "page" / "node_modules" / "axe-core" / "axe.min.js"
_NAMES = ("chromium", "chromium-browser", "google-chrome")
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# It only keeps a broken test from hanging.
_PATIENCE_MS = 60_000
# The default rules, which are WCAG A and AA and best practices, and these that are off by default.
_AUDIT = """async () => {
  const extra = ["color-contrast-enhanced", "target-size", "label-content-name-mismatch", "p-as-heading"];
  const rules = Object.fromEntries(extra.map((rule) => [rule, { enabled: true }]));
  const { violations } = await axe.run({ rules, resultTypes: ["violations"], preload: false });
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}: ${node.failureSummary}`));
}"""


@contextmanager
def chromium():
    """While it is open, Playwright's event loop is running in this thread, and no other can."""
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    if not path:
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*_OFFLINE, "--disable-gpu"])


@contextmanager
def visiting(browser, url, **options):
    """A tab that fails the test if a script fails, the security policy is broken or a request leaves `url`."""
    faults = []

    def note_message(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    with browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options) as context:
        context.set_default_timeout(_PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", note_message)
        page.on("request", lambda request: request.url.startswith(f"{url}/") or faults.append(request.url))
        page.goto(f"{url}/")
        yield page
    assert faults == []


@contextmanager
def prefixing_proxy(url):
    """Offers `url` under a path, which it strips without telling the server."""
    prefix = "/tools/connote"

    def forward(path, body, headers):
        if not path.startswith(f"{prefix}/"):
            return 404, {}
        reply = httpx.request("POST" if body else "GET", url + path.removeprefix(prefix), json=body, timeout=60)
        return reply.status_code, reply.content, {"Content-Type": reply.headers["content-type"]}

    with scripted_server(forward) as proxy:
        yield proxy + prefix


def violations(page):
    """What axe-core finds in the page as it is, in light and in dark."""
    if not _AXE.exists():
        pytest.skip("axe-core is not installed; run: npm ci --prefix tests/connote_gateway/page")
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE.read_text(encoding="utf-8") + "; null")
    found = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        found += [f"{scheme}: {violation}" for violation in page.evaluate(_AUDIT)]
    return found


def overflow(page):
    """A fault, if the page must be scrolled sideways."""
    excess = page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")
    return [f"{excess} pixels too wide"] if excess > 0 else []


def button(page, name):
    return page.get_by_role("button", name=name)


def rate(page, text):
    page.get_by_role("textbox", name="Descriptions").fill(text)
    button(page, "Rate the wording").click()


def asks_before_leaving(page):
    event = "new Event('beforeunload', { cancelable: true })"
    return not page.evaluate(f"dispatchEvent({event})")


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def finished(page):
    """Wait for a run to end well, and return its tally."""
    expect(page.locator("#announcer")).to_contain_text("Finished")
    return page.locator("#tally").inner_text()


def drop(page, *files):
    """Each file is a name and its bytes."""
    page.evaluate(
        """(files) => {
          const dataTransfer = new DataTransfer();
          for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
        }""",
        [[name, list(content)] for name, content in files],
    )


def download(page, name):
    with page.expect_download() as started:
        button(page, name).press("Enter")
    return started.value.path().read_bytes().decode()


def download_rows(page, name):
    return list(csv.DictReader(io.StringIO(download(page, name).removeprefix("\ufeff"))))


def press(page, target, key="Tab"):
    """Reach a control by keyboard, and use it."""
    tab_to(page, target, key)
    page.keyboard.press("Enter")


def tab_to(page, target, key="Tab"):
    """Press `key` until `target` has the focus. Every stop must show that it has, so none may be outside the page."""
    target.wait_for()
    for _ in range(60):
        page.keyboard.press(key)
        assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
        if target.evaluate("(element) => element == document.activeElement"):
            return
    pytest.fail(f"Tab never reached {target}")


def call(page, module, function, calls):
    """Call a function of one of the page's modules with each list of arguments."""
    return page.evaluate(
        "async ([path, name, calls]) => { const module = await import(path);"
        " return calls.map((each) => module[name](...each)); }",
        [f"./static/js/{module}.js", function, calls],
    )
