from tests.reading.conftest import readers

__all__ = ["readers"]
