"""Runs one stage of a page's samples: `python -m tests.docs.run PAGE STAGE`, in the project."""

import inspect
import sys
from importlib import import_module
from itertools import product
from pathlib import Path

import django
from asgiref.sync import async_to_sync
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import transaction
from django.db.models import F, Q
from django.forms import BaseForm
from django.template import engines
from django.test import RequestFactory
from django.views import View

from tests.docs.pages import CLASS_BODY, SETTINGS, stages_of

MIGRATED_APPS = [
    *("admin", "auth", "contenttypes", "sessions"),
    *("jaccard_rec", "taggit", "wagtailcore", "wagtailsearch"),
]
TITLES = ["Rye bread", "Rye bread rolls", "Bread rolls", "Mending a puncture"]


def start(page):
    settings.DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
    text = page.read_text(encoding="utf-8")
    if "from wagtail" in text:
        settings.INSTALLED_APPS += ["wagtail", "wagtail.search"]
    # Making the tables straight from the models is many times quicker.
    settings.MIGRATION_MODULES = dict.fromkeys(MIGRATED_APPS)
    django.setup()
    call_command("migrate", run_syncdb=True, verbosity=0, skip_checks=False)


def create_posts():
    models = vars(import_module("blog.models"))
    if "Post" in models:
        return [models["Post"].objects.create(title=title) for title in TITLES]
    apps.get_model("wagtailcore.Locale").objects.create(language_code="en")
    home = models["Page"].add_root(title="Home")
    apps.get_model("wagtailcore.Site").objects.create(root_page=home, is_default_site=True)
    return [home.add_child(instance=models["BlogPage"](title=title)) for title in TITLES]


def sample_values():
    """Fill the database, compute its lists, and name what a sample may ask for."""
    from django.contrib.auth.models import User

    from django_jaccard_rec.registry import recommender_for
    from django_jaccard_rec.shortcuts import bulk_favourite, bulk_tag, bulk_visit

    posts = create_posts()
    user, *readers = (User.objects.create(username=f"reader-{n}") for n in range(4))
    bulk_tag((post, "baking") for post in posts[:3])
    bulk_visit((visit, post, None) for visit, post in product("abc", posts[:2]))
    likes = [(user, posts[0]), *product(readers, posts[:2])]
    if recommender_for(type(posts[0])).favourites is None:
        bulk_favourite(likes)
    else:
        for fan, post in likes:
            post.likes.create(user=fan)
    call_command("recompute_recommendations", verbosity=0)

    async def auser():
        return user

    request = RequestFactory().get("/")
    request.user, request.auser, request.session = user, auser, {"read": [posts[0].pk]}
    post, other, third, _ = posts
    return {
        **{"request": request, "user": user, "posts": posts, "post": post, "page": post},
        **{"other": other, "unwanted": other, "wanted": third, "pk": post.pk},
    }


def try_out(defined, values):
    if inspect.isfunction(defined):
        parameters = inspect.signature(defined).parameters.values()
        needed = [each.name for each in parameters if each.default is each.empty]
        if set(needed) <= set(values):
            call = async_to_sync(defined) if inspect.iscoroutinefunction(defined) else defined
            call(*map(values.get, needed))
    elif isinstance(defined, type) and issubclass(defined, BaseForm):
        assert defined().as_div()
    elif isinstance(defined, type) and issubclass(defined, View):
        is_viewset = hasattr(defined, "get_extra_actions")
        view = defined.as_view({"get": "retrieve"}) if is_viewset else defined.as_view()
        assert view(values["request"], pk=values["pk"]).status_code == 200


def compiled(page, sample):
    return compile("\n" * (sample.line - 1) + sample.code, page, "exec")


def run_python(page, sample, values):
    if sample.file:
        names = vars(import_module(sample.file.removesuffix(".py").replace("/", ".")))
    else:
        names = {"__name__": "sample"}
        exec(compiled(page, sample), names)
    for defined in list(names.values()):
        if getattr(defined, "__module__", None) == names["__name__"]:
            try_out(defined, values)


def run_class_body(page, sample, values):
    from django_jaccard_rec import features, shortcuts
    from django_jaccard_rec.registry import recommender_for, recommenders
    from django_jaccard_rec.scoring import Scoring

    body, usual = {}, recommender_for(type(values["post"]))
    exec(compiled(page, sample), {**vars(features), "F": F, "Q": Q, "Scoring": Scoring}, body)
    assert all(hasattr(usual, name) for name in body), "It sets what a recommender lacks."
    recommenders[usual.model, ""] = type("Sample", (type(usual),), body)(usual.model)
    call_command("recompute_recommendations", verbosity=0, skip_checks=False)
    assert shortcuts.related_items(values["post"]), "It relates nothing."
    recommenders[usual.model, ""] = usual


def run_template(sample, values):
    if sample.language == "jinja":
        template = engines["jinja2"].from_string(sample.code)
    else:
        is_whole = sample.file or "{% extends" in sample.code
        template = engines["django"].from_string(
            sample.code if is_whole else "{% load jaccard_rec %}" + sample.code
        )
    assert template.render(values, values["request"]).strip(), "It rendered nothing."


def main(page, stage):
    start(page)
    values = sample_values()
    for sample in stages_of(page)[stage]:
        print(f"{page.name}, line {sample.line}")
        with transaction.atomic():
            if sample.language != "python":
                run_template(sample, values)
            elif sample.code.startswith(CLASS_BODY):
                run_class_body(page, sample, values)
            elif sample.file != SETTINGS:
                run_python(page, sample, values)
            transaction.set_rollback(True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
