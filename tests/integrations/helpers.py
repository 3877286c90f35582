from contextlib import contextmanager

from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.models import Change


def recompute(model, *options):
    call_command("recompute_recommendations", model._meta.label, *options, verbosity=0)


def refresh(model):
    recompute(model, "--changed")


@contextmanager
def marks(model, *objs, queries=1):
    """Expect the block to mark exactly these objects as changed, in so many queries."""
    earlier = list(Change.objects.values_list("pk", flat=True))
    with CaptureQueriesContext(connection) as captured:
        yield
    inserts = [q for q in captured if "INSERT" in q["sql"] and Change._meta.db_table in q["sql"]]
    assert len(inserts) == queries, len(inserts)
    new = Change.objects.filter(model=type_id(model)).exclude(pk__in=earlier)
    assert set(new.values_list("key", flat=True)) == {str(obj.pk) for obj in objs}
