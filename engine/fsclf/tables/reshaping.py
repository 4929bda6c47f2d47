"""Whole-table changes of shape: genes as rows to genes as columns, and added columns."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa

from fsclf.errors import DataError
from fsclf.runtime.progress import log
from fsclf.tables.table import Table, TextBlock

SAMPLE_ID = "sample_id"

_DESCRIPTION = re.compile(r".*(description|symbol|name)", re.IGNORECASE)


def transposed(table: Table, described: bool = False) -> Table:
    """A row per sample from a row per feature. A second column of descriptions is set aside for reports."""
    block = table.whole()
    described = described or (len(table.names) > 1 and _DESCRIPTION.fullmatch(table.names[1]) is not None)
    first = 2 if described else 1
    samples = table.names[first:]
    if not samples:
        raise DataError(f"{table.name} has no sample columns after the features' names")
    features = _numbered([name.strip() for name in block.cells(np.array([0])).to_pylist()], table.name)
    grid = np.arange(len(features)) * block.width + table.places(samples)[:, None]
    ids = len(block.text) + np.arange(len(samples))
    text = pa.concat_arrays([block.text, pa.array(samples)]).take(np.column_stack([ids, grid]).ravel())
    turned = TextBlock(text, len(features) + 1, np.arange(len(samples)) + 1)
    descriptions = dict(zip(features, block.cells(np.array([1])).to_pylist())) if described else {}
    result = Table.of_block(table.name, [SAMPLE_ID, *features], turned, row_word="sample")
    return replace(result, roles=table.roles, descriptions=descriptions, delimiter=table.delimiter)


def with_columns(table: Table, columns: dict[str, list[str]]) -> Table:
    block = table.whole()
    rows = len(block.lines)
    text = pa.concat_arrays([block.text, *(pa.array(cells, pa.string()) for cells in columns.values())])
    old = np.arange(len(block.text)).reshape(rows, block.width)
    new = len(block.text) + np.arange(rows * len(columns)).reshape(len(columns), rows).T
    wider = TextBlock(text.take(np.hstack([old, new]).ravel()), block.width + len(columns), block.lines)
    return replace(table, header=[*table.header, *columns], parts=lambda: [lambda: wider])


def _numbered(names: list[str], where: str) -> list[str]:
    """Repeated probes stay apart: the second TP53 becomes TP53#2."""
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        unique.append(name if seen[name] == 1 and name else f"{name}#{seen[name]}")
    if repeats := len(names) - len(seen):
        log.warning(f"{where}: {repeats:,} rows repeat a feature's name; they are numbered in order, as NAME#2")
    return unique
