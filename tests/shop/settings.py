"""A plain Oscar shop, to which every code block of the guide is added as the file it names."""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import oscar
from oscar.defaults import *  # noqa: F403

from tests.settings import *  # noqa: F403
from tests.settings import MIDDLEWARE, TEMPLATES

_GUIDE = Path(__file__).parents[2] / "docs" / "shop.md"
_folder = TemporaryDirectory()

SITE_ID = 1
ROOT_URLCONF = "tests.shop.urls"
INSTALLED_APPS = [*oscar.INSTALLED_APPS, "sorl.thumbnail"]
MIDDLEWARE = [*MIDDLEWARE, "oscar.apps.basket.middleware.BasketMiddleware"]
TEMPLATES[0]["OPTIONS"]["context_processors"] += ["oscar.core.context_processors.metadata"]
HAYSTACK_CONNECTIONS = {"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}}
MEDIA_ROOT = _folder.name
MEDIA_URL = "/media/"

sys.path.insert(0, _folder.name)
for _code in re.findall(
    r"^```(?:python|django)\n(.*?)^```$", _GUIDE.read_text("utf-8"), re.M | re.S
):
    _path = Path(_folder.name, re.match(r"\{?# ([\w/.]+)", _code)[1])
    if _path.name == "settings.py":
        exec(_code)
    else:
        _path.parent.mkdir(parents=True, exist_ok=True)
        with _path.open("a", encoding="utf-8") as _file:
            _file.write(_code)
