import os
import tempfile

import dj_database_url

SECRET_KEY = "tests"
USE_TZ = True
ROOT_URLCONF = "tests.urls"
STATIC_URL = "/static/"
LOGIN_URL = "/login/"
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

DATABASES = {"default": dj_database_url.config(default="sqlite://:memory:")}
# A file and a name of its own: tests use threads and subprocesses, and runs may overlap.
_name = f"test_jaccard_rec_{os.getpid()}"
if "sqlite" in DATABASES["default"]["ENGINE"]:
    _name = os.path.join(tempfile.gettempdir(), f"{_name}.sqlite3")
    DATABASES["default"]["NAME"] = _name  # Or a live server's threads would share a connection.
DATABASES["default"]["TEST"] = {"NAME": _name}
JACCARD_REC_CACHE_DIR = os.path.join(tempfile.gettempdir(), "test_jaccard_rec_cache")

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_jaccard_rec",
    "tests.testapp",
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
