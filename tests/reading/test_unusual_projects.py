import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("user_key", ["Uuid", "Text"])
def test_reading_with_other_user_models_and_a_replica(user_key):
    cases = Path(__file__).parent / "unusual_cases.py"
    options = ["--ds=tests.writes.unusual.settings", "--no-migrations", "-q", "--tb=short"]
    command = [sys.executable, "-m", "pytest", cases, *options]
    subprocess.run(command, env={**os.environ, "USER_KEY": user_key}, check=True)
