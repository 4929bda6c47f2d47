"""Scoring the results of `search --queries` against the captions table that they came from."""

import os
from typing import IO, Any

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


def score_rankings(table: Table, known: captions.Captions) -> SearchScores:
    """Score the rankings in a table against the captions that were its queries."""
    names = {name: table.require(name, "scoring `search --queries`") for name in (*NUMBERS, "direction", "query")}
    cells = dict(zip(names, table.text(list(names.values())).values()))
    try:
        ranks, queries, items, sizes = (_whole_numbers(cells[name]) for name in NUMBERS)
    except pa.ArrowInvalid as error:
        raise DataError(f"{table.name}: {', '.join(NUMBERS)} must be whole numbers ({error})") from None
    queries, items = queries - 1, items - 1  # places in the rows, and -1 for none
    if len(ranks) and not (
        queries.min() >= 0 and items.min() >= -1 and max(queries.max(), items.max()) < len(known.rows)
    ):
        raise DataError(f"{table.name} names rows that {known.name} lacks; --truth takes the table given to --queries")

    answers, scored = Truth(known.rows), SearchScores()
    for direction in (TEXT_TO_IMAGE, IMAGE_TO_TEXT):
        lines = np.flatnonzero(pc.equal(cells["direction"], direction).to_numpy(zero_copy_only=False))
        if not len(lines):
            continue
        grid = _by_query_and_rank(lines, queries, ranks, table.name)
        asked, found, depth, size = queries[grid[:, 0]], items[grid], grid.shape[1], int(sizes[grid[0, 0]])
        _require_same_queries(
            cells["query"].take(grid[:, 0]).to_pylist(), [known.rows[at] for at in asked], direction, known.name
        )
        if found.max() < 0:
            raise DataError(
                f"no result in {table.name} is an item of {known.name}; index that table, with the same --images"
            )
        if depth < min(DEPTH, size):
            log.warning(f"{table.name} is only {depth} deep, so its {direction} map is MAP@{depth}, not MAP@{DEPTH}")
        splits = {known.rows[at].split for at in np.unique(found[found >= 0])}
        rows = known.first_of_each_image() if direction == TEXT_TO_IMAGE else known.rows
        gallery = np.array([row.row - 1 for row in rows if row.split in splits], int)
        about = {"dataset": table.name, "direction": direction, "n": len(asked), "depth": depth, "gallery": size}
        scored.append(about | answers.measure(asked, found, gallery, whole=depth >= size))
    if not scored:
        raise DataError(f"{table.name} has no results of `search --queries`")
    return scored


def _whole_numbers(cells: pa.Array) -> np.ndarray:
    return pc.if_else(pc.equal(cells, ""), "0", cells).cast(pa.int64()).to_numpy()


def _by_query_and_rank(lines: np.ndarray, queries: np.ndarray, ranks: np.ndarray, name: str) -> np.ndarray:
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
