"""Where each feature's training values lay, and so which new values are out of place."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsclf.learning.preparation import quantiles
from fsclf.runtime.chunks import thinned

SAMPLED_ROWS = 4_000
QUARTILES = [0.25, 0.5, 0.75]
FEW_VALUES, ROWS_PER_VALUE, ROUNDED_STEPS = 30, 5, 20
SHORT_TAIL, LONG_TAIL = 7, 20  # see `tails`; that of 4,000 normal values is about 5.5
FENCE_DIVISOR = 16  # puts the fence of 100 normal values at about three standard deviations
FAR_RANGES, FAR_FACTOR = 3, 2


@dataclass(frozen=True)
class Extent:
    """Each array has a column per feature, which is NaN for one without a fixed scale, such as a category or a date."""

    ends: np.ndarray  # the least and the greatest value
    quartiles: np.ndarray
    size_ends: np.ndarray  # the same of the sizes: the absolute values, without the zeros
    size_quartiles: np.ndarray
    coarse: np.ndarray  # whether it took a few values over and over, like a flag, a year, or a year's inflation
    strangest: float  # the largest share of one row's values, in the other features, that were outside the usual range
    rows: int

    @classmethod
    def of(cls, numbers: np.ndarray, usual: np.ndarray) -> "Extent":
        """From the training rows as `measurements` gives them, and the ends of each feature's usual range."""
        sample = thinned(numbers, SAMPLED_ROWS)
        sample_sizes = sizes(sample)
        ends, size_ends = _ends(numbers), _ends(sample_sizes)
        quartiles = np.where(np.isnan(ends[0]), np.nan, quantiles(sample, QUARTILES))
        size_quartiles = np.where(np.isnan(size_ends[0]), np.nan, quantiles(sample_sizes, QUARTILES))
        coarse = variety(sample_sizes) <= min(FEW_VALUES, len(sample) / ROWS_PER_VALUE)
        coarse[coarse] = ~_merely_rounded(sample[:, coarse])
        fine = sample[:, ~coarse]
        unusual = outside(fine, usual[:, ~coarse]).sum(axis=1) / np.maximum((~np.isnan(fine)).sum(axis=1), 1)
        return cls(ends, quartiles, size_ends, size_quartiles, coarse, float(unusual.max()), len(numbers))

    @cached_property
    def tails(self) -> np.ndarray:
        """How many times as far from the median each end is as the quartile on its side."""
        median = self.quartiles[1]
        to_ends, to_quartiles = np.abs(self.ends - median), np.abs(self.quartiles[[0, 2]] - median)
        return np.divide(to_ends, to_quartiles, out=np.where(to_ends > 0, np.inf, 0), where=to_quartiles > 0)

    @cached_property
    def fences(self) -> np.ndarray:
        """Limits that new values of the same population seldom pass. The longer a tail, the farther out its fence."""
        return self.ends + (self.ends - self.quartiles[1]) * self.tails / FENCE_DIVISOR

    def where_tails_within(self, length: float, limits: np.ndarray) -> np.ndarray:
        """These limits on the tails that are no longer than this. Past the end of a long tail, anything may come."""
        return np.where(self.tails <= length, limits, np.nan)

    @cached_property
    def far_limits(self) -> np.ndarray:
        """Limits past the fences that not even a trend reaches, such as that of a year or of prices."""
        least, greatest = self.ends
        margin = FAR_RANGES * (greatest - least)
        low = np.minimum(least - margin, np.minimum(least / FAR_FACTOR, least * FAR_FACTOR))
        high = np.maximum(greatest + margin, np.maximum(greatest / FAR_FACTOR, greatest * FAR_FACTOR))
        limits = np.array([np.minimum(low, self.fences[0]), np.maximum(high, self.fences[1])])
        return np.where(greatest > least, limits, np.nan)  # a constant has no scale to be off


def outside(numbers: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Which values are below the first row of limits or above the second."""
    return (numbers < limits[0]) | (numbers > limits[1])


def sizes(numbers: np.ndarray) -> np.ndarray:
    """Absolute values, with NaN for zero, which is the same in any units."""
    return np.where(numbers == 0, np.nan, np.abs(numbers))


def variety(numbers: np.ndarray) -> np.ndarray:
    """The effective number of different values in each column: the inverse of the chance that two rows agree."""
    ordered = np.sort(numbers.T)
    known, positions = ~np.isnan(ordered), np.arange(ordered.shape[1])
    starts_a_run = np.diff(ordered, prepend=np.nan) != 0
    equal_before = positions - np.maximum.accumulate(positions * starts_a_run, axis=1)
    agreeing_pairs = ((2 * equal_before + 1) * known).sum(axis=1)
    return np.square(known.sum(axis=1)) / np.maximum(agreeing_pairs, 1)


def _merely_rounded(numbers: np.ndarray) -> np.ndarray:
    """Which columns repeat values only because they are rounded: they have many, mostly one same step apart."""
    gaps = np.diff(np.sort(numbers.T))
    steps = gaps > 0
    least = np.min(gaps, axis=1, where=steps, initial=np.inf, keepdims=True)
    return (steps & (gaps < 1.5 * least)).sum(axis=1) > np.maximum(ROUNDED_STEPS, steps.sum(axis=1) / 2)


def _ends(numbers: np.ndarray) -> np.ndarray:
    return np.array([np.fmin.reduce(numbers), np.fmax.reduce(numbers)])
