"""The model file: plain data in a pickle that names one function.

`joblib.load` runs that function, `fsclf.restore`. `fsclf.load` runs no pickle at all: it reads the arguments
out of the file and checks them, so a stranger's file cannot execute anything.
"""

import json
import pickle
import pickletools
import zlib
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from fsclf.errors import DataError
from fsclf.runtime.files import PathLike, replacing

FORMAT = 2

# The name under which each kind of dataclass is stored. Names and fields are the format; homes may move.
KINDS = {
    "model": "model.model.Model",
    "columns": "tables.dataset.Columns",
    "roles": "tables.roles.Roles",
    "reference": "tables.cohorts.reference.Reference",
    "moments": "tables.cohorts.batches.Moments",
    "decision": "learning.decision.Decision",
    "profile": "model.profile.Profile",
    "extent": "model.extent.Extent",
    "fingerprints": "model.fingerprints.Fingerprints",
    "chain": "fitted.composite.Chain",
    "keep": "fitted.composite.Keep",
    "opinions": "fitted.composite.Opinions",
    "evidence": "fitted.composite.Evidence",
    "blend": "fitted.composite.Blend",
    "votes": "fitted.composite.Votes",
    "padded": "fitted.composite.Padded",
    "prior": "fitted.composite.Prior",
    "scaling": "fitted.preparation.Scaling",
    "ranks": "fitted.preparation.Ranks",
    "encoding": "fitted.preparation.Encoding",
    "flags": "fitted.recoding.Flags",
    "category-scores": "fitted.recoding.CategoryScores",
    "linear": "fitted.linear.Linear",
    "softmax": "fitted.linear.Softmax",
    "pairs": "fitted.pairs.Pairs",
    "kernel": "fitted.distance.Kernel",
    "neighbours": "fitted.distance.Neighbours",
    "naive-bayes": "fitted.bayes.NaiveBayes",
    "trees": "fitted.trees.Trees",
    "boosted": "fitted.boosted.Boosted",
    "card": "fitted.scorecard.Card",
    "characteristic": "fitted.scorecard.Characteristic",
    "binning": "fitted.scorecard.Binning",
    "matcher": "retrieval.matchers.matcher.Matcher",
    "dense": "retrieval.matchers.layers.Dense",
    "vocabulary": "retrieval.matchers.layers.Vocabulary",
    "reader": "retrieval.matchers.layers.Reader",
    "view": "retrieval.matchers.layers.View",
    "discount": "retrieval.matchers.layers.Discount",
}

_KIND_OF = {f"fsclf.{home}": kind for kind, home in KINDS.items()}


class Storable:
    """A dataclass, listed in `KINDS`, that is a model file of its own."""

    def __reduce__(self) -> tuple[Any, ...]:
        arrays = bytearray()
        text = json.dumps(_flatten(self, arrays), separators=(",", ":"))
        return restore, (FORMAT, text, bytes(arrays), _checksum(text, arrays))

    def to_bytes(self) -> bytes:
        return pickle.dumps(self, protocol=4)

    def save(self, path: PathLike) -> None:
        with replacing(path) as file:
            file.write(self.to_bytes())


def restore(format_number: int, text: str, arrays: bytes, checksum: int) -> Storable:
    """Rebuild a model from the plain data in its file."""
    if format_number > FORMAT:
        raise DataError(f"this model has format {format_number}, newer than this fsclf reads; upgrade fsclf")
    if checksum != _checksum(text, arrays):
        raise DataError("this model is damaged: its checksum does not match; copy or train it again")
    return _rebuild(json.loads(text), arrays)


restore.__module__ = "fsclf"  # the name in every model file, whatever becomes of this module


def load(path: PathLike) -> Storable:
    """Open a model file without running any code from it."""
    return from_bytes(Path(path).read_bytes(), str(path))


def from_bytes(content: bytes, name: str) -> Storable:
    if not content:
        raise DataError(f"{name} is empty")
    try:
        operations = pickletools.genops(content)
        values = [value for op, value, _ in operations if value is not None and op.name not in ("PROTO", "FRAME")]
        if values[:2] == ["fsclf", "restore"] and isinstance(model := restore(*values[2:]), Storable):
            return model
    except DataError as error:
        raise DataError(f"{name}: {error}") from None
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        pass  # every way in which bytes can fail to be a model gets the one message below
    raise DataError(f"{name} is not an fsclf model, or is damaged; `fsclf train` makes one")


def _checksum(text: str, arrays: bytes | bytearray) -> int:
    return zlib.crc32(arrays, zlib.crc32(text.encode()))


def _flatten(value: Any, arrays: bytearray) -> Any:
    """Turn a value into JSON's types, appending the bytes of its arrays to `arrays`."""
    match value:
        case np.generic():
            return value.item()
        case None | str() | int() | float():
            return value
        case tuple() | list():
            return [item if isinstance(item, str) else _flatten(item, arrays) for item in value]
        case dict():
            return {"kind": "dict", "items": _flatten(list(value.items()), arrays)}
        case np.ndarray():
            arrays += bytes(-len(arrays) % 8)
            start = len(arrays)
            arrays += value.tobytes()
            return {"kind": "array", "dtype": value.dtype.str, "shape": value.shape, "start": start}
    kind = _KIND_OF[f"{type(value).__module__}.{type(value).__name__}"]
    stored = [field.name for field in fields(value) if field.metadata.get("stored", True)]
    return {"kind": kind, "fields": {name: _flatten(getattr(value, name), arrays) for name in stored}}


def _rebuild(value: Any, arrays: bytes) -> Any:
    match value:
        case list():
            return tuple(item if isinstance(item, str) else _rebuild(item, arrays) for item in value)
        case {"kind": "dict", "items": items}:
            return dict(_rebuild(items, arrays))
        case {"kind": "array", "dtype": dtype, "shape": shape, "start": start}:
            return np.frombuffer(arrays, dtype, int(np.prod(shape)), start).reshape(shape)
        case {"kind": kind, "fields": stored}:
            module, _, name = KINDS[kind].rpartition(".")
            dataclass = getattr(import_module(f"fsclf.{module}"), name)
            return dataclass(**{field: _rebuild(item, arrays) for field, item in stored.items()})
    return value
