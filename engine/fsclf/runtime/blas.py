"""The threads of NumPy's and SciPy's linear algebra, which fight each other and any threads that call them."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_limits = ExitStack()
_users = 0


@contextmanager
def on_one_thread() -> Iterator[None]:
    """The limit holds for the whole process, so it is set by the first to enter and lifted by the last to leave."""
    global _users
    with _lock:
        if not _users:
            _limits.enter_context(_libraries("scipy.linalg" in sys.modules).limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limits.close()


@cache
def _libraries(with_scipy: bool) -> Any:
    """Finding the loaded libraries is slow, so it is done once, and again when SciPy has brought its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
