"""Every image and caption of a table as a query, in both directions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsclf.errors import DataError
from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE
from fsclf.retrieval.inputs import captions, photos
from fsclf.retrieval.inputs.paths import from_here
from fsclf.retrieval.metrics import IMAGE_TO_TEXT, TEXT_TO_IMAGE, rank
from fsclf.retrieval.ranking.queries import Queries
from fsclf.retrieval.store.items import Item, Key
from fsclf.retrieval.store.scope import Scope
from fsclf.runtime.progress import log
from fsclf.tables.results import Rows

COLUMNS = ("rank", "score", "item", "direction", "query_id", "item_id", "query", "gallery")


@dataclass(frozen=True)
class Ranking:
    """One direction. Ids are rows of the queries table, from 1; an item that is not in the table has none."""

    direction: str
    queries: list[tuple[int, str]]  # id and name
    gallery: list[tuple[int | None, str]]
    order: np.ndarray  # for each query, positions in the gallery
    scores: np.ndarray

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """The results, under `COLUMNS`."""
        for (query_id, query), order, scores in zip(self.queries, self.order, self.scores):
            for place, (at, score) in enumerate(zip(order.tolist(), scores.tolist()), 1):
                item_id, item = self.gallery[at]
                yield place, score, item, self.direction, query_id, item_id, query, len(self.gallery)


class Rankings(list[Ranking], Rows):
    """The directions that were searched. As a table, they have a row for each query and rank."""

    def header(self) -> Sequence[str]:
        return COLUMNS

    def rows(self) -> Iterator[tuple[Any, ...]]:
        return (row for ranking in self for row in ranking.rows())


def rank_table(queries: Queries, table: captions.Captions, split: str | None, top: int, scope: Scope) -> Rankings:
    """Rank the index's images for each caption of a table, and its captions for each image."""
    chosen = table.only(split).require_images()
    ids = {Item(IMAGE, row.image).key: row.row for row in table.first_of_each_image()}
    ids |= {Item(CAPTION, *identity).key: row.row for identity, row in table.identities().items()}
    texts = [(row.row, row.text) for row in chosen.rows if row.text]
    files = [(row.row, row.image) for row in chosen.first_of_each_image()]
    matcher = queries.space.matcher
    if matcher and (seen := matcher.count_seen(photos.digest(file) for _, file in files)):
        log.warning(
            f"the model was trained on {seen:,} of these {len(files):,} images, "
            "so scores will be too good; try --split test"
        )
    both = (_rank(queries, CAPTION, texts, ids, top, scope), _rank(queries, IMAGE, files, ids, top, scope))
    if not any(both):
        missing = ("images" if texts else "captions") + (" that pass the filters" if scope else "")
        raise DataError(f"{queries.store.path} holds no {missing} to answer these queries")
    return Rankings(filter(None, both))


def _rank(
    queries: Queries, kind: str, asked: list[tuple[int, str]], ids: dict[Key, int], top: int, scope: Scope
) -> Ranking | None:
    """One direction, if there are queries of this kind and items of the other."""
    if not asked:
        return None
    store = queries.store
    with store.transaction():
        queries.require_same_space()
        gallery = scope.items(store, CAPTION if kind == IMAGE else IMAGE)
        gallery.sort(key=lambda item: ids.get(item.key, np.inf))
        row_of = {digest: row for row, digest in enumerate(dict.fromkeys(item.digest for item in gallery))}
        vectors = store.vectors(list(row_of))
    if not gallery:
        return None
    rows = np.array([row_of[item.digest] for item in gallery])
    order, scores = rank(queries.vectors(kind, [name for _, name in asked]), vectors, rows, top)
    return Ranking(
        direction=IMAGE_TO_TEXT if kind == IMAGE else TEXT_TO_IMAGE,
        queries=[(id, from_here(name) if kind == IMAGE else name) for id, name in asked],
        gallery=[(ids.get(item.key), item.shown) for item in gallery],
        order=order,
        scores=scores,
    )
