"""Sorting photos under some words, with no training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE
from fsclf.retrieval.ranking.queries import Queries
from fsclf.retrieval.store.scope import Scope
from fsclf.tables.results import Rows

PHOTOS_AT_ONCE = 4_096


@dataclass(frozen=True)
class Tagged(Rows):
    """As a table, this has the columns of predictions: `id`, `predicted`, and `p_` with each tag."""

    photos: list[str]
    tags: list[str]
    probabilities: np.ndarray  # of each tag being the best fit among these; a photo may show none of them

    def header(self) -> Sequence[str]:
        return "id", "predicted", *(f"p_{tag}" for tag in self.tags)

    def rows(self) -> Iterator[Sequence[Any]]:
        for photo, probabilities in zip(self.photos, self.probabilities):
            yield photo, self.tags[probabilities.argmax()], *probabilities.tolist()


def tag_photos(queries: Queries, tags: list[str], scope: Scope) -> Tagged:
    queries.require_known_words(tags)
    words, store = queries.vectors(CAPTION, tags), queries.store
    with store.transaction():
        queries.require_same_space()
        items = scope.items(store, IMAGE)
        cosines = np.empty((len(items), len(tags)))
        for start in range(0, len(items), PHOTOS_AT_ONCE):
            chunk = slice(start, start + PHOTOS_AT_ONCE)
            cosines[chunk] = store.vectors([item.digest for item in items[chunk]]) @ words.T
    odds = np.exp(queries.encoder.logit_scale * (cosines - cosines.max(axis=1, keepdims=True)))
    return Tagged([item.shown for item in items], tags, odds / odds.sum(axis=1, keepdims=True))
