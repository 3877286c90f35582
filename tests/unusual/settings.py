"""A project whose users have the key named by USER_KEY, and which has a replica."""

import os

from tests.settings import *  # noqa: F403
from tests.settings import DATABASES, INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.unusual"]
AUTH_USER_MODEL = f"unusual.{os.environ['USER_KEY']}User"
DATABASES = {**DATABASES, "replica": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
