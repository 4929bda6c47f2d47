"""Copies of rows. A model that trains on one copy and is tested on another is only tested on its memory."""

import numpy as np

from fsclf.runtime.chunks import in_chunks, thinned
from fsclf.tables.dataset import Dataset
from fsclf.tables.findings import Finding

SIEVE_COLUMNS = 6
SAMPLED_CELLS = 200_000
SAMPLED_PAIRS = 2_000
BEYOND_CHANCE = 2  # times as many pairs of equal rows as independent features would give
SMALL_SET = 20  # rows
LARGE_SHARE = 0.05


def rows_without_copies(data: Dataset) -> np.ndarray:
    """Every row but those that copy an earlier one, label and all."""
    firsts, rows = first_equal_rows(data.X), np.arange(len(data.y))
    return rows if _may_coincide(data.X, firsts) else rows[(firsts == rows) | (data.y != data.y[firsts])]


def join_copies(data: Dataset) -> tuple[np.ndarray | None, list[Finding]]:
    """The dataset's groups, joined so that a row and its copies share one."""
    firsts = first_equal_rows(data.X)
    if _may_coincide(data.X, firsts):
        return data.groups, []
    if data.periods is not None:  # a split by time already decides where the rows of other periods go
        firsts = firsts * (data.periods.max() + 1) + data.periods
    _, first, sets, sizes = np.unique(firsts, return_index=True, return_inverse=True, return_counts=True)

    # A common pattern, such as that of all applicants without a record, is shared by many different people.
    has_several_labels = np.bincount(sets, data.y != data.y[first][sets]) > 0
    is_pattern = (sizes > SMALL_SET) & (has_several_labels | (sizes > LARGE_SHARE * len(sets)))
    originals = np.where(is_pattern[sets], np.arange(len(sets)), first[sets])
    copies = int((originals != np.arange(len(sets))).sum())
    if not copies:
        return data.groups, []
    message = f"copies of other rows: {copies:,}; a row and its copies stay on one side of every split"
    return _joined(data.groups, originals), [Finding.note("copies", [], message)]


def first_equal_rows(X: np.ndarray) -> np.ndarray:
    """For each row, the first row that has the same features, which is often itself."""
    firsts = np.arange(len(X))
    sieve = thinned(np.arange(X.shape[1]), SIEVE_COLUMNS)
    hashes = _hashes(X.take(sieve, axis=1))  # a few columns tell most rows apart
    ordered = np.sort(hashes)
    suspects = np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]]))
    if len(suspects):
        hashes = in_chunks(lambda rows: _hashes(X[rows]), suspects, X.shape[1])
        _, first, which = np.unique(hashes, return_index=True, return_inverse=True)
        firsts[suspects] = suspects[first[which]]
    return firsts


def _hashes(X: np.ndarray) -> np.ndarray:
    bits = np.where(np.isnan(X), np.inf, X + 0.0).view(np.uint64)  # one spelling each for a blank and for zero
    bits ^= bits >> np.uint64(32)
    return bits @ (np.random.default_rng(0).integers(2**64, size=X.shape[1], dtype=np.uint64) | np.uint64(1))


def _may_coincide(X: np.ndarray, firsts: np.ndarray) -> bool:
    """Whether features with so few values, such as three flags, would give about this many equal rows by chance."""
    sizes = np.bincount(firsts).astype(float)
    if sizes.max() == 1 or X.shape[1] == 1:
        return True
    rng, pairs = np.random.default_rng(0), min(SAMPLED_PAIRS, SAMPLED_CELLS // X.shape[1] + 10)
    rows = rng.integers(len(X), size=pairs)
    one, other = X[rows], X[(rows + rng.integers(1, len(X), size=pairs)) % len(X)]
    by_chance = ((one == other) | (np.isnan(one) & np.isnan(other))).mean(axis=0).prod()
    observed = (sizes * (sizes - 1)).sum() / (len(X) * (len(X) - 1))
    return bool(observed <= BEYOND_CHANCE * by_chance)


def _joined(groups: np.ndarray | None, originals: np.ndarray) -> np.ndarray:
    """Groups in which each row is also with its original."""
    if groups is None:
        return originals
    leaders = np.arange(groups.max() + 1)
    links = np.unique([groups, groups[originals]], axis=1) if (groups != groups[originals]).any() else np.empty((2, 0))
    one, other = links[:, links[0] != links[1]].astype(int)
    while (leaders[one] != leaders[other]).any():
        lower = np.minimum(leaders[one], leaders[other])
        np.minimum.at(leaders, one, lower)
        np.minimum.at(leaders, other, lower)
        leaders = leaders[leaders]
    return leaders[groups]
