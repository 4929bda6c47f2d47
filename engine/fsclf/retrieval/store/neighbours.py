"""The nearest vectors in an index: an exact scan of a small one, and faiss's shortlist for a large one.

A query scans the codes of all blocks, and ranks the best few hundred by their exact vectors. Unlike a graph or a
partition, this assumes nothing about where queries fall, which matters because texts lie far from every image.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from fsclf.retrieval.metrics import best
from fsclf.retrieval.store import blocks
from fsclf.retrieval.store.database import Item, Store
from fsclf.runtime.progress import log

SHORTLIST = 300  # candidates at least, and ten for each result
DEEPEST = 1_000  # a longer ranking is exact
ROWS_AT_ONCE = 512


def nearest(store: Store, kind: str, query: np.ndarray, top: int) -> list[tuple[Item, float]]:
    """The `top` items (all if 0) of this kind that are most like the query, with their cosines."""
    digests, parts = [], [np.empty(0, np.float32)]
    rows = _candidates(store, kind, query, top)
    while chunk := list(islice(rows, ROWS_AT_ONCE)):
        digests += [digest for digest, _ in chunk]
        parts.append(np.einsum("ij,j->i", store.matrix([vector for _, vector in chunk]), query))
    scores = np.concatenate(parts)
    hits = ((item, float(scores[at])) for at in best(scores, 0) for item in store.items(digests[at]))
    return list(islice(hits, top or None))


def _candidates(store: Store, kind: str, query: np.ndarray, top: int) -> Iterator[tuple[bytes, bytes]]:
    packed = blocks.last_packed(store, kind) if 0 < top <= DEEPEST else 0
    if packed:
        try:
            for id in _shortlist(store, kind, query, max(SHORTLIST, 10 * top)):
                yield from store.sql("SELECT digest, vector FROM vectors WHERE id = ?", id)
        except blocks.ForeignCodes:
            log.warning(f"this faiss cannot read the codes in {store.path}, so search is slow until `fsclf index` runs")
            packed = 0
    yield from store.sql("SELECT digest, vector FROM vectors WHERE kind = ? AND id > ? ORDER BY id", kind, packed)


def _shortlist(store: Store, kind: str, query: np.ndarray, length: int) -> list[int]:
    found, scores = [], []
    for ids, scanner in blocks.scanners(store, kind):
        [estimates], [places] = scanner.search(query[None], length)
        found.append(ids[places[places >= 0]])
        scores.append(estimates[places >= 0])
    return sorted(np.concatenate(found)[best(np.concatenate(scores), length)].tolist())
