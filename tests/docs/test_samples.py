"""Runs every python, django and jinja block of the docs, in a copy of `project/` for each page.

- A block whose first line names a file (`# blog/models.py`) replaces that file, and a block for
  `mysite/settings.py` is added to it. Naming a file again restarts the project with the new one.
- A block that starts `# In the recommender` is the body of a subclass of the page's recommender,
  which is checked, run and read.
- Any other Python block runs by itself, and is rolled back.
- A function that a block defines is called if its required parameters are among the names in
  `run.sample_values`. Views, viewsets and forms are tried too. Templates get the same names.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.db import connection

from tests.docs.pages import CHECKOUT, PAGES, SETTINGS, stages_of

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="Always runs on SQLite.")


def run_page(page, folder):
    """The output of the first stage that fails, or None."""
    shutil.copytree(Path(__file__).parent / "project", folder, dirs_exist_ok=True)
    env = {
        **os.environ,
        "DJANGO_SETTINGS_MODULE": "mysite.settings",
        "PYTHONPATH": str(CHECKOUT),
        # A file that is replaced within a second would be taken for its cached self.
        "PYTHONDONTWRITEBYTECODE": "1",
        # These outrank a sample's own, so that none reaches a broker.
        "CELERY_BROKER_URL": "memory://",
        "CELERY_RESULT_BACKEND": "cache+memory://",
    }
    for number, stage in enumerate(stages_of(page)):
        for sample in stage:
            if sample.file:
                path = folder / sample.file
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("a" if sample.file == SETTINGS else "w", encoding="utf-8") as file:
                    file.write(sample.code)
        command = [sys.executable, "-m", "tests.docs.run", page, str(number)]
        result = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        if result.returncode:
            return result.stdout + result.stderr
    return None


@pytest.mark.parametrize("page", [*filter(stages_of, PAGES)], ids=lambda page: page.name)
def test_samples_run(page, tmp_path):
    if output := run_page(page, tmp_path):
        pytest.fail(output, pytrace=False)


def test_a_fault_inside_a_function_is_reported_with_its_line(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("Text.\n\n```python\ndef heading(post):\n    return post.headline\n```\n")
    assert 'page.md", line 5, in heading' in run_page(page, tmp_path)
