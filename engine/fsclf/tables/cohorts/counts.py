"""Sequencing counts: recognising them, and taking each sample's depth out of them.

A count becomes log2 of its share of the sample's library size, the total of all its counts, in parts per million.
That needs no other sample, so one patient can be scored alone. Two more things would let a learner see depth:

- A rare gene is 0 more often in a shallow sample. So shares below a floor, a few reads in the shallowest samples, are
  raised to it, and genes that stay at the floor are left out.
- A shallow sample is noisier. So if one class was sequenced deeper, its training rows are thinned at random to the
  depth of the others.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fsclf.errors import DataError
from fsclf.runtime.chunks import thinned
from fsclf.tables.dataset import Dataset, is_number
from fsclf.tables.examination.counters import whole_number_columns
from fsclf.tables.examination.genes import unlike_the_genes
from fsclf.tables.findings import Finding
from fsclf.tables.reshaping import with_columns
from fsclf.tables.roles import NO, YES
from fsclf.tables.table import Block, Table

LIBRARY_SIZE = "library_size"  # the column that keeps each sample's total once most genes are gone

FEWEST_GENES = 100
MANY_GENES = 2_000  # with fewer, a table must also have a gene for every two rows to be taken for counts
SAMPLED_ROWS = 20
LEAST_SPREAD = 10  # of the genes' means, from the low end to the high
LEAST_LIBRARY = 1_000
BEYOND_A_BYTE = 256  # pixels, genotypes and logarithms stay below this

SHALLOW_SHARE = 0.1  # the quantile of the library sizes that counts as shallow
FLOOR_READS = 5  # in such a library
FEWEST_SAMPLES_ABOVE_FLOOR = 3
FAILED_RATIO = 50  # a library has failed if it is this many times smaller than the shallow ones
THINNED_RATIO, CONFOUNDED_RATIO = 1.25, 5  # between the median depths of two classes

_ENSEMBL = re.compile(r"ENS[A-Z]*[GT]\d{6}")


def are_counts(sample: np.ndarray, names: Sequence[str]) -> bool:
    """Whether some rows of a table hold raw counts, or the estimated counts of salmon, kallisto or RSEM."""
    if sample.shape[1] < FEWEST_GENES or not could_be_counts(sample) or np.isnan(sample).mean() > 0.001:
        return False
    sample = np.nan_to_num(sample)
    means = sample.mean(axis=0)
    low, high = np.quantile(means[means > 0], [0.05, 0.95])
    if high < LEAST_SPREAD * low or np.median(sample.sum(axis=1)) < LEAST_LIBRARY:
        return False

    values = sample[sample > 0]
    have_ensembl_ids = _ENSEMBL.match(names[len(names) // 2]) is not None
    if (values == values.round()).mean() > 0.999:  # an array's intensities may be whole too, but never come near 0
        return have_ensembl_ids or bool(sample.min() <= 2)
    are_sequenced = have_ensembl_ids or (sample == 0).mean() > 0.05
    are_rates = (values < 1).mean() > 0.05 or np.allclose(sample.sum(axis=1), 1e6, rtol=0.01)  # FPKM or TPM
    return bool(are_sequenced and not are_rates)


def could_be_counts(X: np.ndarray) -> bool:
    """Whether values are at least not logarithms, nor the differences that some arrays give."""
    return not (X < 0).any() and bool((X >= BEYOND_A_BYTE).any())


def log_shares(counts: np.ndarray, library_sizes: np.ndarray, floor: float) -> np.ndarray:
    """Log2 counts per million, of at least `floor` per million. Blanks and special codes stay as they are."""
    per_million = counts * (1e6 / np.maximum(library_sizes, 1))[:, None]
    return np.where(is_number(counts), np.log2(np.maximum(per_million, floor)), counts)


def with_sizes_carried(table: Table) -> Table:
    """A library size is never a feature: it is the very depth that a learner must not see."""
    is_there = LIBRARY_SIZE in table.names and LIBRARY_SIZE not in table.roles.named_features
    return table.with_roles(keep=LIBRARY_SIZE) if is_there and table.roles.counts != NO else table


def totals(counts: np.ndarray) -> np.ndarray:
    return counts.sum(axis=1, where=is_number(counts)).round()


def read_library_sizes(table: Table, block: Block) -> np.ndarray:
    sizes = block.numbers(table.places([LIBRARY_SIZE]), table.roles).values[:, 0]
    if len(unusable := np.flatnonzero(~(sizes >= 0))):
        where = table.where(block.lines[unusable[0]], LIBRARY_SIZE)
        raise DataError(f"{where}: this must be the total of the sample's counts; mend it, or pass --no-counts")
    return sizes


@dataclass(frozen=True)
class Normalised:
    table: Table  # with a column of library sizes, and roles that tell the next command of the counts
    data: Dataset
    floor: float | None  # in counts per million; None if the table is not counts
    findings: list[Finding]


def normalise(table: Table, data: Dataset, from_sample_sheet: set[str], lines: np.ndarray) -> Normalised:
    """Normalise every row of a table, if it is counts. The columns that came from a sample sheet are not genes."""
    roles = table.roles
    has_sizes = LIBRARY_SIZE in table.names
    rows, features = data.X.shape
    is_wide = features >= max(FEWEST_GENES, min(MANY_GENES, rows / 2))
    if roles.counts == NO or not features or not (roles.counts or has_sizes or is_wide):
        return Normalised(table, data, None, [])
    clinical = _clinical_features(table, data, from_sample_sheet)
    is_gene = np.array([name not in clinical for name in data.columns.names], bool)
    sample = thinned(data.X, SAMPLED_ROWS)[:, is_gene]
    is_declared = roles.counts == YES
    if not (is_declared or are_counts(sample, data.columns.names) or _are_part_of_counts(table, sample)):
        return Normalised(table, data, None, [])
    genes = data.X[:, is_gene]
    if ((genes < 0) & is_number(genes)).any():
        message = "--counts: some features are negative, so they are not counts; leave the option out, or use --drop"
        return Normalised(table, data, None, [Finding.stop("not_counts", [], message)])

    if has_sizes:
        sizes = np.concatenate(list(table.map(lambda block: read_library_sizes(table, block))))
    else:
        sizes = totals(genes)
        table = with_columns(table, {LIBRARY_SIZE: [f"{size:.0f}" for size in sizes]}, lines)
        table = table.with_roles(genes=is_gene.sum())
    kept_shares, findings = _shares_to_keep(sizes, data, insisted=is_declared)
    if not is_declared:
        findings += _failed_libraries(table, sizes, data.y >= 0, lines)
    genes, sizes = _thinned_counts(genes, kept_shares), sizes * kept_shares
    floor = float(FLOOR_READS * 1e6 / max(np.quantile(sizes, SHALLOW_SHARE), 1))
    X = data.X.copy()
    X[:, is_gene] = log_shares(genes, sizes, floor)

    is_rare = is_gene & ((np.log2(floor) < X).sum(axis=0) < FEWEST_SAMPLES_ABOVE_FLOOR)
    rare = {data.columns.names[at] for at in np.flatnonzero(is_rare)} - roles.named_features
    if not is_declared:
        left_out = f", less {len(rare):,} that are too rare for the shallowest samples" if rare else ""
        message = (
            f"the features look like sequencing counts, so they become log2 counts per million{left_out}; "
            "--no-counts takes them as they are"
        )
        findings.insert(0, Finding.warning("counts", [], message))
    table = table.with_roles(counts=True, keep=LIBRARY_SIZE, clinical=sorted(clinical))
    return Normalised(table, replace(data, X=X).without(rare), floor, findings)


def least_library(floor: float) -> float:
    """The size below which a library has failed, for a model with this floor."""
    shallow_size = FLOOR_READS * 1e6 / floor
    return shallow_size / FAILED_RATIO


def _failed_libraries(table: Table, sizes: np.ndarray, has_label: np.ndarray, lines: np.ndarray) -> list[Finding]:
    """A sample with next to no reads looks as if every gene were switched off, which no normalisation mends."""
    failed = has_label & (sizes < np.quantile(sizes, SHALLOW_SHARE) / FAILED_RATIO)
    if not failed.any():
        return []
    message = (
        f"{table.name_rows(*lines[failed])}: the library has failed, with at most "
        f"{sizes[failed].max():,.0f} reads where the median is {np.median(sizes):,.0f}; "
        "leave its label blank, or pass --counts to learn from it regardless"
    )
    return [Finding.stop("failed_library", [], message)]


def _are_part_of_counts(table: Table, sample: np.ndarray) -> bool:
    """Whether a table with library sizes is a few genes' counts, as `select --plain` writes, with no word of that."""
    if LIBRARY_SIZE not in table.names:
        return False
    sizes = table.first_block().numbers(table.places([LIBRARY_SIZE]), table.roles).values
    least_size = max(LEAST_LIBRARY, np.median(totals(sample)))
    fit_in_libraries = sample.size > 0 and sample.min() >= 0 and np.median(sizes) >= least_size
    are_whole = np.array_equal(sample, sample.round())
    return bool(fit_in_libraries and (are_whole or (sample.shape[1] < FEWEST_GENES and could_be_counts(sample))))


def _clinical_features(table: Table, data: Dataset, from_sample_sheet: set[str]) -> set[str]:
    """The features that are not genes. Other such columns are carried, so these are ones that the user named."""
    columns, named = data.columns, table.roles.named_features
    clinical = {*columns.categories, *columns.dates, *table.roles.clinical, *(named & from_sample_sheet)}
    if named:
        unlike = unlike_the_genes(data, whole_number_columns(data), set())
        clinical.update(name for finding in unlike for name in finding.columns if name in named)
    return clinical


def _shares_to_keep(sizes: np.ndarray, data: Dataset, insisted: bool) -> tuple[np.ndarray, list[Finding]]:
    """The share of each row's reads that brings its class to the depth of the shallowest class."""
    shares = np.ones(len(sizes))
    present = [at for at in range(len(data.classes)) if (data.y == at).any()]
    if len(present) < 2:
        return shares, []
    lower, medians, upper = np.transpose([np.quantile(sizes[data.y == at], [0.25, 0.5, 0.75]) for at in present])
    medians = np.maximum(medians, 1)
    shallow, deep = medians.argmin(), medians.argmax()
    ratio = medians[deep] / medians[shallow]
    if ratio < THINNED_RATIO:
        return shares, []

    for at, median in zip(present, medians):
        shares[data.y == at] = medians[shallow] / median
    evidence = (
        f"class {data.classes[present[deep]]!r} was sequenced {ratio:.1f} times as deep as "
        f"{data.classes[present[shallow]]!r}"
    )
    if ratio >= CONFOUNDED_RATIO and lower[deep] > upper[shallow] and not insisted:
        message = (
            f"library sizes: {evidence}, so the classes were probably prepared apart, and no score could tell that "
            "from biology; --counts goes on, with the deeper samples thinned"
        )
        return shares, [Finding.stop("confounded_depth", [], message)]
    return shares, [Finding.note("thinned", [], f"{evidence}, so its counts are thinned at random to match")]


def _thinned_counts(counts: np.ndarray, kept_shares: np.ndarray) -> np.ndarray:
    """The counts that a shallower run would have given: each read is kept with its row's chance."""
    rows = np.flatnonzero(kept_shares < 1)
    if not len(rows):
        return counts
    known = is_number(counts[rows])
    reads = np.where(known, np.minimum(counts[rows], 1e15), 0).round().astype(np.int64)
    fewer = counts.copy()
    fewer[rows] = np.where(known, np.random.default_rng(0).binomial(reads, kept_shares[rows, None]), counts[rows])
    return fewer
