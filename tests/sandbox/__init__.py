"""A small site that tests and benchmarks run in processes of its own."""
