"""Every image and caption of a table as a query, in both directions."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from fsclf.errors import DataError
from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE
from fsclf.retrieval.inputs import captions, photos
from fsclf.retrieval.inputs.paths import from_here
from fsclf.retrieval.metrics import DEPTH, IMAGE_TO_TEXT, TEXT_TO_IMAGE, rank
from fsclf.retrieval.ranking import results
from fsclf.retrieval.ranking.queries import Queries
from fsclf.retrieval.store.database import Item, index_path, opened
from fsclf.runtime.files import PathLike
from fsclf.runtime.progress import log
from fsclf.tables.writing import Writable, as_frame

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


class Rankings(list[Ranking], Writable):
    """The directions that were searched."""

    def write(self, file: IO[bytes], name: PathLike | None = None) -> None:
        results.write(file, COLUMNS, self._rows(), name)

    def to_frame(self) -> Any:
        return as_frame([results.as_columns(COLUMNS, self._rows())])

    def _rows(self) -> Iterator[tuple[Any, ...]]:
        return (row for ranking in self for row in ranking.rows())


def search_table(
    queries: PathLike | IO[bytes],
    index: PathLike | None = None,
    *,
    top: int = DEPTH,
    images: PathLike | None = None,
    split: str | None = None,
    device: str = "auto",
    **reading: Any,
) -> Rankings:
    """Rank the index's images for each caption of a table, and its captions for each image. Always exact."""
    table = captions.read(queries, paired=False, **reading).located(images)
    chosen = table.only(split).require_images()
    ids = {Item(IMAGE, row.image).key: row.row for row in table.first_of_each_image()}
    ids |= {Item(CAPTION, *identity).key: row.row for identity, row in table.identities().items()}
    texts = [(row.row, row.text) for row in chosen.rows if row.text]
    files = [(row.row, row.image) for row in chosen.first_of_each_image()]
    with opened(index_path(index)) as store:
        asking = Queries(store, device)
        if (matcher := asking.space.matcher) and (seen := matcher.count_seen(photos.digest(file) for _, file in files)):
            log.warning(
                f"the model was trained on {seen:,} of these {len(files):,} images, "
                "so scores will be too good; try --split test"
            )
        both = (_rank(asking, CAPTION, texts, ids, top), _rank(asking, IMAGE, files, ids, top))
        rankings = Rankings(filter(None, both))
    if not rankings:
        raise DataError(f"{store.path} holds no {'images' if texts else 'captions'} to answer these queries")
    return rankings


def _rank(asking: Queries, kind: str, asked: list[tuple[int, str]], ids: dict[Any, int], top: int) -> Ranking | None:
    """One direction, if there are queries of this kind and items of the other."""
    if not asked:
        return None
    with asking.store.transaction():
        asking.require_same_space()
        gallery = [item for item in asking.store.items() if item.kind != kind]
        gallery.sort(key=lambda item: ids.get(item.key, np.inf))
        distinct = {digest: at for at, digest in enumerate(dict.fromkeys(item.digest for item in gallery))}
        vectors = asking.store.vectors(list(distinct))
    if not gallery:
        return None
    places = np.array([distinct[item.digest] for item in gallery])
    return Ranking(
        IMAGE_TO_TEXT if kind == IMAGE else TEXT_TO_IMAGE,
        [(id, from_here(name) if kind == IMAGE else name) for id, name in asked],
        [(ids.get(item.key), item.shown) for item in gallery],
        *rank(asking.vectors(kind, [name for _, name in asked]), vectors, places, top),
    )
