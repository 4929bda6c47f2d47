"""Feature selection, classification and image search. Names load on first use, to keep start-up short."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fsclf.errors import CheckFailed, DataError, FsclfError, UsageError
from fsclf.version import __version__

if TYPE_CHECKING:  # so that an editor shows each function's keywords and result
    from fsclf.commands.crossval import crossval as crossval
    from fsclf.commands.drift import drift as drift
    from fsclf.commands.evaluate import evaluate as evaluate
    from fsclf.commands.evaluate_search import evaluate_search as evaluate_search
    from fsclf.commands.index import export as export
    from fsclf.commands.index import index as index
    from fsclf.commands.inspect import inspect as inspect
    from fsclf.commands.methods import methods as methods
    from fsclf.commands.opening import load as load
    from fsclf.commands.opening import read as read
    from fsclf.commands.predict import predict as predict
    from fsclf.commands.search import search as search
    from fsclf.commands.search import search_duplicates as search_duplicates
    from fsclf.commands.search import search_table as search_table
    from fsclf.commands.search import search_tags as search_tags
    from fsclf.commands.select import select as select
    from fsclf.commands.split import split as split
    from fsclf.commands.train import train as train
    from fsclf.model.model import Model as Model
    from fsclf.runtime.parallel import workers as workers
    from fsclf.runtime.storage import restore as restore

_HOMES = {
    "read": "commands.opening",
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
    "load": "commands.opening",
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
