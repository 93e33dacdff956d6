from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.harness import Tab, chromium
from tests.browser.hosts import serve_hosts


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="module")
def playwright():
    """Per module, since its event loop would get in the way of async tests."""
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def hosts():
    with serve_hosts() as origin:
        yield origin


@pytest.fixture(scope="module")
def browser(playwright):
    with chromium(playwright) as browser:
        yield browser


@pytest.fixture
def open_tab(request, playwright, hosts):
    """open_tab("repl" | "sync" | "flok" | a URL, microphone=WAV file, **context options).

    An uncaught exception in the page fails the test.
    """
    tabs = []
    with ExitStack() as stack:

        def open_tab(where="repl", microphone=None, **options):
            if microphone:
                browser = stack.enter_context(chromium(playwright, microphone))
            else:
                browser = request.getfixturevalue("browser")
            if "://" in where:
                tab = Tab(browser, where, **options)
            else:
                tab = Tab.hosting(browser, hosts, where)
            stack.callback(tab.close)
            tabs.append(tab)
            return tab

        yield open_tab
    assert not [error for tab in tabs for error in tab.errors]
