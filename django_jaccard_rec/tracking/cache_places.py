"""The settings that say where runs keep their data between processes."""

from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.files.storage import Storage, storages
from platformdirs import user_cache_path

_ALIAS = "jaccard_rec"


def cache_folder() -> Path | None:
    folder = getattr(settings, "JACCARD_REC_CACHE_DIR", user_cache_path("django-jaccard-rec"))
    if folder and _is_served(folder):
        raise ImproperlyConfigured("JACCARD_REC_CACHE_DIR is in a folder that the site serves.")
    return Path(folder) if folder else None


def shared_storage() -> Storage | None:
    """The storage through which machines share the data, if the site has named one."""
    if _ALIAS not in settings.STORAGES:
        return None
    storage = storages[_ALIAS]
    public = [settings.STORAGES.get(alias) for alias in ("default", "staticfiles")]
    if settings.STORAGES[_ALIAS] in public or _is_served(getattr(storage, "location", "")):
        raise ImproperlyConfigured(f"STORAGES[{_ALIAS!r}] is one that the site serves.")
    return storage


def _is_served(folder: str | Path) -> bool:
    static = [each[1] if isinstance(each, tuple) else each for each in settings.STATICFILES_DIRS]
    served = filter(None, [settings.MEDIA_ROOT, settings.STATIC_ROOT, *static])
    return bool(folder) and any(
        Path(folder).resolve().is_relative_to(Path(r).resolve()) for r in served
    )
