"""What `index` was asked to read. All of it is checked before the index is changed."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from fsclf.errors import DataError, UsageError, listing
from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE, text_digest
from fsclf.retrieval.inputs import captions, photos
from fsclf.retrieval.inputs.walking import LeftOut, Listed, Walk
from fsclf.retrieval.store import embeddings
from fsclf.retrieval.store.items import Item, Key
from fsclf.runtime.files import PathLike


@dataclass
class Sources:
    is_excluded: Callable[[str], bool] = field(default=lambda path: False)
    wanted: dict[Key, Item] = field(default_factory=dict)  # a photo has no digest yet
    files: list[embeddings.Embeddings] = field(default_factory=list)
    folders: set[str] = field(default_factory=set)  # that were listed in full
    tables: dict[str, set[Key]] = field(default_factory=dict)  # the items of each, whatever their split
    left_out: LeftOut = field(default_factory=LeftOut)

    def admits(self, item: Item) -> bool:
        return not (item.photo and self.is_excluded(item.photo))

    def add_photo(self, photo: photos.Photo, label: str = "") -> None:
        item = Item(IMAGE, photo.path, source=photo.source, stamp=photos.stamp(photo.status), label=label)
        if self.admits(item):
            self.wanted.setdefault(item.key, item)

    def add_captions(self, table: captions.Captions, split: str | None) -> None:
        source, chosen = os.path.realpath(table.name), table.only(split).require_images()
        for row in chosen.first_of_each_image():
            self.add_photo(photos.Photo(row.image, source, os.stat(row.image)), "|".join(row.labels))
        for identity, row in chosen.identities().items():
            item = Item(CAPTION, *identity, text_digest(row.text), source, label="|".join(row.labels))
            if self.admits(item):
                self.wanted[item.key] = item
        self.tables[source] = {Item(IMAGE, row.image).key for row in table.rows}
        self.tables[source] |= {Item(CAPTION, *identity).key for identity in table.identities()}


def gather(
    paths: Iterable[PathLike],
    is_excluded: Callable[[str], bool],
    images: PathLike | None,
    split: str | None,
    **reading: Any,
) -> Sources:
    walk, to_walk = Walk(is_excluded), []
    sources = Sources(is_excluded, left_out=walk.left_out)
    for path in paths:
        name = os.fspath(path)
        holds_photos = os.path.isdir(name) or photos.is_photo_name(name)
        if isinstance(path, Listed) and not holds_photos:
            to_walk.append(name)
        elif not os.path.exists(name):
            raise DataError(f"there is no {name}; if it is on a drive, mount that (the index is unchanged)")
        elif holds_photos or photos.is_other_picture(name):
            to_walk.append(name)
        elif name.lower().endswith(".npz"):
            sources.files.append(embeddings.read(name))
        else:
            sources.add_captions(captions.read(name, **reading).located(images), split)
    if (split or images) and not sources.tables:
        raise UsageError("--split and --images are for a captions table, and none was named")

    found = walk.photos(to_walk)
    for photo in found:
        sources.add_photo(photo)
    sources.folders = walk.roots
    if to_walk and not (sources.wanted or sources.files or walk.left_out.has_excluded):
        advice = "mount the drive, or forget missing photos with `fsclf index --prune`"
        why = f"it left out {walk.left_out}" if walk.left_out.counts else advice
        raise DataError(f"there are no photos in {listing(to_walk)}, so the index is unchanged; {why}")
    return sources
