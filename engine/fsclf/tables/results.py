"""What the results of all commands have in common: `write`, `save` and `to_frame`.

Nothing here imports Arrow until it is needed, because that takes a fifth as long as a whole photo search.
"""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, Any, Self

from fsclf.errors import UsageError
from fsclf.runtime.files import PathLike, replacing
from fsclf.runtime.formulas import as_text

if TYPE_CHECKING:
    from fsclf.tables.writing import Sheet

ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class FileFormat:
    """CSV, TSV, either of them in gzip, or Parquet."""

    delimiter: str = ","
    packed: bool = False
    parquet: bool = False

    @classmethod
    def of(cls, name: PathLike | None) -> Self:
        """The format that the suffix of a file's name implies."""
        name = str(name or "").lower()
        if unwritable := re.search(r"\.(xlsx?|arff|gct)(\.gz)?$", name):
            raise UsageError(f"fsclf does not write {unwritable[1]} files; use .csv, .tsv, .csv.gz or .parquet")
        tabs = name.removesuffix(".gz").endswith((".tsv", ".tab"))
        return cls("\t" if tabs else ",", name.endswith(".gz"), name.endswith((".parquet", ".pq")))

    def encode_rows(self, rows: Iterable[Sequence[object]]) -> bytes:
        """Rows of plain values as lines of text. A file name that is not UTF-8 keeps its bytes."""
        lines = []
        for row in rows:
            line = io.StringIO()
            csv.writer(line, delimiter=self.delimiter).writerow(row)  # its own line end makes it quote both \r and \n
            lines.append(line.getvalue().removesuffix("\r\n") + "\n")
        return "".join(lines).encode(errors="surrogateescape")

    def write(self, file: IO[bytes], header: Sequence[str], encoded: Iterable[Any]) -> None:
        """Write the parts of a table, which are Arrow tables for Parquet and else lines of text."""
        with ExitStack() as stack:
            if self.parquet:
                from pyarrow.parquet import ParquetWriter

                writer = None
                for part in encoded:
                    writer = writer or stack.enter_context(ParquetWriter(file, part.schema))
                    writer.write_table(part)
                return
            if self.packed:
                from gzip import GzipFile

                file = stack.enter_context(GzipFile("", "wb", 4, file, mtime=0))  # type: ignore[arg-type]
            for part in chain([self.encode_rows([header])], encoded):
                file.write(part)


class Writable:
    """A result that is a table."""

    def write(self, file: IO[bytes], name: PathLike | None = None) -> None:
        """Write CSV, or the format that the suffix of `name` implies."""
        raise NotImplementedError

    def to_frame(self) -> Any:
        """The table as a pandas DataFrame."""
        raise NotImplementedError

    def save(self, path: PathLike) -> None:
        """Write the table to a file, which appears whole or not at all."""
        with replacing(path) as file:
            self.write(file, path)


class Rows(Writable):
    """A result that is made a row at a time, of plain Python values. It can also be written as JSON."""

    def header(self) -> Sequence[str]:
        raise NotImplementedError

    def rows(self) -> Iterable[Sequence[Any]]:
        raise NotImplementedError

    def write(self, file: IO[bytes], name: PathLike | None = None) -> None:
        header, file_format = self.header(), FileFormat.of(name)
        if str(name).lower().endswith(".json"):
            records = [dict(zip(header, row)) for row in self.rows()]
            file.write(json.dumps(records, indent=2).encode() + b"\n")
        elif file_format.parquet:
            self._sheet().write(file, name)
        else:
            rows = ([_as_cell(value) for value in row] for row in self.rows())
            batches = iter(lambda: list(islice(rows, ROWS_AT_ONCE)), [])
            file_format.write(file, header, map(file_format.encode_rows, batches))

    def to_frame(self) -> Any:
        return self._sheet().to_frame()

    def _sheet(self) -> "Sheet":
        from fsclf.tables.writing import Sheet

        rows = list(self.rows())
        return Sheet({name: [as_unicode(row[at]) for row in rows] for at, name in enumerate(self.header())})


def as_unicode(value: Any) -> Any:
    """The value as Arrow can hold it: in a file name that is not UTF-8, the stray bytes are spelt out."""
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _as_cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text(value)
    return f"{value:.6f}" if isinstance(value, float) else value
