"""The nearest vectors in an index: an exact scan of a small one, and faiss's shortlist for a large one.

Vectors are packed, a block at a time, into product-quantised codes a sixteenth of their size. A query scans all the
codes and ranks the best few hundred by their exact vectors. Unlike a graph or a partition, this assumes nothing about
where queries fall, which matters because texts lie far from every image.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from fsclf.errors import require_extra
from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE
from fsclf.retrieval.metrics import best
from fsclf.retrieval.store.database import Item, Store
from fsclf.runtime.progress import track

BLOCK = 16_384  # vectors are packed in blocks of this many; fewer are scanned in a few hundredths of a second
SHORTLIST = 300  # candidates at least, and ten for each result
DEEPEST = 1_000  # a longer ranking is exact
ROWS_AT_ONCE = 512


def nearest(store: Store, kind: str, query: np.ndarray, top: int) -> list[tuple[Item, float]]:
    packed = _last_packed(store, kind) if 0 < top <= DEEPEST else 0
    digests, scores = [], [np.empty(0, np.float32)]
    rows = _candidates(store, kind, query, top, packed)
    while chunk := list(islice(rows, ROWS_AT_ONCE)):
        digests += [digest for digest, _ in chunk]
        scores.append(np.einsum("ij,j->i", store.matrix([vector for _, vector in chunk]), query))
    score = np.concatenate(scores)
    hits = ((item, float(score[at])) for at in best(score, 0) for item in store.items(digests[at]))
    return list(islice(hits, top or None))


def _candidates(store: Store, kind: str, query: np.ndarray, top: int, packed: int) -> Iterator[tuple[bytes, bytes]]:
    if packed:
        for id in _shortlist(store, kind, query, max(SHORTLIST, 10 * top)):
            yield from store.sql("SELECT digest, vector FROM vectors WHERE id = ?", id)
    yield from store.sql("SELECT digest, vector FROM vectors WHERE kind = ? AND id > ? ORDER BY id", kind, packed)


def _shortlist(store: Store, kind: str, query: np.ndarray, length: int) -> list[int]:
    faiss, scanner = _scanner(store.dimensions)
    scanner.is_trained, found, scores = True, [], []
    for ids, centroids, codes in store.sql("SELECT ids, centroids, codes FROM blocks WHERE kind = ?", kind):
        ids, centroids = np.frombuffer(ids, "<i8"), np.frombuffer(centroids, "<f4")
        scanner.ntotal, scanner.ntotal2 = len(ids), -(-len(ids) // scanner.bbs) * scanner.bbs
        sound = len(centroids) == 16 * store.dimensions and np.isfinite(centroids).all()
        if not sound or len(codes) != scanner.ntotal2 * scanner.M2 // 2:  # faiss would read past the end
            raise store.unusable()
        faiss.copy_array_to_vector(centroids, scanner.pq.centroids)
        faiss.copy_array_to_AlignedTable(np.frombuffer(codes, np.uint8), scanner.codes)
        [estimates], [places] = scanner.search(query[None], length)
        found.append(ids[places[places >= 0]])
        scores.append(estimates[places >= 0])
    return sorted(np.concatenate(found)[best(np.concatenate(scores), length)].tolist())


def repack(store: Store, removed: Sequence[int]) -> None:
    """Pack again the blocks that held these vectors."""
    for row, kind, first, last in store.sql("SELECT rowid, kind, first, last FROM blocks").fetchall():
        if any(first <= id <= last for id in removed):
            store.sql("DELETE FROM blocks WHERE rowid = ?", row)
            _pack_block(store, kind, first, last)


def pack(store: Store) -> None:
    """Pack all full blocks of new vectors, each in a transaction of its own so that searches go on meanwhile."""
    for kind in (IMAGE, CAPTION):
        with store.transaction():
            loose = store.sql(
                "SELECT id FROM vectors WHERE kind = ? AND id > ? ORDER BY id", kind, _last_packed(store, kind)
            )
            ids = [id for (id,) in loose]
        if ranges := list(zip(ids[::BLOCK], ids[BLOCK - 1 :: BLOCK])):
            for first, last in track(ranges, "packing vectors", len(ranges)):
                with store.transaction(writing=True):
                    _pack_block(store, kind, first, last)


def _pack_block(store: Store, kind: str, first: int, last: int) -> None:
    rows = store.sql(
        "SELECT id, vector FROM vectors WHERE kind = ? AND id BETWEEN ? AND ?", kind, first, last
    ).fetchall()
    if not rows:
        return
    vectors = store.matrix([vector for _, vector in rows])
    faiss, scanner = _scanner(store.dimensions)
    scanner.pq.cp.niter, scanner.pq.cp.min_points_per_centroid = 8, 1
    scanner.train(vectors[np.linspace(0, len(vectors) - 1, 1024).astype(int)])
    scanner.add(vectors)
    parts = (
        np.array([id for id, _ in rows], "<i8"),
        faiss.vector_to_array(scanner.pq.centroids).astype("<f4"),
        faiss.AlignedTable_to_array(scanner.codes),
    )
    store.sql("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?)", kind, first, last, *(part.tobytes() for part in parts))


def _last_packed(store: Store, kind: str) -> int:
    return store.sql("SELECT max(last) FROM blocks WHERE kind = ?", kind).fetchone()[0] or 0


def _scanner(dimensions: int) -> tuple[Any, Any]:
    """faiss, and an empty index of its kind that codes each pair of numbers in four bits."""
    require_extra("search", "faiss")
    import faiss

    parts = dimensions if dimensions % 2 else dimensions // 2
    return faiss, faiss.IndexPQFastScan(dimensions, parts, 4, faiss.METRIC_INNER_PRODUCT)
