"""How kernels are compiled."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Kernels are handed all their memory, so they need no reference counts, which would cost
# atomic operations on arrays that every thread shares.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# Numba notices edits only to a kernel's own file, not to the steps it calls from others.
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import all that it can compile, SciPy's BLAS included, and start its
        # allocator. That takes ten times as long as loading, and a compiled kernel needs neither.
        context = target_context.subtarget(refresh=lambda: None)
        return super().load_overload(sig, context)  # type: ignore[no-untyped-call]


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    function.__qualname__ += f"_{_SOURCES:x}"
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # Nowhere to write the cache: compile in every process.
        compiled._cache = _Cache(function)  # type: ignore[no-untyped-call]
    return cast(_Function, compiled)


def step(function: _Function) -> _Function:
    """Compile a function that only kernels call."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
    return cast(_Function, numba.njit(**options)(function))
