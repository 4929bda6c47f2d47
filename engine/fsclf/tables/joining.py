"""Labels that come in a file of their own."""

import re
from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

from fsclf.errors import DataError, listing
from fsclf.runtime.progress import log
from fsclf.tables.cells.labels import label_key
from fsclf.tables.cells.names import is_respelling, spelling_key
from fsclf.tables.formats.gene_tables import as_matrix
from fsclf.tables.reshaping import unused_name, with_columns
from fsclf.tables.roles import LABEL_NAMES, identifiers_among
from fsclf.tables.table import Table

SAMPLED_IDS = 500

_END_OF_PART = re.compile(r"[._-]|Aligned\.|$")  # STAR adds "Aligned.out.bam" to a sample's name with no separator


def is_cls(text: str) -> bool:
    lines = text.lstrip().split("\n", 2)
    return len(lines) == 3 and lines[0].split()[2:] == ["1"] and lines[1].startswith("#")


def join_cls(table: Table, text: str, name: str) -> Table:
    """Join a CLS file, which has no ids, by position."""
    sizes, names, body = text.lstrip().split("\n", 2)
    classes = names.lstrip("#").split()
    labels = _cls_labels(body.split(), classes, name)
    if sizes.split()[:2] != [str(len(labels)), str(len(classes))] or not set(labels) <= set(classes):
        raise DataError(f"{name}, line 1: the counts do not match its {len(labels)} labels and {len(classes)} classes")
    if len(labels) != (rows := len(table.lines())):
        raise DataError(f"{name} has {len(labels)} labels, but {table.name} has {rows} samples")
    return with_columns(table, {"class": labels})


def _cls_labels(marks: list[str], classes: list[str], name: str) -> list[str]:
    """GSEA gives the first class to the first mark that occurs, and GenePattern gives it to the mark 0."""
    if set(marks) <= set(classes):
        return marks
    by_occurrence = dict(zip(dict.fromkeys(marks), classes))
    by_number = {str(number): label for number, label in enumerate(classes)}
    if set(marks) <= set(by_number):
        for mark, label in by_occurrence.items():
            if label != by_number[mark]:
                raise DataError(
                    f"{name}: the mark {mark} is {label!r} to GSEA, but {by_number[mark]!r} to GenePattern; "
                    "on line 3, write the names of the classes in place of the numbers"
                )
    return [by_occurrence.get(mark, mark) for mark in marks]


def names_the_columns(labels: Table, table: Table) -> bool:
    """Whether the labels' ids are found along the table's header, and not down its rows."""
    offered = _columns_of(labels)
    in_header = _best_column(as_matrix(table).names[1 : SAMPLED_IDS + 1], offered)[1]
    return in_header > _best_column(_ids_of(table), offered)[1]


def require_gene_names(table: Table, labels: Table) -> None:
    """Refuse a table with a gene a row whose first column is a sample, as its values would be taken for names."""
    first, offered = table.names[0], _columns_of(labels)
    key, _ = _best_column(table.names[:SAMPLED_IDS], offered)
    if first and first in offered[key]:
        raise DataError(f"{table.name} starts with the sample {first!r}; put the genes' names in a column before it")


def has_header(labels: Table, table: Table) -> bool:
    """Whether the first row of labels, read without a header, is no sample's."""
    ids, offered = _ids_of(table), _columns_of(labels)
    key, _ = _best_column(ids, offered)
    return not offered[key] or offered[key][0] not in _match_ids(ids, offered[key])


def join_by_id(table: Table, labels: Table) -> Table:
    """Add the columns of `labels` to the rows with the same id. They are carried, never features."""
    ids, offered = _ids_of(table), _columns_of(labels)
    key, match_count = _best_column(ids, offered)
    added = {name: cells for name, cells in offered.items() if name != key}
    if not added or not match_count:
        raise DataError(f"{labels.name} needs a column of the ids in {table.name} ({listing(ids, 3)}), and a label")

    label_ids = offered[key]
    matched = _match_ids(ids, label_ids)
    row_of = _first_rows(label_ids, added, labels.name)
    problems = {
        "are repeated": [label_id for label_id, count in Counter(label_ids).items() if count > 1],
        f"are not in {table.name}": sorted(set(label_ids) - set(matched)),
        "have no label": [own_id for own_id, match in zip(ids, matched) if match is None],
    }
    for problem, found in problems.items():
        if found:
            log.warning(f"{labels.name}: these ids {problem}: {listing(found)}")

    columns = {
        name: ["" if match is None else cells[row_of[match]] for match in matched] for name, cells in added.items()
    }
    sole = next(iter(added)) if len(added) == 1 and not any(map(table.find, LABEL_NAMES)) else None
    joined = with_columns(table, columns).with_roles(keep=list(added), target=sole)
    pairs = {(own_id, match) for own_id, match in zip(ids, matched) if match is not None}
    if len(pairs) > len({match for _, match in pairs}):  # several samples of one patient, which must stay together
        patient = unused_name(key, joined.header)
        joined = with_columns(joined, {patient: [match or "" for match in matched]}).with_roles(identifiers=patient)
    return joined


def _first_rows(ids: list[str], columns: dict[str, list[str]], where: str) -> dict[str, int]:
    """The row of each id. An id may be repeated, but only with the same labels."""
    row_of: dict[str, int] = {}
    for row, label_id in enumerate(ids):
        first = row_of.setdefault(label_id, row)
        if first != row and any(label_key(cells[row]) != label_key(cells[first]) for cells in columns.values()):
            raise DataError(f"{where}: the id {label_id!r} is repeated with different labels; keep one")
    return row_of


def _best_column(ids: Sequence[str], offered: dict[str, list[str]]) -> tuple[str, int]:
    """The column that matches the most ids, and how many. Exact matches decide if there are any."""
    distinct = set(ids)
    counts = {name: len(distinct.intersection(cells)) for name, cells in offered.items()}
    if not any(counts.values()):
        sampled = ids[:SAMPLED_IDS]
        counts = {name: len(set(_match_ids(sampled, cells)) - {None}) for name, cells in offered.items()}
    best = max(counts, key=counts.__getitem__)
    return best, counts[best]


def _match_ids(ids: Sequence[str], label_ids: list[str]) -> list[str | None]:
    """For each id, the label's id that is the same, or else the only one that differs in case or in R's dots.

    If there is no such pair at all, an id may be a path or a longer barcode that starts with the label's id.
    """
    known = set(label_ids)
    if known.issuperset(ids):
        return list(ids)
    by_key: dict[str, list[str]] = {}
    for label_id in known - {""}:
        by_key.setdefault(spelling_key(label_id).casefold(), []).append(label_id)

    def same(own_id: str) -> str | None:
        if own_id in known:
            return own_id
        candidates = by_key.get(spelling_key(own_id).casefold(), [])
        return candidates[0] if len(candidates) == 1 and is_respelling(own_id, candidates[0]) else None

    matched = list(map(same, ids))
    if any(matched):
        return matched
    return [next(filter(None, map(same, _beginnings(own_id))), None) for own_id in ids]


def _beginnings(path: str) -> list[str]:
    """Of `aln/S1.sorted.bam`: `S1.sorted.bam`, `S1.sorted`, `S1`, and then those of its folder's name."""
    names = reversed(re.split(r"[/\\]", path)[-2:])
    return [name[: end.start()] for name in names for end in reversed(list(_END_OF_PART.finditer(name)))]


def _ids_of(table: Table) -> list[str]:
    column = (identifiers_among(table.names) or table.names)[0]
    return _stripped(table.text([column])[column])


def _columns_of(labels: Table) -> dict[str, list[str]]:
    return {name: _stripped(cells) for name, cells in labels.text(labels.names).items()}


def _stripped(cells: pa.Array) -> list[str]:
    return [cell.strip() for cell in cells.to_pylist()]
