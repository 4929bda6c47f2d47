"""The tables of an index in each format, the way from one to the next, and how to tell that a file is damaged."""

import sqlite3

FORMAT = 2
SIGNATURE = b"fscl"  # SQLite's application id, at byte 68 of the file

ITEM_COLUMNS = "kind, name, pair, copy, digest, source, stamp, label"
FORMAT_1 = (
    "CREATE TABLE space (encoder BLOB, weights TEXT, fast INTEGER, dimensions INTEGER, model BLOB)",
    "CREATE TABLE items (kind TEXT, name BLOB, pair BLOB, copy INTEGER, digest BLOB, "
    "source BLOB, stamp TEXT, label TEXT)",
    "CREATE UNIQUE INDEX items_by_name ON items (kind, name, pair, copy)",
    "CREATE INDEX items_by_digest ON items (digest)",
    "CREATE TABLE vectors (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, digest BLOB UNIQUE, vector BLOB)",
    "CREATE INDEX vectors_by_kind ON vectors (kind)",
    "CREATE TABLE blocks (kind TEXT, first INTEGER, last INTEGER, ids BLOB, centroids BLOB, codes BLOB)",
)
NEW_TABLES = {
    "details": "(vector_id INTEGER PRIMARY KEY, taken TEXT, camera TEXT, pixels INTEGER)",
    "miniatures": "(vector_id INTEGER PRIMARY KEY, miniature BLOB)",  # apart, so that filters read little
    "exclusions": "(pattern BLOB)",
    "versions": "(library TEXT, version TEXT)",
}
CREATE_NEW_TABLES = tuple(f"CREATE TABLE {table} {columns}" for table, columns in NEW_TABLES.items())
STATEMENTS = {  # what SQLite lists for a sound file of each format
    1: set(FORMAT_1),
    2: {sql.replace("label TEXT)", "label TEXT, vector_id INTEGER)") for sql in FORMAT_1 + CREATE_NEW_TABLES},
}
TABLES = ("space", "items", "vectors", "blocks", *NEW_TABLES)


def create(database: sqlite3.Connection) -> None:
    """Drop whatever is there, and make empty tables."""
    _drop_stand_ins(database)
    for table in TABLES:
        database.execute(f"DROP TABLE IF EXISTS {table}")
    for statement in FORMAT_1:
        database.execute(statement)
    database.execute(f"PRAGMA application_id = {int.from_bytes(SIGNATURE)}")
    migrate(database)


def migrate(database: sqlite3.Connection) -> None:
    """Turn format 1 into format 2. Its vectors stay as they are, and its photos have no details yet."""
    _drop_stand_ins(database)
    database.execute("ALTER TABLE items ADD COLUMN vector_id INTEGER")
    database.execute("UPDATE items SET vector_id = (SELECT id FROM vectors WHERE vectors.digest = items.digest)")
    for statement in CREATE_NEW_TABLES:
        database.execute(statement)
    database.execute("PRAGMA user_version = 2")


def add_stand_ins(database: sqlite3.Connection) -> None:
    """Make format 1 look like format 2 to this connection, without writing to the file.

    SQLite looks for a name among the temporary tables and views first.
    """
    database.execute(
        f"CREATE TEMP VIEW IF NOT EXISTS items AS SELECT rowid AS rowid, {ITEM_COLUMNS}, "
        "(SELECT id FROM vectors WHERE vectors.digest = old.digest) AS vector_id FROM main.items AS old"
    )
    for table, columns in NEW_TABLES.items():
        database.execute(f"CREATE TEMP TABLE IF NOT EXISTS {table} {columns}")


def _drop_stand_ins(database: sqlite3.Connection) -> None:
    for kind, name in database.execute("SELECT type, name FROM sqlite_temp_master").fetchall():
        database.execute(f"DROP {kind} temp.{name}")


def is_damaged(database: sqlite3.Connection) -> bool:
    """Whether the file itself is at fault. This reads all of it, so it is asked only after a failure."""
    try:
        if database.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
            return True
        return any(database.execute(f"SELECT 1 FROM {fault} LIMIT 1").fetchone() for fault in _faults(database))
    except (sqlite3.DatabaseError, UnicodeError) as error:
        return not is_circumstance(error)


def _faults(database: sqlite3.Connection) -> list[str]:
    """Rows that fsclf never writes."""
    faults = []
    for table in TABLES:
        columns = database.execute(f"PRAGMA main.table_info({table})").fetchall()
        if wrong_types := [f"typeof({name}) != '{kind.lower()}'" for _, name, kind, *_ in columns]:
            faults.append(f"main.{table} WHERE {' OR '.join(wrong_types)}")
        for name in (name for _, name, kind, *_ in columns if kind == "TEXT"):
            database.execute(f"SELECT DISTINCT {name} FROM main.{table}").fetchall()  # fails unless it is UTF-8
    if not faults:  # nothing has been written yet
        return []
    return [
        *faults,
        "(SELECT count(*) AS count FROM space) WHERE count != 1",
        "vectors, space WHERE length(vector) != 4 * dimensions",
        "main.items WHERE digest NOT IN (SELECT digest FROM vectors)",
        "blocks WHERE length(ids) % 8 OR length(centroids) % 4",
    ]


def is_circumstance(error: Exception) -> bool:
    """Whether SQLite blames the disk or another process."""
    name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
    return name.startswith(("BUSY", "LOCKED", "CANTOPEN", "FULL", "IOERR", "READONLY", "PERM"))
