"""The fast correlation-based filter of Yu and Liu, as Weka runs it.

Features are binned against the class and ranked by symmetric uncertainty (SU). Going down the ranking, each
survivor removes the later features that it explains at least as well as they explain the class.

Two departures from Weka: ties go to the larger ANOVA F and then to the name, so that the order of rows, columns and
labels never matters; and if no feature has information, none is kept.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from fsclf.learning.selection import Selection, Selector
from fsclf.learning.step import Context, setting
from fsclf.runtime.chunks import in_chunks, slices
from fsclf.runtime.parallel import in_threads
from fsclf.steps.selection.discretise import Discretiser
from fsclf.steps.selection.moderated import ClassMoments
from fsclf.steps.selection.uncertainty import MISSING_BIN, ROUNDING, uncertainty_with
from fsclf.tables.dataset import Dataset

WEKAS_TOLERANCE = 1e-8  # uncertainties this close are equal, and equality removes a feature
CELLS_PER_RUN = 1 << 17


@dataclass(frozen=True)
class Fcbf(Selector):
    """Keep the features that tell most about the class and least about each other."""

    top: int | None = setting(None, "keep at most this many", low=1)
    threshold: float = setting(0.0, "keep only features whose symmetric uncertainty is above this", high=1)

    takes_weights = True

    def fit(self, data: Dataset, context: Context) -> Selection:
        outcome = Selection.of_varying(data, "relevant and not redundant")
        features, bins = binned(data)
        relevance = uncertainty_with(data.y + 1, bins, np.arange(len(bins)), data.weights)
        outcome.scores[:] = 0
        outcome.scores[features] = relevance
        too_weak = f"SU not above {self.threshold:g}" if self.threshold else "no information about the class"
        outcome.drop(outcome.selected & (outcome.scores <= self.threshold), too_weak)

        ranking = _ranked(data, features, relevance)
        waiting, kept = ranking[outcome.selected[features[ranking]]], 0
        while len(waiting) and kept != self.top:
            leader, rest = waiting[0], waiting[1:]
            leader_name = data.columns.names[features[leader]]
            kept += 1
            is_redundant = uncertainty_with(bins[leader], bins, rest, data.weights) > relevance[rest] - WEKAS_TOLERANCE
            outcome.note("rank", features[leader], kept)
            outcome.note("displaced_by", features[rest[is_redundant]], leader_name)
            outcome.drop(features[rest[is_redundant]], f"redundant with {leader_name}")
            waiting = rest[~is_redundant]
        outcome.drop(features[waiting], f"not among the top {self.top}")

        if self.top and 0 < kept < min(self.top, data.X.shape[1]):
            outcome.warning = (
                f"kept {kept} of the {self.top} features asked for, as the others are redundant or tell nothing; "
                f"anova:top={self.top} keeps the best {self.top} even if they tell the same"
            )
        return outcome


def binned(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The features that have more than one bin, and for each of them every row's bin."""
    runs = slices(data.X.shape[1], len(data.y), CELLS_PER_RUN)
    features, bins = zip(*in_threads(partial(_bin_run, Discretiser(data), data), runs))
    return np.concatenate(features), np.concatenate(bins)


def _bin_run(discretiser: Discretiser, data: Dataset, run: slice) -> tuple[np.ndarray, np.ndarray]:
    values, is_categorical = np.ascontiguousarray(data.X[:, run].T), data.columns.levels[run] > 0
    owners, cuts = discretiser.find_cuts(values)
    useful = np.flatnonzero(is_categorical | (np.bincount(owners, minlength=len(values)) > 0))
    values, is_categorical = values[useful], is_categorical[useful]

    # A value's bin is one more than the number of its feature's cuts that lie below it.
    nth_cut = np.arange(len(owners)) - np.searchsorted(owners, owners)
    edges = np.full((nth_cut.max(initial=0) + 1, len(useful)), np.inf)
    edges[nth_cut, np.searchsorted(useful, owners)] = cuts
    bins = np.ones(values.shape, np.int32)
    for edge in edges:
        bins += values > edge[:, None]
    bins[is_categorical] = np.nan_to_num(values[is_categorical]) + 1
    bins[np.isnan(values)] = MISSING_BIN
    return useful + run.start, bins.astype(np.min_scalar_type(bins.max(initial=0)))


def _ranked(data: Dataset, features: np.ndarray, relevance: np.ndarray) -> np.ndarray:
    """Positions in `features` by falling SU, with ties broken by F and then by name."""
    order = np.argsort(-relevance)
    tiers = np.empty(len(order), int)  # features of equal SU share a tier
    tiers[order] = np.cumsum(np.diff(relevance[order], prepend=1) < -ROUNDING)
    tied = np.flatnonzero(np.bincount(tiers, minlength=1)[tiers] > 1)
    f_values = np.zeros(len(order), np.float32)  # single precision hides the order in which rows were summed
    f_values[tied] = in_chunks(partial(_anova_f, data), features[tied], len(data.y))
    names = np.array([data.columns.names[at] for at in features])
    return np.lexsort((names, -f_values, tiers))


def _anova_f(data: Dataset, features: np.ndarray) -> np.ndarray:
    """The one-way F of each feature, up to a factor that all share."""
    by_class = ClassMoments.of(data.X[:, features], data.y, data.row_weights, len(data.classes))
    residual_df = by_class.counts.sum(axis=0) - len(data.classes)
    squares = by_class.squares
    return residual_df * squares.between / (squares.within + ROUNDING * squares.between + 1e-300)
