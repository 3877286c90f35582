import json
import os

import dj_database_url

from tests import settings as base
from tests.settings import *  # noqa: F403

SANDBOX = json.loads(os.environ.get("SANDBOX", "{}"))

ALLOWED_HOSTS = ["testserver"]
ROOT_URLCONF = "tests.sandbox.urls"
DATABASES = {"default": dj_database_url.config()}
INSTALLED_APPS = [
    *(
        app
        for app in base.INSTALLED_APPS
        if app.startswith("django.") or app == "django_jaccard_rec"
    ),
    "tests.sandbox",
    *SANDBOX.get("apps", []),
]
