"""System checks: every mistake is reported before a run or a request meets it."""
