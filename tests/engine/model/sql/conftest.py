"""Three databases, each a function from a query and a DataFrame, which is the table `rows`, to the query's result."""

import os
import pwd
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb
import pandas as pd
import psycopg
import pytest

TYPES = {"f": "DOUBLE PRECISION", "i": "BIGINT", "b": "BOOLEAN", "M": "TIMESTAMP"}


def postgres_programs():
    """The folder of the server's programs. Debian keeps them off the path."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if found is None:
        pytest.skip("PostgreSQL is not installed")
    return Path(found).resolve().parent


@pytest.fixture(scope="session")
def postgres_folder():
    """A server of our own, which listens only on a socket in a temporary folder."""
    programs = postgres_programs()
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folder is closed to other users
        owner = {}
        if os.geteuid() == 0:  # the server refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            owner = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=folder, **owner)

        run("initdb", "--no-sync", "--auth=trust", "--username=tester", "--encoding=UTF8", "--locale=C")
        settings = f"-k {folder} -p 5432 -c listen_addresses= -c fsync=off"
        run("pg_ctl", "start", "--wait", "-l", f"{folder}/log", "-o", settings)
        try:
            yield folder
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")


@pytest.fixture(params=["sqlite", "duckdb", "postgres"])
def dialect(request):
    return request.param


@pytest.fixture
def database(request, dialect):
    def connect():
        if dialect == "postgres":
            folder = request.getfixturevalue("postgres_folder")
            return psycopg.connect(host=folder, port=5432, user="tester", dbname="postgres")
        return sqlite3.connect(":memory:") if dialect == "sqlite" else duckdb.connect(config={"threads": 1})

    def run(query, frame, table="rows"):
        with closing(connect()) as connection:  # nothing is committed, so the table goes with it
            create_table(connection, dialect, frame, table)
            cursor = connection.execute(query)
            return pd.DataFrame(cursor.fetchall(), columns=[column[0] for column in cursor.description])

    return run


def create_table(connection, dialect, frame, table):
    def quoted(name):
        return '"' + name.replace('"', '""') + '"'

    columns = ", ".join(f"{quoted(name)} {TYPES.get(kind.kind, 'TEXT')}" for name, kind in frame.dtypes.items())
    connection.execute(f"CREATE TABLE {quoted(table)} ({columns})")
    if dialect == "duckdb":
        connection.register("source", frame).execute(f"INSERT INTO {quoted(table)} SELECT * FROM source")
        return
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("datetime"), "str"))
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    places = ", ".join(["%s" if dialect == "postgres" else "?"] * frame.shape[1])
    connection.cursor().executemany(f"INSERT INTO {quoted(table)} VALUES ({places})", rows)
