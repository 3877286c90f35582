import os
import subprocess
import sys

from django.db import connection

from tests.sandbox.site import Site

SCRIPT = """
import sys

import django
from django.conf import settings

settings.DATABASES["default"]["NAME"] = sys.argv[1]
settings.ALLOWED_HOSTS = ["testserver"]
django.setup()

from django.contrib.auth.models import User
from django.template import engines
from django.test import Client, RequestFactory

import django_jaccard_rec.contrib.drf, django_jaccard_rec.contrib.jinja2
import django_jaccard_rec.shortcuts
from tests.testapp.models import Post

post, request, client = Post.objects.get(title="p0"), RequestFactory().get("/"), Client()
request.user = User.objects.create(username="reader")
client.force_login(request.user)
client.post("/recommendations/favourite/", {"model": "testapp.post", "key": post.pk})
html = engines["django"].from_string(
    '{% load jaccard_rec %}{% related_items p reasons=True %}{% favourite_button p %}'
    '{% recommended_items "testapp.Post" reasons=True %}{% tag_list "testapp.Post" %}'
).render({"p": post}, request)
print("Shared tags" in html, "Because you favourited" in html)
heavy = {"numpy", "numba", "django_jaccard_rec.engine", "django_jaccard_rec.pipeline"}
print(sorted(heavy & set(sys.modules)))
"""


def test_a_request_imports_neither_numpy_nor_numba(transactional_db, posts, pytestconfig):
    output = subprocess.check_output(
        [sys.executable, "-c", SCRIPT, connection.settings_dict["NAME"]],
        cwd=pytestconfig.rootpath,
        env={**os.environ, "DJANGO_SETTINGS_MODULE": "tests.settings"},
        text=True,
    )
    assert output.splitlines() == ["True True", "[]"]


def test_naming_a_language_loads_no_word_library_at_start():
    script = "import sys, django; django.setup(); print('Stemmer' in sys.modules)"
    assert Site("sqlite://:memory:", {"language": "de"}).python("-c", script) == "False\n"
