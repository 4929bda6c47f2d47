"""The fast correlation-based filter of Yu and Liu, as Weka runs it.

Features are binned against the class and ranked by symmetric uncertainty (SU). Going down the ranking, each
survivor removes the later features that it explains at least as well as they explain the class.

Two departures from Weka: ties go to the larger ANOVA F and then to the name, so that the order of rows, columns and
labels never matters; and if no feature has information, none is kept.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from fsclf.learning.preparation import moments
from fsclf.learning.selection import Selection
from fsclf.learning.step import Context, setting
from fsclf.runtime.chunks import in_chunks, slices
from fsclf.runtime.parallel import in_threads
from fsclf.steps.selection.discretise import find_cuts, n_log_n
from fsclf.tables.dataset import Dataset

EQUAL = 1e-8
MISSING_BIN = 0


@dataclass(frozen=True)
class Fcbf:
    """Keep the features that tell most about the class and least about each other."""

    top: int | None = setting(None, "keep at most this many", low=1)
    threshold: float = setting(0.0, "drop features whose SU is no higher", high=1)

    sees_labels = True

    def fit(self, data: Dataset, context: Context) -> Selection:
        names, outcome = data.columns.names, Selection.of_varying(data, "relevant and not redundant")
        features, bins = binned(data)
        relevance = uncertainty_with(data.y + 1, bins, np.arange(len(bins)))
        outcome.scores[:] = 0
        outcome.scores[features] = relevance
        weak = "no information about the class" if not self.threshold else f"SU not above {self.threshold:g}"
        outcome.drop(outcome.selected & (outcome.scores <= self.threshold), weak)

        ranking = _ranked(data, features, relevance)
        waiting, kept = ranking[outcome.selected[features[ranking]]], 0
        while len(waiting) and kept != self.top:
            leader, rest = waiting[0], waiting[1:]
            kept += 1
            redundant = uncertainty_with(bins[leader], bins, rest) > relevance[rest] - EQUAL
            outcome.note("rank", features[leader], kept)
            outcome.note("displaced_by", features[rest[redundant]], names[features[leader]])
            outcome.drop(features[rest[redundant]], f"redundant with {names[features[leader]]}")
            waiting = rest[~redundant]
        outcome.drop(features[waiting], f"not among the top {self.top}")
        return outcome


def binned(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The features that have more than one bin, and for each of them every row's bin, counted from 1."""
    table, categorical = n_log_n(len(data.y)), data.columns.levels > 0

    def bin_run(run: slice) -> tuple[np.ndarray, np.ndarray]:
        values, is_category = np.ascontiguousarray(data.X[:, run].T), categorical[run]
        owner, cuts = find_cuts(values, data.y, len(data.classes), table)
        useful = np.flatnonzero(is_category | (np.bincount(owner, minlength=len(values)) > 0))
        values, nth = values[useful], np.arange(len(owner)) - np.searchsorted(owner, owner)
        edges = np.full((nth.max(initial=0) + 1, len(useful)), np.inf)
        edges[nth, np.searchsorted(useful, owner)] = cuts
        bins = np.ones(values.shape, np.int32)
        for edge in edges:
            bins += values > edge[:, None]
        bins[is_category[useful]] = np.nan_to_num(values[is_category[useful]]) + 1
        bins[np.isnan(values)] = MISSING_BIN
        return useful + run.start, bins.astype(np.min_scalar_type(bins.max(initial=0)))

    features, bins = zip(*in_threads(bin_run, slices(data.X.shape[1], len(data.y), 1 << 17)))
    return np.concatenate(features), np.concatenate(bins)


def uncertainty_with(other: np.ndarray, bins: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The SU of one binned column with each chosen row of `bins`."""
    return in_chunks(partial(_uncertainty, other.astype(np.intp), bins), chosen, len(other))


def _uncertainty(other: np.ndarray, bins: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    chunk = bins[chosen]
    height, width = int(other.max()) + 1, int(chunk.max(initial=1)) + 1
    cells = chunk + other * width
    cells += np.arange(len(chunk))[:, None] * (height * width)
    counts = np.bincount(cells.ravel(), minlength=len(chunk) * height * width).reshape(-1, height, width)
    joint = _missing_shared_out(np.ascontiguousarray(counts.transpose(1, 2, 0), float))
    first, second = _entropy(joint.sum(axis=1)), _entropy(joint.sum(axis=0))
    shared = first + second - _entropy(joint.reshape((height - 1) * (width - 1), len(chunk)))
    return np.where((shared > 1e-12) & (np.minimum(first, second) > 1e-12), 2 * shared / (first + second + 1e-300), 0)


def _missing_shared_out(counts: np.ndarray) -> np.ndarray:
    """Tables without their missing bins, whose rows are spread over the other bins in proportion."""
    joint = counts[1:, 1:]
    if not counts[MISSING_BIN].any() and not counts[:, MISSING_BIN].any():
        return joint
    first, second = _shares(counts[1:].sum(axis=1)), _shares(counts[:, 1:].sum(axis=0))
    lacking_one = first[:, None] * counts[MISSING_BIN, 1:] + counts[1:, MISSING_BIN, None] * second
    return joint + lacking_one + counts[MISSING_BIN, MISSING_BIN] * joint / np.maximum(joint.sum(axis=(0, 1)), 1)


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / np.maximum(counts.sum(axis=0), 1e-300)


def _entropy(counts: np.ndarray) -> np.ndarray:
    shares = _shares(counts)
    return -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=0)


def _ranked(data: Dataset, features: np.ndarray, relevance: np.ndarray) -> np.ndarray:
    """Positions in `features` by falling SU, ties broken by F and then by name."""
    order = np.argsort(-relevance)
    level = np.empty(len(order), int)
    level[order] = np.cumsum(np.diff(relevance[order], prepend=1) < -1e-12)
    tied = np.flatnonzero(np.bincount(level, minlength=1)[level] > 1)
    strength = np.zeros(len(order), np.float32)  # single precision hides the order in which rows were summed
    strength[tied] = in_chunks(partial(_anova_f, data), features[tied], len(data.y))
    return np.lexsort((np.array([data.columns.names[at] for at in features]), -strength, level))


def _anova_f(data: Dataset, features: np.ndarray) -> np.ndarray:
    """One-way F of each feature, up to a factor that all share."""
    X = data.X[:, features]
    known, overall = ~np.isnan(X), moments(X)[0]
    between, within = np.zeros((2, len(features)))
    for label in range(len(data.classes)):
        rows = data.y == label
        count, (mean, variance) = known[rows].sum(axis=0), moments(X[rows])
        between += count * np.square(mean - overall)
        within += count * variance
    return between / (within + 1e-12 * between + 1e-300) * (known.sum(axis=0) - len(data.classes))
