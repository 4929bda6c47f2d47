"""The index file: one SQLite database, so that a kill or a reader at any moment finds it whole.

Items (photos and captions) point to vectors by the digest of their content. A renamed photo or a repeated caption
therefore costs no encoding.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np

from fsclf.errors import DataError, FsclfError
from fsclf.retrieval.encoders.encoding import IMAGE
from fsclf.retrieval.store import schema
from fsclf.retrieval.store.items import Item
from fsclf.retrieval.store.location import USUAL_NAME, Home, decoded, encoded, is_index
from fsclf.retrieval.store.schema import ITEM_COLUMNS
from fsclf.retrieval.store.space import Space
from fsclf.runtime.provenance import versions

PATIENCE_SECONDS = 600


@contextmanager
def opened(path: Path, *, create: bool = False) -> Iterator["Store"]:
    if not create and path.is_dir():
        raise DataError(f"{path} is a folder; --index takes a file, such as {path / USUAL_NAME}")
    if not create and not (path.exists() and path.stat().st_size):
        raise DataError(f"there is no index at {path}; make one with `fsclf index FOLDER`, or name it with --index")
    with closing(Store(path)) as store:
        yield store


class Store:
    """An open index. Its methods are for use inside `transaction`, and `space` comes first."""

    def __init__(self, path: Path) -> None:
        self.path, self.home = path, Home(path)
        self.format = self.dimensions = 0

    @cached_property
    def _database(self) -> sqlite3.Connection:
        """Connecting creates the file, so that waits until there is something to ask."""
        try:
            return sqlite3.connect(self.path, timeout=PATIENCE_SECONDS, isolation_level=None)
        except sqlite3.Error as error:
            raise DataError(f"{self.path}: {error}") from error

    def close(self) -> None:
        if "_database" in vars(self):
            self._database.close()

    def sql(self, statement: str, *values: object) -> sqlite3.Cursor:
        return self._database.execute(statement, values)

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[None]:
        try:
            if not self.format:
                self.sql("PRAGMA page_size = 32768")
                self.sql("PRAGMA temp_store = MEMORY")
            self.sql("BEGIN IMMEDIATE" if writing else "BEGIN")
            with self._database:
                yield
        except (FsclfError, OSError, MemoryError):
            raise
        except Exception as error:  # a damaged file can cause anything, but so can a bug
            if not schema.is_circumstance(error) and schema.is_damaged(self._database):
                raise self.unusable() from error
            if isinstance(error, sqlite3.Error):
                raise DataError(f"{self.path}: {error}") from error
            raise

    def unusable(self) -> DataError:
        if is_index(self.path):
            return DataError(f"the index {self.path} is damaged; delete it and run `fsclf index` again")
        return DataError(f"{self.path} is not an fsclf index; name another path with --index")

    def space(self) -> Space | None:
        """Check the file, and give its encoder; None if nothing has been written yet."""
        listed = self.sql("SELECT sql FROM sqlite_master WHERE substr(name, 1, 7) != 'sqlite_'")
        if not (statements := {statement for (statement,) in listed}):
            return None
        [(application, self.format)] = self.sql("SELECT * FROM pragma_application_id, pragma_user_version")
        if application == int.from_bytes(schema.SIGNATURE) and self.format > schema.FORMAT:
            raise DataError(f"{self.path} has format {self.format}, newer than this fsclf reads; upgrade fsclf")
        if statements != schema.STATEMENTS.get(self.format):  # so no view or trigger in a stranger's file ever runs
            raise self.unusable()
        if self.format == 1:
            schema.add_stand_ins(self._database)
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
        schema.create(self._database)
        self.sql("INSERT INTO space VALUES (NULL, NULL, ?, ?, ?)", space.fast, dimensions, space.model)
        self.format, self.dimensions = schema.FORMAT, dimensions

    def describe_run(self, space: Space, exclusions: Sequence[str]) -> None:
        """Bring the format up to date, and record how the index is being written."""
        if self.format == 1:
            schema.migrate(self._database)
            self.format = schema.FORMAT
        self.sql("UPDATE space SET encoder = ?, weights = ?", self.home.stored(space.encoder), space.weights)
        self.sql("DELETE FROM exclusions")
        self._database.executemany("INSERT INTO exclusions VALUES (?)", [(encoded(each),) for each in exclusions])
        self.sql("DELETE FROM versions")
        self._database.executemany("INSERT INTO versions VALUES (?, ?)", versions().items())

    def exclusions(self) -> list[str]:
        return [decoded(pattern) for (pattern,) in self.sql("SELECT pattern FROM exclusions")]

    def count(self, kind: str) -> int:
        return self.sql("SELECT count(*) FROM items WHERE kind = ?", kind).fetchone()[0]

    def items(self, condition: str = "1", *values: object) -> list[Item]:
        """The items that meet a condition in SQL, in the order in which they were added."""
        rows = self.sql(f"SELECT {ITEM_COLUMNS} FROM items WHERE {condition} ORDER BY rowid", *values)
        return [self._item(row) for row in rows]

    def refreshed_items(self) -> list[Item]:
        """All items, after respelling the paths that a move of the index has left in another form than `put` gives."""
        items = []
        for rowid, *row in self.sql(f"SELECT rowid, {ITEM_COLUMNS} FROM items ORDER BY rowid").fetchall():
            items.append(self._item(row))
            _, name, pair, *_ = self._row(items[-1])
            if [name, pair] != row[1:3]:
                self.sql("UPDATE OR REPLACE items SET name = ?, pair = ? WHERE rowid = ?", name, pair, rowid)
        return items

    def digests(self) -> set[bytes]:
        return {digest for (digest,) in self.sql("SELECT digest FROM vectors")}

    def holds(self, digest: bytes) -> bool:
        return self.sql("SELECT 1 FROM vectors WHERE digest = ?", digest).fetchone() is not None

    def vectors(self, digests: Sequence[bytes]) -> np.ndarray:
        rows = (self.sql("SELECT vector FROM vectors WHERE digest = ?", digest).fetchone() for digest in digests)
        return self.matrix([vector for (vector,) in rows])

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
            "INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, (SELECT id FROM vectors WHERE digest = ?)) "
            "ON CONFLICT (kind, name, pair, copy) DO UPDATE SET (digest, source, stamp, label, vector_id) = "
            "(excluded.digest, excluded.source, excluded.stamp, excluded.label, excluded.vector_id)",
            *self._row(item),
            item.digest,
        )

    def remove(self, items: Iterable[Item]) -> None:
        for item in items:
            self.sql("DELETE FROM items WHERE (kind, name, pair, copy) = (?, ?, ?, ?)", *self._row(item)[:4])

    def remove_unused_vectors(self) -> list[int]:
        """Remove the vectors that no item points to, with their details, and give their ids."""
        unused = [id for (id,) in self.sql("SELECT id FROM vectors WHERE digest NOT IN (SELECT digest FROM items)")]
        for id in unused:
            self.sql("DELETE FROM vectors WHERE id = ?", id)
            self.sql("DELETE FROM details WHERE vector_id = ?", id)
            self.sql("DELETE FROM miniatures WHERE vector_id = ?", id)
        return unused

    def _row(self, item: Item) -> tuple[object, ...]:
        name = self.home.stored(item.name) if item.is_file else encoded(item.name)
        pair, source = self.home.stored(item.pair), self.home.stored(item.source)
        return item.kind, name, pair, item.copy, item.digest, source, item.stamp, item.label

    def _item(self, row: Sequence) -> Item:
        kind, name, pair, copy, digest, source, stamp, label = row
        name = self._full(name) if kind == IMAGE else decoded(name)
        return Item(str(kind), name, self._full(pair), int(copy), digest, self._full(source), str(stamp), str(label))

    def _full(self, stored: bytes) -> str:
        if b"\0" in stored:
            raise self.unusable()
        return self.home.full(stored)
