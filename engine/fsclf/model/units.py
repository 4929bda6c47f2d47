"""Telling a table in other units from one that merely has extreme rows, from a sample of its measurements.

Sound tables have rows that are extreme in every column, such as a giant firm's, and single values that are a thousand
times too large. So each rule allows for how wild the training rows were, and asks more of fewer rows.
"""

import numpy as np

from fsclf.learning.preparation import quantiles
from fsclf.model.extent import QUARTILES, Extent, outside, sizes

MOST, NEARLY_ALL = 0.5, 0.8
SEVERAL_FEATURES, MANY_FEATURES = 3, 10
SEVERAL_ROWS, MANY_ROWS = 10, 20
MANY_VALUES = 30
LEAST_FACTOR = 8  # of a change of units, in a long batch; one row needs four times as much
GREATEST_FACTOR = 2_000  # in a few rows; a still wilder value is a code or an error, and not in any units
AGREEMENT = 2  # the factors of the three quartiles may differ by so many times


def table_is_shifted(sample: np.ndarray, extent: Extent, usual: np.ndarray) -> bool:
    """Whether the features as a whole lie where the training rows did not."""
    features = (_known(sample) > 0).sum()
    if features < SEVERAL_FEATURES:
        return False
    limits = extent.ends if len(sample) >= MANY_ROWS else extent.fences
    if share_outside(sample, limits) > MOST:
        return True
    stranger_than_any = max(NEARLY_ALL, (1 + extent.strangest) / 2)
    return bool(features >= MANY_FEATURES and share_outside(sample, usual) > stranger_than_any)


def table_has_moved(sample: np.ndarray, extent: Extent | None, usual: np.ndarray) -> bool:
    """Whether the features as a whole lie to one side of the training rows, though not clear of them."""
    known = _known(sample)
    if known.sum() >= MANY_VALUES and share_outside(sample, usual) > MOST:
        return True
    judged = known >= SEVERAL_ROWS
    if extent is None or judged.sum() < SEVERAL_FEATURES:
        return False
    medians = quantiles(sample, [0.5])[0]
    return bool(outside(medians, extent.quartiles[[0, 2]])[judged].mean() > MOST)


def shifted_features(sample: np.ndarray, extent: Extent) -> np.ndarray:
    """Which features are in other units, each judged alone."""
    sample_sizes = sizes(sample)
    values = _known(sample_sizes)
    far = (outside(sample, extent.far_limits) & (sample != 0)).sum(axis=0)
    far_out = (values >= SEVERAL_ROWS) & (far > NEARLY_ALL * values)
    return far_out | _rescaled(sample_sizes, values, extent)


def share_outside(sample: np.ndarray, limits: np.ndarray) -> float:
    return outside(sample, limits).sum() / max(_known(sample).sum(), 1)


def _rescaled(sample_sizes: np.ndarray, values: np.ndarray, extent: Extent) -> np.ndarray:
    """Which features look like the training values times one large factor, as when 13.5% is written 13.5."""
    quartiles = np.where(values > 0, quantiles(sample_sizes, QUARTILES), np.nan)
    log_factors = np.log(quartiles) - np.log(extent.size_quartiles)
    one_factor = np.ptp(log_factors, axis=0) < np.log(AGREEMENT)
    log_factor = np.abs(log_factors[1])

    count = np.maximum(values, 1)
    training_span = np.log(extent.size_ends[1]) - np.log(extent.size_ends[0])
    large = log_factor > np.log(LEAST_FACTOR * (1 + 3 / count))
    beyond_chance = log_factor > 2 * training_span / np.sqrt(count)
    plausible = (values >= SEVERAL_ROWS) | (log_factor < np.log(GREATEST_FACTOR))
    return one_factor & large & beyond_chance & plausible & (extent.ends[1] > extent.ends[0])


def _known(sample: np.ndarray) -> np.ndarray:
    return (~np.isnan(sample)).sum(axis=0)
