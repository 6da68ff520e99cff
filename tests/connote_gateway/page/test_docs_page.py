"""`/docs`. `visiting` fails a test in which a request leaves the server, so it passes with no network."""

from playwright.sync_api import expect

from tests.support.browser import button, prefixing_proxy, visiting


def test_the_reference_works_with_no_network_under_a_prefix(browser, server_url):
    with prefixing_proxy(server_url) as url, visiting(browser, url) as page:
        page.get_by_role("link", name="HTTP API reference").click()
        page.get_by_text("/v1/info", exact=True).click()
        button(page, "Try it out").click()
        with page.expect_response(f"{url}/v1/info") as reply:
            button(page, "Execute").click()
        assert reply.value.ok
        expect(page.locator(".live-responses-table")).to_contain_text("max_items")
