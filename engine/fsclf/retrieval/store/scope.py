"""The part of an index that a search is about: some folders, a span of dates, a camera."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

import numpy as np

from fsclf.errors import UsageError
from fsclf.retrieval.encoders.encoding import IMAGE
from fsclf.retrieval.store.database import Store
from fsclf.retrieval.store.items import Item
from fsclf.retrieval.store.location import FROM_HOME, Home, encoded

MOMENT = re.compile(r"(\d{4})(?:[-/:.](\d\d?)(?:[-/:.](\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?)?)?")


class Condition(NamedTuple):
    sql: str
    values: list[object]


@dataclass(frozen=True)
class Scope:
    """A caption is in scope if its photo is. A photo with no date meets no condition on dates."""

    under: tuple[str, ...] = ()  # real paths; a photo may be in any of them
    after: str = ""  # as `moment` writes it; this moment is included
    before: str = ""  # this one is not
    camera: str = ""  # words that must all be in its name

    @property
    def needs_details(self) -> bool:
        return bool(self.after or self.before or self.camera)

    def __bool__(self) -> bool:
        return bool(self.under) or self.needs_details

    def items(self, store: Store, kind: str, digest: bytes | None = None) -> list[Item]:
        """The items in scope; or only those among them that have this content."""
        sql, values = self._condition(store.home, kind)
        if digest is None:
            return store.items(sql, *values)
        return store.items(f"digest = ? AND +({sql})", digest, *values)  # the + leaves SQLite only the digest to go by

    def vector_ids(self, store: Store, kind: str) -> np.ndarray:
        """The ids of the vectors in scope."""
        if kind != IMAGE or not self.needs_details:
            return _ids(store, "items", self._condition(store.home, kind))
        ids = _ids(store, "details", _joined("AND", self._on_details()))  # two scans beat a look-up for each item
        return ids[np.isin(ids, Scope(self.under).vector_ids(store, kind))] if self.under else ids

    def _condition(self, home: Home, kind: str) -> Condition:
        conditions = [Condition("+items.kind = ?", [kind])]  # reading the table in order beats any of its indexes
        if self.under:
            column = "items.name" if kind == IMAGE else "items.pair"
            conditions.append(_joined("OR", (_within(folder, column, home) for folder in self.under)))
        if self.needs_details:
            photo = f"(SELECT vector_id FROM items AS photo WHERE (photo.kind, photo.name) = ('{IMAGE}', items.pair))"
            sql, values = _joined("AND", self._on_details())
            id = "items.vector_id" if kind == IMAGE else photo
            conditions.append(Condition(f"EXISTS (SELECT 1 FROM details WHERE vector_id = {id} AND {sql})", values))
        return _joined("AND", conditions)

    def _on_details(self) -> list[Condition]:
        words = re.sub(r"[%_^]", r"^\g<0>", self.camera).split()
        conditions = [Condition("camera LIKE ? ESCAPE '^'", [f"%{word}%"]) for word in words]
        if self.after:
            conditions.append(Condition("taken >= ?", [self.after]))
        if self.before:
            conditions.append(Condition("taken != '' AND taken < ?", [self.before]))
        return conditions


def moment(value: str | int | date | None, option: str) -> str:
    """The start of a year, month, day or minute, written as the index writes times."""
    if value is None:
        return ""
    if found := MOMENT.fullmatch(str(value).strip()):
        year, month, day = (int(part or 1) for part in found.groups()[:3])
        hour, minute, second = (int(part or 0) for part in found.groups()[3:])
        with suppress(ValueError):
            return str(datetime(year, month, day, hour, minute, second))
    raise UsageError(f"{option} takes a date with its year first, as in 2021, 2021-06 or 2021-06-30, not {value!r}")


def _ids(store: Store, table: str, condition: Condition) -> np.ndarray:
    """They come as one text, which is much quicker than a row for each."""
    [(text,)] = store.sql(f"SELECT group_concat(vector_id) FROM {table} WHERE {condition.sql}", *condition.values)
    return np.fromstring(text or "", np.int64, sep=",")


def _within(folder: str, column: str, home: Home) -> Condition:
    """A stored path may be full, or start from the index's folder."""
    in_full = _starts_with(column, os.path.join(folder, ""))
    way = os.path.relpath(folder, home.folder).split(os.sep)
    if not set(way) <= {os.curdir, os.pardir}:
        return _joined("OR", [_starts_with(column, os.path.join(FROM_HOME, *way, "")), in_full])
    # The folder holds the index, and so every path from there that does not climb out of it.
    too_high = _starts_with(column, os.path.join(FROM_HOME, *[os.pardir] * (way.count(os.pardir) + 1), ""))
    not_too_high = Condition(f"NOT ({too_high.sql})", too_high.values)
    return _joined("OR", [_joined("AND", [_starts_with(column, FROM_HOME), not_too_high]), in_full])


def _starts_with(column: str, prefix: str) -> Condition:
    first = encoded(prefix)
    past_the_last = first[:-1] + bytes([first[-1] + 1])
    return Condition(f"{column} >= ? AND {column} < ?", [first, past_the_last])


def _joined(operator: str, conditions: Iterable[Condition]) -> Condition:
    parts = list(conditions)
    sql = f" {operator} ".join(f"({part.sql})" for part in parts)
    return Condition(sql, [value for part in parts for value in part.values])
