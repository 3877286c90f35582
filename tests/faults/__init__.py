"""Real faults, dealt to real runs.

Each scenario is a function that runs inside the sandbox and returns what it counted. The tests
call it with few rounds, and `tests.benchmarks.faults` with many.
"""
