import django

from tests.settings import *  # noqa: F403
from tests.settings import INSTALLED_APPS

INSTALLED_APPS = [*(app for app in INSTALLED_APPS if app != "tests.testapp"), "taggit", "blog"]
ROOT_URLCONF = "mysite.urls"
ALLOWED_HOSTS = ["testserver"]
_tasks = "django.tasks" if django.VERSION >= (6, 0) else "django_tasks"
TASKS = {"default": {"BACKEND": f"{_tasks}.backends.dummy.DummyBackend"}}
