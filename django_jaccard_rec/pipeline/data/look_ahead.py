"""Python work beside Python work, which a thread alone cannot do while the GIL is held."""

import sys
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Executor, InterpreterPoolExecutor, ThreadPoolExecutor
from functools import partial


def one_ahead[Part, Result](
    work: Callable[[Part], Result], parts: Iterator[Part]
) -> Generator[Result]:
    """Yield `work(part)` for one or more parts, each done while the last result is in use.

    Parts may be copied to a second interpreter, so the module of `work` may import only the
    standard library. Close the generator, which ends that interpreter.
    """
    result = work(next(parts))
    with _new_pool() as pool:
        for part in parts:
            # A partial goes by name. A bare function may go as its code, without its globals.
            following = pool.submit(partial(work), part)
            yield result
            result = following.result()
    yield result


def _new_pool() -> Executor:
    # Another thread might fork, and a child crashes if it inherits a second interpreter.
    if threading.enumerate() != [threading.current_thread()]:
        return ThreadPoolExecutor(1)
    path = tuple(map(str, sys.path))
    return InterpreterPoolExecutor(1, initializer=_import_from, initargs=(path,))


def _import_from(path: tuple[str, ...]) -> None:
    """It uses no global, so it can be sent to an interpreter that cannot import this app yet."""
    import sys

    sys.path[:] = path
