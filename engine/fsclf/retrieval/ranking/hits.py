"""The answer to one query."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from fsclf.tables.results import Rows


class Hit(NamedTuple):
    rank: int
    score: float  # a cosine
    item: str  # a path that opens from the working folder, or a caption
    photo: str  # the item itself, or the photo that it describes; empty if there is none


class Hits(list[Hit], Rows):
    """The hits, best first. As a table, they are `rank,score,item`."""

    def header(self) -> Sequence[str]:
        return "rank", "score", "item"

    def rows(self) -> Iterable[Sequence[Any]]:
        return ((hit.rank, hit.score, hit.item) for hit in self)
