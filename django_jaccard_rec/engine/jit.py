"""How kernels are compiled."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np

# Arrays by row that are longer than this do not stay in the processor's cache.
MANY_ROWS = 200_000
# With any later release only Numba's public interface is used, which is slower. Raise this once
# the engine's tests pass with the new one.
_NEWEST_TESTED = (0, 68)
_COMPILES = not numba.config.DISABLE_JIT  # type: ignore[attr-defined]
USES_INTERNALS = _COMPILES and tuple(map(int, numba.__version__.split(".")[:2])) <= _NEWEST_TESTED
if USES_INTERNALS:
    from django_jaccard_rec.engine import numba_internals

_OPTIONS: dict[str, Any] = {"error_model": "numpy"}
# Numba notices edits only to a kernel's own file, not to the steps it calls from others.
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    if not _COMPILES:
        return np.errstate(over="ignore")(function)  # Hashes overflow on purpose.
    function.__qualname__ += f"_{_SOURCES:x}_{USES_INTERNALS:d}"
    options = _OPTIONS | (numba_internals.KERNEL_OPTIONS if USES_INTERNALS else {})
    compiled = numba.njit(nogil=True, **options)(function)
    with suppress(RuntimeError):  # Nowhere to write the cache: compile in every process.
        if USES_INTERNALS:
            numba_internals.cache_without_compiler(compiled)
        else:
            compiled = numba.njit(nogil=True, cache=True, **options)(function)
    return cast(Function, compiled)


def step[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call."""
    options = _OPTIONS | (numba_internals.STEP_OPTIONS if USES_INTERNALS else {})
    compiled = numba.njit(**options)(function)
    if USES_INTERNALS:
        numba_internals.compile_once_for_constants(compiled)
    return cast(Function, compiled)


@step
def _no_hint(array: Any, position: Any) -> None:
    return


# `prefetch(array, position)` asks the processor for memory early. It never faults.
prefetch: Callable[[Any, Any], None] = numba_internals.prefetch if USES_INTERNALS else _no_hint
