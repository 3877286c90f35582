"""Editing tags in forms and in the admin."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Model
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.tags import format_tags, parse_tags, tags_of
from django_jaccard_rec.text.folding import fold

__all__ = ["TagField", "TaggedModelForm"]


class _Omitted(list[str]):
    """No tags because the page had no such input, not because someone emptied it."""


class TagInput(forms.TextInput):
    """Its script adds suggestions on the admin's change forms, and does nothing elsewhere."""

    class Media:
        css = {"all": ["jaccard_rec/tag-input.css"]}
        js = ["jaccard_rec/tag-input.js"]

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__({"class": "jaccard-rec-tags", **(attrs or {})})


class TagField(forms.Field):
    """A line of tags, cleaned to a list of names."""

    widget = TagInput

    def __init__(self, *, help_text: Any = "", **kwargs: Any) -> None:
        help_text = help_text or _("Separate tags with commas.")
        super().__init__(help_text=help_text, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        return value if value is None or isinstance(value, str) else format_tags(value)

    def to_python(self, value: Any) -> list[str]:
        return _Omitted() if value is None else parse_tags(self.prepare_value(value))

    def has_changed(self, initial: Any, data: Any) -> bool:
        if self.disabled or data is None:
            return False
        try:
            before, after = (set(map(fold, self.to_python(value))) for value in (initial, data))
        except ValidationError:
            return True
        return before != after


def save_tags(instance: Model, names: list[str]) -> None:
    if not isinstance(names, _Omitted):
        tags_of(instance).set(names)


class TaggedModelForm(forms.ModelForm):  # type: ignore[type-arg]
    """A `ModelForm` with a `tags` field, for a model that lacks the mixin."""

    tags = TagField(label=_("Tags"), required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "tags" not in self.initial:
            self.initial["tags"] = tags_of(self.instance).names()

    def _save_m2m(self) -> None:
        super()._save_m2m()  # type: ignore[misc]
        if "tags" in self.cleaned_data:
            save_tags(self.instance, self.cleaned_data["tags"])
