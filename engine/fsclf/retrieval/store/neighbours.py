"""The nearest vectors in an index: an exact scan of a small one, and faiss's shortlist for a large one.

A query scans the codes of all blocks, and ranks the best few hundred by their exact vectors. Unlike a graph or a
partition, this assumes nothing about where queries fall, which matters because texts lie far from every image. It also
loses nothing to a filter: the shortlist is drawn from the vectors that pass.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from fsclf.retrieval.metrics import best
from fsclf.retrieval.store import blocks
from fsclf.retrieval.store.database import Store
from fsclf.retrieval.store.items import Item
from fsclf.retrieval.store.scope import Scope
from fsclf.runtime.progress import log

SHORTLIST = 300  # candidates at least, and ten for each result
DEEPEST = 1_000  # a longer ranking is exact
FEW = 4_000  # vectors in scope; reading this many takes no longer than scanning the codes
ROWS_AT_ONCE = 512
EVERYTHING = Scope()


def nearest(
    store: Store, kind: str, query: np.ndarray, top: int, scope: Scope = EVERYTHING
) -> list[tuple[Item, float]]:
    """The `top` items (all if 0) of this kind that are most like the query, with their cosines."""
    digests, parts = [], [np.empty(0, np.float32)]
    rows = _candidates(store, kind, query, top, scope)
    while chunk := list(islice(rows, ROWS_AT_ONCE)):
        digests += [digest for digest, _ in chunk]
        parts.append(np.einsum("ij,j->i", store.matrix([vector for _, vector in chunk]), query))
    scores = np.concatenate(parts)
    hits = ((item, float(scores[at])) for at in best(scores, 0) for item in scope.items(store, kind, digests[at]))
    return list(islice(hits, top or None))


def _candidates(store: Store, kind: str, query: np.ndarray, top: int, scope: Scope) -> Iterator[tuple[bytes, bytes]]:
    """The digest and vector of each candidate, in the order in which they were added."""
    allowed = scope.vector_ids(store, kind) if scope else None
    exact = not 0 < top <= DEEPEST or (allowed is not None and len(allowed) <= FEW)
    last_packed = 0 if exact else blocks.last_packed(store, kind)
    if last_packed:
        try:
            yield from _rows(store, _shortlist(store, kind, query, max(SHORTLIST, 10 * top), allowed))
        except blocks.ForeignCodes:
            log.warning(f"this faiss cannot read the codes in {store.path}, so search is slow until `fsclf index` runs")
            last_packed = 0
    if allowed is None:
        rest = "SELECT digest, vector FROM vectors WHERE kind = ? AND id > ? ORDER BY id"
        yield from store.sql(rest, kind, last_packed)
    else:
        yield from _rows(store, np.unique(allowed[allowed > last_packed]).tolist())


def _rows(store: Store, ids: Iterable[int]) -> Iterator[tuple[bytes, bytes]]:
    for id in ids:
        yield from store.sql("SELECT digest, vector FROM vectors WHERE id = ?", id)


def _shortlist(store: Store, kind: str, query: np.ndarray, length: int, allowed: np.ndarray | None) -> list[int]:
    """The ids of the packed vectors whose codes promise most, of all or of those that are allowed."""
    allowed = None if allowed is None else np.sort(allowed, kind="stable")  # they are mostly in order already
    found, estimates = [np.empty(0, np.int64)], [np.empty(0, np.float32)]
    for ids, scanner in blocks.scanners(store, kind):
        passes = np.ones(len(ids), bool) if allowed is None else _among(ids, allowed)
        if passes.any():
            enough = min(len(ids), length + int(np.count_nonzero(~passes)))  # even if all that fail come first
            [scores], [places] = scanner.search(query[None], enough)
            kept = np.flatnonzero((places >= 0) & passes[places])[:length]
            found.append(ids[places[kept]])
            estimates.append(scores[kept])
    return sorted(np.concatenate(found)[best(np.concatenate(estimates), length)].tolist())


def _among(ids: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Which ids are allowed. Both are in order, so only a stretch of the second need be looked at."""
    start, end = np.searchsorted(allowed, [ids[0], ids[-1] + 1])
    return np.isin(ids, allowed[start:end])
