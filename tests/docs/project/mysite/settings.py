from tests.settings import *  # noqa: F403
from tests.settings import INSTALLED_APPS

INSTALLED_APPS = [*(app for app in INSTALLED_APPS if app != "tests.testapp"), "taggit", "blog"]
ROOT_URLCONF = "mysite.urls"
ALLOWED_HOSTS = ["testserver"]
TASKS = {"default": {"BACKEND": "django.tasks.backends.dummy.DummyBackend"}}
