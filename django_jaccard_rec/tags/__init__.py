from django_jaccard_rec.tags.counts import most_common
from django_jaccard_rec.tags.editing import merge_tags, rename_tag
from django_jaccard_rec.tags.imports import bulk_tag
from django_jaccard_rec.tags.manager import tags_of
from django_jaccard_rec.text.tag_names import format_tags, parse_tags

__all__ = [
    "bulk_tag",
    "format_tags",
    "merge_tags",
    "most_common",
    "parse_tags",
    "rename_tag",
    "tags_of",
]
