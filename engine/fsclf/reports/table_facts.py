"""What `inspect` says of a table, as plain values."""

from math import isnan
from typing import Literal, TypedDict

import numpy as np

from fsclf.tables.cells.numbers import is_plain, missing_spellings
from fsclf.tables.cells.periods import are_dates
from fsclf.tables.columns.codes import Codes
from fsclf.tables.columns.features import Features
from fsclf.tables.columns.text import Text
from fsclf.tables.dataset import Columns, Dataset
from fsclf.tables.findings import FindingFacts
from fsclf.tables.loading import Labelled, examine
from fsclf.tables.table import Table
from fsclf.validation.screening import screen

SAMPLED_CELLS = 200


class ColumnFacts(TypedDict):
    """A figure is None where it does not apply. A column that `--drop` names is not read, and has none."""

    name: str
    role: str
    """`label`, `feature`, `covariate`, `identifier`, `group`, `period`, `weight`, `carried`, `dropped` and so on."""
    type: str | None
    """`number`, `date`, `category` or `text`."""
    missing: int | None
    """How many rows lack a value."""
    distinct: int | None
    special_codes: list[str]
    roc_auc: float | None
    """Of this column alone, from 0.5 up."""
    trend: str | None
    """`up` if higher values speak for the positive class, and `down` if they speak against it."""
    information_value: float | None


class PeriodFacts(TypedDict):
    period: str
    classes: dict[str, int]


class TableFacts(TypedDict):
    kind: Literal["table"]
    name: str
    rows: int
    target: str | None
    classes: dict[str, int]
    """The rows of each class."""
    positive: str | None
    columns: list[ColumnFacts]
    periods: list[PeriodFacts]
    findings: list[FindingFacts]
    """The gravest first."""


def describe_table(table: Table) -> TableFacts:
    labelled, features = examine(table, needs_label=False)
    data, findings = labelled.data, sorted(labelled.findings, key=lambda finding: -finding.level)
    return {
        "kind": "table",
        "name": table.name,
        "rows": len(labelled.lines),
        "target": labelled.table.roles.target,
        "classes": dict(zip(data.classes, data.class_counts.tolist())) if data.classes else {},
        "positive": data.classes[-1] if len(data.classes) == 2 else None,
        "columns": _columns(labelled, features),
        "periods": _periods(labelled, features),
        "findings": [finding.facts() for finding in findings],
    }


def _columns(labelled: Labelled, features: Features) -> list[ColumnFacts]:
    table, roles = labelled.table, _roles(labelled)
    facts = {name: _unread(name, roles.get(name, "dropped")) for name in table.names}
    data = labelled.data
    as_read = Dataset(features.X, _classes_of_all_rows(labelled), features.columns, data.classes)
    names_of_rows = features.texts.keys() & set(table.roles.identifiers)
    has_every_row = len(labelled.rows) == len(labelled.lines)
    _add_figures(facts, as_read.without({*names_of_rows, *(data.columns.names if has_every_row else ())}))
    _add_figures(facts, data)

    na = Codes.of(table, table.roles.na, "--na")
    for name, text in features.texts.items():
        if facts[name]["type"] is None:
            _add_counts(facts[name], text, na.for_column(name))
        elif name in features.columns.categories:
            facts[name]["distinct"] = len(features.columns.categories[name])  # before the rare ones were pooled
    if table.roles.target and data.classes:
        facts[table.roles.target]["type"] = "category"
    return list(facts.values())


def _roles(labelled: Labelled) -> dict[str | None, str]:
    roles = labelled.table.roles
    return {
        **dict.fromkeys(labelled.data.columns.names, "feature"),
        **dict.fromkeys(roles.covariate, "covariate"),
        **dict.fromkeys(roles.carried, "carried"),
        **dict.fromkeys(roles.identifiers, "identifier"),
        roles.batch: "batch",
        roles.follow_up: "follow-up",
        roles.weight: "weight",
        labelled.group_column: "group",
        roles.time: "period",
        roles.target: "label",
    }


def _unread(name: str, role: str) -> ColumnFacts:
    return {
        "name": name,
        "role": role,
        "type": None,
        "missing": None,
        "distinct": None,
        "special_codes": [],
        "roc_auc": None,
        "trend": None,
        "information_value": None,
    }


def _add_figures(facts: dict[str, ColumnFacts], data: Dataset) -> None:
    """A column that is screened twice keeps its first counts, which are those of all the rows."""
    figures = zip(data.columns.names, *(figure.tolist() for figure in screen(data)))
    for name, missing, distinct, auc, information_value in figures:
        column = facts[name]
        if column["type"] is None:
            column["missing"], column["distinct"] = missing, distinct
        column["type"] = _type_of(name, data.columns)
        column["special_codes"] = list(data.columns.specials.get(name, ()))
        column["information_value"] = information_value if data.classes else None
        if not isnan(auc):
            column["roc_auc"] = max(auc, 1 - auc)
            if column["type"] != "category" and len(data.classes) == 2 and auc != 0.5:
                column["trend"] = "up" if auc > 0.5 else "down"


def _add_counts(column: ColumnFacts, text: Text, na: tuple[str, ...]) -> None:
    """The figures of a column that was only read as text."""
    missing = missing_spellings(na)
    is_blank = np.array([cell.strip().casefold() in missing for cell in text.cells])
    column["missing"], column["distinct"] = int(text.counts[is_blank].sum()), int((~is_blank).sum())
    sample = [text.cells[at].strip() for at in np.flatnonzero(~is_blank)[:SAMPLED_CELLS]]
    column["type"] = "number" if all(map(is_plain, sample)) else "date" if are_dates(sample) else "text"


def _type_of(name: str, columns: Columns) -> str:
    return "category" if name in columns.categories else "date" if name in columns.dates else "number"


def _classes_of_all_rows(labelled: Labelled) -> np.ndarray:
    y = np.full(len(labelled.lines), -1)
    y[labelled.rows] = labelled.data.y
    return y


def _periods(labelled: Labelled, features: Features) -> list[PeriodFacts]:
    data, time = labelled.data, labelled.table.roles.time
    if time is None or data.periods is None or not data.classes:
        return []
    _, first_rows, periods = np.unique(data.periods, return_index=True, return_inverse=True)
    sizes = np.zeros((len(first_rows), len(data.classes)), int)
    np.add.at(sizes, (periods, data.y), 1)
    names = [features.texts[time].cell(row).strip() for row in labelled.rows[first_rows]]
    return [{"period": name, "classes": dict(zip(data.classes, row))} for name, row in zip(names, sizes.tolist())]
