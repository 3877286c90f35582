"""Noticing changes, so that a run can refresh only what they reach."""
