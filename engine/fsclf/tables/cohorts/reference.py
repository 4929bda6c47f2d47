"""What a model remembers of its training cohort, and the adjustment that puts new rows on the same scale."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from fsclf.errors import DataError
from fsclf.runtime.chunks import thinned
from fsclf.runtime.progress import log
from fsclf.tables.casting import column_named, columns_named
from fsclf.tables.cohorts import batches, counts
from fsclf.tables.cohorts.batches import Moments
from fsclf.tables.cohorts.counts import LIBRARY_SIZE
from fsclf.tables.columns.text import Text
from fsclf.tables.matching import Match, find_as_trained
from fsclf.tables.roles import NO, NO_BATCHES, ONE_BATCH, YES, Roles, identifiers_among
from fsclf.tables.table import Block, Table

MOMENT_ROWS = 5_000
NO_FLOOR = 1e-6  # per million; it only keeps the logarithm of 0 finite
USUAL_FLOOR = 0.1  # for a model that was not trained on counts; a few reads in a usual library
GENE_RATIO_TO_WARN, GENE_RATIO_TO_STOP = 1.25, 4  # times as many genes as training had, or as few


@dataclass(frozen=True)
class Reference:
    moments: Moments  # of the model's features, which a new batch is given
    floor: float | None  # in counts per million, if the training table was counts

    @classmethod
    def of(cls, X: np.ndarray, floor: float | None) -> "Reference":
        return cls(Moments.of(thinned(X, MOMENT_ROWS)), floor)


def adjusted(match: Match, reference: Reference, trained: Roles, unit_free: bool) -> Match:
    """The match, reading counts and batches as the model needs them.

    A `unit_free` model compares features within a row, so it takes any table and is never refused one.
    """
    batch = NO_BATCHES if unit_free else batch_to_use(match.table, trained)
    if batch == ONE_BATCH and trained.named_batch and match.table.roles.batch is None:
        log.warning(f"{match.table.name} has no column {trained.batch!r}, so all its rows are taken for one batch")
    match = _with_counts_normalised(match, reference, trained, unit_free, by_batch=batch != NO_BATCHES)
    return match if batch == NO_BATCHES else _with_batches_standardised(match, reference.moments, batch, trained)


def batch_column(table: Table, trained: Roles) -> str | None:
    """The column that is named now, or else the one that the model remembers if the table has it."""
    if table.roles.batch is not None:
        return table.roles.named_batch and column_named(table, table.roles.batch, "--batch")
    return trained.named_batch and find_as_trained(table, trained.named_batch, trained)


def batch_to_use(table: Table, trained: Roles) -> str:
    """The column of batches, or the word for one batch or for none."""
    if chosen := batch_column(table, trained) or table.roles.batch:
        return chosen
    return NO_BATCHES if trained.batch in (None, NO_BATCHES) or trained.batch_is_guessed else ONE_BATCH


def _with_counts_normalised(
    match: Match, reference: Reference, trained: Roles, unit_free: bool, by_batch: bool
) -> Match:
    table, trained_on_counts = match.table, reference.floor is not None
    if NO in (table.roles.counts, trained.counts) or not (trained_on_counts or table.roles.counts or by_batch):
        return match
    genes = _gene_columns(table, trained)
    has_sizes = LIBRARY_SIZE in table.names
    first_rows, words = table.first_block().numbers(genes, table.roles)
    if not len(first_rows):
        return match
    is_text = words.all(axis=0)
    genes, first_rows = genes[~is_text], first_rows[:, ~is_text]
    are_counts = _holds_counts(table, genes, first_rows, trained_on_counts)

    if not (unit_free or by_batch):
        if not has_sizes and trained.genes:
            _check_gene_count(table, len(genes), int(trained.genes))
        if not are_counts:
            raise DataError(
                f"{table.name} does not look like the raw counts that the model was trained on; for another platform, "
                "train `tsp` or score a whole cohort with --batch all; pass --counts if they are estimated counts, "
                "or --no-counts if they are log2 counts per million"
            )
    if not are_counts:
        return match

    floor = NO_FLOOR if unit_free else reference.floor or USUAL_FLOOR
    is_gene = batches.are_measurements(match.columns) & ~np.isin(match.columns.names, trained.clinical)
    if unit_free or table.roles.counts == YES:
        least_size = 0.0
    else:  # another cohort may rightly be far shallower than the training one
        least_size = counts.LEAST_LIBRARY if by_batch else counts.least_library(floor)

    def normalise(block: Block, X: np.ndarray) -> np.ndarray:
        if has_sizes:
            sizes = counts.read_library_sizes(table, block)
        else:
            sizes = counts.totals(block.numbers(genes, table.roles).values)
        _check_depth(table, block, sizes, least_size)
        return np.where(is_gene, counts.log_shares(X, sizes, floor), X)

    return replace(match, adjustments=(*match.adjustments, normalise))


def _holds_counts(table: Table, genes: np.ndarray, first_rows: np.ndarray, expects_counts: bool) -> bool:
    """For a model that expects counts, library sizes or whole numbers are evidence enough."""
    if table.roles.counts == YES:
        return True
    are_whole = np.array_equal(first_rows, first_rows.round(), equal_nan=True)
    if expects_counts and (LIBRARY_SIZE in table.names or (are_whole and counts.could_be_counts(first_rows))):
        return True
    return counts.are_counts(first_rows, [table.header[place] for place in genes])


def _check_depth(table: Table, block: Block, sizes: np.ndarray, least_size: float) -> None:
    """A sample with next to no reads would get a confident score, as if every gene were switched off."""
    if len(failed := np.flatnonzero(sizes < least_size)):
        raise DataError(
            f"{table.name}, {table.name_rows(block.lines[failed[0]])}: {sizes[failed[0]]:,.0f} reads are too few to "
            f"score, as the model needs {least_size:,.0f}; leave the sample out, or insist with --counts"
        )


def _gene_columns(table: Table, trained: Roles) -> np.ndarray:
    """The places of the columns that make up a sample's total: those with no role, in training or now."""
    remembered = [*trained.carried, *trained.clinical, *filter(None, [trained.target])]
    others = {find_as_trained(table, name, trained) for name in remembered}
    others |= {*table.roles.carried, table.roles.target, *identifiers_among(table.names)}
    others |= set(columns_named(table, trained.drop, "--drop", required=False))
    return table.places([name for name in table.names if name not in others])


def _check_gene_count(table: Table, count: int, in_training: int) -> None:
    """A total over other genes is another total, which shifts every value."""
    ratio = max(count, in_training) / max(min(count, in_training), 1)
    evidence = f"{table.name} has {count:,} genes, and the model's counts were shares of {in_training:,}"
    if ratio > GENE_RATIO_TO_STOP:
        raise DataError(
            f"{evidence}; give the same genes or each sample's total as a column {LIBRARY_SIZE}, "
            "score a whole cohort with --batch all, or train `tsp`"
        )
    if ratio > GENE_RATIO_TO_WARN:
        log.warning(f"{evidence}; unless the difference is in rare genes, add a column {LIBRARY_SIZE} of their totals")


def _with_batches_standardised(match: Match, common: Moments, batch: str, trained: Roles) -> Match:
    """A first pass reads the model's features of every row, to find the moments of each batch."""
    table = match.table

    def names_in(block: Block) -> pa.Array:
        return pa.repeat(ONE_BATCH, len(block.lines)) if batch == ONE_BATCH else block.cells(table.places([batch]))

    parts = [(match.read_leniently(block)[0], names_in(block), block.lines) for block in table.sound_blocks()]
    features, names, lines_by_block = zip(*parts)
    X, lines = np.concatenate(features), np.concatenate(lines_by_block)
    if not len(X):
        return match
    numbers, batch_names = batches.number_batches(Text.of(pa.concat_arrays(names)))
    sizes = np.bincount(numbers)
    if small := [batch_names[number] for number in np.flatnonzero(sizes < batches.FEWEST_ROWS)]:
        roles = table.roles if table.roles.batch else trained
        problem = f"{table.name}: {batches.small_batches_problem(small, roles)}"
        if not roles.batch_is_guessed:
            raise DataError(problem)
        log.warning(problem)
    own = {number: Moments.of(X[numbers == number]) for number in np.flatnonzero(sizes >= batches.FEWEST_ROWS)}
    measured = batches.are_measurements(match.columns)

    def standardise(block: Block, X: np.ndarray) -> np.ndarray:
        in_block = numbers[np.searchsorted(lines, block.lines)]
        for number in own.keys() & set(in_block.tolist()):
            rows = in_block == number
            X[rows] = np.where(measured, own[number].moved_to(common, X[rows]), X[rows])
        return X

    return replace(match, adjustments=(*match.adjustments, standardise))
