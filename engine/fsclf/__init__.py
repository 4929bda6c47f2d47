"""Feature selection, classification and image search. Names load on first use, to keep start-up short."""

from importlib import import_module
from typing import Any

from fsclf.errors import CheckFailed, DataError, FsclfError, UsageError
from fsclf.version import __version__

_HOMES = {
    "read": "tables",
    "split": "splitting",
    "select": "selecting",
    "train": "training",
    "predict": "predicting",
    "crossval": "validation.crossvalidation",
    "evaluate": "validation.evaluation",
    "drift": "validation.drifting",
    "inspect": "inspecting",
    "methods": "recipe",
    "Model": "model",
    "load": "storage",
    "restore": "storage",
    "workers": "parallel",
    "index": "retrieval.indexing",
    "export": "retrieval.embeddings",
    "search": "retrieval.searching",
    "search_table": "retrieval.rankings",
    "evaluate_search": "retrieval.evaluation",
}

__all__ = ["CheckFailed", "DataError", "FsclfError", "UsageError", "__version__", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fsclf' has no attribute {name!r}")
    return getattr(import_module(f"fsclf.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
