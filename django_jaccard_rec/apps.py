from django.apps import AppConfig
from django.core import checks
from django.utils.module_loading import autodiscover_modules
from django.utils.translation import gettext_lazy as _


class JaccardRecConfig(AppConfig):
    name = "django_jaccard_rec"
    label = "jaccard_rec"
    verbose_name = _("Recommendations")
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from django_jaccard_rec.checks.databases import check_databases
        from django_jaccard_rec.checks.declarations import (
            check_recommenders,
            problems_of,
        )
        from django_jaccard_rec.checks.settings import check_cache_places, check_task, check_visits
        from django_jaccard_rec.registry import recommenders
        from django_jaccard_rec.tracking.orphans import connect_cleanup
        from django_jaccard_rec.tracking.receivers import connect_triggers

        autodiscover_modules("recommenders")
        connect_cleanup()
        for recommender in recommenders.values():
            # A faulty declaration must get as far as the checks that explain it.
            if not problems_of(recommender):
                connect_triggers(recommender)
        for check in (
            check_recommenders,
            check_task,
            check_visits,
            check_cache_places,
            check_databases,
        ):
            checks.register(check, "jaccard_rec")
