"""Deciding what to compute, and recording how that went."""
