import pytest
from django.contrib.auth.models import Permission
from django.test import Client

from tests.browsers import *  # noqa: F403
from tests.factories import UserFactory


@pytest.fixture(autouse=True)
def _site(db, settings, request):
    if not request.node.get_closest_marker("urls"):
        settings.ROOT_URLCONF = "tests.admin.site"


@pytest.fixture
def staff():
    """A client for a member of staff with just these permissions."""

    def staff(*codenames, **options):
        user = UserFactory(is_staff=True)
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        client = Client(**options)
        client.force_login(user)
        return client

    return staff


@pytest.fixture
def editor(staff):
    return staff("view_storedlist", "change_override", "view_run", "view_post", "view_user")
