"""Vectors packed for a quick scan: a block at a time, into product-quantised codes a sixteenth of their size.

The codes are stored as faiss lays them out in memory, which makes loading them free. faiss does not promise to keep
that layout, so a block is used only after the installed faiss has been seen to code its first vectors alike.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fsclf.errors import require_extra
from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE
from fsclf.retrieval.store.database import Store
from fsclf.runtime.progress import track

BLOCK = 16_384  # vectors; fewer are scanned exactly in a few hundredths of a second
TRAINING_VECTORS = 1_024
CENTROIDS = 16  # for each pair of numbers, which is therefore coded in four bits
SAME_CODES = 0.95  # the least share that must agree; rounding may settle a tie between two centroids either way


class ForeignCodes(Exception):
    """The installed faiss cannot be trusted with a block."""


def last_packed(store: Store, kind: str) -> int:
    """The id of the last vector in a block, or 0."""
    return store.sql("SELECT max(last) FROM blocks WHERE kind = ?", kind).fetchone()[0] or 0


def scanners(store: Store, kind: str) -> Iterator[tuple[np.ndarray, Any]]:
    """For each block, the ids of its vectors and a faiss index of them, which serves until the next is asked for."""
    scanner = _empty_scanner(store.dimensions)
    for ids, centroids, codes in store.sql("SELECT ids, centroids, codes FROM blocks WHERE kind = ?", kind):
        ids = np.frombuffer(ids, "<i8")
        _load(scanner, store, ids, np.frombuffer(centroids, "<f4"), np.frombuffer(codes, np.uint8))
        yield ids, scanner


def _load(scanner: Any, store: Store, ids: np.ndarray, centroids: np.ndarray, codes: np.ndarray) -> None:
    import faiss

    try:
        group = scanner.bbs  # faiss interleaves the codes of this many vectors
        padded_count = -(-len(ids) // group) * group
        rows = (row for id in ids[:group].tolist() for row in store.sql("SELECT vector FROM vectors WHERE id = ?", id))
        first_vectors = store.matrix([vector for (vector,) in rows])
        fits = len(centroids) == CENTROIDS * store.dimensions and len(codes) == padded_count * scanner.M2 // 2
        if not (fits and len(first_vectors) and np.isfinite(centroids).all()):
            raise ForeignCodes
        scanner.reset()
        scanner.is_trained = True
        faiss.copy_array_to_vector(centroids, scanner.pq.centroids)
        scanner.add(first_vectors)
        expected = faiss.AlignedTable_to_array(scanner.codes)
        if np.mean(expected == codes[: len(expected)]) < SAME_CODES:
            raise ForeignCodes
        scanner.ntotal, scanner.ntotal2 = len(ids), padded_count
        faiss.copy_array_to_AlignedTable(codes, scanner.codes)
    except (AttributeError, RuntimeError) as error:  # these parts of faiss are not its public interface
        raise ForeignCodes from error


def repack(store: Store, removed: Sequence[int]) -> None:
    """Pack again the blocks that held these vectors."""
    for row, kind, first, last in store.sql("SELECT rowid, kind, first, last FROM blocks").fetchall():
        if any(first <= id <= last for id in removed):
            store.sql("DELETE FROM blocks WHERE rowid = ?", row)
            _pack_block(store, kind, first, last)


def pack(store: Store) -> None:
    """Pack all full blocks of new vectors, each in a transaction of its own so that searches go on meanwhile."""
    for kind in (IMAGE, CAPTION):
        with store.transaction(writing=True):
            _drop_foreign_blocks(store, kind)
            loose = "SELECT id FROM vectors WHERE kind = ? AND id > ? ORDER BY id"
            ids = [id for (id,) in store.sql(loose, kind, last_packed(store, kind))]
        if ranges := list(zip(ids[::BLOCK], ids[BLOCK - 1 :: BLOCK])):
            for first, last in track(ranges, "packing vectors", len(ranges)):
                with store.transaction(writing=True):
                    _pack_block(store, kind, first, last)


def _drop_foreign_blocks(store: Store, kind: str) -> None:
    if not last_packed(store, kind):
        return
    try:
        for _ in scanners(store, kind):
            pass
    except ForeignCodes:
        store.sql("DELETE FROM blocks WHERE kind = ?", kind)


def _pack_block(store: Store, kind: str, first: int, last: int) -> None:
    members = "SELECT id, vector FROM vectors WHERE kind = ? AND id BETWEEN ? AND ? ORDER BY id"
    rows = store.sql(members, kind, first, last).fetchall()
    if not rows:
        return
    ids, vectors = np.array([id for id, _ in rows], "<i8"), store.matrix([vector for _, vector in rows])
    scanner = _empty_scanner(store.dimensions)
    import faiss

    scanner.pq.cp.niter = 8
    scanner.pq.cp.min_points_per_centroid = 1
    shuffled = np.random.default_rng(0).permutation(len(vectors))
    scanner.train(vectors[np.resize(shuffled, TRAINING_VECTORS)])  # a block that has shrunk repeats its vectors
    scanner.add(vectors)
    centroids = faiss.vector_to_array(scanner.pq.centroids).astype("<f4")
    arrays = (ids, centroids, faiss.AlignedTable_to_array(scanner.codes))
    store.sql("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?)", kind, first, last, *(each.tobytes() for each in arrays))


def _empty_scanner(dimensions: int) -> Any:
    require_extra("search", "faiss")
    import faiss

    parts = dimensions if dimensions % 2 else dimensions // 2
    return faiss.IndexPQFastScan(dimensions, parts, 4, faiss.METRIC_INNER_PRODUCT)
