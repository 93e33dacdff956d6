from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.serving import ServerProcess
from tests.browser import voices
from tests.browser.harness import Tab, chromium, upload
from tests.browser.hosts import serve_hosts
from tests.browser.player import Player
from tests.browser.singer import Singer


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


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """A server that holds the loops of voices.py, for a whole module."""
    with ServerProcess(tmp_path_factory.mktemp("data")) as server:
        upload(server.url, "stairs", voices.stairs(), 2)
        upload(server.url, "vowel", voices.vowel(), 1)
        upload(server.url, "words", voices.syllables(), 1)
        yield server


@pytest.fixture
def stage(room, open_tab):
    """stage(host) is a Player in the room."""
    return lambda host="repl": Player(open_tab(host), room.url)


@pytest.fixture
def at_pedal(server, open_tab):
    """at_pedal(host, code) is a Singer at the panel. Without code, Strudel stays stopped."""

    def at_pedal(host="repl", code=None, **acoustics):
        tab = open_tab(host)
        if code:
            Player(tab, server.url).play(code)
        return Singer(tab, server.url, **acoustics)

    return at_pedal
