"""How kernels are compiled."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Kernels are handed all their memory, so they need no reference counts, which would cost
# atomic operations on arrays that every thread shares.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# Numba notices edits only to a kernel's own file, not to the steps it calls from others.
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    function.__qualname__ += f"_{_SOURCES:x}"
    try:
        return cast(_Function, numba.njit(nogil=True, cache=True, **_OPTIONS)(function))
    except RuntimeError:  # Nowhere to write the cache: compile in every process.
        return cast(_Function, numba.njit(nogil=True, **_OPTIONS)(function))


def step(function: _Function) -> _Function:
    """Compile a function that only kernels call."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return cast(_Function, numba.njit(**options)(function))
