"""Feature selection, classification and image search. Names load on first use, to keep start-up short."""

from importlib import import_module
from typing import Any

from fsclf.errors import CheckFailed, DataError, FsclfError, UsageError
from fsclf.version import __version__

_HOMES = {
    "read": "tables.reading",
    "split": "commands.split",
    "select": "commands.select",
    "train": "commands.train",
    "predict": "commands.predict",
    "crossval": "commands.crossval",
    "evaluate": "commands.evaluate",
    "drift": "commands.drift",
    "inspect": "commands.inspect",
    "methods": "commands.methods",
    "Model": "model.model",
    "load": "runtime.storage",
    "restore": "runtime.storage",
    "workers": "runtime.parallel",
    "index": "commands.index",
    "export": "commands.index",
    "search": "commands.search",
    "search_table": "commands.search",
    "search_duplicates": "commands.search",
    "search_tags": "commands.search",
    "evaluate_search": "commands.evaluate_search",
}

__all__ = ["CheckFailed", "DataError", "FsclfError", "UsageError", "__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fsclf' has no attribute {name!r}")
    return getattr(import_module(f"fsclf.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
