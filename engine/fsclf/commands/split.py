"""`split`: a table to a training table and a test table."""

from dataclasses import replace
from typing import Unpack

import numpy as np

from fsclf.commands.keywords import OneOrMore, RoleOptions, as_tuple, refuse_negative
from fsclf.commands.selection_bias import refuse_selection_bias
from fsclf.errors import DataError, UsageError, listing
from fsclf.learning import folds
from fsclf.learning.panels import balanced_rows, with_horizon
from fsclf.runtime.progress import log
from fsclf.tables.cells.periods import order_periods
from fsclf.tables.cohorts.lost_rows import with_lost_rows
from fsclf.tables.loading import Labelled, load
from fsclf.tables.reading import Source, read
from fsclf.tables.writing import Excerpt

TEST_SIZE = 0.3


def split(
    data: Source,
    *,
    test_size: float | None = None,
    test_from: str | int | None = None,
    gap: int = 0,
    balance: bool = False,
    match: OneOrMore = (),
    horizon: int = 0,
    seed: int = 0,
    plain: bool = False,
    allow_selection_bias: bool = False,
    **reading: Unpack[RoleOptions],
) -> tuple[Excerpt, Excerpt]:
    """Split a table into training rows and test rows: at random within each class or, given `time`, by period.

    Args:
        data: A labelled table.
        test_size: The test rows' share. The default is 0.3.
        test_from: With `time`, the first period that is tested.
        gap: With `time`, how many periods before that one are left out.
        balance: First draw as many rows of each class as the rarest has.
        match: Balance by pairs that are equal in these columns, and nearest in the last.
        horizon: Give each label the features that its group had this many periods before.
        seed: The same seed gives the same split.
        plain: Leave out the `_fsclf` column, which passes the roles on.
        allow_selection_bias: Accept features that were selected on all the rows.

    Returns:
        The training table and the test table.
    """
    refuse_negative(gap=gap, horizon=horizon, seed=seed)
    if test_size is not None and (not 0 < test_size < 1 or test_from is not None):
        raise UsageError("--test-size is a share between 0 and 1, such as 0.3, and does not go with --test-from")
    table = read(data, **reading)
    if not allow_selection_bias:
        refuse_selection_bias(table, "a test set", f"fsclf split..., then fsclf train {table.roles.selected}+svm")
    if not table.roles.time and (test_from is not None or gap or horizon):
        raise UsageError("--test-from, --gap and --horizon need the column of periods, as --time COL")
    labelled, rng = load(table), np.random.default_rng(seed)
    lost = len(labelled.outcomes.lost_rows) if labelled.outcomes and not (balance or match) else 0
    if unlabelled := len(labelled.lines) - len(labelled.rows) - lost:
        log.warning(f"{unlabelled:,} rows that nothing is learned from are in neither table")
    if horizon:
        labelled = with_horizon(labelled, horizon)
    positive = None
    if balance or match:
        rows = balanced_rows(labelled, as_tuple(match), rng)
        labelled = replace(labelled, data=labelled.data.rows(rows), rows=labelled.rows[rows])
        is_a_label = not (table.roles.merges_labels or table.roles.follow_up)
        positive = labelled.data.classes[-1] if labelled.positive_is_clear and is_a_label else None

    if labelled.data.periods is None:
        fold = folds.holdout(labelled.data, test_size or TEST_SIZE, rng)
    else:
        fold = _by_time(labelled, _first_tested_period(labelled, test_from, test_size or TEST_SIZE), gap, rng)
    _check_and_summarise(labelled, fold)
    sides = with_lost_rows(labelled, list(fold), rng) if lost else [labelled.rows[rows] for rows in fold]
    train, test = (labelled.excerpt(labelled.data.columns.names, rows, plain, positive=positive) for rows in sides)
    return train, test


def _by_time(labelled: Labelled, first_tested: float, gap: int, rng: np.random.Generator) -> folds.Fold:
    periods = labelled.data.periods
    assert periods is not None
    earlier, later = np.flatnonzero(periods < first_tested - gap), np.flatnonzero(periods >= first_tested)
    fold = folds.across_time(labelled.data, earlier, later, rng)[0]
    if left_out := len(earlier) + len(later) - len(fold.train) - len(fold.test):
        log.warning(f"{left_out:,} rows are left out, so that no {labelled.group_column} is on both sides")
    return fold


def _check_and_summarise(labelled: Labelled, fold: folds.Fold) -> None:
    table, data = labelled.table, labelled.data
    for side, rows in (("train", fold.train), ("test", fold.test)):
        if not len(rows):
            raise DataError(
                f"{table.name}: no rows are left to {side} on; check --test-size, --test-from or --group-by"
            )
        counts = [f"{name} {count:,}" for name, count in zip(data.classes, data.rows(rows).class_counts)]
        log.info(f"{side}: {len(rows):,} rows; {listing(counts)}")


def _first_tested_period(labelled: Labelled, test_from: str | int | None, share: float) -> float:
    periods, time = labelled.data.periods, labelled.table.roles.time
    assert periods is not None and time is not None
    if test_from is None:
        return max(np.quantile(periods, 1 - share, method="higher"), periods.min() + 1)
    codes, cells = labelled.table.coded([time])
    places = order_periods([*cells, str(test_from)], f"--test-from and column {time!r}")
    return periods[places[codes[labelled.rows, 0]] >= places[-1]].min(initial=periods.max() + 1)
