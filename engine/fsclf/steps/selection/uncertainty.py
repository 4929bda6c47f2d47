"""Symmetric uncertainty between binned features, `SU = 2 I(A;B) / (H(A) + H(B))`, by Weka's rules."""

import numpy as np

from fsclf.runtime.chunks import in_chunks

MISSING_BIN = 0  # the other bins are counted from 1
ROUNDING = 1e-12


def uncertainty_with(other: np.ndarray, bins: np.ndarray, chosen: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """The SU of one binned column with each chosen feature of `bins`, which is features by rows."""
    height, other = int(other.max()) + 1, other.astype(np.intp)

    def of_features(features: np.ndarray) -> np.ndarray:
        chunk = bins[features]
        width = int(chunk.max(initial=1)) + 1
        cells = chunk * np.intp(height)  # each row's cell in its feature's contingency table
        cells += other
        cells[1:] += np.arange(1, len(features))[:, None] * (height * width)
        cell_weights = None if weights is None else np.tile(weights, len(features))
        counts = np.bincount(cells.ravel(), cell_weights, len(features) * height * width).reshape(-1, width, height)
        return _uncertainty(_missing_shared_out(np.ascontiguousarray(counts.transpose(2, 1, 0), float)))

    return in_chunks(of_features, chosen, len(other))


def _uncertainty(tables: np.ndarray) -> np.ndarray:
    """The SU of contingency tables that are stacked along the last axis."""
    height, width, count = tables.shape
    first, second = _entropy(tables.sum(axis=1)), _entropy(tables.sum(axis=0))
    mutual_information = first + second - _entropy(tables.reshape(height * width, count))
    is_informative = (mutual_information > ROUNDING) & (np.minimum(first, second) > ROUNDING)
    return np.where(is_informative, 2 * mutual_information / (first + second + 1e-300), 0)


def _missing_shared_out(tables: np.ndarray) -> np.ndarray:
    """The tables without their missing bins, whose rows are spread over the other bins in proportion."""
    complete = tables[1:, 1:]
    if not tables[MISSING_BIN].any() and not tables[:, MISSING_BIN].any():
        return complete
    first_shares, second_shares = _shares(tables[1:].sum(axis=1)), _shares(tables[:, 1:].sum(axis=0))
    lacking_first = first_shares[:, None] * tables[MISSING_BIN, 1:]
    lacking_second = tables[1:, MISSING_BIN, None] * second_shares
    lacking_both = tables[MISSING_BIN, MISSING_BIN] * complete / np.maximum(complete.sum(axis=(0, 1)), 1e-300)
    return complete + lacking_first + lacking_second + lacking_both


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / np.maximum(counts.sum(axis=0), 1e-300)


def _entropy(counts: np.ndarray) -> np.ndarray:
    shares = _shares(counts)
    return -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=0)
