"""The panel is tested as the Django admin shows it."""

from tests.admin.conftest import _site, editor, staff  # noqa: F401
from tests.browsers import *  # noqa: F403
