"""Streams that are slow or cut off, a server that stops, requests that fail, API keys and a path prefix."""

import json
import signal
import sys
import threading

import pytest
from playwright.sync_api import expect
from starlette.applications import Starlette
from starlette.routing import Mount

from connote_core.profiling.profiler import Profiler
from connote_core.service.app import Service
from connote_core.service.loader import Loader
from connote_extractor.local import LocalExtractor
from connote_gateway.app import create_app
from tests.support.browser import asks_before_leaving, button, download, finished, rate, tab_to, violations, visiting
from tests.support.fakes import FakeBackend, predictor_on
from tests.support.processes import Server, eventually, running_server, serving

THREE = "A person with a firm jaw.\nA person with freckles.\nA person with long hair."
KEY = "a-key-that-only-this-test-uses"


@pytest.fixture
def slow(browser):
    """A gateway under a prefix, whose model waits at "freckles" until it is let go."""
    let_go = threading.Event()
    backend = FakeBackend(fault=lambda phrases: "freckles" in phrases and let_go.wait())
    loader = Loader(lambda: Profiler(LocalExtractor(), predictor_on(backend)))
    app = create_app(loader, Service())
    outer = Starlette(routes=[Mount("/tools/connote", app)], lifespan=lambda _: app.router.lifespan_context(app))
    with serving(outer) as url, visiting(browser, f"{url}/tools/connote") as page:
        eventually(loader.outcome.done)
        try:
            yield page, let_go
        finally:
            let_go.set()


def test_profiles_are_shown_as_they_come(slow):
    page, let_go = slow
    rate(page, THREE)
    expect(page.locator("#cards mark")).to_have_text(["a firm jaw"])
    expect(page.locator("#tally")).to_have_text("1 of 3 descriptions")
    assert violations(page) == []
    first = page.locator(".card").element_handle()
    let_go.set()
    finished(page)
    expect(page.locator("#cards mark")).to_have_text(["a firm jaw", "freckles", "long hair"])
    assert first.evaluate("(card) => card.isConnected")


def test_a_run_can_be_stopped_and_taken_up_again(slow):
    page, let_go = slow
    rate(page, THREE)
    expect(page.locator(".card")).to_have_count(1)
    button(page, "Stop").press("Enter")
    expect(page.locator("#rate-notice")).to_contain_text("incomplete: 1 of 3")
    expect(page.locator("#results-heading")).to_be_focused()
    assert violations(page) == []
    let_go.set()
    button(page, "Go on").click()
    assert finished(page) == "3 descriptions, 3 attributes"


def test_a_new_run_replaces_one_under_way(slow):
    page, let_go = slow
    rate(page, THREE)
    expect(page.locator(".card")).to_have_count(1)
    rate(page, "A person with a beard.")
    let_go.set()
    assert finished(page) == "1 description, 1 attribute"
    expect(page.locator("#cards mark")).to_have_text(["a beard"])


@pytest.mark.parametrize("of_the_next_line", [0, 40])
def test_a_stream_without_done_is_cut_off(page, of_the_next_line):
    def cut(route):
        first, rest = route.fetch().text().split("\n", 1)
        route.fulfill(body=f"{first}\n{rest[:of_the_next_line]}")

    page.route("**/v1/profiles", cut, times=1)
    rate(page, THREE)
    expect(page.get_by_role("alert")).to_contain_text("The answer was cut off")
    expect(page.get_by_role("alert")).to_contain_text("incomplete: 1 of 3")
    saved = map(json.loads, download(page, "Download JSON Lines").splitlines())
    assert [record.get("error", {}).get("code") for record in saved] == [None, "not_rated", "not_rated"]

    with page.expect_request("**/v1/profiles") as again:
        button(page, "Try again").click()
    assert again.value.post_data_json == {"descriptions": THREE.splitlines()[1:]}
    finished(page)
    expect(page.locator("#cards mark")).to_have_text(["a firm jaw", "freckles", "long hair"])
    expect(page.get_by_role("alert")).to_have_count(0)


@pytest.mark.parametrize(
    ("path", "reply", "words"),
    [
        ("profiles", None, "The server cannot be reached"),
        ("profiles", {"status": 502, "body": "<h1>Bad gateway</h1>"}, "status 502. Nothing was rated."),
        ("profiles", {"status": 429, "json": {"detail": "full"}, "headers": {"Retry-After": "7"}}, "Wait 7 seconds"),
        ("checks", {"status": 503, "json": {"detail": "it is loading"}}, "It is loading. The ratings are complete"),
    ],
)
def test_a_failed_request_says_why_and_can_be_tried_again(page, path, reply, words):
    page.route(f"**/v1/{path}", lambda route: route.fulfill(**reply) if reply else route.abort(), times=1)
    rate(page, THREE)
    expect(page.get_by_role("alert")).to_contain_text(words)
    expect(page.locator("#text")).to_have_value(THREE)
    assert "No description matches" not in page.locator("#results").inner_text()
    button(page, "Try again").click()
    assert finished(page) == "3 descriptions, 3 attributes"


def test_what_a_stopping_server_left_unrated_is_sent_again(browser, tmp_path):
    server = Server(env={"CUES": str(tmp_path), "CONNOTE_DRAIN_SECONDS": "0.1"})
    server.command[:3] = [sys.executable, "-m", "tests.support.cued_model"]
    texts = ["A person with a firm jaw.", *(f"A person with wiry arms, number {each}." for each in range(3))]
    with server, visiting(browser, server.url) as page:
        (tmp_path / "hold").touch()  # People rated the first phrase, so only the others wait for the model.
        rate(page, "\n".join(texts))
        expect(page.locator(".card")).to_have_count(1)
        server.popen.send_signal(signal.SIGINT)
        expect(page.get_by_role("alert")).to_contain_text("The server stopped")
        expect(page.get_by_role("alert")).to_contain_text("The results are incomplete: 1 of 4 descriptions.")
        (tmp_path / "hold").unlink()
        server.wait()

        button(page, "Try again").click()
        expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")
        server.start()
        with page.expect_request("**/v1/profiles") as again:
            button(page, "Try again").click()
        assert again.value.post_data_json == {"descriptions": texts[1:]}
        assert finished(page) == "4 descriptions, 4 attributes"


def test_a_description_that_fails_on_the_server_holds_up_no_other(page):
    def spoil_the_first(route):
        failure = {"event": "error", "index": 0, "error": {"code": "model_error", "detail": "the model failed"}}
        route.fulfill(body="\n".join([json.dumps(failure), *route.fetch().text().splitlines()[1:]]))

    page.route("**/v1/profiles", spoil_the_first, times=1)
    rate(page, "A person with freckles.\nA person with a chiseled jaw.")
    expect(page.get_by_role("alert")).to_contain_text("The model failed. The results are incomplete: 1 of 2")
    expect(page.locator(".card")).to_contain_text(["could not be rated", "an angular jaw"])
    button(page, "Try again").click()
    assert finished(page) == "2 descriptions, 2 attributes"


def test_a_failed_run_keeps_the_earlier_results(page):
    def cut(route):
        route.fulfill(body=route.fetch().text().splitlines()[0])

    rate(page, "A person with a beard.")
    finished(page)
    page.route("**/v1/profiles", lambda route: route.abort(), times=1)
    rate(page, THREE)
    expect(page.get_by_role("alert")).to_contain_text("Nothing was rated. The earlier results are still below.")
    assert json.loads(download(page, "Download JSON Lines"))["text"] == "A person with a beard."

    page.route("**/v1/profiles", cut, times=1)
    button(page, "Try again").click()
    expect(page.get_by_role("alert")).to_contain_text("incomplete: 1 of 3")
    assert violations(page) == []
    button(page, "Go back to the earlier results").click()
    expect(page.locator("#cards mark")).to_have_text(["a beard"])
    expect(page.get_by_role("alert")).to_have_count(0)


def test_leaving_with_unsaved_text_asks_first(page):
    button(page, "Try an example").click()
    assert not asks_before_leaving(page)
    rate(page, THREE)
    finished(page)
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
    expect(page.locator("#text")).to_have_value(THREE)
    download(page, "Download Descriptions CSV")
    assert not asks_before_leaving(page)
    page.get_by_role("link", name="Compare").click()
    page.get_by_label("Wording A").fill("A draft.")
    assert asks_before_leaving(page)


def test_a_request_over_a_limit_names_it(page):
    page.locator("#text").evaluate("(box) => (box.value = 'x\\n'.repeat(10_001))")
    page.get_by_label("a line", exact=True).check()
    button(page, "Rate the wording").click()
    expect(page.get_by_role("alert")).to_contain_text("10,000")
    expect(button(page, "Try again")).to_have_count(0)


def test_a_failed_comparison_says_why(page):
    page.route("**/v1/profiles", lambda route: route.abort(), times=1)
    page.get_by_role("link", name="Compare").click()
    button(page, "Try an example").click()
    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")
    assert violations(page) == []
    button(page, "Try again").click()
    expect(page.locator("#announcer")).to_contain_text("leans less")
    page.route("**/v1/profiles", lambda route: route.abort(), times=1)
    button(page, "Compare the wordings").click()
    expect(page.get_by_role("alert")).to_contain_text("The earlier comparison is still below.")
    expect(page.locator("#sides .card")).to_have_count(2)


def test_an_api_key_is_asked_for_and_kept_only_in_the_tab(browser):
    with running_server(env={"CONNOTE_API_KEYS": KEY}) as url, visiting(browser, url) as page:
        requests = []
        page.on("request", lambda request: requests.append(request))
        expect(page.get_by_role("alert")).to_contain_text("This server needs an API key")
        rate(page, THREE)
        tab_to(page, button(page.locator("#results"), "Enter an API key"))
        assert violations(page) == []
        page.keyboard.press("Enter")
        for wrong, words in [("clé 😀", "no spaces or accents"), ("wrong", "did not accept that key")]:
            page.locator("#key").fill(wrong)
            page.keyboard.press("Enter")
            expect(page.get_by_role("dialog")).to_contain_text(words)
        assert violations(page) == []
        page.locator("#key").fill(f" {KEY} ")
        page.route("**/v1/info", lambda route: route.abort(), times=1)
        page.keyboard.press("Enter")
        expect(page.get_by_role("dialog")).to_contain_text("The key could not be checked")
        assert page.evaluate("sessionStorage.length") == 0
        page.keyboard.press("Enter")
        assert finished(page) == "3 descriptions, 3 attributes"
        expect(page.get_by_role("alert")).to_have_count(0)
        expect(page.locator("#results-heading")).to_be_focused()

        assert requests[-1].headers["authorization"] == f"Bearer {KEY}"
        assert not any(KEY in f"{each.url}{each.post_data}" for each in requests)
        assert KEY not in f"{page.context.storage_state()}{page.content()}{page.locator('#key').input_value()}"
        page.reload()
        expect(page.locator("#about")).to_contain_text("with the model")
        other_tab = page.context.new_page()
        other_tab.goto(url)
        expect(other_tab.get_by_role("alert")).to_contain_text("needs an API key")

        button(page, "API key").click()
        button(page, "Forget the key").click()
        assert page.evaluate("sessionStorage.length") == 0
