"""Editing tags in forms and in the admin."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl, urlencode

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Count, Model
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.limits import MAX_TAGS_PER_CALL
from django_jaccard_rec.models import Tag
from django_jaccard_rec.tags import format_tags, parse_tags, tags_of
from django_jaccard_rec.tags.editing import respell
from django_jaccard_rec.text.folding import fold
from django_jaccard_rec.text.tag_names import clean_names

__all__ = ["TagField", "TaggedModelForm"]


class _Submitted(str):
    """The text of a submitted input, with the slug of each name that its page opened with."""

    opened_with: dict[str, str]


class _Names(list[str]):
    """`corrections` are those that the editor spelt differently from how the page had them."""

    corrections: Iterable[str] = ()
    may_respell = False


class _Omitted(_Names):
    """No tags because the page had no such input, not because someone emptied it."""


class TagInput(forms.Textarea):
    """A text area, since a one-line input joins pasted lines. Its script turns it into tokens."""

    class Media:
        css = {"all": ["jaccard_rec/tag-input.css"]}
        js = [f"jaccard_rec/tag-{part}.js" for part in ("names", "suggestions", "input")]

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        defaults = {
            "rows": 2,
            "data-jaccard-rec-tags": True,
            "data-label": _("Tags"),
            "data-edit": _("Edit “{name}”"),
            "data-remove": _("Remove “{name}”"),
            "data-new": _("New tag “{name}”"),
            "data-present": _("“{name}” is already there. Click it to change its spelling."),
        }
        super().__init__({**defaults, **(attrs or {})})

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        slugs = value.opened_with if isinstance(value, _Submitted) else _slugs_in(value)
        html = super().render(name, value, attrs, renderer)
        if slugs:
            html += forms.HiddenInput().render(f"{name}-opened", urlencode(slugs), None, renderer)
        return html

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        text = data.get(name)
        if not isinstance(text, str):
            return text
        submitted = _Submitted(text)
        pairs = str(data.get(f"{name}-opened", "")).split("&")[:MAX_TAGS_PER_CALL]
        submitted.opened_with = dict(parse_qsl("&".join(pairs)))
        return submitted


def _slugs_in(text: str | None) -> dict[str, str]:
    try:
        names = parse_tags(text or "")
    except ValidationError:
        return {}
    slugs = dict(Tag.objects.filter(name__in=names).values_list("folded", "slug"))
    return {name: slug for name in names if (slug := slugs.get(fold(name)))}


class TagField(forms.Field):
    """Tags as `parse_tags` reads them, cleaned to a list of names.

    It takes the arguments of `forms.Field`. `help_text` says by default how to separate tags.
    With `may_respell`, correcting "london" to "London" is allowed even if other items have that
    tag, and changes it for them too.
    """

    widget = TagInput

    def __init__(self, *, help_text: Any = "", may_respell: bool = False, **kwargs: Any) -> None:
        self.may_respell = may_respell
        help_text = help_text or _("Separate tags with commas.")
        super().__init__(help_text=help_text, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        return value if value is None or isinstance(value, str) else format_tags(value)

    def to_python(self, value: Any) -> _Names:
        if value is None:
            return _Omitted()
        names = parse_tags(self.prepare_value(value))
        if isinstance(value, _Submitted) and value.opened_with:
            current = _up_to_date(names, value.opened_with)
            current.may_respell = self.may_respell
            return current
        return _Names(names)

    def validate(self, value: _Names) -> None:
        super().validate(value)
        if value.corrections and not self.may_respell:
            _refuse_shared(value.corrections)

    def has_changed(self, initial: Any, data: Any) -> bool:
        if self.disabled or data is None:
            return False
        try:
            before, after = self.to_python(initial), self.to_python(data)
        except ValidationError:
            return True
        return bool(after.corrections) or set(map(fold, before)) != set(map(fold, after))


def _up_to_date(typed: list[str], opened_with: dict[str, str]) -> _Names:
    """Follow the renames, merges and deletions since the page was opened."""
    tags = Tag.objects.by_slug(opened_with.values())
    opened = set(clean_names(opened_with))
    now = {tag.folded: tag for tag in tags.values()}
    names, corrections = [], []
    for name in typed:
        if name not in opened_with:
            names.append(name)
            if (folded := fold(name)) in opened and folded in now and now[folded].name != name:
                corrections.append(name)
        elif tag := tags.get(opened_with[name]):
            names.append(tag.name)
    cleaned = _Names(clean_names(names).values())
    cleaned.corrections = corrections
    return cleaned


def _refuse_shared(corrections: Iterable[str]) -> None:
    shared = Tag.objects.filter(name__in=corrections).alias(uses=Count("links")).filter(uses__gt=1)
    if tag := shared.first():
        raise ValidationError(
            _(
                "Other items have the tag “%(name)s” too, so its spelling cannot be changed here. "
                "Keep that spelling, or have the tag renamed under Tags in the admin."
            ),
            code="shared_spelling",
            params={"name": tag.name},
        )


def save_tags(instance: Model, names: list[str]) -> None:
    if isinstance(names, _Omitted):
        return
    tags_of(instance).set(names)
    if isinstance(names, _Names):
        respell(names.corrections, even_if_shared=names.may_respell)


class TaggedModelForm(forms.ModelForm):  # type: ignore[type-arg]
    """A `ModelForm` with a `tags` field, for a model that lacks the mixin."""

    tags = TagField(label=_("Tags"), required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "tags" not in self.initial:
            self.initial["tags"] = tags_of(self.instance).names()

    def save(self, commit: bool = True) -> Any:
        instance = super().save(commit)
        if commit:
            self._save_tags()
        else:
            save_others = self.save_m2m

            def save_m2m() -> None:
                save_others()
                self._save_tags()

            self.save_m2m = save_m2m  # type: ignore[method-assign]
        return instance

    def _save_tags(self) -> None:
        if "tags" in self.cleaned_data:
            save_tags(self.instance, self.cleaned_data["tags"])
