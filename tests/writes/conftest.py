import pytest
from django.apps import apps
from django.contrib.contenttypes.models import ContentType

from tests.factories import EVERY_KIND_OF_KEY


@pytest.fixture(params=EVERY_KIND_OF_KEY, ids=lambda factory: factory._meta.model.__name__)
def make(request, db):
    """A factory for each kind of primary key."""
    return request.param


@pytest.fixture
def warm(db):
    """Content types cached, as in any process that has served a request."""
    ContentType.objects.get_for_models(*apps.get_models(), for_concrete_models=False)
