"""Finding the pairs of genes whose order within a sample tells one class from the rest.

The papers rank pairs by P(a > b) in the class less P(a > b) outside it. Here an order counts in full only where the
two genes are well apart, because another platform gives each gene an offset of its own and reverses the close calls.
Everything is measured on ranks within samples, so no monotone normalisation changes the result.
"""

from collections import Counter
from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from fsclf.fitted.pairs import pair_votes
from fsclf.runtime.chunks import in_chunks
from fsclf.steps.selection.moderated import ClassMoments
from fsclf.tables.dataset import Dataset, is_number

# Both are relative to the median gene's spread within a class.
FULL_MARGIN = 2.0  # standard deviations; a smaller lead of one gene over another counts in proportion
ADDED_VARIANCE = 0.1  # keeps a gene that hardly moves from leading the candidates


class Pair(NamedTuple):
    higher: int
    lower: int
    strength: float  # P(higher > lower) in the class less that outside it; a tie or a blank counts as half


def ranked_within_rows(data: Dataset) -> Dataset:
    """The same rows, with each number replaced by the normal score of its rank in its row, and all else blank."""
    width, is_numeric, normal = data.X.shape[1], data.columns.levels == 0, NormalDist()
    normal_scores = np.array([normal.inv_cdf((rank + 0.5) / width) for rank in range(width)], np.float32)

    def rank_rows(X: np.ndarray) -> np.ndarray:
        known = is_number(X) & is_numeric
        values = np.where(known, X, np.inf)
        order = values.argsort(axis=1)
        shares = _middle_ranks(np.take_along_axis(values, order, axis=1)) / np.maximum(known.sum(axis=1), 1)[:, None]
        scores = np.empty(X.shape, np.float32)
        np.put_along_axis(scores, order, normal_scores.take((shares * width).astype(int), mode="clip"), axis=1)
        scores[~known] = np.nan
        return scores

    return replace(data, X=in_chunks(rank_rows, data.X, width))


def best_pairs(ranked: Dataset, in_class: np.ndarray, count: int, candidates: int, reuse: int) -> list[Pair]:
    """Up to `count` pairs among the best `candidates` genes, best first, with no gene in more than `reuse` of them."""
    sides = ClassMoments.of(ranked.X, in_class, ranked.row_weights, 2)
    side_weights = np.bincount(in_class, ranked.row_weights)
    variances = sides.variances.mean(axis=0)
    varying = variances[variances > 1e-9]
    usual_variance = np.median(varying) if len(varying) else 1.0
    coverage = (sides.counts / side_weights[:, None]).min(axis=0)
    effects = coverage * np.abs(sides.means[1] - sides.means[0]) / np.sqrt(variances + ADDED_VARIANCE * usual_variance)
    genes = np.argsort(-effects.astype(np.float32), kind="stable")[:candidates]

    contrast = (2 * in_class - 1) * ranked.row_weights / side_weights[in_class]  # the mean inside less that outside
    columns = np.ascontiguousarray(ranked.X[:, genes].T)
    scores = _margin_scores(columns / np.float32(FULL_MARGIN * np.sqrt(usual_variance)), contrast)
    higher, lower = np.nonzero(scores > 0)
    order = np.argsort(-scores[higher, lower], kind="stable")

    pairs: list[Pair] = []
    uses: Counter[int] = Counter()
    for a, b in zip(higher[order].tolist(), lower[order].tolist()):
        if uses[a] < reuse and uses[b] < reuse:
            strength = round(float(np.nan_to_num(pair_votes(columns[a], columns[b])) @ contrast / 2), 9)
            if strength > 0:
                uses.update((a, b))
                pairs.append(Pair(int(genes[a]), int(genes[b]), strength))
            if len(pairs) == count:
                break
    return pairs


def _middle_ranks(ordered: np.ndarray) -> np.ndarray:
    """For sorted rows, how many values lie below each, with equal ones, itself included, counting as half."""
    positions = np.arange(ordered.shape[1], dtype=np.int32)
    rises = ordered[:, 1:] > ordered[:, :-1]
    first, last = np.zeros(ordered.shape, np.int32), np.full(ordered.shape, positions[-1])
    first[:, 1:] = rises * positions[1:]
    np.copyto(last[:, :-1], positions[:-1], where=rises)
    return (np.maximum.accumulate(first, axis=1) + np.minimum.accumulate(last[:, ::-1], axis=1)[:, ::-1] + 1) / 2


def _margin_scores(columns: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    """For all genes a and b, the contrast between the classes of a's lead over b, capped at 1 either way."""
    scores, has_blanks = np.zeros((len(columns), len(columns))), np.isnan(columns).any()
    for a, column in enumerate(columns):
        leads = np.clip(column - columns[:a], -1, 1)
        scores[a, :a] = (np.nan_to_num(leads) if has_blanks else leads) @ contrast
    return (scores - scores.T).round(9)
