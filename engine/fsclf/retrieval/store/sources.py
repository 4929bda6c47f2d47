"""What `index` was asked to read. All of it is checked before the index is touched."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from fsclf.errors import DataError, UsageError, listing
from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE, text_digest
from fsclf.retrieval.inputs import captions, photos
from fsclf.retrieval.inputs.paths import canonical
from fsclf.retrieval.store import embeddings
from fsclf.retrieval.store.database import Item
from fsclf.runtime.files import PathLike


@dataclass
class Sources:
    wanted: dict[tuple, Item] = field(default_factory=dict)  # by key; a photo has no digest yet
    files: list[embeddings.Embeddings] = field(default_factory=list)
    folders: set[str] = field(default_factory=set)  # that were listed in full
    tables: dict[str, set[tuple]] = field(default_factory=dict)  # the keys in each, whatever their split

    def add_photo(self, photo: photos.Photo, label: str = "") -> None:
        item = Item(IMAGE, photo.path, source=photo.source, stamp=photo.stamp, label=label)
        self.wanted.setdefault(item.key, item)

    def add_captions(self, table: captions.Captions, split: str | None) -> None:
        source, chosen = os.path.realpath(table.name), table.only(split).require_images()
        for row in chosen.first_of_each_image():
            self.add_photo(photos.Photo(row.image, source, os.stat(row.image)), "|".join(row.labels))
        for identity, row in chosen.identities().items():
            item = Item(CAPTION, *identity, text_digest(row.text), source, label="|".join(row.labels))
            self.wanted[item.key] = item
        self.tables[source] = {Item(IMAGE, row.image).key for row in table.rows}
        self.tables[source] |= {Item(CAPTION, *identity).key for identity in table.identities()}


def gather(paths: Iterable[PathLike], images: PathLike | None, split: str | None, **reading: Any) -> Sources:
    sources, folders = Sources(), []
    for path in map(str, paths):
        if not os.path.exists(path):
            raise DataError(f"there is no {path}; if it is on a drive, mount that (the index is unchanged)")
        if os.path.isdir(path):
            folders.append(path)
        elif path.lower().endswith(photos.SUFFIXES):
            full = canonical(path)
            sources.add_photo(photos.Photo(full, os.path.dirname(full), os.stat(full)))
        elif path.lower().endswith(".npz"):
            sources.files.append(embeddings.read(path))
        else:
            sources.add_captions(captions.read(path, **reading).located(images), split)
    if (split or images) and not sources.tables:
        raise UsageError("--split and --images are for a captions table, and none was named")
    found = photos.walk(folders)
    for photo in found:
        sources.add_photo(photo)
    sources.folders = {*map(os.path.realpath, folders), *(photo.source for photo in found)}
    if folders and not (sources.wanted or sources.files):
        raise DataError(
            f"there are no photos in {listing(folders)}, so the index is unchanged; "
            "mount the drive, or forget missing photos with `fsclf index --prune`"
        )
    return sources
