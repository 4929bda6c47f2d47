"""From a table to a `Dataset`, by the one examination that every command acts on and that `inspect` shows."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from fsclf.errors import DataError, UsageError, listing
from fsclf.runtime.progress import log
from fsclf.tables import casting
from fsclf.tables.cells.labels import Labels, find_classes
from fsclf.tables.cohorts import batches, counts
from fsclf.tables.cohorts.follow_up import Outcomes, read_outcomes
from fsclf.tables.columns.categories import categorise, pool_rare
from fsclf.tables.columns.codes import Codes
from fsclf.tables.columns.dates import measured_back, read_periods
from fsclf.tables.columns.features import Features, read_features
from fsclf.tables.columns.text import read_text
from fsclf.tables.dataset import Dataset
from fsclf.tables.examination import classes, suspicions
from fsclf.tables.examination.code_numbers import find_code_numbers
from fsclf.tables.examination.copies import join_copies
from fsclf.tables.examination.genes import genes_as_rows
from fsclf.tables.examination.leaks import find_leaks
from fsclf.tables.examination.near_copies import find_near_copies
from fsclf.tables.examination.sentinels import find_sentinels
from fsclf.tables.examination.sorting import sort_columns
from fsclf.tables.findings import Finding, act_on, quoted
from fsclf.tables.reshaping import with_sorted_namesakes
from fsclf.tables.roles import LABEL_NAMES, Roles
from fsclf.tables.table import Table
from fsclf.tables.weights import read_weights
from fsclf.tables.writing import Excerpt


@dataclass(frozen=True)
class Labelled:
    """A table's labelled rows as a dataset, and the way back to the table."""

    table: Table  # with its roles settled
    data: Dataset
    rows: np.ndarray  # the table's row for each of the dataset's
    lines: np.ndarray  # of all the table's rows, with a label or without
    all_groups: np.ndarray | None
    all_periods: np.ndarray | None
    group_column: str | None
    positive_is_clear: bool
    findings: list[Finding]
    counts_floor: float | None  # in counts per million, if the table is counts
    outcomes: Outcomes | None  # under `--follow-up`
    every_row: Dataset | None  # then also those without a class, which cross-validation scores too

    @property
    def has_copies(self) -> bool:
        """Whether the dataset's groups also hold rows together that no column does."""
        return any(finding.kind in ("copies", "near_copies") for finding in self.findings)

    def require_positive(self, option: str) -> None:
        if not self.positive_is_clear:
            raise UsageError(f"{option} depends on the positive class; pass --positive ({listing(self.data.classes)})")

    def excerpt(self, features: Collection[str], rows: np.ndarray | None, plain: bool, **roles: str | None) -> Excerpt:
        """Some features and some rows (or all) of the table, beside its label and its carried columns."""
        table, columns = self.table, self.data.columns
        wanted = {*features, *table.roles.carried, table.roles.target}
        names = [name for name in table.names if name in wanted]
        numeric = frozenset(columns.names).difference(columns.categories, columns.dates, columns.specials)
        passed_on = Roles() if plain else _roles_for_a_part(table.roles, names).overridden(**roles)
        return Excerpt(table, names, numeric, passed_on, None if rows is None else self.lines[rows])


def load(table: Table) -> Labelled:
    """Examine a table, and act on the findings."""
    labelled, _ = examine(table)
    act_on(labelled.findings, table.name)
    _summarise(labelled)
    return labelled


def examine(table: Table, needs_label: bool = True) -> tuple[Labelled, Features]:
    """Settle each column's role and type, and list the findings. Also gives the columns as they were first read.

    If there are no classes, every row is kept and has the class -1.
    """
    # What options and names say, and then what the cells hold.
    from_sample_sheet = set(table.roles.keep)
    table = batches.with_guessed_batch(counts.with_sizes_carried(with_sorted_namesakes(table)))
    roles, candidates = casting.cast(table, needs_label)
    table = replace(table, roles=roles)
    na = Codes.of(table, roles.na, "--na")
    set_aside = roles.carried if roles.target is None else {*roles.carried, roles.target}
    features = read_features(table, candidates, sorted(set_aside), na)
    outcomes = read_outcomes(table) if roles.follow_up or roles.within else None
    labels, findings = _read_labels(table, features, na) if outcomes is None else outcomes.labels()

    # Which columns are features.
    columns = sort_columns(Dataset(features.X, labels.y, features.columns, labels.classes), features, roles, na)
    normalised = counts.normalise(replace(table, roles=columns.roles), columns.data, from_sample_sheet, features.lines)
    table = normalised.table
    data = _only_listed(normalised.data, table)
    code_numbers = [] if roles.selected else find_code_numbers(data, roles.named_features)
    codes = [finding.columns[0] for finding in code_numbers]
    remaining = set(data.columns.names).difference(codes)
    findings += [finding for finding in features.findings if finding.columns[0] in remaining] + columns.findings
    findings += normalised.findings + code_numbers + _lack_of_features(data)
    if not roles.selected:
        findings += find_sentinels(data, features.texts, {*roles.use, *codes})
    table = replace(table, roles=_with_special_words(table.roles, data).overridden(categorical=codes))

    # Their values, as steps will see them.
    data = _with_rare_categories_pooled(_as_categories(data, table, codes, na))
    data = _with_periods(data, table, features)
    if batch := roles.named_batch:
        data, batch_findings = batches.standardise(data, features.texts[batch], roles)
        findings += batch_findings
    if outcomes is not None and len(np.unique(outcomes.weights[outcomes.y >= 0])) > 1:
        data = replace(data, weights=outcomes.weights)

    # Which rows are learned from, and what in them could flatter a model.
    everything = data
    rows, data = _rows_to_learn_from(data, table)
    data = replace(data, groups_continue=roles.group_by is None and _labels_change_within_groups(data))
    if data.columns.names and len(rows):
        findings += _leaks_and_suspicions(data, roles)
        if data.groups is None and roles.group_by is None and data.classes:
            groups, near_copies = find_near_copies(data)
            data, findings = replace(data, groups=groups), findings + near_copies
        groups, copies = join_copies(data)
        data, findings = replace(data, groups=groups), findings + copies

    labelled = Labelled(
        table,
        data,
        rows,
        features.lines,
        all_groups=everything.groups,
        all_periods=everything.periods,
        group_column=columns.group_column,
        positive_is_clear=labels.positive_is_clear,
        findings=findings,
        counts_floor=normalised.floor,
        outcomes=outcomes,
        every_row=None if outcomes is None else everything,
    )
    return labelled, features


def _read_labels(table: Table, features: Features, na: Codes) -> tuple[Labels, list[Finding]]:
    lines, target = features.lines, table.roles.target
    if target is None:
        return Labels.none(len(lines)), genes_as_rows(table)
    text, roles = features.texts[target], replace(table.roles, na=na.for_column(target))
    if findings := classes.continuous_label(text, roles):
        return Labels.none(len(lines)), findings
    labels = find_classes(text.codes, text.cells, roles, f"{table.name}, column {target!r}")
    findings = classes.lone_classes(labels, roles, lines, table)
    findings += classes.mistyped_classes(labels, roles, lines, table)
    return labels, findings + classes.rows_left_out(labels, text, roles, lines, table)


def _only_listed(data: Dataset, table: Table) -> Dataset:
    if table.roles.only is None:
        return data
    from fsclf.tables.limiting import columns_listed

    return data.without(set(data.columns.names) - columns_listed(table, table.roles.only) - table.roles.named_features)


def _lack_of_features(data: Dataset) -> list[Finding]:
    message = "all columns: there are no features, as each is the label, an identifier, carried or dropped; see --use"
    return [] if data.columns.names else [Finding.stop("no_features", [], message)]


def _with_special_words(roles: Roles, data: Dataset) -> Roles:
    """A word that recurs in the whole table is a special code in any part of it too, however rare it is there."""
    specials = data.columns.specials
    return roles.overridden(
        special=[f"{name}={c}" for name in specials for c in specials[name] if c not in roles.special]
    )


def _as_categories(data: Dataset, table: Table, names: list[str], na: Codes) -> Dataset:
    """Read some columns of numbers again, as they were typed."""
    categories = dict(data.columns.categories)
    for name, text in read_text(table, names).items():
        data.X[:, data.columns.names.index(name)], categories[name] = categorise(text, na.for_column(name))
    specials = {name: codes for name, codes in data.columns.specials.items() if name not in names}
    return replace(data, columns=replace(data.columns, categories=categories, specials=specials)) if names else data


def _with_rare_categories_pooled(data: Dataset) -> Dataset:
    categories = {}
    for at in np.flatnonzero(data.columns.levels):
        name = data.columns.names[at]
        data.X[:, at], categories[name] = pool_rare(data.X[:, at], data.columns.categories[name])
    return replace(data, columns=replace(data.columns, categories=categories)) if categories else data


def _with_periods(data: Dataset, table: Table, features: Features) -> Dataset:
    if (time := table.roles.time) is None:
        return data
    periods = read_periods(table, time, features.texts[time], features.lines)
    return replace(measured_back(data, time, features.texts[time]), periods=periods)


def _rows_to_learn_from(data: Dataset, table: Table) -> tuple[np.ndarray, Dataset]:
    """The rows that have a class, and a weight above 0."""
    rows = np.flatnonzero(data.y >= 0) if data.classes else np.arange(len(data.y))
    if column := table.roles.weight:
        weights = read_weights(table, column, rows) if data.weights is None else data.weights
        rows = rows[weights[rows] > 0]
        if weightless := [name for at, name in enumerate(data.classes) if at not in data.y[rows]]:
            raise DataError(f"{table.name}, column {column!r}: every row of class {weightless[0]!r} has the weight 0")
        data = replace(data, weights=weights / min(weights[rows].mean(), 1))  # or penalties would outweigh the rows
    return rows, data.rows(rows) if len(rows) < len(data.y) else data


def _labels_change_within_groups(data: Dataset) -> bool:
    if data.groups is None:
        return False
    return len(np.unique(data.groups * len(data.classes) + data.y)) > len(np.unique(data.groups))


def _leaks_and_suspicions(data: Dataset, roles: Roles) -> list[Finding]:
    trusted = set(roles.use)
    findings = [] if roles.time else suspicions.periods_among_features(data, trusted)
    if not data.classes or roles.selected:  # the command that selected the features has examined them among all
        return findings
    leaks = find_leaks(data, str(roles.target), trusted)
    accidents = suspicions.accidents_of_collection(data, trusted.union(*(leak.columns for leak in leaks)))
    return leaks + accidents + suspicions.last_period_far_off(data, str(roles.time)) + findings


def _roles_for_a_part(roles: Roles, names: list[str]) -> Roles:
    """The roles that the next command could not tell from these columns. Options need not fit the part again."""
    by_column = [code for code in roles.na + roles.special if "=" in code]
    labels = roles.positive + roles.negative if roles.merges_labels else ()
    part = replace(roles.among(names), only=None).overridden(checked=[*roles.drop, *by_column, *labels])
    is_plain = [name for name in names if name.casefold() in LABEL_NAMES] == [part.target]
    return replace(part, target=None) if is_plain else part


def _summarise(labelled: Labelled) -> None:
    data, table = labelled.data, labelled.table
    sizes = listing([f"{name} {count:,}" for name, count in zip(data.classes, data.class_counts)])
    log.info(f"{table.name}: {len(data.y):,} rows, {len(data.columns.names):,} features; {table.roles.target}: {sizes}")
    if table.roles.identifiers:
        log.info(f"identifiers, carried and never features: {listing(quoted(table.roles.identifiers))}")
