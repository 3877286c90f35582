import os
from contextlib import ExitStack

import pytest

from tests.faults.host import hosting
from tests.faults.servers import Unavailable, private_site
from tests.sandbox.site import new_site

URL = os.environ.get("DATABASE_URL", "sqlite:")
ITEMS = 400

needs_a_server = pytest.mark.skipif(URL.startswith("sqlite"), reason="SQLite has no connection")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except Unavailable as reason:
        pytest.skip(str(reason))


@pytest.fixture(scope="package")
def site():
    with new_site(URL) as site:
        site.call("tests.faults.store.populate", items=ITEMS)
        yield site


@pytest.fixture(scope="package")
def play(site):
    with hosting(site) as play:
        yield play


@pytest.fixture(scope="package")
def private():
    with ExitStack() as stack:
        try:
            site, folder, server = stack.enter_context(private_site(URL))
        except Unavailable as reason:
            pytest.skip(str(reason))
        site.call("tests.faults.store.populate", items=ITEMS)
        with hosting(site) as play:
            yield play, folder, server
