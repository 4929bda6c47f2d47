"""Telling a table in other units from one that merely has extreme rows, from a sample of its measurements.

Sound tables have rows that are extreme in every column, such as a giant firm's, and single values that are a thousand
times too large. So each rule allows for how wild the training rows were, and asks more of fewer rows.

From the narrowest to the widest, a feature's limits are its `usual` range, and the `ends`, `fences` and `far_limits` of
its `Extent`.
"""

import numpy as np

from fsclf.learning.preparation import quantiles
from fsclf.model.extent import (
    LONG_TAIL,
    QUARTILES,
    SHORT_TAIL,
    Extent,
    count_different_values,
    nonzero_sizes,
    outside,
)

# Shares of the values that a rule looks at.
MOST = 0.5
NEARLY_ALL = 0.8
MARGIN_OVER_STRANGEST_ROW = 0.3

# How much a rule needs to go on.
FEW_FEATURES = 3
SEVERAL_FEATURES = 5
MANY_FEATURES = 15
SEVERAL_ROWS = 10
SEVERAL_VALUES = 8
MANY_VALUES = 30

LARGE_FACTOR = 8  # a smaller change of scale is not taken for a change of units
SAME_FACTOR = 1.6  # factors that differ by less than so many times are the same
UNIT_FACTORS = (100, 1_000, 1_000_000)

# To judge a column by one value, it takes so many training rows. Any amount can come near 0, so that takes more.
ROWS_TO_JUDGE_LARGE = 100
ROWS_TO_JUDGE_SMALL = 1_000
WIDE = 100  # in a table of so many features, no column is judged by one value


def table_is_shifted(sample: np.ndarray, extent: Extent, usual: np.ndarray) -> bool:
    """Whether the features as a whole lie where the training rows did not."""
    sample = extent.without_coarse(sample)
    features = np.count_nonzero(_count_known(sample))
    if features < FEW_FEATURES:
        return False

    stranger_than_training = max(NEARLY_ALL, extent.strangest + MARGIN_OVER_STRANGEST_ROW)
    if features >= MANY_FEATURES and share_outside(sample, usual) > stranger_than_training:
        return True

    longest_tail = LONG_TAIL if features >= SEVERAL_FEATURES else SHORT_TAIL
    if share_outside(sample, extent.without_long_tails(extent.far_limits, longest_tail)) > MOST:
        return True

    past_ends = share_outside(sample, extent.without_long_tails(extent.ends, SHORT_TAIL))
    if len(sample) >= SEVERAL_ROWS:
        return past_ends > MOST
    past_fences = share_outside(sample, extent.without_long_tails(extent.fences, SHORT_TAIL))
    return bool(features >= SEVERAL_FEATURES and past_ends >= NEARLY_ALL and past_fences > MOST)


def table_has_moved(sample: np.ndarray, extent: Extent | None, usual: np.ndarray) -> bool:
    """Whether the features as a whole lie to one side of the training rows, though not clear of them."""
    if extent is not None:
        sample = extent.without_coarse(sample)
    known_in_column = _count_known(sample)
    known_values = known_in_column.sum()
    share_unusual = share_outside(sample, usual)
    if known_values >= MANY_VALUES and share_unusual > MOST:
        return True
    if extent is None:  # a model of format 1 knows only the usual range
        return False
    if known_values >= SEVERAL_FEATURES and share_unusual > max(MOST, extent.strangest):
        return True

    has_enough_rows = known_in_column >= SEVERAL_ROWS
    medians = quantiles(sample, [0.5])[0]
    off_centre = outside(medians, extent.middle_half)
    return bool(has_enough_rows.sum() >= FEW_FEATURES and off_centre[has_enough_rows].mean() > MOST)


def shifted_features(sample: np.ndarray, extent: Extent) -> np.ndarray:
    """Which features are in other units, each judged alone."""
    sizes = nonzero_sizes(sample)
    different_values = count_different_values(sizes)  # a figure that is the same for a whole period counts once
    size_quartiles = np.where(different_values > 0, quantiles(sizes, QUARTILES), np.nan)
    factors = size_quartiles / extent.size_quartiles
    median_factor = factors[1]
    has_one_factor = factors.max(axis=0) / factors.min(axis=0) < SAME_FACTOR

    # The values are nearly all far beyond the range, as degrees Fahrenheit are for a model of degrees Celsius.
    far_values = (outside(sample, extent.far_limits) & (sample != 0)).sum(axis=0)
    far_out = far_values > NEARLY_ALL * _count_known(sizes)

    # They are all too large or all too small, by one large factor.
    off_the_scale = outside(size_quartiles, extent.size_ends).all(axis=0)
    factor_is_large = np.maximum(median_factor, 1 / median_factor) > LARGE_FACTOR
    rescaled = off_the_scale & has_one_factor & factor_is_large

    # A long tail may hide that, but not a whole distribution that is 100 or 1,000 times the old one.
    times_unit_factor = has_one_factor & _is_unit_factor(median_factor, SAME_FACTOR)

    by_several_values = (far_out | rescaled) & (different_values >= SEVERAL_VALUES)
    by_many_values = times_unit_factor & (different_values >= MANY_VALUES)
    return by_several_values | by_many_values | _shifted_by_one_value(size_quartiles[1], extent)


def share_outside(sample: np.ndarray, limits: np.ndarray) -> float:
    """The share of all the known values that are outside their feature's limits."""
    return float(outside(sample, limits).sum() / max(_count_known(sample).sum(), 1))


def _shifted_by_one_value(median_size: np.ndarray, extent: Extent) -> np.ndarray:
    """Which features kept to a narrow band, and now have a value that fits it in other units, as 13.5 for 13.5%."""
    least, greatest = extent.ends
    _, upper_tail = extent.tail_lengths
    narrow = (least > 0) & (upper_tail <= SHORT_TAIL) & ~extent.coarse
    too_large = (median_size > LARGE_FACTOR * greatest) & (extent.rows >= ROWS_TO_JUDGE_LARGE)
    too_small = (median_size < least / LARGE_FACTOR) & (extent.rows >= ROWS_TO_JUDGE_SMALL)
    fits_in_other_units = _is_unit_factor(median_size / extent.size_quartiles[1], SAME_FACTOR**2)
    table_is_narrow = len(median_size) < WIDE
    return narrow & (too_large | too_small) & fits_in_other_units & table_is_narrow


def _is_unit_factor(factors: np.ndarray, tolerance: float) -> np.ndarray:
    """Which factors are within `tolerance` times of one of `UNIT_FACTORS`, or of its inverse."""
    powers_of_ten = np.abs(np.log10(factors))
    distances = np.abs(powers_of_ten - np.log10(UNIT_FACTORS)[:, None])
    return distances.min(axis=0) < np.log10(tolerance)


def _count_known(sample: np.ndarray) -> np.ndarray:
    """How many values of each column are not blank."""
    return (~np.isnan(sample)).sum(axis=0)
