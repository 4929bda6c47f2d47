"""Which of an index's items have gone. A missing or empty source proves nothing: its drive may be unmounted."""

import os
from collections.abc import Collection, Container, Mapping
from pathlib import PurePath

from fsclf.errors import listing
from fsclf.retrieval.encoders.encoding import CAPTION
from fsclf.retrieval.inputs.paths import from_here
from fsclf.retrieval.inputs.walking import EXCLUDED
from fsclf.retrieval.store.items import Item
from fsclf.retrieval.store.sources import Sources
from fsclf.runtime.progress import log


def departed(held: Collection[Item], found: Sources, moved: Container[bytes], prune: bool) -> list[Item]:
    """The items that are to leave the index.

    They are now excluded, or have left their table or folder, or their content has `moved` to another name. With
    `prune`, so are all whose file is missing.
    """
    folders = tuple(os.path.join(folder, "") for folder in found.folders)
    is_mounted = {source: _has_content(source) for source in {item.source for item in held}}
    gone: list[Item] = []
    doubtful: list[Item] = []
    for item in held:
        if item.key in found.wanted:
            continue
        is_certain = prune or item.digest in moved
        was_looked_for = item.name.startswith(folders)
        if not found.admits(item):
            gone.append(item)
        elif item.source in found.tables:
            if item.key not in found.tables[item.source]:
                gone.append(item)
        elif item.kind == CAPTION:
            if prune and item.pair and _is_missing(item.pair):
                gone.append(item)
        elif item.is_file and (is_certain or was_looked_for) and _is_missing(item.name):
            (gone if is_certain or is_mounted[item.source] else doubtful).append(item)
        elif item.is_file and _is_passed_over(item, found.left_out.on_purpose):
            gone.append(item)
    if doubtful:
        places = listing(sorted({from_here(item.source or os.path.dirname(item.name)) for item in doubtful}))
        log.warning(f"kept {len(doubtful):,} photos of {places}, which is missing or empty; --prune forgets them")
    return gone


def _is_passed_over(item: Item, passed_over: Mapping[str, str]) -> bool:
    """Whether it is, or lies in, something that is now left out. A bin or hidden folder that was asked for stays."""
    if not passed_over or not item.source or not item.name.startswith(os.path.join(item.source, "")):
        return False  # it was imported, or named by a table
    way = [path for path in (item.name, *map(str, PurePath(item.name).parents)) if path in passed_over]
    return any(passed_over[path] == EXCLUDED or len(path) > len(item.source) for path in way)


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
