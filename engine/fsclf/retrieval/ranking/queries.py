"""Turning the texts and photos of a query into vectors that an index can compare with its own."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import numpy as np

from fsclf.errors import DataError, require_extra
from fsclf.retrieval.encoders.encoding import (
    IMAGE,
    Encoded,
    Encoder,
    encode_photos,
    encode_texts,
    insist,
    text_digest,
    unit,
)
from fsclf.retrieval.inputs import photos
from fsclf.retrieval.store.database import Store
from fsclf.retrieval.store.space import Space

_open = lru_cache(maxsize=1)(Space.open)  # a program that searches again and again loads the encoder once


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

    def vectors(self, kind: str, inputs: Sequence[str]) -> np.ndarray:
        """Unit vectors for photos or texts. What the index already holds is not encoded again."""
        distinct = list(dict.fromkeys(inputs))
        stored = self._stored(kind, distinct)
        fresh = [name for name in distinct if name not in stored]
        encode: Callable[..., Iterable[Encoded]] = encode_photos if kind == IMAGE else encode_texts
        for result, name in zip(insist(encode(self.encoder, fresh), fresh), fresh):
            stored[name] = unit(np.asarray(result.vector))
            if len(stored[name]) != self.store.dimensions:
                raise DataError(
                    f"the vectors in {self.store.path} were not made by {self.space.label}: their length differs"
                )
        return np.array([stored[name] for name in inputs])

    def _stored(self, kind: str, inputs: Sequence[str]) -> dict[str, np.ndarray]:
        digests = {name: photos.digest(name) if kind == IMAGE else text_digest(name) for name in inputs}
        with self.store.transaction():
            self.require_same_space()
            held = {name: digest for name, digest in digests.items() if self.store.items(digest)}
            return dict(zip(held, self.store.vectors(list(held.values()))))
