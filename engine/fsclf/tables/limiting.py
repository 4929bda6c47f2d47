"""`--only`: limiting the features to those that another file names."""

from fsclf.errors import DataError
from fsclf.tables.formats.signatures import binary_format
from fsclf.tables.formats.unpacking import seekable
from fsclf.tables.reading import read
from fsclf.tables.table import Table

LIST_BYTES = 16 << 20


def columns_listed(table: Table, path: str) -> set[str]:
    """The table's columns that a file names: one a line, as its own columns, or in its first column."""
    with seekable(path, path) as file:
        content = file.read(LIST_BYTES)
    lines, is_binary = content.decode("utf-8-sig", errors="replace").splitlines(), binary_format(content) is not None
    listed = _found(table, [line.strip('" \t,;') for line in lines])
    if not listed or is_binary:  # by chance, a line of a binary file may spell a short name such as AR
        other = read(path, decimal=".")
        first_column = other.text(other.names[:1])[other.names[0]].to_pylist()
        listed = max(_found(table, other.names), _found(table, first_column), key=len)
    if not listed:
        raise DataError(f"{path} names none of the columns of {table.name}, so --only leaves no features")
    return listed


def _found(table: Table, names: list[str]) -> set[str]:
    return {found for name in names if name and (found := table.find(name))}
