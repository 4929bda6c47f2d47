"""How the library tells of its work without printing.

Warnings and summaries go to the `fsclf` logger. Long loops pass through `track`, which an interface may watch.
"""

import logging
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Watcher: TypeAlias = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

log = logging.getLogger("fsclf")
watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Pass the items through, in sight of the watcher if there is one."""
    watch = watcher.get()
    return watch(items, description, total) if watch else items
