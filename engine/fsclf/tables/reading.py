"""The one reader, of files, pipes and DataFrames."""

import io
import os
from dataclasses import fields, replace
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from fsclf.errors import UsageError, nearest
from fsclf.runtime.files import PathLike, codec
from fsclf.tables.formats.decimals import with_decimal_mark
from fsclf.tables.formats.gene_tables import SUMMARY_ROWS, is_star_file
from fsclf.tables.formats.opening import open_table
from fsclf.tables.formats.totals import without_totals
from fsclf.tables.formats.unpacking import seekable
from fsclf.tables.reshaping import transposed
from fsclf.tables.roles import MARK, Roles
from fsclf.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd

    from fsclf.tables.results import Writable

Source: TypeAlias = "PathLike | IO[bytes] | pd.DataFrame | Table | Writable"


def read(
    source: Source,
    *,
    encoding: str = "utf-8-sig",
    delimiter: str | None = None,
    no_header: bool = False,
    sheet: str | None = None,
    transpose: bool = False,
    labels: "PathLike | pd.DataFrame | pd.Series | None" = None,
    **roles: Any,
) -> Table:
    """Open a path, a binary stream or a DataFrame. `roles` are fields of `Roles`, and override the file's own."""
    for option in roles.keys() - (known := {field.name for field in fields(Roles)}):
        raise UsageError(f"unknown option {option!r}; {nearest(option, known)}")
    if roles.get("decimal") not in (None, ".", ","):
        raise UsageError(f"--decimal takes . or , not {roles['decimal']!r}")
    encoding = codec(encoding)
    roles["only"] = _path(roles.get("only"), "only") or None

    if hasattr(source, "to_frame"):  # the result of another command
        source = source.to_frame()
    if isinstance(source, Table):
        table = source
    else:
        table = _with_own_roles(_open(source, encoding, delimiter, no_header, sheet, roles.get("decimal")))
        if roles.get("decimal"):
            table = table.with_roles(decimal=roles["decimal"])
        elif table.delimiter and table.roles.decimal not in (".", ","):
            table = with_decimal_mark(table)
        table = without_totals(table)

    if transpose := transpose or is_star_file(table):
        table = transposed(table)
    if hasattr(labels, "iloc"):
        table = _with_labels_from_frame(table, labels, may_turn=not transpose)
    elif path := _path(labels, "labels"):
        table = _with_labels(table, path, encoding, may_turn=not transpose)
    table.refuse_repeated_names()
    return table.with_roles(keep=sorted(SUMMARY_ROWS.intersection(table.header))).with_roles(**roles)


def _open(
    source: Any, encoding: str, delimiter: str | None, no_header: bool, sheet: str | None, decimal: str | None
) -> Table:
    if hasattr(source, "iloc"):
        from fsclf.tables.formats.frames import from_frame

        return from_frame(source)
    if isinstance(source, str | os.PathLike) or (hasattr(source, "read") and not isinstance(source, io.TextIOBase)):
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else "standard input"
        return open_table(source, name, encoding, delimiter, no_header, sheet, decimal)
    raise UsageError(f"a table is a path, a binary stream or a DataFrame, not {type(source).__name__}")


def _path(value: Any, option: str) -> str:
    if not isinstance(value, str | os.PathLike | None):
        raise UsageError(f"{option} takes the path of a file, not {type(value).__name__}")
    return os.fspath(value or "")


def _with_own_roles(table: Table) -> Table:
    """The table with the roles that an earlier command wrote into its header."""
    for name in sorted(name for name in table.header if name.startswith(MARK)):
        table = table.with_roles(**vars(Roles.from_header(name).among(table.names)))
    return table


def _with_labels_from_frame(table: Table, frame: Any, may_turn: bool) -> Table:
    import pandas as pd

    from fsclf.tables import joining
    from fsclf.tables.formats.frames import from_frame

    labels = replace(from_frame(pd.DataFrame(frame)), name="the table of labels")
    if may_turn and joining.names_the_columns(labels, table):
        joining.require_gene_names(table, labels)
        table = transposed(table)
    return joining.join_by_id(table, labels)


def _with_labels(table: Table, path: str, encoding: str, may_turn: bool) -> Table:
    """If the labels' ids stand in the table's header, the table has a gene a row and is turned."""
    from fsclf.tables import joining

    with seekable(path, path) as file:
        content = file.read()  # once, as the path may be a pipe
    text = content.decode(encoding, errors="replace")
    if joining.is_cls(text):
        return joining.join_cls(table, text, path)

    def read_labels(no_header: bool) -> Table:
        labels = open_table(io.BytesIO(content), path, encoding, no_header=no_header, decimal=".")
        labels.refuse_repeated_names()
        return labels

    every_row = read_labels(no_header=True)
    turns = may_turn and joining.names_the_columns(every_row, table)
    samples = transposed(table) if turns else table
    labels = read_labels(no_header=False) if joining.has_header(every_row, samples) else every_row
    if turns:
        joining.require_gene_names(table, labels)
    return joining.join_by_id(samples, labels)
