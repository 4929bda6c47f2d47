"""Tables of genes, and the clinical columns that stand among them."""

import re

import numpy as np

from fsclf.errors import listing
from fsclf.tables.dataset import Dataset, is_number
from fsclf.tables.findings import Finding, quoted

WIDE_FEATURES, WIDE_ROWS_PER_FEATURE = 200, 4
MOST_UNLIKE = 0.1  # of the features
EDGE = 40  # columns at each end of a table, where people put what they know about the samples
FEW_WHOLE = 30
FAR_BEYOND = 3  # times the largest value of any gene

# Among counts, nothing in the values tells an age or a time from a gene.
_CLINICAL_NAME = re.compile(
    r"(?i)(^|[\W_])(age|sex|gender|stage|grade|time|days|months|years|event|status|survival|censored|dead)($|[\W_])"
)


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


def _far_beyond_the_genes(data: Dataset, edges: np.ndarray, is_unlike: np.ndarray) -> np.ndarray:
    """Which of these columns are mostly larger than any gene ever is. Only a logarithmic scale has such a bound."""
    sample = data.X[:20]
    sizes = np.where(is_number(sample), np.abs(sample), 0)
    inner = ~is_unlike & ~at_the_edges(data)
    largest = sizes.max(axis=0)[inner].max(initial=0)
    is_logarithmic = 0 < largest < 30
    return is_logarithmic & (np.median(sizes[:, edges], axis=0) > FAR_BEYOND * largest)
