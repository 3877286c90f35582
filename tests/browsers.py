"""Real browsers. A conftest gets the fixtures with `from tests.browsers import *`."""

import os
import shutil
import time
from contextlib import suppress

import pytest
from django.conf import settings
from django.db import connections
from playwright.sync_api import Error, sync_playwright

__all__ = ["browser", "browser_name", "open_page"]

PROGRAMS = {"chromium": ["chromium", "chromium-browser"], "firefox": ["firefox-esr", "firefox"]}

# A headless browser is taken for a crawler.
AS_A_PERSON = {"user_agent": "Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101"}

in_both_browsers = pytest.mark.parametrize("browser_name", PROGRAMS)


@pytest.fixture
def browser_name():
    return "chromium"


@pytest.fixture
def browser(browser_name, live_server, monkeypatch):
    program = next(filter(None, map(shutil.which, PROGRAMS[browser_name])), None)
    if program is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{browser_name} is not on PATH.")
    options = {
        # Playwright would turn off the cache that users' Back button reads.
        "chromium": {"ignore_default_args": ["--disable-back-forward-cache"]},
        # Drives Mozilla's own build, and not Playwright's patched one.
        "firefox": {"channel": "moz-firefox"},
    }
    # Playwright runs an event loop in this thread, where Django would refuse queries.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
    with sync_playwright() as playwright:
        browser = playwright[browser_name].launch(executable_path=program, **options[browser_name])
        yield browser
        browser.close()
        connections.close_all()  # Queries made in that loop have a connection of their own.


@pytest.fixture
def open_page(browser, live_server):
    """`open_page(path, client)` opens a new profile, logged in as the test client is.

    A script error, a breach of the page's policy or a request to another host fails the test.
    """
    faults = []

    def note_other_hosts(request):
        if not request.url.startswith((f"{live_server.url}/", "data:", "blob:")):
            faults.append(request.url)

    def open_page(path, client=None, **options):
        context = browser.new_context(base_url=live_server.url, **options)
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        context.on("request", note_other_hosts)
        if client is not None:
            session = {"name": settings.SESSION_COOKIE_NAME, "value": client.session.session_key}
            context.add_cookies([{**session, "url": live_server.url}])
        page = context.new_page()
        page.goto(path)
        return page

    yield open_page
    assert faults == []


def go_back(page, steps=1):
    """Press Back. `page.go_back()` waits for a load, which a page kept in memory never does."""
    left = page.evaluate("location.href")
    page.evaluate("steps => setTimeout(() => history.go(-steps))", steps)
    for _ in range(300):
        with suppress(Error):  # While the documents change places.
            if page.evaluate("u => location.href != u && document.readyState == 'complete'", left):
                break
        time.sleep(0.1)
    else:
        pytest.fail(f"Back did not leave {left}.")
    if page.context.browser.browser_type.name == "firefox":
        # Firefox never reports that this navigation ended. A cancelled one ends the wait for it.
        page.route("**/no-content", lambda route: route.fulfill(status=204))
        page.evaluate("location.assign('/no-content')")
