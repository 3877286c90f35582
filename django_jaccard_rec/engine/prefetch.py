"""Asking the processor for memory early. On a million items, kernels mostly wait for it."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# Arrays by row that are longer than this do not stay in the processor's cache.
MANY_ROWS = 200_000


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


# `prefetch(array, position)` is only a hint, and never faults.
prefetch = cast(Callable[[Any, Any], None], intrinsic(_prefetch))
