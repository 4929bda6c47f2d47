"""Settings of the whole process, which a command may make and a library may not."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def share_the_machine() -> None:
    """Let idle threads sleep. Spinning ones make two runs on the same cores many times slower."""
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


def keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it reuses smaller ones rather than fetching fresh pages for each."""
    bytes(30 << 20)


def cap_threads(jobs: int) -> None:
    """Cap the numeric libraries that are not loaded yet."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(jobs)))


def start_arrow() -> None:
    """Import pyarrow such that it never loads pandas just to ask whether an array is a Series."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # work on tables is spread over the cores in larger pieces
    with _hidden("pandas"):
        import pyarrow

        pyarrow.array([0]).to_numpy()


def start_xgboost() -> None:
    """Import XGBoost without its wrappers for scikit-learn and pandas, which take longer to load than scoring does."""
    with _hidden("sklearn", "pandas"):
        import xgboost  # noqa: F401


@contextmanager
def _hidden(*packages: str) -> Iterator[None]:
    class Refusal:
        def find_spec(self, name: str, path: object, target: object = None) -> None:
            if name in packages:
                raise ModuleNotFoundError(name=name)

    sys.meta_path.insert(0, refusal := Refusal())
    try:
        yield
    finally:
        sys.meta_path.remove(refusal)
