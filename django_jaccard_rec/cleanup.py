from django_jaccard_rec.tracking.orphans import clean_up_after
from django_jaccard_rec.tracking.references import move_links

__all__ = ["clean_up_after", "move_links"]
