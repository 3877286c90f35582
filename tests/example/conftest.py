import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from tests.browsers import *  # noqa: F403


@pytest.fixture
def demo(db):
    """The blog as `make demo` leaves it. Gives the demo account."""
    call_command("prepare_demo", verbosity=0)
    call_command("recompute_recommendations", verbosity=0)
    return User.objects.get(username="demo")


@pytest.fixture
def log_in(open_page, demo):
    """Gives a page logged in as demo."""

    def log_in(**options):
        page = open_page("/", **options)
        page.get_by_role("link", name="Log in").click()
        page.get_by_label("Username").fill("demo")
        page.get_by_label("Password").fill("demo")
        page.get_by_role("button", name="Log in").click()
        page.get_by_role("button", name="Log out demo").wait_for()
        return page

    return log_in
