"""Technical replicates: rows of a wide table that are far nearer to each other than to any other row."""

import numpy as np

from fsclf.runtime.chunks import thinned
from fsclf.tables.cohorts.batches import Moments
from fsclf.tables.dataset import Dataset, is_number

MOST_ROWS = 2_000  # every pair of rows is compared
SAMPLED_FEATURES = 300
MOST_REPLICATES = 8  # of one row
FAR_NEARER = 0.25  # as a ratio of squared distances, so half as far
APART = 0.1  # the least share of the mean squared distance that parts a usual row from its nearest stranger


def first_replicates(data: Dataset, rows: np.ndarray) -> np.ndarray:
    """For each row of the table, the first of its replicates among `rows`, which is often itself."""
    firsts = np.arange(len(data.y))
    if not 2 < len(rows) <= MOST_ROWS:
        return firsts
    features = thinned(np.flatnonzero(data.columns.levels == 0), SAMPLED_FEATURES)
    distances = _squared_distances(data.X[np.ix_(rows, features)])
    nearest = np.sort(distances)[:, 1 : MOST_REPLICATES + 2]  # the very nearest is the row itself

    # A row's replicates are the neighbours before the last leap in distance.
    leaps = nearest[:, :-1] < FAR_NEARER * nearest[:, 1:]
    counts = (leaps * np.arange(1, nearest.shape[1])).max(axis=1)
    counts[counts >= data.class_counts[data.y[rows]] / 2] = 0  # so many are a tight class, and not one sample
    to_stranger = nearest[np.arange(len(rows)), counts]
    if np.median(to_stranger) <= APART * distances.mean():
        return firsts  # rows along a few axes, as spectra are, have near neighbours by chance

    is_replicate = distances < FAR_NEARER * to_stranger[:, None]
    np.fill_diagonal(is_replicate, True)
    firsts[rows] = rows[(is_replicate & is_replicate.T).argmax(axis=1)]
    return firsts


def _squared_distances(X: np.ndarray) -> np.ndarray:
    """Between every two rows, with each feature standardised and a blank at its mean."""
    moments = Moments.of(X)
    standardised = np.where(is_number(X), X - moments.means, 0) / np.where(moments.spreads > 0, moments.spreads, 1)
    products = standardised @ standardised.T
    lengths = products.diagonal()
    return np.maximum(lengths[:, None] + lengths - 2 * products, 0)
