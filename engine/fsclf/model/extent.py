"""Where each feature's training values lay, and so which new values are out of place.

`numbers` has a row for each row of the table and a column for each feature. `limits` has a column for each feature too,
with the lower limit in its first row and the upper limit in its second. No value is outside a limit of NaN.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsclf.learning.preparation import quantiles
from fsclf.runtime.chunks import thinned

SAMPLED_ROWS = 4_000
QUARTILES = [0.25, 0.5, 0.75]

# A coarse feature has at most so many different values, each in at least so many rows on average.
MOST_COARSE_VALUES = 30
LEAST_ROWS_PER_COARSE_VALUE = 5

# A rounded measurement has more than so many neighbouring values that are one step apart.
LEAST_ROUNDED_STEPS = 20
ONE_STEP = 1.5  # a gap below this many times the smallest gap is one step

# Lengths of a tail, as `Extent.tail_lengths` measures them. The tails of 4,000 normal values are about 5.5 long.
SHORT_TAIL = 7
LONG_TAIL = 20

FENCE_DIVISOR = 16  # puts the fence of 100 normal values at about three standard deviations

# A far limit is at least so many widths of the range beyond its end, and at least this factor from that end.
FAR_WIDTHS = 3
FAR_FACTOR = 2


@dataclass(frozen=True)
class Extent:
    """A summary of the training values. The names of the fields are part of the model file.

    Each array has a column per feature, which is NaN for one without a fixed scale, such as a category or a date.
    """

    ends: np.ndarray  # the least and the greatest value
    quartiles: np.ndarray  # the lower quartile, the median and the upper quartile
    size_ends: np.ndarray  # the ends of the values' sizes, as `nonzero_sizes` gives them
    size_quartiles: np.ndarray
    coarse: np.ndarray  # whether it took a few values over and over, like a flag, a year, or a year's inflation
    strangest: float  # the largest share of one row's values that were outside the usual range, coarse features aside
    rows: int

    @classmethod
    def of(cls, numbers: np.ndarray, usual: np.ndarray) -> "Extent":
        """From the training rows as `measurements` gives them, and the limits of each feature's usual range."""
        sample = thinned(numbers, SAMPLED_ROWS)
        sample_sizes = nonzero_sizes(sample)
        ends = _ends(numbers)
        size_ends = _ends(sample_sizes)
        coarse = _is_coarse(sample, sample_sizes)
        return cls(
            ends=ends,
            quartiles=np.where(np.isnan(ends[0]), np.nan, quantiles(sample, QUARTILES)),
            size_ends=size_ends,
            size_quartiles=np.where(np.isnan(size_ends[0]), np.nan, quantiles(sample_sizes, QUARTILES)),
            coarse=coarse,
            strangest=_largest_share_outside(sample[:, ~coarse], usual[:, ~coarse]),
            rows=len(numbers),
        )

    @property
    def median(self) -> np.ndarray:
        return self.quartiles[1]

    @property
    def middle_half(self) -> np.ndarray:
        """The lower and the upper quartile, as limits."""
        return self.quartiles[[0, 2]]

    @cached_property
    def tail_lengths(self) -> np.ndarray:
        """How many times as far from the median each end is as the quartile on its side."""
        to_ends = np.abs(self.ends - self.median)
        to_quartiles = np.abs(self.middle_half - self.median)
        if_quartile_is_median = np.where(to_ends > 0, np.inf, 0)
        return np.divide(to_ends, to_quartiles, out=if_quartile_is_median, where=to_quartiles > 0)

    @cached_property
    def fences(self) -> np.ndarray:
        """Limits that new values of the same population seldom pass. The longer a tail, the farther out its fence."""
        return self.ends + (self.ends - self.median) * self.tail_lengths / FENCE_DIVISOR

    @cached_property
    def far_limits(self) -> np.ndarray:
        """Limits past the fences that not even a trend reaches, such as that of a year or of prices."""
        least, greatest = self.ends
        low_fence, high_fence = self.fences
        margin = FAR_WIDTHS * (greatest - least)
        # Whether dividing or multiplying moves an end outwards depends on its sign, so both are tried.
        low = np.min([low_fence, least - margin, least / FAR_FACTOR, least * FAR_FACTOR], axis=0)
        high = np.max([high_fence, greatest + margin, greatest / FAR_FACTOR, greatest * FAR_FACTOR], axis=0)
        return np.where(greatest > least, np.array([low, high]), np.nan)  # a constant has no scale to be off

    def without_long_tails(self, limits: np.ndarray, longest: float) -> np.ndarray:
        """These limits, with none on a side whose tail is too long. Past the end of a long tail, anything may come."""
        return np.where(self.tail_lengths <= longest, limits, np.nan)

    def without_coarse(self, numbers: np.ndarray) -> np.ndarray:
        """These numbers, with the coarse features left blank."""
        return np.where(self.coarse, np.nan, numbers)


def outside(numbers: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Which values are below the lower limit or above the upper one."""
    return (numbers < limits[0]) | (numbers > limits[1])


def nonzero_sizes(numbers: np.ndarray) -> np.ndarray:
    """Absolute values, with NaN for zero, which is the same in any units."""
    return np.where(numbers == 0, np.nan, np.abs(numbers))


def count_different_values(numbers: np.ndarray) -> np.ndarray:
    """The effective number of different values in each column: the inverse of the chance that two rows agree."""
    ordered = np.sort(numbers.T)
    known = ~np.isnan(ordered)
    positions = np.arange(ordered.shape[1])
    starts_a_run = np.diff(ordered, prepend=np.nan) != 0
    start_of_run = np.maximum.accumulate(positions * starts_a_run, axis=1)
    equal_before = positions - start_of_run
    # A value agrees with itself, and in both orders with each equal value before it.
    agreeing_pairs = ((2 * equal_before + 1) * known).sum(axis=1)
    all_pairs = np.square(known.sum(axis=1))
    return all_pairs / np.maximum(agreeing_pairs, 1)


def _is_coarse(numbers: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Which columns take a few values over and over, for another reason than rounding."""
    most_values = min(MOST_COARSE_VALUES, len(numbers) / LEAST_ROWS_PER_COARSE_VALUE)
    coarse = count_different_values(sizes) <= most_values
    coarse[coarse] = ~_is_merely_rounded(numbers[:, coarse])
    return coarse


def _is_merely_rounded(numbers: np.ndarray) -> np.ndarray:
    """Which columns repeat values only because they are rounded: they have many values, mostly one step apart."""
    gaps = np.diff(np.sort(numbers.T))
    is_gap = gaps > 0
    smallest_gap = np.min(gaps, axis=1, where=is_gap, initial=np.inf, keepdims=True)
    single_steps = (is_gap & (gaps < ONE_STEP * smallest_gap)).sum(axis=1)
    return single_steps > np.maximum(LEAST_ROUNDED_STEPS, is_gap.sum(axis=1) / 2)


def _largest_share_outside(numbers: np.ndarray, limits: np.ndarray) -> float:
    """The largest share of any one row's known values that are outside the limits."""
    known_in_row = (~np.isnan(numbers)).sum(axis=1)
    outside_in_row = outside(numbers, limits).sum(axis=1)
    return float((outside_in_row / np.maximum(known_in_row, 1)).max())


def _ends(numbers: np.ndarray) -> np.ndarray:
    """The least and the greatest known value of each column."""
    return np.array([np.fmin.reduce(numbers), np.fmax.reduce(numbers)])
