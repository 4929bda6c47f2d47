"""The population stability index (PSI), and a test of whether two samples differ by more than chance."""

import numpy as np


def stability(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The PSI of each pair of histograms, and the chance that samples of one population differ as much (a G-test)."""
    from scipy.special import chdtrc, rel_entr

    sizes = [counts.sum(axis=1, keepdims=True) for counts in (before, after)]
    pooled = (before + after) / sum(sizes)
    bins = (pooled > 0).sum(axis=1, keepdims=True)
    # Half a row a bin, shared out as all the rows are, keeps the logarithm of an empty bin finite.
    old, new = ((counts + pooled * bins / 2) / (size + bins / 2) for counts, size in zip((before, after), sizes))
    psi = (rel_entr(old, new) + rel_entr(new, old)).sum(axis=1)
    g = 2 * sum(rel_entr(counts, size * pooled).sum(axis=1) for counts, size in zip((before, after), sizes))
    return np.array([psi, chdtrc(np.maximum(bins[:, 0] - 1, 1), np.maximum(g, 0))])
