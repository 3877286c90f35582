from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules
from django.utils.translation import gettext_lazy as _


class JaccardRecConfig(AppConfig):
    name = "django_jaccard_rec"
    label = "jaccard_rec"
    verbose_name = _("Recommendations")
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from django_jaccard_rec.cleanup import connect_cleanup

        autodiscover_modules("recommenders")
        connect_cleanup()
