"""Keyboards, small screens and themes. The other modules audit the states that they reach."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import button, finished, overflow, press, rate, tab_to, violations, visiting


def test_the_views_and_their_forms_work_by_keyboard(page):
    keyboard = page.keyboard
    page.on("filechooser", lambda _: None)  # Listening takes a moment to begin.
    keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    keyboard.press("Enter")
    keyboard.press("Tab")
    keyboard.press("Control+Enter")
    expect(page.locator("#text")).to_be_focused()
    expect(page.locator("#text")).to_have_accessible_description(
        "Type a description, or choose a file. Type or paste alt text, captions or prose, in English."
    )
    keyboard.type("A person with a chiseled jaw.")
    expect(page.locator(".field-error")).to_have_count(0)
    keyboard.press("Control+Enter")
    finished(page)
    expect(page.locator("#text")).to_be_focused()

    tab_to(page, button(page, "Choose a file"))
    with page.expect_file_chooser():
        keyboard.press("Space")
    with page.expect_download():
        press(page, button(page, "Download Ratings CSV"))

    press(page, page.get_by_role("link", name="Compare"), "Shift+Tab")
    press(page, button(page, "Try an example"))
    expect(page.get_by_role("heading", name="Comparison")).to_be_focused()
    expect(page.locator("#announcer")).to_contain_text("Wording B leans less.")

    tab_to(page, page.get_by_role("link", name="Rate"), "Shift+Tab")
    keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_be_focused()
    expect(page).to_have_title("Rate descriptions · Connote")
    expect(page.get_by_role("link", name="Rate")).to_have_attribute("aria-current", "page")


@pytest.mark.parametrize("width", [320, 1280])
def test_each_view_passes_axe_and_fits_the_window(browser, server_url, width):
    with visiting(browser, server_url, viewport={"width": width, "height": 800}) as page:

        def faults():
            return violations(page) + overflow(page)

        assert faults() == []
        rate(page, "x" * 200)
        button(page, "Try an example").click()
        expect(page.locator(".wordings").first).to_be_visible()
        assert faults() == []
        page.get_by_role("link", name="Compare").click()
        button(page, "Compare the wordings").click()
        expect(page.locator(".field-error")).to_have_count(2)
        assert faults() == []
        button(page, "Try an example").click()
        expect(page.locator("#sides .card")).to_have_count(2)
        assert faults() == []
        page.get_by_role("link", name="Debias").click()
        expect(page.get_by_text("no models to debias")).to_be_visible()
        assert faults() == []


def test_on_a_phone_the_result_comes_into_view(browser, server_url):
    with visiting(browser, server_url, viewport={"width": 375, "height": 667}) as page:
        rate(page, "A person with a firm jaw.")
        expect(page.locator(".mention h5")).to_be_in_viewport(ratio=1)
        page.get_by_role("link", name="Compare").click()
        button(page, "Try an example").click()
        expect(page.get_by_text("The main reason is").first).to_be_in_viewport(ratio=1)


def test_the_pager_passes_axe(page):
    rate(page, "A bus stop.\n" * 26)
    finished(page)
    button(page, "Next page").click()
    expect(button(page, "Next page")).to_be_disabled()
    assert violations(page) == []


def test_the_audit_can_fail(page):
    page.evaluate("document.querySelector('main').append(document.createElement('input'))")
    assert any("label:" in violation for violation in violations(page))


def test_the_theme_follows_the_system_until_one_is_chosen(page):
    def is_dark():
        return page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128")

    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.get_by_label("Theme").select_option("light")
    page.reload()
    assert not is_dark()
