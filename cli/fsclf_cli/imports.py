"""Loading scikit-learn and XGBoost without the optional packages that they try, which take longer than most runs.

While such a library loads, its optional packages appear to be absent, to the loading thread only. If it fails without
them, it is loaded again in the ordinary way.
"""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

OPTIONAL = {"sklearn": ("pandas",), "xgboost": ("pandas", "sklearn")}  # for features that fsclf never uses

_this_thread = threading.local()


def skip_optional_packages() -> None:
    sys.meta_path.insert(0, _Finder())


@contextmanager
def hiding(packages: tuple[str, ...]) -> Iterator[None]:
    """Within the block, these packages cannot be imported unless they already are."""
    before = getattr(_this_thread, "hidden", ())
    _this_thread.hidden = packages
    try:
        yield
    finally:
        _this_thread.hidden = before


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in getattr(_this_thread, "hidden", ()):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        spec = PathFinder.find_spec(name, path) if name in OPTIONAL else None
        if spec is None or type(spec.loader) is not SourceFileLoader:
            return None  # Python's own finders take over
        spec.loader = _Loader(name, spec.loader.path)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        blank = dict(vars(module))
        try:
            with hiding(OPTIONAL[self.name]):
                super().exec_module(module)
        except Exception:  # the library needs one of them after all, or has a fault that it will now raise again
            for name in [name for name in sys.modules if name.startswith(f"{self.name}.")]:
                del sys.modules[name]
            vars(module).clear()
            vars(module).update(blank)
            super().exec_module(module)
