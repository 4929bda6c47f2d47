"""Parallel work under one cap on processes and threads, here or on a Dask cluster."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from itertools import chain, islice
from typing import TypeVar

from fsclf.errors import UsageError, require_extra
from fsclf.runtime import blas

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 5
WATCH_SECONDS = 0.5
WORTH_A_THREAD = 10_000  # cells; on smaller arrays threads spend longer passing the GIL than working

_cap: ContextVar[int | None] = ContextVar("cap", default=None)
_on_cluster = ContextVar("on_cluster", default=False)


@cache
def usable_cores() -> int:
    """The cores that this process may really use. joblib knows too, but takes longer to import than most runs."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError), open("/sys/fs/cgroup/cpu.max") as limit:  # a container's quota, if it has one
        quota, period = map(int, limit.read().split())
        cores = min(cores, -(-quota // period))
    return cores


def jobs() -> int:
    """How many cores the calling code may keep busy."""
    return _cap.get() or usable_cores()


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Within the block, use at most `jobs` cores, and send folds and trials to the Dask `scheduler` if one is named."""
    with ExitStack() as stack:
        if jobs:
            from threadpoolctl import threadpool_limits

            stack.enter_context(threadpool_limits(jobs))
            stack.callback(_cap.reset, _cap.set(jobs))
        if scheduler:
            stack.enter_context(_cluster(scheduler))
        yield


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    require_extra("cluster", "distributed")
    from distributed import Client
    from joblib import parallel_config

    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise UsageError(f"no Dask scheduler answers at {address}; start one with `dask scheduler`") from error
    with client, parallel_config(backend="dask"), ExitStack() as stack:
        if not client.nthreads():
            raise UsageError(f"the scheduler at {address} has no workers; start one with `dask worker {address}`")
        stack.callback(_on_cluster.reset, _on_cluster.set(True))
        yield


def in_threads(function: Callable[[T], R], items: Iterable[T], cells: int = WORTH_A_THREAD) -> Iterator[R]:
    """Map in order, for work on arrays of about so many `cells`. Reads few items ahead, so that memory stays flat."""
    rest = iter(items)
    first = list(islice(rest, 2))
    items = chain(first, rest)
    if (count := jobs()) == 1 or len(first) < 2 or cells < WORTH_A_THREAD:
        yield from map(function, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    with blas.on_one_thread(), ThreadPoolExecutor(count) as pool:
        running: deque[Future[R]] = deque()
        for item in items:
            running.append(pool.submit(_alone, function, item))
            if len(running) > count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def in_workers(function: Callable[[T], R], items: Sequence[T], *, threads: bool = False) -> Iterator[R]:
    """Map in order on the cluster if there is one, and else in local processes or `threads`."""
    if not _on_cluster.get() and (threads or jobs() == 1):
        return in_threads(function, items)
    from joblib import Parallel, delayed, parallel_config

    tasks = [delayed(_alone)(function, item) for item in items]
    if _on_cluster.get():
        return Parallel(-1, batch_size=1, return_as="generator")(tasks)
    with parallel_config("loky", inner_max_num_threads=1, initializer=_end_with, initargs=(os.getpid(),)):
        # Large arrays go down the pipes too, not into temporary files, which could fill a disk or be left behind.
        return Parallel(jobs(), max_nbytes=None, return_as="generator")(tasks)


def _end_with(parent: int) -> None:
    """Have this worker process end soon after its parent does, even if that is killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _alone(function: Callable[[T], R], item: T) -> R:
    """Run one task of many, which must not fan out again."""
    token = _cap.set(1)
    try:
        return function(item)
    finally:
        _cap.reset(token)
