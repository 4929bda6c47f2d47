"""A folder of photos as a table for classifiers. Each subfolder is a class."""

import hashlib
import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fsclf.errors import DataError, listing, require_extra
from fsclf.retrieval.encoders.encoding import IMAGE
from fsclf.retrieval.encoders.pretrained import cache_folder
from fsclf.retrieval.inputs import photos
from fsclf.retrieval.inputs.captions import split_name
from fsclf.retrieval.inputs.paths import from_here
from fsclf.retrieval.inputs.pictures import Details
from fsclf.retrieval.inputs.walking import Walk, subfolders
from fsclf.retrieval.store import details
from fsclf.retrieval.store.copies import group_contents
from fsclf.retrieval.store.database import Store, opened
from fsclf.retrieval.store.location import find_index, index_over, is_index
from fsclf.retrieval.store.sources import Sources
from fsclf.retrieval.store.space import Space
from fsclf.retrieval.store.update import Update, one_writer
from fsclf.retrieval.store.vector_tables import vector_table
from fsclf.runtime.progress import log
from fsclf.tables.reading import read
from fsclf.tables.table import Table


class Content(NamedTuple):
    """What an index holds of a photo."""

    digest: bytes
    vector: np.ndarray
    details: Details


def folder_as_table(folder: str, encoder: str | None = None, classes: Collection[str] = ()) -> Table:
    """The photos' vectors, with the roles that name their encoder and keep copies together.

    To score with a model, give its `encoder` and `classes`. To train, the encoder is that of the index over the folder
    or at hand, and else the default. Photos that such an index lacks are encoded once, into the user's cache.
    """
    require_extra("search", "filelock", "PIL", "onnxruntime", "tokenizers")
    labelled = _labelled_photos(folder)
    labels = {label for _, label in labelled} - {""}
    if not classes:
        _require_classes(folder, labels)
    space, contents = _encode([photo for photo, _ in labelled], folder, encoder)

    rows = [(photo.path, label, contents[photo.path]) for photo, label in labelled if photo.path in contents]
    if not rows:
        raise DataError(f"no photo in {folder} could be read")
    if not classes:
        _warn_of_unused(folder, {path: label for path, label, _ in rows})
    names_classes = not classes or not {name.casefold() for name in classes}.isdisjoint(map(str.casefold, labels))
    known = {content.digest: content.details for content in contents.values()}
    sheet = vector_table(
        names=[from_here(path) for path, _, _ in rows],
        vectors=np.array([content.vector for _, _, content in rows]),
        labels=[label for _, label, _ in rows] if names_classes else None,
        groups=group_contents([content.digest for _, _, content in rows], known),
        space=space,
    )
    return replace(read(sheet), name=folder, row_word="photo")


def _labelled_photos(folder: str) -> list[tuple[photos.Photo, str]]:
    """Each photo with the name of its subfolder, which is empty for those that lie in the folder itself."""
    walk = Walk()
    labelled = [(photo, os.path.basename(path)) for path in subfolders(folder) for photo in walk.photos([path])]
    labelled += [(photo, "") for photo in walk.photos([folder])]
    if not labelled:
        raise DataError(f"{folder} is a folder with no photos; name a table, or a folder of class folders of photos")
    walk.left_out.report()
    return labelled


def _require_classes(folder: str, labels: set[str]) -> None:
    if len(labels) < 2:
        raise DataError(f"{folder} needs a subfolder of photos for each of two or more classes, such as cats and dogs")
    if {split_name(label) for label in labels} <= {"train", "val", "test"}:
        raise DataError(f"the subfolders of {folder} ({listing(sorted(labels))}) are splits, not classes; name one")


def _warn_of_unused(folder: str, labels: dict[str, str]) -> None:
    """Name the subfolders that give no class, and the photos that lie in none. `labels` has each path's."""
    names = {os.path.basename(path) for path in subfolders(folder)}
    if empty := sorted(names - set(labels.values())):
        log.warning(f"{folder}: a subfolder with no readable photo is no class: {listing(empty)}")
    if loose := [os.path.basename(path) for path, label in labels.items() if not label]:
        log.warning(f"{folder}: a photo outside the subfolders has no label: {listing(loose)}")


def _encode(wanted: list[photos.Photo], folder: str, encoder: str | None) -> tuple[Space, dict[str, Content]]:
    """The space, and by its path the content of each photo that can be read."""
    space, contents = None, {}
    index = None if os.environ.get("FSCLF_INDEX") else index_over(Path(folder).resolve())
    if is_index(index := index or find_index(None)[0]):
        with opened(index) as store, store.transaction():
            held = store.required_space()
            serves = held.is_signed(encoder) if encoder else bool(held.weights and not held.model)
            if serves:
                space, contents = held, _contents(store, wanted)
    space = space or (Space.signed(encoder) if encoder else Space.chosen(None, False, None))
    log.info(f"reading {len(wanted):,} photos as vectors of {space.label}")
    if missing := [photo for photo in wanted if photo.path not in contents]:
        contents |= _through_the_cache(missing, space)
    return space, contents


def _through_the_cache(wanted: list[photos.Photo], space: Space) -> dict[str, Content]:
    path = cache_folder() / f"photos-{hashlib.sha256(ascii(space.signature).encode()).hexdigest()[:16]}.index"
    path.parent.mkdir(parents=True, exist_ok=True)
    sources = Sources()
    for photo in wanted:
        sources.add_photo(photo)
    with opened(path, create=True) as store, one_writer(path):
        with store.transaction():
            is_empty = store.space() is None
        Update(store, space, exclusions=[], afresh=is_empty).add(sources, "auto")
        with store.transaction():
            return _contents(store, wanted)


def _contents(store: Store, wanted: list[photos.Photo]) -> dict[str, Content]:
    """Of those photos that the index holds as they are now."""
    stamps = {photo.path: photos.stamp(photo.status) for photo in wanted}
    items = [item for item in store.items("kind = ?", IMAGE) if stamps.get(item.name) == item.stamp]
    known = details.of_contents(store, (item.digest for item in items))
    items = [item for item in items if item.digest in known]
    vectors = store.vectors([item.digest for item in items])
    return {item.name: Content(item.digest, vector, known[item.digest]) for item, vector in zip(items, vectors)}
