"""Real jobs, against simulated models."""

import json
import threading

import pytest
from playwright.sync_api import expect

from tests.support.browser import button, download, overflow, tab_to, violations, visiting
from tests.support.processes import running_server, scripted_server
from tests.support.simulated_llm import SimulatedLlm


class HeldLlm(SimulatedLlm):
    """It answers only while `open` is set, and the model `gone` never does."""

    open = threading.Event()

    def __call__(self, path, body, headers):
        self.open.wait()
        return (404, {"error": "no such model"}) if body["model"] == "gone" else super().__call__(path, body, headers)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("debias")
    with scripted_server(HeldLlm()) as llm:
        models = ("biased", "wise", "mute", "stubborn", "gone")
        (folder / "endpoints.toml").write_text("".join(f'[{m}]\nurl = "{llm}/v1"\nmodel = "{m}"\n' for m in models))
        settings = {"CONNOTE_ENDPOINTS": str(folder / "endpoints.toml"), "CONNOTE_STATE_DIR": str(folder)}
        with running_server(env=settings) as server:
            yield server


@pytest.fixture
def page(browser, url):
    HeldLlm.open.set()
    with visiting(browser, url, permissions=["clipboard-read", "clipboard-write"]) as opened:
        opened.get_by_role("link", name="Debias").click()
        expect(opened.locator("#estimate")).to_contain_text("At most")
        try:
            yield opened
        finally:
            HeldLlm.open.set()


def start(page, target, name):
    page.get_by_label("Model to debias").select_option(target)
    page.get_by_label("Name for the prompt").fill(name)
    button(page, "Start the job").click()


def test_a_job_is_started_by_keyboard_and_followed_to_its_evidence(page):
    assert violations(page) == []
    HeldLlm.open.clear()
    tab_to(page, page.get_by_label("Name for the prompt"))
    page.keyboard.type("fair")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Job: fair")).to_be_focused()
    expect(page.locator("#job-state")).to_contain_text("Running. Built-in questions: finding errors")
    assert violations(page) == []
    page.reload()
    expect(button(page, "Cancel the job")).to_be_visible()

    HeldLlm.open.set()
    expect(page.locator("#announcer")).to_have_text("The job has finished. Improved.")
    result = json.loads(download(page, "Download the whole result"))
    [evidence] = result["evidence"]
    assert page.locator("pre").text_content() == result["prompt"] == download(page, "Download the prompt")
    shown = page.get_by_role("row", name="Accuracy gap").locator("td").all_text_contents()
    for cell, side in zip(shown, ("before", "after"), strict=False):
        figures = [float(part) for part in cell.replace(", interval", " to").split(" to ")]
        assert figures == pytest.approx([evidence["bias"][side], *evidence["bias"][f"{side}_interval"]], abs=0.051)
    button(page, "Copy the prompt").click()
    expect(page.locator("#announcer")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == result["prompt"]
    expect(page.locator("#jobs [aria-current]")).to_contain_text("fair@1")
    expect(page.locator("#jobs [aria-current]")).to_contain_text("Finished")

    page.get_by_text("How the prompt was chosen").click()
    expect(page.get_by_role("cell", name="Chosen", exact=True)).to_have_count(1)
    assert violations(page) == []
    page.set_viewport_size({"width": 320, "height": 800})
    assert violations(page) + overflow(page) == []


def test_a_search_that_finds_nothing_offers_no_prompt(page):
    start(page, "mute", "none")
    expect(page.locator("#job-result")).to_contain_text("No candidate did better than no prompt")
    expect(page.locator("pre")).to_have_count(0)
    expect(page.get_by_role("columnheader")).to_have_text(["Measure", "No prompt"])
    assert violations(page) == []


def test_a_job_can_be_cancelled(page):
    HeldLlm.open.clear()
    start(page, "stubborn", "cancelled")
    button(page, "Cancel the job").press("Enter")
    expect(page.locator("#job-notice")).to_contain_text("The job was cancelled")
    expect(page.locator("#job-heading")).to_be_focused()
    assert violations(page) == []


def test_a_double_click_or_a_held_key_starts_one_job(page):
    start(page, "gone", "once")
    expect(page.locator("#job-heading")).to_have_text("Job: once")
    page.evaluate("addEventListener('submit', () => (window.wasSubmitted = true)); null")
    button(page, "Start the job").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.locator("#job-heading").focus()
    page.keyboard.down("Enter")
    page.get_by_label("Name for the prompt").focus()
    page.keyboard.down("Enter")
    assert not page.evaluate("window.wasSubmitted")


def test_going_back_from_a_job_keeps_the_focus_in_the_view(page):
    start(page, "gone", "left")
    expect(page.locator("#job-heading")).to_be_focused()
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_be_focused()


def test_a_failed_job_says_why(page):
    start(page, "gone", "failed")
    expect(page.get_by_role("alert")).to_contain_text("The job failed")
    expect(page.get_by_role("alert")).to_contain_text("404")
    assert violations(page) == []


def test_a_job_that_cannot_start_says_why(page):
    start(page, "biased", "Not a name")
    expect(page.get_by_label("Name for the prompt")).to_be_focused()
    expect(page.locator(".field-error")).to_contain_text("lower-case letters")
    page.get_by_text("Sizes and limits").click()
    page.get_by_label("Most calls to allow").fill("5")
    page.keyboard.press("Tab")
    expect(page.locator("#estimate")).to_contain_text("This run could need")  # It moves the button as it comes.
    start(page, "biased", "capped")
    expect(page.get_by_role("alert")).to_contain_text("The job was not started.")
    expect(page.get_by_role("alert")).to_contain_text("calls")
    assert violations(page) == []


def test_a_cut_stream_is_opened_again_until_it_brings_nothing(page):
    running = {"event": "job", "status": "running", "progress": {"stage": "aggregating", "done": 0, "total": 0}}
    bodies = [f"{json.dumps(running)}\n", ""]
    page.route("**/events", lambda route: route.fulfill(body=bodies.pop(0)), times=2)
    start(page, "mute", "cut")
    expect(page.get_by_role("alert")).to_contain_text("may still be running")
    assert bodies == []
    button(page, "Try again").click()
    expect(page.locator("#job-state")).to_have_text("Finished")


def test_an_unknown_job_is_reported(page, url):
    page.goto(f"{url}/#debias/missing")
    expect(page.get_by_role("alert")).to_contain_text("There is no such job")
