"""Preparing a panel of firms as distress studies do: earlier figures for each label, and matched controls."""

from dataclasses import replace

import numpy as np

from fsclf.errors import DataError, UsageError
from fsclf.learning.folds import draw
from fsclf.runtime.progress import log
from fsclf.tables.casting import columns_named, number_groups
from fsclf.tables.loading import Labelled, load
from fsclf.tables.table import TextBlock


def with_horizon(labelled: Labelled, horizon: int) -> Labelled:
    """Give each labelled row the features that its firm had `horizon` periods before. Rows without them go.

    A row keeps the period of its label, so a split by time never trains on a label from the test period.
    """
    table, data, firm = labelled.table, labelled.data, labelled.group_column
    if firm is None or labelled.all_groups is None or labelled.all_periods is None:
        raise UsageError("--horizon needs the column of firms, as --group-by COL")
    firms, periods = labelled.all_groups, labelled.all_periods
    row_of = {key: row for row, key in enumerate(zip(firms.tolist(), periods.tolist()))}
    if len(row_of) < len(firms):
        row = next(row for row, key in enumerate(zip(firms, periods)) if row_of[key] != row)
        raise DataError(f"{table.where(labelled.lines[row], firm)}: --horizon needs one row for a firm in a period")
    pairs = [(row, row_of[key]) for row in labelled.rows if (key := (firms[row], periods[row] - horizon)) in row_of]
    if not pairs:
        raise DataError(f"{table.name}: no firm has rows {horizon} periods apart")
    log.info(f"{len(pairs):,} of {len(data.y):,} labels have figures from {horizon} periods before")

    block, (later, earlier) = table.whole(), np.transpose(pairs)
    # The features' cells come from the earlier row of each pair, and all other cells from the later one.
    is_feature = np.isin(np.arange(block.width), table.places(data.columns.names))
    grid = np.where(is_feature, earlier[:, None], later[:, None]) * block.width + np.arange(block.width)
    paired = TextBlock(block.text.take(grid.ravel()), block.width, block.lines[later])
    return load(replace(table, parts=lambda: [lambda: paired]))


def balanced_rows(labelled: Labelled, match: tuple[str, ...], rng: np.random.Generator) -> np.ndarray:
    """As many rows of each class as the rarest has: at random, or as matched pairs."""
    data = labelled.data
    if not match:
        return draw(data.y, np.full(len(data.classes), data.class_counts.min()), rng)
    if len(data.classes) > 2:
        raise UsageError("--match pairs two classes, and there are more; use --balance alone")
    strata, sizes = _matching_keys(labelled, columns_named(labelled.table, match, "--match"))
    is_case, chosen = data.y == data.class_counts.argmin(), []
    for stratum in np.unique(strata[is_case]):
        controls = rng.permutation(np.flatnonzero((strata == stratum) & ~is_case))
        for case in rng.permutation(np.flatnonzero((strata == stratum) & is_case))[: len(controls)]:
            nearest = np.nan_to_num(np.abs(sizes[controls] - sizes[case]), nan=np.inf).argmin()
            chosen += [case, controls[nearest]]
            controls = np.delete(controls, nearest)
    if not chosen:
        raise DataError("--match found no pairs: every column but the last must be equal, so put the size last")
    if unmatched := is_case.sum() - len(chosen) // 2:
        log.warning(f"{unmatched:,} rows of the rare class have no control left to match, and are left out")
    return np.sort(chosen)


def _matching_keys(labelled: Labelled, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """What must be equal within a pair, and what should be near: the last column, if it holds amounts."""
    table = labelled.table
    sizes, words = map(np.vstack, zip(*table.map(lambda block: block.numbers(table.places(names[-1:]), table.roles))))
    if words.any() or names[-1] in (table.roles.time, *table.roles.categorical):
        sizes = np.zeros_like(sizes)
    else:
        names = names[:-1]
    strata = np.zeros(len(sizes), int)
    if names:
        codes, cells = table.coded(names)
        strata = np.unique([number_groups(column, cells) for column in codes.T], axis=1, return_inverse=True)[1].ravel()
    return strata[labelled.rows], sizes[labelled.rows, 0]
