from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.models.runs import Run


class Score(Run):
    """Gives the score pages a line in the admin, which refuses `StoredList`'s composite key."""

    class Meta:
        proxy = True
        verbose_name = _("score")
        verbose_name_plural = _("scores")
        default_permissions = ()
