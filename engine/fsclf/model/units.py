"""Telling a table in other units from one that merely has extreme rows, from a sample of its measurements.

Sound tables have rows that are extreme in every column, such as a giant firm's, and single values that are a thousand
times too large. So each rule allows for how wild the training rows were, and asks more of fewer rows.
"""

import numpy as np

from fsclf.learning.preparation import quantiles
from fsclf.model.extent import LONG_TAIL, QUARTILES, SHORT_TAIL, Extent, outside, sizes, variety

MOST, NEARLY_ALL = 0.5, 0.8
FEW_FEATURES, SEVERAL_FEATURES, MANY_FEATURES, WIDE = 3, 5, 15, 100
SEVERAL_ROWS = 10
SEVERAL_VALUES, MANY_VALUES = 8, 30
STRANGER_BY = 0.3  # of a row's values, than the strangest training row
LEAST_FACTOR = 8  # of a change of units
TOLERANCE = 1.6  # factors that differ by no more than so many times are the same
# To judge a column by one value, it takes so many training rows. Any amount can come near 0, so that takes more.
ROWS_TO_JUDGE_LARGE, ROWS_TO_JUDGE_SMALL = 100, 1_000


def table_is_shifted(sample: np.ndarray, extent: Extent, usual: np.ndarray) -> bool:
    """Whether the features as a whole lie where the training rows did not."""
    sample = np.where(extent.coarse, np.nan, sample)
    features = int(np.count_nonzero(_known(sample)))
    if features >= MANY_FEATURES and share_outside(sample, usual) > max(NEARLY_ALL, extent.strangest + STRANGER_BY):
        return True
    if features < FEW_FEATURES:
        return False

    def share_past(limits: np.ndarray, tail: float = SHORT_TAIL) -> float:
        return share_outside(sample, extent.where_tails_within(tail, limits))

    if share_past(extent.far_limits, LONG_TAIL if features >= SEVERAL_FEATURES else SHORT_TAIL) > MOST:
        return True
    if len(sample) >= SEVERAL_ROWS:
        return share_past(extent.ends) > MOST
    return features >= SEVERAL_FEATURES and share_past(extent.ends) >= NEARLY_ALL and share_past(extent.fences) > MOST


def table_has_moved(sample: np.ndarray, extent: Extent | None, usual: np.ndarray) -> bool:
    """Whether the features as a whole lie to one side of the training rows, though not clear of them."""
    if extent is not None:
        sample = np.where(extent.coarse, np.nan, sample)
    known = _known(sample)
    unusual = share_outside(sample, usual)
    if known.sum() >= MANY_VALUES and unusual > MOST:
        return True
    if extent is None:
        return False
    if known.sum() >= SEVERAL_FEATURES and unusual > max(MOST, extent.strangest):
        return True
    judged = known >= SEVERAL_ROWS
    off_centre = outside(quantiles(sample, [0.5])[0], extent.quartiles[[0, 2]])
    return bool(judged.sum() >= FEW_FEATURES and off_centre[judged].mean() > MOST)


def shifted_features(sample: np.ndarray, extent: Extent) -> np.ndarray:
    """Which features are in other units, each judged alone."""
    sample_sizes = sizes(sample)
    values = variety(sample_sizes)  # a figure that is the same for a whole period is one value, not many
    quartiles = np.where(values > 0, quantiles(sample_sizes, QUARTILES), np.nan)
    factors = quartiles / extent.size_quartiles
    one_factor = factors.max(axis=0) / factors.min(axis=0) < TOLERANCE

    # The values are nearly all far beyond the range, as degrees Fahrenheit are for a model of degrees Celsius.
    far = (outside(sample, extent.far_limits) & (sample != 0)).sum(axis=0)
    far_out = far > NEARLY_ALL * _known(sample_sizes)
    # They are all too large or all too small, by one large factor.
    off_the_scale = outside(quartiles, extent.size_ends).all(axis=0)
    rescaled = off_the_scale & one_factor & (np.maximum(factors[1], 1 / factors[1]) > LEAST_FACTOR)
    # A long tail may hide that, but not a whole distribution that is 100 or 1,000 times the old one.
    powers_of_ten = (values >= MANY_VALUES) & one_factor & _is_change_of_unit(factors[1], TOLERANCE)

    by_several = (far_out | rescaled) & (values >= SEVERAL_VALUES)
    return by_several | powers_of_ten | _shifted_by_one_value(quartiles[1], extent)


def share_outside(sample: np.ndarray, limits: np.ndarray) -> float:
    return float(outside(sample, limits).sum() / max(_known(sample).sum(), 1))


def _shifted_by_one_value(size: np.ndarray, extent: Extent) -> np.ndarray:
    """Which features kept to a narrow band, and now have a value that fits it in other units, as 13.5 for 13.5%."""
    least, greatest = extent.ends
    narrow = (least > 0) & (extent.tails[1] <= SHORT_TAIL) & ~extent.coarse
    too_large = (size > LEAST_FACTOR * greatest) & (extent.rows >= ROWS_TO_JUDGE_LARGE)
    too_small = (size < least / LEAST_FACTOR) & (extent.rows >= ROWS_TO_JUDGE_SMALL)
    fits = _is_change_of_unit(size / extent.size_quartiles[1], TOLERANCE**2)
    return narrow & (too_large | too_small) & fits & (len(size) < WIDE)


def _is_change_of_unit(factors: np.ndarray, tolerance: float) -> np.ndarray:
    """Which factors are near 100, 1,000 or a million, or the inverse of one."""
    gaps = np.abs(np.abs(np.log10(factors)) - [[2], [3], [6]])
    return gaps.min(axis=0) < np.log10(tolerance)


def _known(sample: np.ndarray) -> np.ndarray:
    return (~np.isnan(sample)).sum(axis=0)
