"""Which of an index's items have gone. A missing or empty source proves nothing: its drive may be unmounted."""

import os
from collections.abc import Collection, Container

from fsclf.errors import listing
from fsclf.retrieval.encoders.encoding import CAPTION
from fsclf.retrieval.inputs.paths import from_here
from fsclf.retrieval.store.database import Item
from fsclf.retrieval.store.sources import Sources
from fsclf.runtime.progress import log


def departed(held: Collection[Item], found: Sources, moved: Container[bytes], prune: bool) -> list[Item]:
    """The items that have left their table or folder, or whose content has `moved`; with `prune`, all missing ones."""
    folders = tuple(os.path.join(folder, "") for folder in found.folders)
    mounted = {source: _has_content(source) for source in {item.source for item in held}}
    gone: list[Item] = []
    doubtful: list[Item] = []
    for item in held:
        if item.key in found.wanted:
            continue
        certain, listed = prune or item.digest in moved, item.name.startswith(folders)
        if item.source in found.tables:
            if item.key not in found.tables[item.source]:
                gone.append(item)
        elif item.kind == CAPTION:
            if prune and item.pair and _is_missing(item.pair):
                gone.append(item)
        elif item.is_file and (certain or listed) and _is_missing(item.name):
            (gone if certain or mounted[item.source] else doubtful).append(item)
    if doubtful:
        places = listing(sorted({from_here(item.source or os.path.dirname(item.name)) for item in doubtful}))
        log.warning(f"kept {len(doubtful):,} photos of {places}, which is missing or empty; --prune forgets them")
    return gone


def _has_content(source: str) -> bool:
    try:
        return os.path.isfile(source) or bool(os.listdir(source))
    except OSError:
        return False


def _is_missing(path: str) -> bool:
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)  # not if it is merely out of reach
    return False
