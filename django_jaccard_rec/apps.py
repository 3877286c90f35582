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
        from django_jaccard_rec.checks import databases, declarations, privacy, settings
        from django_jaccard_rec.registry import recommenders
        from django_jaccard_rec.tracking.orphans import connect_cleanup
        from django_jaccard_rec.tracking.receivers import connect_triggers

        autodiscover_modules("recommenders")
        connect_cleanup()
        for recommender in recommenders.values():
            # A faulty declaration must get as far as the checks that explain it.
            if not declarations.problems_of(recommender):
                connect_triggers(recommender)
        for check in (
            declarations.check_recommenders,
            privacy.check_behaviour_in_values,
            settings.check_task,
            settings.check_visits,
            settings.check_cache_places,
            databases.check_databases,
        ):
            checks.register(check, "jaccard_rec")
