import os
import shutil

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from playwright.sync_api import sync_playwright


@pytest.fixture
def demo(db, settings):
    """The blog as `make demo` leaves it. Gives the demo account."""
    settings.DEBUG = True
    call_command("prepare_demo", verbosity=0)
    settings.DEBUG = False
    call_command("recompute_recommendations", verbosity=0)
    return User.objects.get(username="demo")


@pytest.fixture
def browser(live_server, demo):
    """Playwright runs an event loop, where Django refuses queries: look through the pages."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def log_in(browser, live_server):
    """Gives a page logged in as demo. A script error or a request to another host fails."""
    faults = []

    def note_other_hosts(request):
        if not request.url.startswith(f"{live_server.url}/"):
            faults.append(request.url)

    def log_in(**options):
        page = browser.new_page(base_url=live_server.url, **options)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", note_other_hosts)
        page.goto("/")
        page.get_by_role("link", name="Log in").click()
        page.get_by_label("Username").fill("demo")
        page.get_by_label("Password").fill("demo")
        page.get_by_role("button", name="Log in").click()
        page.get_by_role("button", name="Log out demo").wait_for()
        return page

    yield log_in
    assert faults == []
