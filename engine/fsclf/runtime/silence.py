"""Silencing a library's warnings without disturbing the caller's filters."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.RLock()


@contextmanager
def ignoring_warnings() -> Iterator[None]:
    """The filters belong to the whole process. Threads take turns, or one would restore another's changes for good."""
    with _lock, warnings.catch_warnings(action="ignore"):
        yield
