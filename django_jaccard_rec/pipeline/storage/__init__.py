"""Writing what a run computed."""
