"""Measuring lists against data that was held back. Nothing is written."""
