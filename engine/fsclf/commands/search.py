"""One query against an index: a weighted sum of texts and photos, ranked by cosine."""

import os
import re
from collections.abc import Iterable
from typing import IO, TypeAlias, Unpack

import numpy as np

from fsclf.commands.keywords import ReadingOptions
from fsclf.errors import DataError, UsageError, nearest
from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE, unit
from fsclf.retrieval.encoders.pretrained import ONE_QUERY
from fsclf.retrieval.inputs import captions, photos
from fsclf.retrieval.inputs.paths import from_here
from fsclf.retrieval.metrics import DEPTH
from fsclf.retrieval.ranking.hits import Hit, Hits
from fsclf.retrieval.ranking.queries import Queries
from fsclf.retrieval.ranking.rankings import Rankings, rank_table
from fsclf.retrieval.store import neighbours
from fsclf.retrieval.store.database import index_path, opened
from fsclf.runtime.files import PathLike

Terms: TypeAlias = PathLike | Iterable[PathLike]

KINDS = {"images": IMAGE, "captions": CAPTION}
NOT_WEIGHT = 0.5
WEIGHTED = re.compile(r"(?s)(\d{0,6}\.?\d{1,6}):(?!\d\d?\b)(.*)")  # 2:sunset, but not 16:9 or 10:30


def search(
    text: Terms = (),
    *,
    image: Terms = (),
    without: Terms = (),
    among: str = "images",
    top: int = 10,
    index: PathLike | None = None,
) -> Hits:
    """The `top` items (all if 0) most like the texts and images, and unlike those `without`.

    A term may start with a weight, as in `2:sunset`.
    """
    if among not in KINDS:
        raise UsageError(f"cannot search in {among!r}; {nearest(among, KINDS)}")
    terms = [(CAPTION, *_weighed(term, 1)) for term in _several(text)]
    terms += [(IMAGE, *_weighed(term, 1)) for term in _several(image)]
    if not terms or not all(term.strip() for _, _, term in terms):
        raise UsageError("the query is empty; give --text WORDS, --image FILE or --queries TABLE")
    for weight, term in (_weighed(term, NOT_WEIGHT) for term in _several(without)):
        terms.append((IMAGE if term.lower().endswith(photos.SUFFIXES) else CAPTION, -weight, term))

    with opened(index_path(index)) as store:
        queries = Queries(store, ONE_QUERY)
        for kind, _, term in terms:
            if kind == CAPTION and not queries.encoder.understands(term):
                raise DataError(f"the encoder knows none of the words in {term!r}; try other words")
        query = sum(weight * queries.vectors(kind, [term])[0] for kind, weight, term in terms)
        if np.linalg.norm(query) < 1e-4:
            raise UsageError("the terms of the query cancel out")
        with store.transaction():
            queries.require_same_space()
            found = neighbours.nearest(store, KINDS[among], unit(np.asarray(query, np.float32)), top)
    if not found:
        raise DataError(f"{store.path} holds no {among}; add a folder or a captions table with `fsclf index`")
    return Hits(
        Hit(rank, score, item.shown, item.shown if item.is_file else item.pair and from_here(item.pair))
        for rank, (item, score) in enumerate(found, 1)
    )


def search_table(
    queries: PathLike | IO[bytes],
    index: PathLike | None = None,
    *,
    top: int = DEPTH,
    images: PathLike | None = None,
    split: str | None = None,
    device: str = "auto",
    **reading: Unpack[ReadingOptions],
) -> Rankings:
    """Rank the index's images for each caption of a table, and its captions for each image. Always exact."""
    table = captions.read(queries, paired=False, **reading).located(images)
    with opened(index_path(index)) as store:
        return rank_table(Queries(store, device), table, split, top)


def _several(terms: Terms) -> list[str]:
    return [os.fspath(term) for term in ([terms] if isinstance(terms, str | os.PathLike) else terms)]


def _weighed(term: str, default: float) -> tuple[float, str]:
    found = None if os.path.isfile(term) else WEIGHTED.fullmatch(term)
    return (float(found[1]), found[2]) if found else (default, term)
