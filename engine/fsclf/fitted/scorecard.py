"""A scorecard: for each feature a few bins, and whole points for each bin."""

from dataclasses import dataclass, replace

import numpy as np

from fsclf.tables.dataset import SPECIAL_UNIT, is_special


@dataclass(frozen=True)
class Binning:
    """Which bin each value of a feature falls in.

    A value first finds its slot. A numeric feature's slots are its intervals and then its special codes; a categorical
    one's are its categories. The last slot of both is for blanks. Each slot belongs to a bin, and the bins that hold an
    interval come first, in order.
    """

    edges: np.ndarray | None  # None for categories; a value equal to an edge belongs to the interval above it
    bins: np.ndarray  # of each slot

    @property
    def intervals(self) -> int:
        return 0 if self.edges is None else len(self.edges) + 1

    @property
    def ordinary(self) -> int:
        """How many bins hold an interval or a category."""
        return self.intervals or int(self.bins[:-1].max()) + 1

    @property
    def count(self) -> int:
        return int(self.bins.max()) + 1

    def bins_of(self, values: np.ndarray) -> np.ndarray:
        blank, last = np.isnan(values), len(self.bins) - 1
        if self.edges is None:
            return self.bins.take(np.where(blank, last, values).astype(np.intp))
        slots = np.zeros(len(values), np.min_scalar_type(last))
        for edge in self.edges:  # for so few edges, this is several times faster than a binary search
            slots += values >= edge
        if last > self.intervals:
            special = is_special(values)
            slots[special] = self.intervals + np.rint(values[special] / SPECIAL_UNIT) - 1
        slots[blank] = last
        return self.bins.take(slots)

    def joined(self, new_bins: np.ndarray) -> "Binning":
        """With each bin moved to a new one. Neighbouring intervals that meet in a bin become one interval."""
        bins = new_bins[self.bins]
        if self.edges is None:
            return replace(self, bins=bins)
        needless = np.flatnonzero(np.diff(bins[: self.intervals]) == 0)
        return Binning(np.delete(self.edges, needless), np.delete(bins, needless))


@dataclass(frozen=True)
class Characteristic:
    """One feature's part of the card."""

    binning: Binning
    points: np.ndarray  # of each bin
    rows: np.ndarray  # the weight of the training rows in each bin
    positives: np.ndarray  # and that of the positive ones among them

    @property
    def mean_points(self) -> float:
        return float(np.average(self.points, weights=self.rows))


@dataclass(frozen=True)
class Card:
    """From features to the sum of their points. The more points, the less likely is the positive class."""

    characteristics: tuple[Characteristic, ...]

    def points_by_feature(self, X: np.ndarray) -> np.ndarray:
        pairs = zip(self.characteristics, np.ascontiguousarray(X.T))
        return np.array([each.points.take(each.binning.bins_of(column)) for each, column in pairs]).T

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self.points_by_feature(X).sum(axis=1, keepdims=True, dtype=float)
