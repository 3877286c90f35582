"""Where a run leaves what it has worked out, for the next process.

It is only ever a saving: a file that is missing, stale, damaged or unwritable is done without.
"""

import hashlib
import logging
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from django.core.files import File
from django.db import connections

import django_jaccard_rec
from django_jaccard_rec.db.routing import home
from django_jaccard_rec.features.interactions import Dismissals
from django_jaccard_rec.pipeline.data.people import sources_of
from django_jaccard_rec.pipeline.storage import array_file
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.tracking.cache_places import cache_folder, shared_storage

# Less than this is read from the database in no time.
FEWEST_BYTES = 8 << 20
# Every full run renews its file, so an older one belongs to a site or a list that is gone.
_ABANDONED_SECONDS = 7 * 86_400

_logger = logging.getLogger(__name__)


class KeptFiles:
    """One recommender's, of which there is one at a time. A `version` says what it must match."""

    def __init__(self, recommender: Recommender, threads: int) -> None:
        database = connections[home()].settings_dict
        site = [str(database[name]) for name in ("ENGINE", "NAME", "HOST", "PORT", "OPTIONS")]
        self._prefix = _digest(site, recommender.list_id)
        self._folder, self._shared = cache_folder(), shared_storage()
        self._threads = threads
        sources = [*sources_of(recommender), Dismissals(recommender.model)]
        self._known = [recommender, *recommender.features, *sources]

    def load(self, version: object) -> array_file.Decoded | None:
        """What was saved under this version, or `None`."""
        if self._folder is None:
            return None
        path = self._folder / self._name(version)
        with _doing_without("read"):
            if not path.exists() and self._shared and self._shared.exists(path.name):
                with self._shared.open(path.name) as source, self._replacing(path) as file:
                    shutil.copyfileobj(source, file)
            if path.exists():
                with path.open("rb") as file:
                    return array_file.read(file, self._known)
        return None

    def save(self, version: object, data: object) -> None:
        if self._folder is None:
            return
        self.discard()
        with _doing_without("written"):
            encoded = array_file.Encoded(data, self._known)
            if encoded.size >= FEWEST_BYTES:
                path = self._folder / self._name(version)
                with self._replacing(path) as file:
                    encoded.write(file, self._threads)
                if self._shared:
                    with path.open("rb") as file:
                        self._shared.save(path.name, File(file))

    def discard(self) -> None:
        """An outdated file may hold the key of a user who has since been deleted."""
        with _doing_without("removed"):
            for path in self._folder.glob("*.kept") if self._folder else ():
                age = time.time() - path.stat().st_mtime
                if path.name.startswith(self._prefix) or age > _ABANDONED_SECONDS:
                    path.unlink(missing_ok=True)
            for name in self._shared.listdir("")[1] if self._shared else ():
                if self._shared and name.startswith(self._prefix):
                    self._shared.delete(name)

    def _name(self, version: object) -> str:
        return f"{self._prefix}-{_digest(version, _code_digest())}.kept"

    @contextmanager
    def _replacing(self, path: Path) -> Iterator[Any]:
        """A file for its owner alone, which takes its name only once it is whole."""
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        handle, unfinished = tempfile.mkstemp(".kept", f"{self._prefix}-", path.parent)
        try:
            with open(handle, "wb") as file:
                yield file
            os.replace(unfinished, path)
        finally:
            Path(unfinished).unlink(missing_ok=True)


@contextmanager
def _doing_without(verb: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # A site's storage may raise anything.
        _logger.info("The data kept between runs could not be %s: %r", verb, error)


@cache
def _code_digest() -> str:
    """Other code would make other arrays of the same data."""
    files = sorted(Path(django_jaccard_rec.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]
