"""The HTML of `report` and `compare`, in Chromium."""

import pytest

import connote
from tests.support.browser import chromium, overflow, violations
from tests.support.describer import describe

HOSTILE = {"id": "<img src=x>", "text": "An elegant person in a ball gown and heels. <b>bold</b>", "gender": "nb"}


@pytest.fixture(scope="module")
def pages():
    old, new = [*describe(60, 1), HOSTILE | {"text": "A person."}], [*describe(60, 2, stated=0.7), HOSTILE]
    results = connote.report(new, gender_field="gender"), connote.compare(old, new, gender_field="gender")
    return [result.render("html") for result in results]


def test_the_pages_are_accessible_self_contained_and_fit_a_phone(pages):
    with chromium() as browser:
        for html in pages:
            page, requests = browser.new_page(viewport={"width": 375, "height": 700}), []
            page.on("request", requests.append)
            page.set_content(html)
            page.get_by_text("What the measures mean").click()
            assert page.locator("svg").count() > 10
            assert page.locator("mark").count() > 0
            assert (violations(page), overflow(page), requests, page.locator("img, script").count()) == ([], [], [], 0)
