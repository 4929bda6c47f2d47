"""Labels that come in a file of their own."""

from collections import Counter

import pyarrow as pa

from fsclf.errors import DataError, listing
from fsclf.runtime.progress import log
from fsclf.tables.cells.labels import label_key
from fsclf.tables.reshaping import with_columns
from fsclf.tables.roles import LABEL_NAMES, identifiers_among
from fsclf.tables.table import Table


def is_cls(text: str) -> bool:
    lines = text.lstrip().split("\n", 2)
    return len(lines) == 3 and lines[0].split()[2:] == ["1"] and lines[1].startswith("#")


def join_cls(table: Table, text: str, name: str) -> Table:
    """Join GenePattern's CLS file, which has no ids, by position."""
    sizes, names, body = text.lstrip().split("\n", 2)
    classes, marks = names.lstrip("#").split(), body.split()
    if all(mark in map(str, range(len(classes))) for mark in marks):
        marks = [classes[int(mark)] for mark in marks]
    elif not set(marks) <= set(classes):  # other symbols stand for the classes in order of first appearance
        meaning = dict(zip(dict.fromkeys(marks), classes))
        marks = [meaning.get(mark, mark) for mark in marks]
    if sizes.split()[:2] != [str(len(marks)), str(len(classes))] or not set(marks) <= set(classes):
        raise DataError(f"{name}, line 1: the counts do not match its {len(marks)} labels and {len(classes)} classes")
    if len(marks) != (rows := len(table.lines())):
        raise DataError(f"{name} has {len(marks)} labels, but {table.name} has {rows} samples")
    return with_columns(table, {"class": marks})


def join_by_id(table: Table, labels: Table) -> Table:
    """Add the columns of `labels` to the rows with the same id. They are carried, never features."""
    ids = ids_of(table)
    offered = {name: _stripped(cells) for name, cells in labels.text(labels.names).items()}
    key, theirs = max(offered.items(), key=lambda column: len(set(ids).intersection(column[1])))
    added = {name: cells for name, cells in offered.items() if name != key}
    if not added or set(ids).isdisjoint(theirs):
        raise DataError(f"{labels.name} needs a column of the ids in {table.name} ({listing(ids, 3)}), and a label")

    first: dict[str, int] = {}
    for row, id_ in enumerate(theirs):
        if any(label_key(cells[row]) != label_key(cells[first.setdefault(id_, row)]) for cells in added.values()):
            raise DataError(f"{labels.name}: the id {id_!r} is repeated with different labels; keep one")
    for problem, found in {
        "are repeated": [id_ for id_, count in Counter(theirs).items() if count > 1],
        f"are not in {table.name}": sorted(set(theirs) - set(ids)),
        "have no label": [id_ for id_ in ids if id_ not in first],
    }.items():
        if found:
            log.warning(f"{labels.name}: these ids {problem}: {listing(found)}")

    columns = {name: [cells[first[id_]] if id_ in first else "" for id_ in ids] for name, cells in added.items()}
    sole = next(iter(added)) if len(added) == 1 and not any(map(table.find, LABEL_NAMES)) else None
    return with_columns(table, columns).with_roles(keep=list(added), target=sole)


def ids_of(table: Table) -> list[str]:
    column = (identifiers_among(table.names) or table.names)[0]
    return _stripped(table.text([column])[column])


def _stripped(cells: pa.Array) -> list[str]:
    return [cell.strip() for cell in cells.to_pylist()]
