"""The settings about visits."""

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

# The default and the least value of each.
_NUMBERS = {
    "JACCARD_REC_VISIT_DAYS": (90, 1),
    "JACCARD_REC_VIEWS_PER_HOUR": (100, 1),
    "JACCARD_REC_PROXY_COUNT": (None, 0),
}


def number(name: str) -> int | None:
    default, least = _NUMBERS[name]
    value = getattr(settings, name, default)
    if value is not None and (type(value) is not int or value < least):
        raise ImproperlyConfigured(
            f"{name} must be a whole number from {least}, or None, not {value!r}."
        )
    return value


def waits_for_consent() -> bool:
    return bool(getattr(settings, "JACCARD_REC_WAIT_FOR_CONSENT", False))


def setting_problems() -> list[str]:
    problems = []
    for name in _NUMBERS:
        try:
            number(name)
        except ImproperlyConfigured as error:
            problems.append(str(error))
    return problems
