"""Tables of genes, and the clinical columns that stand among them."""

import re

import numpy as np

from fsclf.errors import listing
from fsclf.runtime.chunks import thinned
from fsclf.tables.cohorts.batches import Moments
from fsclf.tables.dataset import Dataset, is_number
from fsclf.tables.findings import Finding, quoted
from fsclf.tables.table import Table

WIDE_FEATURES, WIDE_ROWS_PER_FEATURE = 200, 4
MOST_UNLIKE = 0.1  # of the features
EDGE = 40  # columns at each end of a table, where people put what they know about the samples
FEW_WHOLE = 30
FAR_BEYOND = 3  # times the largest value of any gene
SAMPLED_GENES = 200
SMALL, CODED = 100, 10  # the largest value of a small number, and of a code such as a grade
FOREIGN = 0.02  # a style of name is foreign if under this share of the genes have it
LEAST_SURPRISE = 6  # minus the logarithm of the chance that counts would vary so little

# Among counts, nothing in the values tells an age or a time from a gene.
_CLINICAL_NAME = re.compile(
    r"(?i)(^|[\W_])(age|sex|gender|stage|grade|time|days|months|years|event|status|survival|censored|dead)($|[\W_])"
)
_NAME_STYLES = re.compile(r"[a-z]{2}"), re.compile(r"[A-Z][a-z]{2}")  # of `relapse` and of `Relapse`
_GENE_HEADING = re.compile(r"(?i)(ensembl_)?(gene|probe|transcript)[\W_]?(id|name|symbol)?|hugo_symbol|id_ref")


def genes_as_rows(table: Table) -> list[Finding]:
    """For a table without a label. If its first column names genes, it has most likely not been turned."""
    first = table.names[0]
    if not _GENE_HEADING.fullmatch(first):
        return []
    message = (
        f"the first column is {first!r}, so each row seems to be a gene and not a sample; "
        "pass a sample sheet to --labels, or pass --transpose"
    )
    return [Finding.warning("genes_as_rows", [first], message)]


def is_wide(data: Dataset) -> bool:
    rows, features = data.X.shape
    return features >= WIDE_FEATURES and rows <= WIDE_ROWS_PER_FEATURE * features


def at_the_edges(data: Dataset) -> np.ndarray:
    """Which features stand near either end of the table."""
    positions = np.arange(data.X.shape[1])
    return (positions < EDGE) | (positions >= len(positions) - EDGE)


def unlike_the_genes(data: Dataset, whole: np.ndarray, named_features: set[str]) -> list[Finding]:
    """In a wide table of like measurements, the columns of another kind. `whole` are those of whole numbers."""
    columns = data.columns
    is_unlike = columns.levels > 0
    is_unlike[[columns.names.index(name) for name in columns.dates]] = True
    if not is_wide(data) or is_unlike.mean() > MOST_UNLIKE:
        return []
    is_unlike[_whole_among_fractions(data, whole)] = True
    edges = np.flatnonzero(at_the_edges(data))
    is_unlike[edges] |= [_CLINICAL_NAME.search(columns.names[at]) is not None for at in edges]
    is_unlike[edges] |= _far_beyond_the_genes(data, edges, is_unlike)
    is_unlike[_small_among_counts(data, np.intersect1d(edges, whole))] = True

    names = [columns.names[at] for at in np.flatnonzero(is_unlike) if columns.names[at] not in named_features]
    if not names:
        return []
    message = (
        f"columns unlike the {(~is_unlike).sum():,} measurements around them are carried, and are not features: "
        f"{listing(quoted(names), 10)}; to learn from one, pass it to --covariate or --use"
    )
    return [Finding.warning("unlike_genes", names, message)]


def _whole_among_fractions(data: Dataset, whole: np.ndarray) -> np.ndarray:
    """Silent genes can hold only 0 and 1 too. Where there are many such, only the runs at the two ends count."""
    if len(whole) > data.X.shape[1] / 2:
        return whole[:0]
    values = data.X[:, whole]
    varying = whole[np.fmax.reduce(values) > np.fmin.reduce(values)]
    if len(varying) <= FEW_WHOLE:
        return varying
    is_gene = data.columns.levels == 0
    is_gene[whole] = False
    genes = np.flatnonzero(is_gene)
    outside = varying[(varying < genes.min(initial=len(is_gene))) | (varying > genes.max(initial=-1))]
    return outside if len(outside) <= EDGE else whole[:0]


def _small_among_counts(data: Dataset, candidates: np.ndarray) -> np.ndarray:
    """Those columns of small whole numbers that are no rare genes, as they are named otherwise or vary too little."""
    genes = thinned(np.flatnonzero(~at_the_edges(data)), SAMPLED_GENES)
    sample = data.X[:20, genes]
    if not len(candidates) or (sample < 0).any() or not (sample > SMALL).any():
        return candidates[:0]
    names, values = data.columns.names, data.X[:, candidates]
    is_foreign = np.zeros(len(candidates), bool)
    for style in _NAME_STYLES:
        if np.mean([style.match(names[at]) is not None for at in genes]) < FOREIGN:
            is_foreign |= [style.match(names[at]) is not None for at in candidates]

    # The variance of counts is at least their mean. That of a flag or a grade is less.
    moments, largest = Moments.of(values), np.fmax.reduce(values)
    varies = (moments.spreads > 0) & (moments.means > 0)
    dispersion = np.divide(moments.spreads**2, moments.means, out=np.ones(len(candidates)), where=varies).clip(max=1)
    surprise = is_number(values).sum(axis=0) / 2 * (dispersion - 1 - np.log(dispersion))
    return candidates[(is_foreign & (largest <= SMALL)) | ((surprise > LEAST_SURPRISE) & (largest <= CODED))]


def _far_beyond_the_genes(data: Dataset, edges: np.ndarray, is_unlike: np.ndarray) -> np.ndarray:
    """Which of these columns are mostly larger than any gene ever is. Only a logarithmic scale has such a bound."""
    sample = data.X[:20]
    sizes = np.where(is_number(sample), np.abs(sample), 0)
    inner = ~is_unlike & ~at_the_edges(data)
    largest = sizes.max(axis=0)[inner].max(initial=0)
    is_logarithmic = 0 < largest < 30
    return is_logarithmic & (np.median(sizes[:, edges], axis=0) > FAR_BEYOND * largest)
