"""Settings of the whole process, which a command may make and a library may not."""

import os

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def share_the_machine() -> None:
    """Let idle threads sleep. Spinning ones make two runs on the same cores many times slower."""
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


def cap_threads(jobs: int) -> None:
    """Cap the numeric libraries that are not loaded yet."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(jobs)))
