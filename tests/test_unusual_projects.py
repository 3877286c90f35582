import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("user_key", ["Uuid", "Text"])
def test_other_user_models_routers_and_database_cascades(user_key):
    cases = sorted(Path(__file__).parent.glob("unusual/*_cases.py"))
    options = ["--ds=tests.unusual.settings", "--no-migrations", "-q", "--tb=short"]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", *cases, *options],
        env={**os.environ, "USER_KEY": user_key},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
