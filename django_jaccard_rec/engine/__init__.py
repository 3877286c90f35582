"""Arrays in, arrays out: NumPy and Numba, and nothing of Django."""
