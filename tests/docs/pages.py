"""Reading the code samples out of the README and docs/."""

import re
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parents[2]
# tests/shop runs the shop guide, in a project that has django-oscar.
PAGES = [
    CHECKOUT / "README.md",
    *sorted(set(CHECKOUT.glob("docs/**/*.md")) - {CHECKOUT / "docs/shop.md"}),
]
SETTINGS = "mysite/settings.py"
CLASS_BODY = "# In the recommender\n"

_FENCE = re.compile(r"^```(python|django|jinja)\n(.*?)^```$", re.M | re.S)
_FILE = re.compile(r"\{?# ([\w/]+\.(?:py|html))( #\})?\n")
# It builds a project of its own, and .ci/check_install.py follows it.
_QUICK_START = re.compile(r"^## Quick start\n.*?(?=^## |\Z)", re.M | re.S)


class Sample(NamedTuple):
    language: str
    code: str
    line: int
    file: str | None


def stages_of(page):
    """A page's samples, cut wherever one names a file again. Each stage is one process."""
    text = page.read_text(encoding="utf-8")
    if page.name == "README.md":
        text = _QUICK_START.sub(lambda section: "\n" * section[0].count("\n"), text)
    stages = [[]]
    for fence in _FENCE.finditer(text):
        language, code = fence.groups()
        file = named[1] if (named := _FILE.match(code)) else None
        if file and file != SETTINGS and any(file == each.file for each in stages[-1]):
            stages.append([])
        stages[-1].append(Sample(language, code, text.count("\n", 0, fence.start(2)) + 1, file))
    return stages if stages[0] else []
