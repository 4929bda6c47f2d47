"""Scoring the results of `search --queries` against the captions table that they came from."""

import os
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsclf.errors import DataError
from fsclf.retrieval.inputs import captions
from fsclf.retrieval.metrics import DEPTH, IMAGE_TO_TEXT, TEXT_TO_IMAGE, Truth
from fsclf.runtime.files import PathLike
from fsclf.runtime.progress import log
from fsclf.tables.results import Writable
from fsclf.tables.table import Table
from fsclf.tables.writing import Sheet

NUMBERS = ("rank", "query_id", "item_id", "gallery")


class SearchScores(list[dict[str, Any]], Writable):
    """A result for each run and direction: `map`, `recall_at_1`, `recall_at_5`, `recall_at_10` and the `curve`."""

    @property
    def table(self) -> Sheet:
        """The results without their curves."""
        return Sheet({key: [result[key] for result in self] for key in self[0] if key != "curve"}, report=True)

    def write(self, file: IO[bytes], name: PathLike | None = None) -> None:
        self.table.write(file, name)

    def to_frame(self) -> Any:
        return self.table.to_frame()


class _Columns(NamedTuple):
    """Rankings as they were read. Rows of the captions are counted from 0, and an item from elsewhere has -1."""

    rank: np.ndarray
    query_row: np.ndarray
    item_row: np.ndarray
    gallery: np.ndarray
    direction: pa.Array
    query: pa.Array


def score_rankings(table: Table, known: captions.Captions) -> SearchScores:
    """Score the rankings in a table against the captions that were its queries."""
    columns = _read_columns(table, known)
    truth, scores = Truth(known.rows), SearchScores()
    for direction in (TEXT_TO_IMAGE, IMAGE_TO_TEXT):
        lines = np.flatnonzero(pc.equal(columns.direction, direction).to_numpy(zero_copy_only=False))
        if not len(lines):
            continue
        grid = _by_query_and_rank(lines, columns.query_row, columns.rank, table.name)
        firsts, depth = grid[:, 0], grid.shape[1]
        asked, found, size = columns.query_row[firsts], columns.item_row[grid], int(columns.gallery[firsts[0]])
        queries = columns.query.take(firsts).to_pylist()
        _require_same_queries(queries, [known.rows[at] for at in asked], direction, known.name)
        if found.max() < 0:
            raise DataError(
                f"no result in {table.name} is an item of {known.name}; index that table, with the same --images"
            )
        if depth < min(DEPTH, size):
            log.warning(f"{table.name} is only {depth} deep, so its {direction} map is MAP@{depth}, not MAP@{DEPTH}")
        run = {"dataset": table.name, "direction": direction, "n": len(asked), "depth": depth, "gallery": size}
        scores.append(run | truth.measure(asked, found, _gallery(known, found, direction), whole=depth >= size))
    if not scores:
        raise DataError(f"{table.name} has no results of `search --queries`")
    return scores


def _read_columns(table: Table, known: captions.Captions) -> _Columns:
    names = [table.require(name, "scoring `search --queries`") for name in (*NUMBERS, "direction", "query")]
    *numbers, direction, query = table.text(names).values()
    try:
        rank, query_id, item_id, gallery = map(_whole_numbers, numbers)
    except pa.ArrowInvalid as error:
        raise DataError(f"{table.name}: {', '.join(NUMBERS)} must be whole numbers ({error})") from None
    last = len(known.rows)
    if ((query_id < 1) | (query_id > last) | (item_id < 0) | (item_id > last)).any():
        raise DataError(f"{table.name} names rows that {known.name} lacks; --truth takes the table given to --queries")
    return _Columns(rank, query_id - 1, item_id - 1, gallery, direction, query)


def _gallery(known: captions.Captions, found: np.ndarray, direction: str) -> np.ndarray:
    """The rows that could have been found: all those in the splits that the results come from."""
    splits = {known.rows[at].split for at in np.unique(found[found >= 0])}
    rows = known.first_of_each_image() if direction == TEXT_TO_IMAGE else known.rows
    return np.array([row.row - 1 for row in rows if row.split in splits], int)


def _whole_numbers(cells: pa.Array) -> np.ndarray:
    return pc.if_else(pc.equal(cells, ""), "0", cells).cast(pa.int64()).to_numpy()


def _by_query_and_rank(lines: np.ndarray, queries: np.ndarray, ranks: np.ndarray, name: str) -> np.ndarray:
    """The lines as a grid, with a row for each query and a column for each rank."""
    lines = lines[np.lexsort((ranks[lines], queries[lines]))]
    count = len(np.unique(queries[lines]))
    if len(lines) % count == 0:
        grid = lines.reshape(count, -1)
        if (ranks[grid] == np.arange(1, grid.shape[1] + 1)).all():
            return grid
    raise DataError(f"{name} does not rank every query once and equally deep; it may be cut short, or hold two runs")


def _require_same_queries(shown: list[str], rows: list[captions.Caption], direction: str, name: str) -> None:
    """Ids are row numbers, so an edited or reordered table would give wrong scores that look right."""
    for query, row in zip(shown, rows):
        expected = row.text if direction == TEXT_TO_IMAGE else os.path.basename(row.image)
        if not query.endswith(expected):
            raise DataError(
                f"{name}, {row.place} has {expected[:60]!r}, but the query was {query[:60]!r}; "
                f"--truth takes the table given to --queries"
            )
