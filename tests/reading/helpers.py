from django.core.management import call_command

from django_jaccard_rec.shortcuts import favourite, tags_of
from tests.factories import PostFactory, UserFactory
from tests.testapp.models import Post


def tagged(names, factory=PostFactory, **fields):
    obj = factory(**fields)
    tags_of(obj).set(names.split())
    return obj


def favourites(user, *objs):
    for obj in objs:
        favourite(user, obj)
    return user


def recompute(*models):
    labels = [model._meta.label for model in models or [Post]]
    call_command("recompute_recommendations", *labels, verbosity=0)


def change(obj, **fields):
    """Change a row the way that sends no signal."""
    type(obj).objects.filter(pk=obj.pk).update(**fields)


def hide(obj):
    change(obj, published=False)


def sources(items):
    return [item.rec_source for item in items]


def crowd(*objs, size=3):
    """Enough fans of all these items for them to count."""
    return [favourites(user, *objs) for user in UserFactory.create_batch(size)]
