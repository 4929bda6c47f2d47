"""Bringing an index up to date. Only changes are encoded, and work is saved as it goes."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fsclf.errors import DataError
from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE, encode_photos, encode_texts, unit
from fsclf.retrieval.inputs.paths import from_here
from fsclf.retrieval.inputs.pictures import Details
from fsclf.retrieval.store import blocks, details
from fsclf.retrieval.store.database import Store
from fsclf.retrieval.store.items import Item, Key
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
    skipped: int = 0  # photos that could not be read
    left_out: int = 0  # other files, and folders that were not entered
    images: int = 0
    captions: int = 0
    named: set[Key] = field(default_factory=set, repr=False)  # the items of this run's sources

    def __str__(self) -> str:
        kinds = ("encoded", "reused", "unchanged", "removed", "skipped")
        counts = ", ".join(f"{getattr(self, kind):,} {kind}" for kind in kinds if getattr(self, kind))
        return f"{self.images:,} images and {self.captions:,} captions ({counts or 'no change'})"


class Entry(NamedTuple):
    """An item to save. It comes alone if the index has its content already."""

    item: Item
    vector: np.ndarray | None = None
    details: Details | None = None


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

    def __init__(self, store: Store, space: Space, exclusions: Sequence[str], afresh: bool) -> None:
        self.store, self.space, self.exclusions, self.afresh = store, space, exclusions, afresh
        self.changes = Changes()
        self.old: dict[Key, Item] = {}
        self.known: set[bytes] = set()  # the digests that have a vector
        self.reused: set[bytes] = set()
        self.unreadable: list[tuple[Item, str]] = []
        if not afresh:
            with store.transaction(writing=True):
                store.describe_run(space, exclusions)
                self.old = {item.key: item for item in store.refreshed_items()}
                self.known = store.digests()

    def add(self, found: Sources, device: str) -> None:
        """Import and encode whatever is new or has changed."""
        changed = [item for item in found.wanted.values() if not self._is_unchanged(item)]
        self.changes.unchanged = len(found.wanted) - len(changed)
        self.changes.named.update(found.wanted)
        for file in found.files:
            self._save(self._import(track(file, "reading vectors", len(file.items)), found))
        if changed:
            self._save(self._encode(changed, device))
        if self.unreadable:
            self.changes.skipped = count = len(self.unreadable)
            first, *others = (f"{from_here(item.name)} ({fault})" for item, fault in self.unreadable)
            reasons = first + (f" and {len(others):,} more, which -v lists" if others else "")
            for other in others:
                log.info(f"skipped {other}")
            if self.afresh:
                raise DataError(f"no photo could be read: {reasons}")
            log.warning(f"skipped {count:,} file{'s' * (count > 1)}: {reasons}")
        self.changes.left_out = found.left_out.counts.total()
        found.left_out.report()

    def finish(self, found: Sources, prune: bool) -> None:
        """Remove what has gone, and make the rest ready for filters and quick searches."""
        if self.afresh:
            raise DataError("there is nothing to index; name a folder of photos")
        spoilt = [item for item, _ in self.unreadable if item.key in self.old and os.access(item.name, os.R_OK)]
        gone = spoilt + departed(self.old.values(), found, self.reused, prune)
        with self.store.transaction(writing=True):
            self.store.remove(gone)
            blocks.repack(self.store, self.store.remove_unused_vectors())
            self.changes.images, self.changes.captions = self.store.count(IMAGE), self.store.count(CAPTION)
        self.changes.removed = len(gone)
        details.fill(self.store)
        blocks.pack(self.store)

    def _is_unchanged(self, item: Item) -> bool:
        old = self.old.get(item.key)
        return old is not None and old.stamp == item.stamp and item.label in ("", old.label)

    def _import(self, vectors: Iterable[tuple[Item, np.ndarray]], found: Sources) -> Iterator[Entry]:
        for item, vector in vectors:
            if found.admits(item):
                self.changes.reused += 1
                self.changes.named.add(item.key)
                yield Entry(item, vector)

    def _encode(self, items: Sequence[Item], device: str) -> Iterator[Entry]:
        encoder = self.space.open(device)
        for kind, encode in ((IMAGE, encode_photos), (CAPTION, encode_texts)):
            of_this_kind = [item for item in items if item.kind == kind]
            results = encode(encoder, [item.name for item in of_this_kind], self.known)
            for result, item in zip(results, of_this_kind):
                if result.fault:
                    self.unreadable.append((item, result.fault))
                    continue
                item = item._replace(digest=result.digest, label=item.label or self.old.get(item.key, item).label)
                if result.digest in self.known:
                    self.changes.reused += 1
                    self.reused.add(result.digest)
                    yield Entry(item)
                else:
                    self.changes.encoded += 1
                    self.known.add(result.digest)
                    yield Entry(item, unit(np.asarray(result.vector)), result.details)

    def _save(self, entries: Iterable[Entry]) -> None:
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

    def _write(self, entries: list[Entry]) -> None:
        with self.store.transaction(writing=True):
            if self.afresh:
                self.store.start(self.space, np.asarray(entries[0].vector).size)
                self.store.describe_run(self.space, self.exclusions)
            for entry in entries:
                self.store.put(entry.item, entry.vector)
                if entry.details:
                    details.put(self.store, entry.item.digest, entry.details)
        self.afresh = False
