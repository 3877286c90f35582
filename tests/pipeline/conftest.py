import pytest

from django_jaccard_rec.pipeline.storage import kept_files


@pytest.fixture
def cache_folder(settings, tmp_path, monkeypatch):
    """Where runs keep their data, however little it is."""
    monkeypatch.setattr(kept_files, "FEWEST_BYTES", 0)
    settings.JACCARD_REC_CACHE_DIR = tmp_path / "cache"
    return settings.JACCARD_REC_CACHE_DIR
