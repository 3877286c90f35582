"""All that the engine uses of Numba's private interface. `jit` works without it too."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

# Kernels are handed all their memory, so they need no reference counts, which would cost
# atomic operations on arrays that every thread shares.
KERNEL_OPTIONS: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}
STEP_OPTIONS: dict[str, Any] = KERNEL_OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import all that it can compile, SciPy's BLAS included, and start its
        # allocator. That takes ten times as long as loading, and a compiled kernel needs neither.
        context = target_context.subtarget(refresh=lambda: None)
        return super().load_overload(sig, context)  # type: ignore[no-untyped-call]


def cache_without_compiler(compiled: Any) -> None:
    compiled._cache = _Cache(compiled.py_func)  # type: ignore[no-untyped-call]


def compile_once_for_constants(compiled: Any) -> None:
    """Numba would compile a step again for each constant that it is called with."""
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: resolve(tuple(map(types.unliteral, args)), kws)


def _prefetch(typing_context: Any, array: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0])
        offset = context.cast(builder, arguments[1], position, types.intp)
        element = cgutils.get_item_pointer(  # type: ignore[no-untyped-call]
            context, builder, array, data, [offset]
        )
        address = builder.bitcast(element, cgutils.voidptr_t)
        options = [cgutils.int32_t(value) for value in (0, 3, 1)]  # To read; keep close; data.
        shape = ir.FunctionType(ir.VoidType(), [each.type for each in (address, *options)])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
        builder.call(hint, [address, *options])

    return types.void(array, position), generate


prefetch = cast(Callable[[Any, Any], None], intrinsic(_prefetch))
