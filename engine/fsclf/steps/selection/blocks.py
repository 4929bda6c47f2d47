"""Comparing the classes within blocks, such as a patient's tumour and normal tissue, or the samples of a batch.

This is limma's design `~ block + class`. What the blocks differ in is no part of the noise, and each block's mean
costs a degree of freedom.
"""

from typing import NamedTuple

import numpy as np

from fsclf.runtime.chunks import slices
from fsclf.tables.dataset import Dataset, is_number

PAIRED_SHARE = 0.8  # of the rows; with fewer in groups that span the classes, too many would go unused
ROUNDING = 1e-9


class SumsOfSquares(NamedTuple):
    """An analysis of variance, with an entry for each feature."""

    between: np.ndarray  # the classes
    within: np.ndarray
    class_df: np.ndarray
    residual_df: np.ndarray


def spans_classes(groups: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each row, whether its group holds another class too."""
    _, first_rows, groups = np.unique(groups, return_index=True, return_inverse=True)
    return (np.bincount(groups, y != y[first_rows][groups]) > 0)[groups]


def blocks_of(data: Dataset) -> np.ndarray | None:
    """Each row's block: its group if the study is paired, or else its batch. A row that has no partner gets -1."""
    if data.groups is not None and (is_paired := spans_classes(data.groups, data.y)).mean() >= PAIRED_SHARE:
        return np.where(is_paired, data.groups, -1)
    return data.batches


def squares_within_blocks(X: np.ndarray, y: np.ndarray, weights: np.ndarray, blocks: np.ndarray) -> SumsOfSquares:
    """Regress each feature on the classes, after taking each block's mean out of both."""
    rows = np.flatnonzero(blocks >= 0)
    rows = rows[np.argsort(blocks[rows], kind="stable")]
    indicators = y[rows, None] == np.unique(y)[1:]
    runs = slices(X.shape[1], len(rows) * (1 + indicators.shape[1]))
    parts = [_regress(X[rows, run], indicators, weights[rows], blocks[rows]) for run in runs]
    return SumsOfSquares(*map(np.concatenate, zip(*parts)))


def _regress(X: np.ndarray, indicators: np.ndarray, row_weights: np.ndarray, blocks: np.ndarray) -> SumsOfSquares:
    """The rows are in order of their blocks. Each feature has its own blanks, so arrays have a layer for each."""
    _, starts, sizes = np.unique(blocks, return_index=True, return_counts=True)
    known = is_number(X).T[:, :, None]
    weights = known * row_weights[:, None]
    block_weights = np.add.reduceat(weights, starts, axis=1)

    def centred(columns: np.ndarray) -> np.ndarray:
        means = np.add.reduceat(weights * columns, starts, axis=1) / np.maximum(block_weights, ROUNDING)
        return np.sqrt(weights) * (columns - np.repeat(means, sizes, axis=1))

    values, classes = centred(np.where(known, X.T[:, :, None], 0)), centred(indicators)
    axes, lengths, _ = np.linalg.svd(classes, full_matrices=False)
    is_estimable = lengths > ROUNDING
    between = (np.square((axes * values).sum(axis=1)) * is_estimable).sum(axis=1)
    within = np.maximum(np.square(values).sum(axis=(1, 2)) - between, 0)
    class_df = is_estimable.sum(axis=1)
    residual_df = weights.sum(axis=(1, 2)) - (block_weights > 0).sum(axis=(1, 2)) - class_df
    return SumsOfSquares(between, within, class_df, residual_df)
