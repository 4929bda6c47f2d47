"""Batches: cohorts, sites or plates, each of which shifts and stretches every measurement in its own way.

Each feature is standardised within each batch, without labels, and then given one common mean and spread. Those are
the training table's, so the features keep their units and a row of no batch can still be scored as it is.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from fsclf.errors import listing
from fsclf.tables.casting import columns_named
from fsclf.tables.cells.labels import label_key
from fsclf.tables.columns.text import Text, read_text
from fsclf.tables.dataset import Columns, Dataset, is_number
from fsclf.tables.findings import Finding, quoted
from fsclf.tables.roles import Roles
from fsclf.tables.table import Table

FEWEST_ROWS = 5  # of a batch, for its mean and spread to say anything
FEWEST_COLUMNS = 50  # of a table in which a batch is guessed; among a few, a site or a cohort is a feature like any
UNEVEN_SHARES = 0.3  # a difference between batches in the share of a class

_BATCH_NAME = re.compile(
    r"(?i)(.*[\W_])?(batch|plate|flow_?cell|seq(uencing)?[\W_]?(run|lane))([\W_]?(id|no|number|name))?"
    r"|(cohort|study|site|cent(er|re)|run|lane)([\W_]?id)?"
)


@dataclass(frozen=True)
class Moments:
    """The mean and standard deviation of each feature."""

    means: np.ndarray
    spreads: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray) -> "Moments":
        known = is_number(X)
        counts = np.maximum(known.sum(axis=0), 1)
        means = X.sum(axis=0, where=known) / counts
        return cls(means, np.sqrt(np.square(X - means).sum(axis=0, where=known) / counts))

    def moved_to(self, common: "Moments", X: np.ndarray) -> np.ndarray:
        """Rows that have these moments, shifted and stretched to have the common ones."""
        varies = self.spreads > 1e-9 * np.abs(self.means)
        stretch = np.divide(common.spreads, self.spreads, out=np.zeros(len(varies)), where=varies)
        return np.where(is_number(X), (X - self.means) * stretch + common.means, X)


def are_measurements(columns: Columns) -> np.ndarray:
    """Which features a batch can shift: all but categories and dates."""
    return (columns.levels == 0) & np.array([name not in columns.dates for name in columns.names], bool)


def number_batches(text: Text) -> tuple[np.ndarray, list[str]]:
    """Each row's batch, numbered from 0, and the batches' names."""
    _, first, numbers = np.unique([*map(label_key, text.cells)], return_index=True, return_inverse=True)
    return numbers[text.codes], [text.cells[at].strip() for at in first]


def with_guessed_batch(table: Table) -> Table:
    """In a wide table, a column that is named like a batch and has a few large ones takes the role."""
    roles = table.roles
    if roles.batch is not None or len(table.names) < FEWEST_COLUMNS:
        return table
    edges = dict.fromkeys([*roles.keep, *table.names[:FEWEST_COLUMNS], *table.names[-FEWEST_COLUMNS:]])
    named = [name for name in edges if _BATCH_NAME.fullmatch(name) and name in table.names]
    for name, text in read_text(table, [name for name in named if not _has_another_role(table, name)]).items():
        sizes = np.bincount(number_batches(text)[0])
        if len(sizes) > 1 and sizes[sizes >= FEWEST_ROWS].sum() > 0.8 * sizes.sum():
            return table.with_roles(batch=name, guessed_batch=name)
    return table


def _has_another_role(table: Table, name: str) -> bool:
    roles = table.roles
    single = (roles.target, roles.group_by, roles.time, roles.weight)
    patterns = [*filter(None, single), *roles.use, *roles.covariate, *roles.categorical, *roles.drop]
    return name in columns_named(table, patterns, "", required=False)


def small_batches_problem(names: list[str], roles: Roles) -> str:
    """What to say of batches that are too small. If the role was only guessed, their rows are taken as they are."""
    problem = f"these batches have under {FEWEST_ROWS} rows, too few to standardise: {listing(quoted(names))}"
    if roles.batch_is_guessed:
        return f"{problem}; their rows are taken as they are"
    return f"{problem}; `tsp` scores each sample alone, and --batch none takes the rows as they are"


def standardise(data: Dataset, text: Text, roles: Roles) -> tuple[Dataset, list[Finding]]:
    """Every row of a training table, standardised within the batches that `text` names."""
    batches, names = number_batches(text)
    sizes, column = np.bincount(batches), [str(roles.batch)]
    findings = []
    if roles.batch_is_guessed and not roles.selected:
        message = f"{roles.batch!r} is taken for the batch, and features are standardised within it; see --batch none"
        findings.append(Finding.warning("batch", column, message))
    if small := [names[batch] for batch in np.flatnonzero(sizes < FEWEST_ROWS)]:
        warn_or_stop = Finding.warning if roles.batch_is_guessed else Finding.stop
        message = f"column {roles.batch!r}: {small_batches_problem(small, roles)}"
        findings.append(warn_or_stop("small_batch", column, message))
    large = np.flatnonzero(sizes >= FEWEST_ROWS)
    if not len(large):
        return replace(data, batches=batches), findings

    members = [np.flatnonzero(batches == batch) for batch in large]
    own = [Moments.of(data.X[rows]) for rows in members]
    variances = np.average([moments.spreads**2 for moments in own], axis=0, weights=sizes[large])
    common = Moments(Moments.of(data.X).means, np.sqrt(variances))
    X, measured = data.X.copy(), are_measurements(data.columns)
    for rows, moments in zip(members, own):
        X[rows] = np.where(measured, moments.moved_to(common, X[rows]), X[rows])
    findings += _uneven_classes(data, members, [names[batch] for batch in large], column)
    return replace(data, X=X, batches=batches), findings


def sides_of_fold(data: Dataset, train: np.ndarray, test: np.ndarray) -> tuple[Dataset, Dataset]:
    """A fold's two sides, with each batch centred on its training rows alone.

    Centred on all its rows, a batch's test rows would be the mirror image of its training rows. Where batches differ
    in their classes, a learner would pick that up and score far from chance on noise.
    """
    training, testing = data.rows(train), data.rows(test)
    if training.batches is None:
        return training, testing
    centre, measured = Moments.of(training.X).means, are_measurements(data.columns)
    for batch in np.flatnonzero(np.bincount(training.batches) >= FEWEST_ROWS):
        offsets = (Moments.of(training.X[training.batches == batch]).means - centre) * measured
        for side in (training, testing):
            rows = side.batches == batch
            side.X[rows] -= offsets * is_number(side.X[rows])
    return training, testing


def _uneven_classes(data: Dataset, members: list[np.ndarray], names: list[str], column: list[str]) -> list[Finding]:
    """Centring a batch that is mostly of one class takes some of that class's signal away."""
    labelled = {name: rows[data.y[rows] >= 0] for name, rows in zip(names, members)}
    labels = {name: data.y[rows] for name, rows in labelled.items() if len(rows)}
    if len(labels) < 2:
        return []
    shares = np.array([np.bincount(y, minlength=len(data.classes)) / len(y) for y in labels.values()])
    most_uneven = int(np.ptp(shares, axis=0).argmax())
    of_class = dict(zip(labels, shares[:, most_uneven]))
    most, least = max(of_class, key=of_class.__getitem__), min(of_class, key=of_class.__getitem__)
    if of_class[most] - of_class[least] < UNEVEN_SHARES:
        return []
    message = (
        f"class {data.classes[most_uneven]!r} is {of_class[most]:.0%} of batch {most!r} but {of_class[least]:.0%} "
        f"of {least!r}, so standardising the batches removes some of its signal too"
    )
    return [Finding.warning("uneven_batches", column, message)]
