"""Turning the texts and photos of a query into vectors that an index can compare with its own."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fsclf.errors import DataError, UsageError, require_extra
from fsclf.retrieval.encoders import encoding
from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE, Encoded, Encoder, text_digest, unit
from fsclf.retrieval.inputs import photos
from fsclf.retrieval.store.database import Store
from fsclf.retrieval.store.space import Space

WEIGHTED = re.compile(r"(\d{1,3}|\d{0,3}\.\d{1,6}):(\S.*)", re.DOTALL)  # not "2021: dog" or "2021:dog"
WHOLE_NUMBER = re.compile(r"\d+\b")

_open = lru_cache(maxsize=1)(Space.open)  # a program that searches again and again loads the encoder once


class Term(NamedTuple):
    """A part of a query."""

    kind: str
    weight: float
    content: str  # words, or the path of a photo


def split_weight(term: str, default: float = 1.0) -> tuple[float, str]:
    """The weight that `2:sunset` starts with, and the rest. A ratio or a time, such as `16:9`, has none."""
    found = None if os.path.isfile(term) else WEIGHTED.fullmatch(term)
    if not found or (WHOLE_NUMBER.match(found[2]) and not photos.is_photo_name(found[2])):
        return default, term
    return float(found[1]), found[2]


class Queries:
    """Puts queries in an index's space. It holds no lock while it encodes, so `index` can go on meanwhile."""

    def __init__(self, store: Store, device: str) -> None:
        require_extra("search", "PIL", "onnxruntime", "tokenizers")
        self.store = store
        with store.transaction():
            self.space: Space = store.required_space()
        self.encoder: Encoder = _open(self.space, device)

    def require_same_space(self) -> None:
        if not self.store.required_space().holds(self.space.label, self.space.weights):
            raise DataError(f"{self.store.path} was rebuilt with another encoder meanwhile; search again")

    def require_known_words(self, texts: Iterable[str]) -> None:
        for text in texts:
            if not self.encoder.understands(text):
                raise DataError(f"the encoder knows none of the words in {text!r}; try other words")

    def weighted_sum(self, terms: Sequence[Term]) -> np.ndarray:
        """One unit vector for all the terms."""
        self.require_known_words(term.content for term in terms if term.kind == CAPTION)
        total = np.sum([term.weight * self.vectors(term.kind, [term.content])[0] for term in terms], axis=0)
        if np.linalg.norm(total) < 1e-4:
            raise UsageError("the terms of the query cancel out")
        return unit(total.astype(np.float32))

    def vectors(self, kind: str, inputs: Sequence[str]) -> np.ndarray:
        """Unit vectors for photos or texts. What the index already holds is not encoded again."""
        distinct = list(dict.fromkeys(inputs))
        vectors = self._stored(kind, distinct)
        fresh = [name for name in distinct if name not in vectors]
        encode: Callable[..., Iterable[Encoded]] = encoding.encode_photos if kind == IMAGE else encoding.encode_texts
        for result, name in zip(encoding.insist(encode(self.encoder, fresh), fresh), fresh):
            vectors[name] = unit(np.asarray(result.vector))
            if len(vectors[name]) != self.store.dimensions:
                raise DataError(
                    f"the vectors in {self.store.path} were not made by {self.space.label}: their length differs"
                )
        return np.array([vectors[name] for name in inputs])

    def _stored(self, kind: str, inputs: Sequence[str]) -> dict[str, np.ndarray]:
        digests = {name: photos.digest(name) if kind == IMAGE else text_digest(name) for name in inputs}
        with self.store.transaction():
            self.require_same_space()
            held = {name: digest for name, digest in digests.items() if self.store.holds(digest)}
            return dict(zip(held, self.store.vectors(list(held.values()))))
