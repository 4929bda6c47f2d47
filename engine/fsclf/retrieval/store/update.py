"""Bringing an index up to date. Only changes are encoded, and work is saved as it goes."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fsclf.errors import DataError, listing
from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE, encode_photos, encode_texts, unit
from fsclf.retrieval.inputs.paths import from_here
from fsclf.retrieval.store import blocks
from fsclf.retrieval.store.database import Item, Store
from fsclf.retrieval.store.pruning import departed
from fsclf.retrieval.store.sources import Sources
from fsclf.retrieval.store.space import Space
from fsclf.runtime.progress import log, track

SAVE_SECONDS = 2.0


@dataclass
class Changes:
    """What a run did, and how many `images` and `captions` the index has now."""

    encoded: int = 0
    reused: int = 0  # renamed, copied or imported: added without encoding
    unchanged: int = 0
    removed: int = 0
    skipped: int = 0
    images: int = 0
    captions: int = 0


@contextmanager
def one_writer(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    if path.is_dir() or not path.resolve().parent.is_dir():
        raise DataError(f"cannot keep an index at {path}; --index takes a file in a folder that exists")
    lock = FileLock(f"{path.resolve()}.lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        log.info(f"waiting for another run that is writing {path}")
        held = lock.acquire()
    with held:
        yield


class Update:
    """One run's changes. If it starts `afresh`, the old index stays until there is something to put in its place."""

    def __init__(self, store: Store, space: Space, afresh: bool) -> None:
        self.store, self.space, self.afresh = store, space, afresh
        self.changes = Changes()
        self.old: dict[tuple, Item] = {}
        self.known: set[bytes] = set()
        self.reused: set[bytes] = set()
        self.unreadable: list[tuple[Item, str]] = []
        if not afresh:
            with store.transaction(writing=True):
                store.name_encoder(space)
                self.old, self.known = {item.key: item for item in store.refreshed_items()}, store.digests()

    def add(self, found: Sources, device: str) -> None:
        changed = [item for item in found.wanted.values() if not self._is_unchanged(item)]
        self.changes.unchanged = len(found.wanted) - len(changed)
        for file in found.files:
            self._save(track(file, "reading vectors", len(file.items)))
            self.changes.reused += len(file.items)
        if changed:
            self._save(self._encode(changed, device))
        if self.unreadable:
            self.changes.skipped = count = len(self.unreadable)
            reasons = listing([f"{from_here(item.name)[-30:]} ({fault})" for item, fault in self.unreadable], 3)
            if self.afresh:
                raise DataError(f"no photo could be read: {reasons}")
            log.warning(f"skipped {count:,} file{'s' * (count > 1)}: {reasons}")

    def _is_unchanged(self, item: Item) -> bool:
        old = self.old.get(item.key)
        return old is not None and old.stamp == item.stamp and item.label in ("", old.label)

    def _encode(self, items: Sequence[Item], device: str) -> Iterator[tuple[Item, np.ndarray | None]]:
        encoder = self.space.open(device)
        for kind, encode in ((IMAGE, encode_photos), (CAPTION, encode_texts)):
            chosen = [item for item in items if item.kind == kind]
            for result, item in zip(encode(encoder, [item.name for item in chosen], self.known), chosen):
                if result.fault:
                    self.unreadable.append((item, result.fault))
                    continue
                if result.digest in self.known:
                    self.changes.reused += 1
                    self.reused.add(result.digest)
                else:
                    self.changes.encoded += 1
                    self.known.add(result.digest)
                label = item.label or self.old.get(item.key, item).label
                yield (
                    item._replace(digest=result.digest, label=label),
                    None if result.vector is None else unit(result.vector),
                )

    def _save(self, entries: Iterable[tuple[Item, np.ndarray | None]]) -> None:
        """Write every few seconds, and on the way out of an interrupted run."""
        pending, due = [], 0.0
        try:
            for entry in entries:
                pending.append(entry)
                if time.monotonic() > due:
                    batch, pending = pending, []
                    self._write(batch)
                    due = time.monotonic() + SAVE_SECONDS
        finally:
            if pending:
                self._write(pending)

    def _write(self, entries: list[tuple[Item, Any]]) -> None:
        with self.store.transaction(writing=True):
            if self.afresh:
                self.store.start(self.space, len(entries[0][1]))
            for item, vector in entries:
                self.store.put(item, vector)
        self.afresh = False

    def finish(self, found: Sources, prune: bool) -> None:
        if self.afresh:
            raise DataError("there is nothing to index; name a folder of photos")
        spoilt = [
            self.old[item.key] for item, _ in self.unreadable if item.key in self.old and os.access(item.name, os.R_OK)
        ]
        gone = spoilt + departed(self.old.values(), found, self.reused, prune)
        with self.store.transaction(writing=True):
            self.store.remove(gone)
            blocks.repack(self.store, self.store.remove_unused_vectors())
            self.changes.images, self.changes.captions = self.store.count(IMAGE), self.store.count(CAPTION)
        self.changes.removed = len(gone)
        blocks.pack(self.store)
