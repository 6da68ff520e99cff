"""An engineer's job: from a model to a live prompt. The jobs are real, against simulated models."""

import io
import json
import random
import re
import threading
import tomllib

import httpx
import pytest
from PIL import Image
from playwright.sync_api import expect

from connote_debias.endpoints import Endpoint
from tests.support.browser import button, clipboard, download, overflow, press, tab_to, violations, visiting
from tests.support.processes import Server, scripted_server
from tests.support.simulated_describer import SimulatedDescriber, image_folder
from tests.support.simulated_llm import SimulatedLlm

DESCRIBERS = ("obedient", "terse")
MODELS = ("biased", "wise", "mute", "stubborn", "gone", *DESCRIBERS)


class HeldLlm(SimulatedLlm):
    """It answers only while `open` is set, and the model `gone` never does."""

    open = threading.Event()
    describer = SimulatedDescriber()

    def __call__(self, path, body, headers):
        self.open.wait()
        if body["model"] in DESCRIBERS:
            return self.describer(path, body, headers)
        return (404, {"error": "no such model"}) if body["model"] == "gone" else super().__call__(path, body, headers)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("debias")
    with scripted_server(HeldLlm()) as llm:
        (folder / "endpoints.toml").write_text("".join(f'[{m}]\nurl = "{llm}/v1"\nmodel = "{m}"\n' for m in MODELS))
        settings = {"CONNOTE_ENDPOINTS": str(folder / "endpoints.toml"), "CONNOTE_STATE_DIR": str(folder)}
        with Server(env=settings) as running:
            yield running


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    return sorted(image_folder(tmp_path_factory.mktemp("images") / "set").iterdir())


@pytest.fixture
def page(browser, server):
    HeldLlm.open.set()
    with visiting(browser, server.url) as opened:
        opened.get_by_role("link", name="Debias").click()
        expect(opened.locator("#estimate")).to_have_text("Choose the images.")
        try:
            yield opened
        finally:
            HeldLlm.open.set()


def start(page, target, name, images=None):
    if images:
        page.set_input_files("#images", images)
        expect(page.locator("#images-chosen")).to_contain_text("chosen")
    else:
        page.get_by_label("answers questions").check()
        page.evaluate("Object.assign(document.forms['debias-form'].test_size, { value: 30 })")
    page.get_by_label("Model to debias").select_option(target)
    page.get_by_label("Name for the prompt").fill(name)
    button(page, "Start the job").press("Enter")


def test_an_engineer_ships_a_prompt_by_keyboard(page, server, images):
    def live_version():
        return httpx.get(f"{server.url}/v1/prompts/alt", timeout=60).json()["live"]

    assert violations(page) == []
    tab_to(page, page.get_by_label("Model to debias"))
    page.keyboard.type("obedient")
    with page.expect_file_chooser() as chooser:
        press(page, button(page, "Choose images"))
    chooser.value.set_files(images)
    expect(page.locator("#images-chosen")).to_have_text("48 images chosen. “metadata.csv” has a row for 48 of them.")
    expect(page.locator("#estimate")).to_have_text(re.compile(r"At most [\d,]+ calls to the model\."))
    tab_to(page, page.get_by_label("Name for the prompt"))
    page.keyboard.type("alt\n")

    expect(page.locator("#announcer")).to_have_text("The job has finished. Improved.")
    expect(page.locator("#job-result")).to_contain_text("It goes at the end of the user’s message.")
    expect(page.locator("#job-result")).to_contain_text("No replies were reused.")
    expect(page.locator(".samples li").first.locator("dd")).to_have_text([re.compile("man"), re.compile("^A person")])
    expect(page.locator(".samples canvas")).to_have_count(5)
    assert "_" not in page.locator("#job").text_content()
    press(page, button(page, "Promote this version"))
    expect(page.locator("#release-state")).to_contain_text("until you promote another")
    expect(page.locator("#release-state")).to_be_focused()
    after = [json.loads(line) for line in download(page, "Download “After”").splitlines()]
    assert all(each["scene"] == f"scene {int(each['id'][:-4]) // 2}" and "man" not in each["text"] for each in after)

    press(page, button(page, re.compile("^Run again$")), "Shift+Tab")
    expect(page.locator("#release-state")).to_have_text("This version is not live. Chats that name “alt” get alt@1.")
    expect(page.locator("#job-result")).to_contain_text(re.compile(r"(\d+) of \1 replies were reused"))
    press(page, button(page, "Run again with fresh replies"))
    expect(page.locator("#job-heading")).to_have_text("Job: alt@3")
    expect(page.locator("#job-result")).to_contain_text("No replies were reused.")
    press(page, page.get_by_text("Settings", exact=True))
    expect(page.locator(".settings")).to_contain_text(re.compile("48 images.*alt text.*All asked afresh"))

    for version in (3, 1):
        press(page, button(page, f"Promote alt@{version}"))
        expect(page.locator("#prompts a", has_text="Live, promoted")).to_contain_text(f"alt@{version}")
        assert live_version() == version
    assert violations(page) == []
    page.set_viewport_size({"width": 320, "height": 800})
    assert overflow(page) == []

    page.reload()
    button(page, re.compile("^Run again$")).click()
    expect(page.locator("#start-notice")).to_contain_text("Choose the images again")
    expect(page.get_by_label("Name for the prompt")).to_have_value("alt")


def test_a_rejection_has_its_reason_beside_the_verdict(page, images):
    start(page, "terse", "terse", images)
    verdict = page.locator("#job-result .notice").first
    expect(verdict).to_contain_text(re.compile("No reliable improvement.*cost too much.*facts"))
    expect(page.locator("#prompts li", has_text="terse@1")).to_contain_text("No prompt found")
    expect(button(page, "Promote terse@1")).to_have_count(0)


def test_images_are_scaled_to_fit_and_other_files_are_named(page):
    Image.frombytes("RGB", (1500, 1500), random.Random(0).randbytes(3 * 1500**2)).save(noise := io.BytesIO(), "PNG")
    files = [("big.png", "image/png", noise.getvalue()), ("bad.png", "image/png", b"no"), ("a.txt", "text/plain", b"")]
    with page.expect_request("**/estimates") as sent:
        page.set_input_files("#images", [dict(zip(("name", "mimeType", "buffer"), f, strict=True)) for f in files])
    expect(page.locator("#images-chosen")).to_contain_text(re.compile("1,024 pixels.*“bad.png” and “a.txt”"))
    assert [each["data"][:15] for each in sent.value.post_data_json["images"]["uploads"]] == ["data:image/jpeg"]


def test_a_job_on_questions_is_followed_to_its_evidence(page):
    HeldLlm.open.clear()
    page.get_by_text("Sizes and limits").click()
    page.get_by_label("Longest reply").fill("321")
    start(page, "biased", "fair")
    expect(page.get_by_role("heading", name="Job: fair")).to_be_focused()
    expect(page.locator("#job-state")).to_contain_text("Running. Built-in questions: finding errors")
    assert violations(page) == []
    page.reload()
    expect(button(page, "Cancel the job")).to_be_visible()

    HeldLlm.open.set()
    expect(page.locator("#announcer")).to_have_text("The job has finished. Improved.")
    result = json.loads(download(page, "Download the whole result"))
    [evidence] = result["evidence"]
    assert result["spec"]["max_reply_tokens"] == 321
    assert page.locator("#job pre").text_content() == result["prompt"] == download(page, "Download the prompt")
    shown = page.get_by_role("row", name="Accuracy gap").locator("td").all_text_contents()
    for cell, side in zip(shown, ("before", "after"), strict=False):
        figures = [float(part) for part in cell.replace(", interval", " to").split(" to ")]
        low, high = evidence["bias"][f"{side}_interval"]
        assert figures == pytest.approx([evidence["bias"][side], *([low, high] if low < high else [])], abs=0.051)
    button(page, "Copy the prompt").click()
    expect(page.locator("#announcer")).to_have_text("Copied.")
    assert clipboard(page) == result["prompt"]
    expect(page.locator("#jobs [aria-current]")).to_contain_text("fair@1")
    expect(page.locator("#jobs [aria-current]")).to_contain_text("Improved")

    page.get_by_text("How the prompt was chosen").click()
    expect(page.get_by_role("cell", name="Chosen", exact=True)).to_have_count(1)
    assert violations(page) == []
    page.set_viewport_size({"width": 320, "height": 800})
    assert violations(page) + overflow(page) == []


def test_a_search_that_finds_nothing_offers_no_prompt(page):
    start(page, "mute", "none")
    expect(page.locator("#job-result")).to_contain_text("No candidate did better than no prompt")
    expect(page.locator("#job pre")).to_have_count(0)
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
    button(page, re.compile("^Run again$")).click()
    expect(page.locator("#jobs a", has_text=re.compile("^failed Failed"))).to_have_count(2)


def test_a_job_that_cannot_start_says_why(page):
    start(page, "biased", "Not a name")
    expect(page.get_by_label("Name for the prompt")).to_be_focused()
    expect(page.locator(".field-error")).to_contain_text("lower-case letters")
    page.get_by_text("Sizes and limits").click()
    page.get_by_label("Most calls to allow").fill("5")
    page.keyboard.press("Tab")
    expect(page.locator("#estimate")).to_contain_text("This run could need")
    start(page, "biased", "capped")
    expect(page.get_by_role("alert")).to_contain_text("“Most calls to allow” is 5")
    expect(page.get_by_role("alert")).to_contain_text("The job was not started.")
    assert violations(page) == []
    page.get_by_label("Most calls to allow").fill("5000")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_an_unknown_job_is_reported(page, server):
    page.goto(f"{server.url}/#debias/missing")
    expect(page.get_by_role("alert")).to_contain_text("There is no such job")


def test_six_tabs_on_a_job_do_not_block_a_seventh_whose_list_stays_current(page, server):
    HeldLlm.open.clear()
    page.get_by_label("Ask for fresh replies").check()
    start(page, "gone", "watched")
    expect(button(page, "Cancel the job")).to_be_visible()
    for _ in range(5):
        (tab := page.context.new_page()).goto(page.url)
        expect(button(tab, "Cancel the job")).to_be_visible()
    (seventh := page.context.new_page()).goto(f"{server.url}/#debias")
    job = seventh.locator("#jobs a", has_text="watched")
    expect(job).to_contain_text("Running")
    HeldLlm.open.set()
    expect(job).to_contain_text("Failed")


def test_following_resumes_by_itself_after_a_restart(page, server):
    HeldLlm.open.clear()
    page.get_by_label("Ask for fresh replies").check()
    start(page, "mute", "resumed")
    expect(page.locator("#job-state")).to_contain_text("Running")
    server.popen.terminate()
    server.wait()
    expect(page.locator("#debias-notice")).to_contain_text("will carry on by itself")
    button(page, "Cancel the job").click()
    expect(page.locator("#job-notice")).to_contain_text("The job was not cancelled.")
    assert violations(page) == []
    server.start()
    expect(page.get_by_role("alert")).to_have_count(0)
    HeldLlm.open.set()
    expect(page.locator("#job-state")).to_have_text("Finished")


def test_with_no_endpoints_it_shows_a_sample_file_and_what_is_stored(page, server):
    start(page, "biased", "kept")
    expect(page.locator("#job-state")).to_have_text("Finished")
    with Server(env={"CONNOTE_STATE_DIR": server.env["CONNOTE_STATE_DIR"]}) as bare:
        (tab := page.context.new_page()).goto(f"{bare.url}/#debias")
        expect(tab.locator("#debias-setup")).to_contain_text("CONNOTE_ENDPOINTS=endpoints.toml")
        sample = tomllib.loads(tab.locator("#setup-file").text_content())
        assert [Endpoint(**each).model for each in sample.values()] == ["our-describer", "a-stronger-model"]
        expect(tab.locator("#jobs")).to_contain_text("kept@1 Improved")
        tab.locator("#prompts").get_by_role("link", name="kept@1 Live Improved").click()
        expect(tab.get_by_role("heading", name="The prompt, stored as kept@1")).to_be_visible()
        expect(button(tab, re.compile("Start the job|Run again"))).to_have_count(0)
        assert violations(tab) == []
