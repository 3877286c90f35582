from io import StringIO

from django.contrib.auth import get_user_model
from django.core.management import call_command

from django_jaccard_rec.db.keys import key_kind
from django_jaccard_rec.models import ListKind, Run, StoredList
from django_jaccard_rec.models.list_format import decode, list_id, target_id


def recompute(*arguments, **options):
    out = StringIO()
    call_command("recompute_recommendations", *arguments, stdout=out, **options)
    return out.getvalue()


def stored(model, kind=ListKind.RELATED, target=None, name=""):
    """{owner: [(key, score), ...]}"""
    user = get_user_model()
    owner = model if kind == ListKind.RELATED else user
    target = user if kind == ListKind.SIMILAR_USERS else target or model
    rows = StoredList.objects.filter(
        recommender=list_id(model, name), kind=kind, listed=target_id(target)
    )
    lists = {}
    for row in rows:
        entries = decode(key_kind(target), row.entry_keys, row.entry_scores)
        pairs = zip(entries.keys, entries.scores, strict=True)
        lists[key_kind(owner).parse(row.owner)] = list(pairs)
    return lists


def everything_stored(model):
    return [stored(model, kind) for kind in ListKind]


def from_scratch(model):
    StoredList.objects.all().delete()
    recompute(model._meta.label)
    return everything_stored(model)


def written():
    """How many lists the last run wrote."""
    return sum(stage["written"] for stage in Run.objects.latest("pk").stages)
