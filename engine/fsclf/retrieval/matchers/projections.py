"""The two linear methods: two-dimensional PCA of feature maps, and regularised canonical correlation analysis."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from scipy.linalg import eigh

from fsclf.retrieval.matchers.layers import Dense


def two_dimensional_pca(maps: Iterable[np.ndarray], components: int) -> Dense:
    """A 1 x 1 kernel: the top eigenvectors of G = mean((A - mean A)' (A - mean A)), A being positions x channels."""
    count, total, products, maps = 0, np.zeros(1), np.zeros(1), iter(maps)
    while len(batch := np.array(list(islice(maps, 64)))):
        rows = np.concatenate(batch)
        count, total, products = count + len(batch), total + batch.sum(axis=0), products + rows.T @ rows
    mean = total / count
    G = products / count - mean.T @ mean
    vectors = eigh(G, subset_by_index=(max(0, len(G) - components), len(G) - 1))[1][:, ::-1]
    return Dense.centring(mean.mean(axis=0), vectors)


def canonical_projections(
    X: np.ndarray, Y: np.ndarray, ridges: Sequence[float], sizes: Sequence[int]
) -> Iterator[tuple[Dense, Dense]]:
    """CCA of paired rows, for each ridge and number of directions. A direction is scaled by its correlation."""
    means = [rows.mean(axis=0) for rows in (X, Y)]
    X, Y = X - means[0], Y - means[1]
    spectra = [eigh((rows.T @ rows).astype(float) / len(rows)) for rows in (X, Y)]
    cross = (X.T @ Y).astype(float) / len(X)
    for ridge in ridges:
        Wx, Wy = (axes / np.sqrt(np.abs(variances) + ridge * variances.mean() + 1e-12) for variances, axes in spectra)
        U, correlations, Vt = np.linalg.svd(Wx.T @ cross @ Wy, full_matrices=False)
        A, B = Wx @ U * correlations, Wy @ Vt.T * correlations
        for size in sizes:
            yield Dense.centring(means[0], A[:, :size]), Dense.centring(means[1], B[:, :size])
