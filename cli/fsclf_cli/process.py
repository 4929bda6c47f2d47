"""Settings of the whole process, which a command may make and a library may not."""

import os
import sys
from traceback import walk_stack

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

# Packages that take longer to load than most runs, and the modules that try them for features that fsclf never uses.
# Arrow's attempt comes from compiled code, so it appears to be this module's, in `start_arrow`.
NEEDLESS = {"pandas": (__name__, "sklearn.utils.fixes", "xgboost.compat"), "sklearn": ("xgboost.compat",)}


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


def skip_needless_imports() -> None:
    sys.meta_path.insert(0, _Refusal())


def start_arrow() -> None:
    """Have Arrow look for pandas now, when it is refused, so that it never asks whether an array is a Series."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # work on tables is spread over the cores in larger pieces
    import pyarrow

    pyarrow.array([0]).to_numpy()


class _Refusal:
    """Tells a library that a package of `NEEDLESS` is absent. Any other importer still gets it."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in NEEDLESS:
            callers = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(sys._getframe(1)))
            importer = next(caller for caller in callers if "importlib" not in caller)
            if importer in NEEDLESS[name]:
                raise ModuleNotFoundError(name=name)
