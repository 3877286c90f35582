"""A run in a process that has imported no more of the pipeline than the command does."""

from django.core.management import call_command

from django_jaccard_rec.pipeline.storage import kept_files
from tests.sandbox.models import Item


def loads_in_a_run(changed):
    """For each attempt to load the last run's file, whether it worked."""
    load, worked = kept_files.KeptFiles.load, []

    def noting(*arguments):
        found = load(*arguments)
        worked.append(found is not None)
        return found

    kept_files.FEWEST_BYTES, kept_files.KeptFiles.load = 0, noting
    Item.objects.create().delete()
    call_command("recompute_recommendations", changed=changed, verbosity=0)
    return worked
