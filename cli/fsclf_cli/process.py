"""Settings of the whole process, which a command may make and a library may not."""

import os
import signal
import sys
from contextlib import suppress

from fsclf_cli import imports

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
LARGE_BLOCK = 30 << 20  # just under the most to which glibc raises its threshold


def share_the_machine() -> None:
    """Let idle threads sleep. Spinning ones make two runs on the same cores many times slower."""
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


def keep_freed_memory() -> None:
    """Have glibc reuse the memory of freed arrays, which saves the kernel's work of handing over fresh pages.

    glibc maps each large block anew, until it has freed one; from then on it keeps blocks up to that size for reuse
    (M_MMAP_THRESHOLD in `man mallopt`). So one block is taken and freed. Its pages are never touched, and with
    another allocator nothing happens.
    """
    with suppress(MemoryError):
        bytes(LARGE_BLOCK)


def cap_threads(jobs: int) -> None:
    """Cap the numeric libraries that are not loaded yet."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(jobs)))


def start_arrow() -> None:
    """Load Arrow, and have it look for pandas while that is hidden, so that it never asks if an array is a Series."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # work on tables is spread over the cores in larger pieces
    import pyarrow

    with suppress(ImportError), imports.hiding(("pandas",)):
        pyarrow.array([0]).to_numpy()


def unwind_on_signals() -> None:
    """End quietly when told to, but unwind, so that no draft or worker is left behind."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(number, lambda number, _: sys.exit(128 + number))


def replace_closed_streams() -> None:
    """Stand in for standard streams that the caller closed, so that no file of ours takes their numbers.

    Standard input is then empty, messages are dropped, and writing a result to standard output is an error.
    """
    for name, access, mode in (("stdin", os.O_RDONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_WRONLY, "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode))


def drop_unwritten_output() -> None:
    """After a failed write, keep Python from trying it again on the way out and failing with a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
