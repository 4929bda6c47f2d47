"""Search results as a table."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Any

from fsclf.runtime.files import PathLike
from fsclf.runtime.formulas import as_text


def write(file: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Any]], name: PathLike | None = None) -> None:
    """Write CSV, or the format that `name` implies. A caption that a spreadsheet would run as a formula stays text."""
    if Path(name or "").suffix.lower() not in ("", ".csv"):
        from fsclf.tables.writing import write_columns

        write_columns(file, as_columns(header, rows), name, report=True)
        return
    # Not through `tables`: importing it takes longer than a query, and it cannot hold a file name that is not UTF-8.
    text = io.TextIOWrapper(file, "utf-8", "surrogateescape", newline="")
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(_cell, row) for row in rows)
    text.detach()


def as_columns(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> dict[str, list[Any]]:
    return {name: list(map(_valid, column)) for name, column in zip(header, zip(*rows))}


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text(value)
    return f"{value:.6f}" if isinstance(value, float) else value


def _valid(value: Any) -> Any:
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value
