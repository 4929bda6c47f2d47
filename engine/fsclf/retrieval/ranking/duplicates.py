"""The groups of copies in an index, each with its best copy first. Nothing here changes a file."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from fsclf.retrieval.encoders.encoding import IMAGE
from fsclf.retrieval.store import details
from fsclf.retrieval.store.copies import group_contents
from fsclf.retrieval.store.database import Store
from fsclf.retrieval.store.items import Item
from fsclf.retrieval.store.scope import Scope
from fsclf.runtime.progress import log
from fsclf.tables.results import Rows


class Duplicate(NamedTuple):
    group: int  # from 1
    item: str  # a path that opens from the working folder


class Duplicates(list[Duplicate], Rows):
    """Every photo that has a copy. As a table, they are `group,item`."""

    def header(self) -> Sequence[str]:
        return Duplicate._fields

    def rows(self) -> Iterable[Sequence[Any]]:
        return self


def find_duplicates(store: Store, scope: Scope) -> Duplicates:
    with store.transaction():
        items = [item for item in scope.items(store, IMAGE) if item.is_file]
        known = details.of_contents(store, (item.digest for item in items))
    if unknown := sum(item.digest not in known for item in items):
        log.warning(f"{unknown:,} photos have no hash, so only their exact copies are found; index them where they are")
    members = defaultdict(list)
    for item, group in zip(items, group_contents([item.digest for item in items], known)):
        members[group].append(item)

    def merit(item: Item) -> tuple[object, ...]:
        """The most pixels, then a date, then the largest file. Among equals, the shortest path."""
        facts = known.get(item.digest)
        quality = (facts.pixels, bool(facts.taken)) if facts else (0, False)
        return quality, os.path.getsize(item.name), -len(item.name)

    groups = _as_they_are_now([group for group in members.values() if len(group) > 1])
    return Duplicates(
        Duplicate(number, item.shown)
        for number, group in enumerate(groups, 1)
        for item in sorted(group, key=merit, reverse=True)
    )


def _as_they_are_now(groups: list[list[Item]]) -> list[list[Item]]:
    """Without files that have gone or changed, lest someone delete a photo for the sake of a copy that is no more."""
    current = [[item for item in group if item.is_current()] for group in groups]
    if stale := sum(map(len, groups)) - sum(map(len, current)):
        log.warning(f"left out {stale:,} copies that are missing or have changed; mount them, or run `fsclf index`")
    return [group for group in map(_without_links, current) if len(group) > 1]


def _without_links(group: list[Item]) -> list[Item]:
    """A link to another member is not a second copy, and would die with it."""
    names = {item.name for item in group}
    return [item for item in group if not (os.path.islink(item.name) and os.path.realpath(item.name) in names)]
