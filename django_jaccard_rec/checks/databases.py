"""Checks of where the tables are."""

from typing import Any

from django.core.checks import CheckMessage


def check_databases(**kwargs: Any) -> list[CheckMessage]:
    return []
