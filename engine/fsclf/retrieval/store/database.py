"""The index file: one SQLite database, so that a kill or a reader at any moment finds it whole.

Items (photos and captions) point to vectors by the digest of their content. A renamed photo or a repeated caption
therefore costs no encoding.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fsclf.errors import DataError, FsclfError
from fsclf.retrieval.encoders.encoding import IMAGE
from fsclf.retrieval.inputs.paths import from_here, relative
from fsclf.retrieval.store.space import Space
from fsclf.runtime.files import PathLike

FORMAT = 1
SIGNATURE = b"fscl"  # SQLite's application id, at byte 68 of the file
PATIENCE_SECONDS = 600
NOT_THE_FILES_FAULT = ("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY")
SCHEMA = (
    "CREATE TABLE space (encoder BLOB, weights TEXT, fast INTEGER, dimensions INTEGER, model BLOB)",
    "CREATE TABLE items (kind TEXT, name BLOB, pair BLOB, copy INTEGER, digest BLOB, "
    "source BLOB, stamp TEXT, label TEXT)",
    "CREATE UNIQUE INDEX items_by_name ON items (kind, name, pair, copy)",
    "CREATE INDEX items_by_digest ON items (digest)",
    "CREATE TABLE vectors (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, digest BLOB UNIQUE, vector BLOB)",
    "CREATE INDEX vectors_by_kind ON vectors (kind)",
    "CREATE TABLE blocks (kind TEXT, first INTEGER, last INTEGER, ids BLOB, centroids BLOB, codes BLOB)",
)


class Item(NamedTuple):
    """A photo or a caption. Paths are full here, and relative to the index in its file."""

    kind: str
    name: str  # a path, a caption, or whatever an embedding file called it
    pair: str = ""  # the photo that a caption describes
    copy: int = 0  # tells apart equal captions of one photo
    digest: bytes = b""
    source: str = ""
    stamp: str = ""
    label: str = ""

    @property
    def key(self) -> tuple[str, str, str, int]:
        return self.kind, self.name, self.pair, self.copy

    @property
    def is_file(self) -> bool:
        return self.kind == IMAGE and os.path.isabs(self.name)

    @property
    def shown(self) -> str:
        return from_here(self.name) if self.is_file else self.name


def index_path(path: PathLike | None) -> Path:
    return Path(path or os.environ.get("FSCLF_INDEX") or "fsclf.index")


def is_index(path: PathLike) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(72)[68:] == SIGNATURE


@contextmanager
def opened(path: Path, *, create: bool = False) -> Iterator["Store"]:
    if not create and not (path.exists() and path.stat().st_size):
        raise DataError(f"there is no index at {path}; make one with `fsclf index FOLDER`, or name it with --index")
    with closing(Store(path)) as store:
        yield store


class Store:
    """An open index. Its methods are for use inside `transaction`."""

    def __init__(self, path: Path) -> None:
        self.path, self.home = path, str(path.resolve().parent)
        self.dimensions = 0
        self._database: sqlite3.Connection | None = None
        self._folder_from_home = cache(lambda folder: relative(folder, self.home))

    def close(self) -> None:
        if self._database:
            self._database.close()

    def sql(self, statement: str, *values: object) -> sqlite3.Cursor:
        if not self._database:
            self._database = sqlite3.connect(self.path, PATIENCE_SECONDS, isolation_level=None)
            self._database.execute("PRAGMA page_size = 32768")
        return self._database.execute(statement, values)

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[None]:
        try:
            self.sql("BEGIN IMMEDIATE" if writing else "BEGIN")
            with self.sql("SELECT 1").connection:
                yield
        except FsclfError:
            raise
        except (sqlite3.Error, ValueError, TypeError, AttributeError, OverflowError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(NOT_THE_FILES_FAULT):
                raise DataError(f"{self.path}: {error}") from error
            raise self.unusable() from error

    def unusable(self) -> DataError:
        if is_index(self.path):
            return DataError(f"the index {self.path} is damaged; delete it and run `fsclf index` again")
        return DataError(f"{self.path} is not an fsclf index; name another path with --index")

    def space(self) -> Space | None:
        """The encoder of this index; None if nothing has been written yet."""
        schema = {sql for (sql,) in self.sql("SELECT sql FROM sqlite_master WHERE substr(name, 1, 7) != 'sqlite_'")}
        if not schema:
            return None
        [(application, version)] = self.sql("SELECT * FROM pragma_application_id, pragma_user_version")
        if application == int.from_bytes(SIGNATURE) and version > FORMAT:
            raise DataError(f"{self.path} has format {version}, newer than this fsclf reads; upgrade fsclf")
        if schema != set(SCHEMA):  # so no view or trigger in a stranger's file ever runs
            raise self.unusable()
        [(encoder, weights, fast, self.dimensions, model)] = self.sql("SELECT * FROM space")
        if not (isinstance(weights, str) and isinstance(model, bytes) and self.dimensions > 0):
            raise self.unusable()
        return Space(self._full(encoder), weights, bool(fast), model)

    def required_space(self) -> Space:
        if space := self.space():
            return space
        raise DataError(f"{self.path} is empty; fill it with `fsclf index FOLDER`")

    def start(self, space: Space, dimensions: int) -> None:
        """Drop whatever is here and begin again."""
        for table in ("space", "items", "vectors", "blocks"):
            self.sql(f"DROP TABLE IF EXISTS {table}")
        for statement in SCHEMA:
            self.sql(statement)
        self.sql(f"PRAGMA application_id = {int.from_bytes(SIGNATURE)}")
        self.sql(f"PRAGMA user_version = {FORMAT}")
        self.sql("INSERT INTO space VALUES (NULL, NULL, ?, ?, ?)", space.fast, dimensions, space.model)
        self.name_encoder(space)
        self.dimensions = dimensions

    def name_encoder(self, space: Space) -> None:
        self.sql("UPDATE space SET encoder = ?, weights = ?", self._stored(space.encoder), space.weights)

    def count(self, kind: str) -> int:
        return self.sql("SELECT count(*) FROM items WHERE kind = ?", kind).fetchone()[0]

    def items(self, digest: bytes | None = None) -> list[Item]:
        """All items, or those with this content, in the order in which they were added."""
        if digest is None:
            return list(map(self._item, self.sql("SELECT * FROM items ORDER BY rowid")))
        return list(map(self._item, self.sql("SELECT * FROM items WHERE digest = ? ORDER BY rowid", digest)))

    def refreshed_items(self) -> list[Item]:
        """All items, after respelling the paths that a move of the index has left in another form than `put` gives."""
        rows = self.sql("SELECT rowid, * FROM items ORDER BY rowid").fetchall()
        items = [self._item(row[1:]) for row in rows]
        for (rowid, _, *stored), item in zip(rows, items):
            if (spelt := self._row(item)[1:3]) != tuple(stored[:2]):
                self.sql("UPDATE OR REPLACE items SET name = ?, pair = ? WHERE rowid = ?", *spelt, rowid)
        return items

    def digests(self) -> set[bytes]:
        return {digest for (digest,) in self.sql("SELECT digest FROM vectors")}

    def vectors(self, digests: Sequence[bytes]) -> np.ndarray:
        rows = (self.sql("SELECT vector FROM vectors WHERE digest = ?", digest).fetchone() for digest in digests)
        return self.matrix([vector for (vector,) in rows])

    def vectors_by_id(self, ids: Sequence[int]) -> tuple[list[int], np.ndarray]:
        """Those of the ids that exist, and their vectors."""
        rows = [row for id in ids for row in self.sql("SELECT id, vector FROM vectors WHERE id = ?", id)]
        return [id for id, _ in rows], self.matrix([vector for _, vector in rows])

    def matrix(self, blobs: Sequence[bytes]) -> np.ndarray:
        matrix = np.frombuffer(b"".join(blobs), "<f4").reshape(len(blobs), self.dimensions)
        if matrix.size and not -1.01 < matrix.min() <= matrix.max() < 1.01:
            raise self.unusable()
        return matrix

    def put(self, item: Item, vector: np.ndarray | None) -> None:
        """Add or update an item. It needs a `vector` unless its digest has one already."""
        if vector is not None:
            if len(vector) != self.dimensions:
                raise DataError(f"{self.path} holds vectors of {self.dimensions} numbers, not {len(vector)}")
            content = vector.astype("<f4").tobytes()
            self.sql("INSERT OR IGNORE INTO vectors VALUES (NULL, ?, ?, ?)", item.kind, item.digest, content)
        self.sql(
            "INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (kind, name, pair, copy) DO UPDATE "
            "SET digest = excluded.digest, source = excluded.source, stamp = excluded.stamp, label = excluded.label",
            *self._row(item),
        )

    def remove(self, items: Iterable[Item]) -> None:
        for item in items:
            self.sql("DELETE FROM items WHERE (kind, name, pair, copy) = (?, ?, ?, ?)", *self._row(item)[:4])

    def remove_unused_vectors(self) -> list[int]:
        unused = "SELECT id FROM vectors WHERE digest NOT IN (SELECT digest FROM items)"
        ids = [id for (id,) in self.sql(unused)]
        for id in ids:
            self.sql("DELETE FROM vectors WHERE id = ?", id)
        return ids

    def _row(self, item: Item) -> tuple[object, ...]:
        name = self._stored(item.name) if item.is_file else _encoded(item.name)
        pair, source = self._stored(item.pair), self._stored(item.source)
        return item.kind, name, pair, item.copy, item.digest, source, item.stamp, item.label

    def _item(self, row: tuple) -> Item:
        kind, name, pair, copy, digest, source, stamp, label = row
        name = self._full(name) if kind == IMAGE else _decoded(name)
        return Item(str(kind), name, self._full(pair), int(copy), digest, self._full(source), str(stamp), str(label))

    def _stored(self, path: str) -> bytes:
        """A full path as `./` and the way from the index, where there is one; any other name as it is."""
        folder, name = os.path.split(path)
        return _encoded(os.path.join(".", self._folder_from_home(folder), name) if os.path.isabs(path) else path)

    def _full(self, stored: bytes) -> str:
        if "\0" in (path := _decoded(stored)):
            raise self.unusable()
        return os.path.normpath(os.path.join(self.home, path)) if path.startswith(f".{os.sep}") else path


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _decoded(content: bytes) -> str:
    return content.decode(errors="surrogateescape")
