import pytest

from tests.support.browser import chromium, visiting


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, server_url):
    with visiting(browser, server_url) as opened:
        yield opened
