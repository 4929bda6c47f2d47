"""The groups of copies in an index, each with its best copy first. Nothing here changes a file."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from fsclf.retrieval.encoders.encoding import IMAGE
from fsclf.retrieval.inputs.pictures import Details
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

    groups = _as_they_are_now([group for group in members.values() if len(group) > 1])
    best_first = (sorted(group, key=lambda item: _merit(item, known), reverse=True) for group in groups)
    shots = [shot for group in best_first for shot in _by_shot(group, known) if len(shot) > 1]
    return Duplicates(Duplicate(number, item.shown) for number, shot in enumerate(shots, 1) for item in shot)


def _merit(item: Item, known: Mapping[bytes, Details]) -> tuple[object, ...]:
    """The most pixels, then a date, then the largest file, and then the shortest name: `a.jpg` before `a (1).jpg`."""
    facts = known.get(item.digest)
    quality = (facts.pixels, bool(facts.taken)) if facts else (0, False)
    return quality, os.path.getsize(item.name), -len(os.path.basename(item.name))


def _by_shot(group: list[Item], known: Mapping[bytes, Details]) -> list[list[Item]]:
    """Part the photos that a camera took at different times, however alike they look. Others go with the best."""

    def time_of(item: Item) -> str:
        facts = known.get(item.digest)
        return facts.taken if facts and facts.camera else ""

    best_time = next(filter(None, map(time_of, group)), "")
    shots = defaultdict(list)
    for item in group:
        shots[time_of(item) or best_time].append(item)
    return list(shots.values())


def _as_they_are_now(groups: list[list[Item]]) -> list[list[Item]]:
    """Without files that have gone or changed, lest someone delete a photo for the sake of a copy that is no more."""
    current = [[item for item in group if item.is_current()] for group in groups]
    if stale := sum(map(len, groups)) - sum(map(len, current)):
        log.warning(f"left out {stale:,} copies that are missing or have changed; mount them, or run `fsclf index`")
    return [_without_links(group) for group in current]


def _without_links(group: list[Item]) -> list[Item]:
    """A link to another member is not a second copy, and would die with it."""
    names = {item.name for item in group}
    return [item for item in group if not (os.path.islink(item.name) and os.path.realpath(item.name) in names)]
