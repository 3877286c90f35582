import pytest

from tests.browsers import *  # noqa: F403


@pytest.fixture(autouse=True)
def _database(db):
    pass
