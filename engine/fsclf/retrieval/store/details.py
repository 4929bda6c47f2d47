"""The dates, cameras and miniatures of an index's photos. Copies of a file share them, as they share a vector."""

from collections.abc import Iterable
from itertools import islice

from fsclf.retrieval.encoders.encoding import IMAGE
from fsclf.retrieval.inputs import pictures
from fsclf.retrieval.inputs.pictures import MINIATURE, Details
from fsclf.retrieval.store.database import Store
from fsclf.retrieval.store.items import Item
from fsclf.runtime.parallel import in_threads
from fsclf.runtime.progress import log, track

DECODED_SIDE = 224  # about as when a photo is encoded, so that its miniature comes out alike
SAVED_AT_ONCE = 200


def put(store: Store, digest: bytes, details: Details) -> None:
    [(id,)] = store.sql("SELECT id FROM vectors WHERE digest = ?", digest)
    store.sql("INSERT OR REPLACE INTO details VALUES (?, ?, ?, ?)", id, details.taken, details.camera, details.pixels)
    store.sql("INSERT OR REPLACE INTO miniatures VALUES (?, ?)", id, details.miniature)


def of_contents(store: Store, digests: Iterable[bytes]) -> dict[bytes, Details]:
    """The details of those digests that have them."""
    look_up = (
        "SELECT taken, camera, pixels, miniature FROM details JOIN miniatures USING (vector_id) "
        "WHERE vector_id = (SELECT id FROM vectors WHERE digest = ?)"
    )
    found = {digest: Details(*row) for digest in digests for row in store.sql(look_up, digest)}
    for details in found.values():
        if tuple(map(type, details)) != (str, str, int, bytes) or len(details.miniature) != 3 * MINIATURE**2:
            raise store.unusable()
    return found


def read(path: str) -> Details:
    return pictures.decode(path, DECODED_SIDE).details()


def fill(store: Store) -> None:
    """Read the details that are lacking, as in an index of format 1, from those photos that are still there."""
    with store.transaction():
        lacking = store.items("kind = ? AND vector_id NOT IN (SELECT vector_id FROM details)", IMAGE)
    current = list({item.digest: item for item in lacking if item.is_file and item.is_current()}.values())
    if not current:
        return
    results = iter(track(in_threads(_try_reading, current), "reading dates", len(current)))
    while batch := list(islice(results, SAVED_AT_ONCE)):
        with store.transaction(writing=store.format > 1):  # format 1 takes them in memory, and may be read-only
            _put_all(store, batch)


def require(store: Store) -> None:
    """Make sure that a search has the details, even in an index of format 1, which it must not change."""
    if store.format == 1:
        log.warning(f"{store.path} has no dates or hashes yet, so they are read now; `fsclf index` would keep them")
        fill(store)


def _try_reading(item: Item) -> tuple[bytes, Details | None]:
    try:
        return item.digest, read(item.name)
    except pictures.Unreadable:
        return item.digest, None


def _put_all(store: Store, results: Iterable[tuple[bytes, Details | None]]) -> None:
    for digest, details in results:
        if details:
            put(store, digest, details)
