from django_jaccard_rec.contrib.wagtail.pages import public_pages

__all__ = ["public_pages"]
