"""Python work beside Python work, which a thread could not do while the GIL is held."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import InterpreterPoolExecutor
from functools import partial


def one_ahead[Part, Result](
    work: Callable[[Part], Result], parts: Iterator[Part]
) -> Iterator[Result]:
    """Yield `work(part)` for one or more parts, each done while the last result is in use.

    All but the first are done in a second interpreter, to which they are copied. So the module
    of `work` may import only the standard library.
    """
    result = work(next(parts))
    path = tuple(map(str, sys.path))
    with InterpreterPoolExecutor(1, initializer=_import_from, initargs=(path,)) as pool:
        for part in parts:
            # A partial goes by name. A bare function may go as its code, without its globals.
            following = pool.submit(partial(work), part)
            yield result
            result = following.result()
    yield result


def _import_from(path: tuple[str, ...]) -> None:
    """It uses no global, so it can be sent to an interpreter that cannot import this app yet."""
    import sys

    sys.path[:] = path
